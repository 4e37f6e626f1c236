package formatter

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the worker
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/project"
)

//go:embed prettier.js
var prettierWorker string

// ignorePathFlag starts each of prettier's flags in a Choice.
const ignorePathFlag = "--ignore-path="

// batch is several jobs for one Node process. Prettier's command line takes one text on standard
// input, and starting it costs far more than formatting that text.
type batch struct {
	library, home string
	jobs          []*Job
}

// batchPrettier separates the jobs that can share a process from those that cannot.
func batchPrettier(root string, jobs []*Job) (batches []*batch, alone []*Job) {
	shared := map[[2]string]*batch{}
	for _, j := range jobs {
		c := j.Choices[0]
		library := ""
		if c.tool == prettier {
			library = c.prettierLibrary(root, j.Path)
		}
		if library == "" {
			alone = append(alone, j)
			continue
		}
		key := [2]string{library, c.home}
		if shared[key] == nil {
			shared[key] = &batch{library: library, home: c.home}
			batches = append(batches, shared[key])
		}
		shared[key].jobs = append(shared[key].jobs, j)
	}
	return batches, alone
}

// prettierLibrary returns the package behind the prettier command, or "" if a wrapper hides it.
func (c Choice) prettierLibrary(root, file string) string {
	program, err := c.program(root, file)
	if err != nil {
		return ""
	}
	script, _ := filepath.EvalSymlinks(program)
	for _, dir := range []string{filepath.Join(program, "..", "..", "prettier"), filepath.Join(script, "..", "..")} {
		_, err := os.Stat(filepath.Join(dir, project.PackageJSON))
		if err == nil && filepath.Base(dir) == "prettier" {
			return dir
		}
	}
	return ""
}

type prettierRequest struct {
	File    string   `json:"file"`
	Text    string   `json:"text"`
	Ignores []string `json:"ignores"`
}

type prettierAnswer struct {
	Text       string `json:"text"`
	Error      string `json:"error"`
	Unparsable bool   `json:"unparsable"`
}

func (b *batch) run(ctx context.Context, root string) {
	answers, err := b.ask(ctx, root)
	for i, j := range b.jobs {
		switch {
		case err != nil:
			j.finish(nil, err)
		case answers[i].Unparsable:
			j.finish(nil, prettier.failure(2, prettier.rejection+": "+answers[i].Error))
		case answers[i].Error != "":
			j.finish(nil, errors.New(summary(answers[i].Error)))
		default:
			j.finish([]byte(answers[i].Text), nil)
		}
	}
}

func (b *batch) ask(ctx context.Context, root string) ([]prettierAnswer, error) {
	requests := make([]prettierRequest, len(b.jobs))
	for i, j := range b.jobs {
		requests[i] = prettierRequest{filepath.Join(root, j.Path), string(j.Text), []string{}}
		for _, flag := range j.Choices[0].flags {
			requests[i].Ignores = append(requests[i].Ignores, strings.TrimPrefix(flag, ignorePathFlag))
		}
	}
	input, err := json.Marshal(requests)
	if err != nil {
		return nil, err
	}
	command := commandIn(filepath.Join(root, b.home), "node", "-e", prettierWorker, b.library)
	command.Stdin = bytes.NewReader(input)
	command.Timeout = fileTimeout + time.Duration(len(requests))*time.Second
	result, err := proc.Run(ctx, command)
	if err != nil {
		return nil, err
	}
	// A plugin may have printed before the answer, which is the last line.
	var answers []prettierAnswer
	last := result.Stdout[bytes.LastIndexByte(result.Stdout, '\n')+1:]
	err = json.Unmarshal(last, &answers)
	if err != nil || len(answers) != len(requests) {
		return nil, errors.New(cmp.Or(summary(string(result.Stderr)), "it gave no answer"))
	}
	return answers, nil
}
