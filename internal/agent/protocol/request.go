package protocol

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gatepost/gatepost/internal/agent/shell"
	"github.com/gatepost/gatepost/internal/text"
)

// Request is a payload, in terms that are the same for every agent.
type Request struct {
	Hook
	// Agent is the Name of the Protocol, or "" for a payload that fits none.
	Agent string
	// Session names the conversation, and Transcript is the path of its log. Either may be empty.
	Session, Transcript string
	// Dir is the absolute folder that the agent, or its command, works in.
	Dir string

	// Scripts holds what a Shell event would run. Only an unknown payload can have more than one.
	Scripts []string
	// IsPowerShell is whether they are PowerShell and not POSIX.
	IsPowerShell bool
	// Edited holds the absolute paths that an Edit event wrote.
	Edited []string
	// Source says why a Start came, such as "compact", or what set a Compact off.
	Source string
	// Prompt is the text of a Prompt event.
	Prompt string
	// Continued is whether a Stop follows one that a hook blocked.
	Continued bool
	// Loops is how many did in a row, from an agent that counts them.
	Loops int
	// Interrupted is whether a Stop comes from the user or an error, and not from the agent.
	Interrupted bool
}

// Read reads a payload of any agent. With an error it still returns what it learned, so that the
// error can be told in the agent's own terms.
func Read(data []byte) (Request, error) {
	var payload object
	if err := json.Unmarshal(text.Decode(data), &payload); err != nil {
		return Unknown(), fmt.Errorf("standard input is not a coding agent's hook payload: %w", err)
	}
	event := eventOf(payload)
	tool := payload.text("tool_name", "toolName")
	r, isKnown := identify(payload, event, tool)
	r.readCommonFields(payload)
	dir, err := filepath.Abs(cmp.Or(payload.text("cwd"), workspaceRoot(payload), "."))
	if err != nil {
		return r, err
	}
	r.Dir = dir
	switch {
	case !isKnown:
		err = r.readUnknown(payload, event, tool)
	case r.Kind == Shell:
		err = r.readScript(toolInput(payload), cmp.Or(tool, event))
	case r.Kind == Edit:
		err = r.readEdited(toolInput(payload), cmp.Or(tool, event))
	}
	return r, err
}

// eventOf returns the name of a payload's event, or "".
func eventOf(payload object) string {
	named := payload.text("hook_event_name")
	if named != "" {
		return named
	}
	for _, p := range All {
		for _, h := range p.Hooks {
			if h.Field != "" && payload.has(h.Field) {
				return h.Event
			}
		}
	}
	return ""
}

// identify finds the Hook of a payload. If there is none for its tool, the Request can still reply
// as the agent's hook before a shell command would.
func identify(payload object, event, tool string) (r Request, isKnown bool) {
	namesEvent := payload.has("hook_event_name")
	nearest := Unknown()
	for _, p := range slices.Backward(All) {
		for _, h := range p.Hooks {
			fitsShape := namesEvent == (h.Field == "") && (!h.Borrowed || payload.has(p.Signature))
			if h.Event != event || !fitsShape {
				continue
			}
			usesPowerShell := strings.EqualFold(tool, "powershell") || runtime.GOOS == "windows" && !p.HasGitBash
			r = Request{Hook: h, Agent: p.Name, IsPowerShell: usesPowerShell}
			if h.hasTool(tool) {
				return r, true
			}
			if h.Kind == Shell && nearest.Agent == "" {
				nearest = r
			}
		}
	}
	return nearest, false
}

// Unknown is the Request of a payload that fits no agent. It can only block, and does so
// by the exit code, which every agent heeds.
func Unknown() Request {
	return Request{Hook: Hook{Kind: Shell, Replies: Replies{Exit: ExitAlone}}}
}

func (r *Request) readCommonFields(payload object) {
	r.Session = payload.text("conversation_id", "session_id", "sessionId")
	r.Transcript = payload.text("transcript_path", "transcriptPath")
	r.Source = payload.text("source", "trigger")
	r.Prompt = payload.text("prompt")
	r.Loops, _ = strconv.Atoi(string(payload["loop_count"]))
	r.Continued = string(payload["stop_hook_active"]) == "true" || r.Loops > 0
	status := payload.text("status")
	r.Interrupted = status == "aborted" || status == "error"
}

func workspaceRoot(payload object) string {
	var roots []string
	if !payload.has("workspace_roots") || json.Unmarshal(payload["workspace_roots"], &roots) != nil || len(roots) == 0 {
		return ""
	}
	// On Windows a root can be spelled as the path of a URL: /c:/project.
	withoutSlash := strings.TrimPrefix(roots[0], "/")
	if filepath.IsAbs(withoutSlash) {
		return withoutSlash
	}
	return roots[0]
}

func (r *Request) readScript(input object, tool string) error {
	r.enterWorkdir(input)
	script, err := commandLine(input["command"])
	if err != nil {
		return fmt.Errorf("read the tool_input of %s: %w", tool, err)
	}
	if script == "" {
		return fmt.Errorf("the tool_input of %s has no command or file_path", tool)
	}
	r.Scripts = []string{script}
	return nil
}

func (r *Request) enterWorkdir(input object) {
	r.Dir = shell.Join(r.Dir, input.text("workdir", "working_directory", "dir_path"))
}

func (r *Request) readEdited(input object, tool string) error {
	r.enterWorkdir(input)
	path := input.text("file_path", "path", "filePath")
	if path != "" {
		r.Edited = []string{shell.Join(r.Dir, path)}
		return nil
	}
	patch, err := commandLine(input.first("command", "patch", "input"))
	if err != nil {
		return fmt.Errorf("read the tool_input of %s: %w", tool, err)
	}
	if patch == "" {
		return fmt.Errorf("the tool_input of %s has no command or file_path", tool)
	}
	r.Edited = patchedFiles(patch, r.Dir)
	return nil
}

// readUnknown takes every command in a payload of an unknown agent, event or tool for a script that
// is about to run, unless the payload is known to be something else.
func (r *Request) readUnknown(payload object, event, tool string) error {
	lowerEvent := strings.ToLower(event)
	hasRun := strings.HasPrefix(lowerEvent, "post") || strings.HasPrefix(lowerEvent, "after")
	if !hasRun && !isEditTool(tool) {
		r.enterWorkdir(toolInput(payload))
		r.Scripts = payload.commands(0)
	}
	if len(r.Scripts) > 0 {
		return nil
	}
	if event == "" && !payload.has("sessionId") {
		return errors.New("the payload has no hook_event_name")
	}
	r.Kind = ""
	return nil
}

func isEditTool(tool string) bool {
	for _, p := range All {
		for _, h := range p.Hooks {
			if h.Kind == Edit && h.Tools != "" && h.hasTool(tool) {
				return true
			}
		}
	}
	return false
}

// patchedFiles lists the files that exist after an apply_patch. A line of content always has a
// prefix, so it cannot be mistaken for a heading.
func patchedFiles(patch, dir string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		heading, name, _ := strings.Cut(line, ": ")
		switch heading {
		case "*** Move to":
			// This is the new name of the file in the heading before.
			if len(files) > 0 {
				files = files[:len(files)-1]
			}
			fallthrough
		case "*** Add File", "*** Update File":
			files = append(files, shell.Join(dir, strings.TrimSpace(name)))
		}
	}
	return files
}
