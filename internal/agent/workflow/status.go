package workflow

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/home"
	"github.com/gatepost/gatepost/internal/agent/workflow/lane"
	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/text"
)

// Status says where a feature stands and what to do.
type Status struct {
	Feature      string    `json:"feature"`
	Branch       string    `json:"branch"`
	Lane         lane.Lane `json:"lane"`
	Mode         string    `json:"mode"`
	Stage        int       `json:"stage"`
	StageName    string    `json:"stage_name"`
	LastActivity string    `json:"last_activity_at"`
	Task         string    `json:"task"`
	// Commands end the stage, when run from the root.
	Commands []string `json:"commands"`
	// Notes are the latest verdict, a hint for resuming, and artifacts that have changed.
	Notes []string `json:"notes,omitempty"`
	// Missing is what keeps the stage from ending. Only Next looks.
	Missing string `json:"missing,omitempty"`
	// History is the stages that have ended, the verdicts and the decisions. Only Pickup gives it.
	History []string `json:"history,omitempty"`
}

// Headline is the status in one line.
func (s Status) Headline() string {
	return fmt.Sprintf("%s is at stage %d of %d (%s), on the %s lane.", s.Feature, s.Stage, lastStage, s.StageName, s.Lane)
}

// Lines is the status for a person or an agent.
func (s Status) Lines() []string {
	lines := slices.Concat([]string{s.Headline()}, s.History, s.Notes, []string{"To do: " + s.Task})
	if s.Missing != "" {
		lines = append(lines, "Missing: "+s.Missing)
	}
	for _, command := range s.Commands {
		lines = append(lines, "Then: "+command)
	}
	return lines
}

func statusOf(h home.Home, c *Checkpoint) Status {
	s := c.stage()
	status := Status{
		Feature: c.Feature, Branch: c.Branch, Lane: c.Lane, Mode: c.Mode, Stage: s.number, StageName: s.name,
		LastActivity: c.LastActivity, Task: c.task(), Commands: c.commands(), Notes: c.staleArtifacts(h),
	}
	latest, found := c.latestAudit(func(audit) bool { return true })
	if found {
		status.Notes = append(status.Notes, fmt.Sprintf("The auditor last said %s at this stage.", latest.Verdict))
	}
	const hintWidth = 200
	resume := c.InProgress.value
	if resume.ResumeHint != "" && cmp.Or(resume.Stage, s.number) == s.number {
		status.Notes = append(status.Notes, "Left off: "+text.Clip(resume.ResumeHint, hintWidth))
	}
	return status
}

// commands lists the command lines that end the present stage.
func (c *Checkpoint) commands() []string {
	s := c.stage()
	recorded := c.Artifacts[s.key].value.Path
	advance := "gatepost workflow advance"
	if !s.isCode && recorded == "" {
		advance += " --artifact FILE"
	}
	if s.focus == "" {
		return []string{advance}
	}
	return []string{c.auditCommand(cmp.Or(recorded, "FILE")), advance}
}

// auditCommand asks for the present stage's verdict. A stage of code needs no file.
func (c *Checkpoint) auditCommand(file string) string {
	s := c.stage()
	command := fmt.Sprintf("gatepost auditor review %s %d %s", proc.Word(c.Feature), s.number, proc.Quote(s.focus))
	if s.isCode {
		return command
	}
	return command + " " + proc.Word(file)
}

// latestAudit returns the last verdict of the present stage that matches.
func (c *Checkpoint) latestAudit(matches func(audit) bool) (audit, bool) {
	for _, entry := range slices.Backward(c.Audits) {
		fitsLane := !entry.value.Narrowed || c.Lane == lane.Trivial
		if entry.value.Stage == c.Stage() && fitsLane && matches(entry.value) {
			return entry.value, true
		}
	}
	return audit{}, false
}

// staleArtifacts names the audited files of earlier stages that are no longer as they were then.
func (c *Checkpoint) staleArtifacts(h home.Home) (notes []string) {
	for _, s := range stages[:c.Stage()-1] {
		recorded := c.Artifacts[s.key].value
		if s.isCode || s.focus == "" || recorded.SHA256 == "" || !filepath.IsLocal(recorded.Path) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(h.Repo.Root, recorded.Path))
		if err != nil {
			notes = append(notes, fmt.Sprintf("The %s, %s, is gone.", s.key, recorded.Path))
		} else if !strings.HasPrefix(sum(string(data)), recorded.SHA256) {
			notes = append(notes, fmt.Sprintf("The %s, %s, has changed since stage %d.", s.key, recorded.Path, s.number))
		}
	}
	return notes
}

// history lists what has happened so far.
func (c *Checkpoint) history() (lines []string) {
	for _, s := range stages {
		if slices.Contains(c.Skipped, s.number) {
			lines = append(lines, fmt.Sprintf("Skipped %s: %s", s, cmp.Or(c.SkippedReasons[strconv.Itoa(s.number)], "no reason given")))
		} else if slices.Contains(c.Completed, s.number) {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("Ended %s: %s", s, c.Artifacts[s.key].value.Path), ": "))
		}
	}
	for _, entry := range c.Audits {
		if entry.value.Stage != 0 {
			lines = append(lines, fmt.Sprintf("Audit of stage %d: %s, risk %d", entry.value.Stage, entry.value.Verdict, entry.value.Risk))
		}
	}
	for _, entry := range c.Decisions {
		if entry.value.Decision != "" {
			lines = append(lines, "Decision: "+entry.value.Decision)
		}
	}
	return lines
}

func sum(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }
