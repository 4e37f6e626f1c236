package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatepost/gatepost/internal/review"
	"github.com/gatepost/gatepost/internal/testenv"
)

func init() { benchmarks["review"] = benchReview }

// benchReview times all of a round but the model: `review plan`, then `review merge`.
func benchReview(b *bench) {
	small, large := b.reviewJobs(1000), b.reviewJobs(10000)
	t := race(9, append(small, large...)...)
	both := func(plan, merge timing) timing { return timing{job{name: "1,000 files"}, plan.time + merge.time} }
	within(fmt.Sprintf("Plan (%s) and merge (%s) of 1,000 changed files", t[0], t[1]), both(t[0], t[1]), t[2], 10)
	within("The same for 10,000 files", both(t[3], t[4]), t[5], 10)
	within("Growth from 1,000 files to 10,000", both(t[3], t[4]), both(t[0], t[1]), 12)
}

// reviewJobs returns a plan, its merge and `git diff`, on a commit that edits two places in each file.
func (b *bench) reviewJobs(files int) []job {
	dir := b.fixture(fmt.Sprint("review-", files), func(dir string) {
		commitFiles(dir, files, sourceFile)
		for i := range files {
			path, content := sourceFile(i)
			content = strings.Replace(content, "items.length", "items.size", 1)
			write(dir, path, content+"export const enabled = true;\n")
		}
		nextSecond()
		run(dir, "git", "commit", "--quiet", "--all", "--message=edit")
		run(dir, "git", "gc", "--quiet")
	})
	return []job{
		{
			dir: dir, args: []string{"gatepost", "review", "plan", "--base", "HEAD~1"},
			before: func() { check(os.RemoveAll(filepath.Join(dir, ".gatepost"))) },
		},
		{dir: dir, args: []string{"gatepost", "review", "merge"}, exit: 1, before: func() { answerJobs(dir) }},
		{name: "git diff", dir: dir, args: []string{"git", "diff", "HEAD~1", "HEAD"}},
	}
}

// answerJobs stands in for the model. It covers every hunk, and finds a defect in one of twenty.
func answerJobs(dir string) {
	var status review.Status
	printed := job{dir: dir, args: []string{"gatepost", "review", "status", "--format", "json"}, exit: 1}.run()
	check(json.Unmarshal(printed.Stdout, &status))
	for _, j := range status.Jobs {
		var defects, covered []string
		for i, h := range j.Hunks {
			covered = append(covered, fmt.Sprintf(`{"file":%q,"hunk":%q,"checks":["logic"],"outcome":"clear"}`, h.File, h.Name))
			if i%20 == 0 {
				defects = append(defects, testenv.Defect(h.File, h.First, h.Name, "The size is wrong"))
			}
		}
		write("", j.Output, fmt.Sprintf(`{"defects":[%s],"advisories":[],"suppressions":[],"coverage":{"hunks":[%s],"rules":[]}}`,
			strings.Join(defects, ","), strings.Join(covered, ",")))
	}
}
