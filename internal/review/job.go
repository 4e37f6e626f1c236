package review

import (
	"fmt"
	"slices"

	"github.com/gatepost/gatepost/internal/diagnostic/answer"
	"github.com/gatepost/gatepost/pkg/finding"
)

// Kind is what a job is for.
type Kind string

// The kinds of job.
const (
	Hunks   Kind = "hunks"   // a part of the diff, and the open findings in its files
	Recheck Kind = "recheck" // open findings in files that no other job has
	Sweep   Kind = "sweep"   // what spans files
)

const (
	// minJobsForSweep is the number of hunk jobs from which no one reviewer sees enough of the change.
	minJobsForSweep = 3
	// findingsPerJob is the most open findings in one recheck job.
	findingsPerJob = 20
	// overfullPercent is how full a job may get with its last hunk, in percent of jobLines.
	overfullPercent = 120
)

// Job is one prompt of a round, and the contract for its answer.
type Job struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Prompt and Output are paths from the folder that holds jobs.json.
	Prompt string `json:"prompt"`
	Output string `json:"output"`
	// The answer must account for each of these once.
	Hunks []*Hunk  `json:"hunks"`
	Rules []string `json:"rules"`
	Prior []Prior  `json:"prior_findings"`

	files []*File
	open  []finding.Finding
}

// Prior is an open finding from an earlier round, which a job must call resolved or still open.
type Prior struct {
	Fingerprint string `json:"fingerprint"`
	// Latest is the fingerprint of its latest wording and path.
	Latest string `json:"latest"`
}

func newJob(kind Kind, id string) *Job {
	return &Job{ID: id, Kind: kind, Hunks: []*Hunk{}, Rules: []string{}, Prior: []Prior{}}
}

// planJobs splits a round's work into jobs. Files stay in order, so that neighbours share a job.
func planJobs(files []File, open []finding.Finding) []*Job {
	jobs := hunkJobs(files)
	needsSweep := len(jobs) >= minJobsForSweep
	jobs = append(jobs, assign(jobs, open)...)
	if needsSweep {
		sweep := newJob(Sweep, "sweep")
		for i := range files {
			if files[i].Treatment == Selected {
				sweep.files = append(sweep.files, &files[i])
			}
		}
		jobs = append(jobs, sweep)
	}
	return jobs
}

// hunkJobs packs the files' hunks, in order, into jobs of about jobLines each.
func hunkJobs(files []File) []*Job {
	jobs := []*Job{}
	load := 0 // the weight of the last job
	overflows := func(weight int) bool {
		return load >= jobLines || load+weight > jobLines*overfullPercent/100
	}
	for i := range files {
		f := &files[i]
		for n, h := range f.hunks {
			startsFile := n == 0
			// A job that is half full ends early rather than take part of a file.
			endsEarly := startsFile && load >= jobLines/2 && overflows(f.weight())
			startsJob := len(jobs) == 0 || overflows(h.weight) || endsEarly
			if startsJob {
				jobs = append(jobs, newJob(Hunks, fmt.Sprintf("hunks-%02d", len(jobs)+1)))
				load = 0
			}
			job := jobs[len(jobs)-1]
			if startsFile || startsJob {
				job.files = append(job.files, f)
			}
			job.Hunks = append(job.Hunks, h)
			load += h.weight
		}
	}
	return jobs
}

func (f *File) weight() int {
	weight := 0
	for _, h := range f.hunks {
		weight += h.weight
	}
	return weight
}

// assign gives each open finding to the job with the nearest hunk of its file, and returns new
// jobs for the rest.
func assign(jobs []*Job, open []finding.Finding) []*Job {
	type owned struct {
		*Hunk
		job *Job
	}
	byFile := map[string][]owned{}
	for _, job := range jobs {
		for _, h := range job.Hunks {
			byFile[h.File] = append(byFile[h.File], owned{h, job})
		}
	}
	var rechecks []*Job
	for _, f := range open {
		hunks := byFile[f.File]
		if len(hunks) > 0 {
			nearest := slices.MinFunc(hunks, func(a, b owned) int { return a.distance(f.Line) - b.distance(f.Line) })
			nearest.job.addPrior(f)
			continue
		}
		n := len(rechecks)
		if n == 0 || len(rechecks[n-1].open) == findingsPerJob {
			rechecks = append(rechecks, newJob(Recheck, fmt.Sprintf("recheck-%02d", n+1)))
		}
		rechecks[len(rechecks)-1].addPrior(f)
	}
	return rechecks
}

// distance is how many lines lie between the hunk and a line: 0 for one inside it.
func (h *Hunk) distance(line int) int { return max(h.First-line, line-h.Last, 0) }

func (j *Job) addPrior(f finding.Finding) {
	latest := finding.Fingerprint(f.Kind, answer.CleanPath(f.File), f.Rule, f.Title)
	j.open = append(j.open, f)
	j.Prior = append(j.Prior, Prior{Fingerprint: f.Fingerprint, Latest: latest})
}

func (j *Job) priorFingerprints() []string {
	return mapSlice(j.Prior, func(p Prior) string { return p.Fingerprint })
}

// paths are the files that the job is about.
func (j *Job) paths() []string {
	var paths []string
	for _, f := range j.files {
		paths = append(paths, f.Path)
	}
	for _, f := range j.open {
		paths = append(paths, f.File)
	}
	return paths
}
