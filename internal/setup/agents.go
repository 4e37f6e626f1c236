package setup

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
)

// Agent is a coding agent that has hooks of its own.
type Agent struct {
	Name string
	// Flag chooses it on the command line.
	Flag string
	// File holds its hooks, from the root.
	File string
	// editTools matches the tools with which it changes files.
	editTools string
}

// The agents.
var (
	Claude = Agent{"Claude Code", "--claude", ".claude/settings.json", "Edit|MultiEdit|Write"}
	Codex  = Agent{"Codex", "--codex", ".codex/hooks.json", "apply_patch|Edit|Write"}
)

var allAgents = []Agent{Claude, Codex}

// agentBinary is the program that agents' hooks call.
const agentBinary = "gatepost-agent"

// beforeShell is the hook for shell commands. An agent treats a hook that cannot start as a pass,
// so if the binary is missing, a command that may commit is blocked (exit 2). Any other goes
// ahead with the message shown (exit 1).
const beforeShell = "command -v " + agentBinary + " >/dev/null && exec " + agentBinary + "; " +
	"echo '" + agentBinary + " is not on PATH, so commits cannot be checked: install Gatepost' >&2; " +
	`case $(command -p cat) in *'"command"'*git*commit*) exit 2;; esac; exit 1`

// agentHook is one entry of an agent's file. timeout is in seconds; running out of it is a pass.
type agentHook struct {
	event, matcher, command string
	timeout                 int
}

func (a Agent) hooks() []agentHook {
	return []agentHook{{"PreToolUse", "Bash", beforeShell, 600}, {"PostToolUse", a.editTools, agentBinary, 60}}
}

// installed reports whether the agent's file in the repository at root has both hooks.
func (a Agent) installed(root string) (bool, error) {
	data, _ := os.ReadFile(filepath.Join(root, filepath.FromSlash(a.File)))
	content, _, err := normalize(data)
	if err != nil {
		return false, err
	}
	added, err := a.addHooks(content)
	return added == content, err
}

// inUse reports whether the repository at root holds any settings of the agent's.
func (a Agent) inUse(root string) bool {
	return exists(filepath.Join(root, filepath.Dir(filepath.FromSlash(a.File))))
}

func (in *Installer) installAgent(a Agent) error {
	if err := in.addTo(in.path(a.File), 0o644, a.addHooks); err != nil {
		return err
	}
	if _, err := proc.LookPath(agentBinary); err != nil {
		in.Warn(fmt.Sprintf("%s is not on PATH; until it is, %s cannot commit here", agentBinary, a.Name))
	}
	return nil
}

func (a Agent) addHooks(content string) (string, error) {
	for _, h := range a.hooks() {
		doc, err := parseJSON(content)
		if err != nil {
			return "", err
		}
		chain, ok := doc.find("hooks", h.event)
		if ok && callsAgentHook(doc.source(chain.last())) {
			continue
		}
		entry := fmt.Sprintf(`{"matcher":%s,"hooks":[{"type":"command","command":%s,"timeout":%d}]}`,
			quoteJSON(h.matcher), quoteJSON(h.command), h.timeout)
		content, err = doc.insert([]string{"hooks", h.event}, "", entry)
		if err != nil {
			return "", err
		}
	}
	return content, nil
}

func callsAgentHook(source string) bool {
	return strings.Contains(source, agentBinary) || strings.Contains(source, "gatepost agent-hook")
}

func (in *Installer) removeAgent(a Agent) error {
	path := in.path(a.File)
	existed := exists(path)
	err := in.removeFrom(path, a.removeHooks)
	if existed && !exists(path) {
		_ = removeEmptyDir(filepath.Dir(path))
	}
	return err
}

func (a Agent) removeHooks(content string) (string, error) {
	for _, h := range slices.Backward(a.hooks()) {
		doc, err := parseJSON(content)
		if err != nil {
			return "", err
		}
		chain := h.findIn(doc)
		if chain != nil {
			content = doc.remove(chain)
		}
	}
	return content, nil
}

// findIn returns the chain to what must go to remove this hook, or nil. That is its whole matcher
// group, unless the user has added commands to the group.
func (h agentHook) findIn(doc *jsonDoc) jsonChain {
	chain, ok := doc.find("hooks", h.event)
	if !ok {
		return nil
	}
	for _, group := range chain.last().children {
		for _, list := range group.children {
			at := slices.IndexFunc(list.children, func(entry *jsonNode) bool { return h.isEntry(doc.source(entry)) })
			if at < 0 {
				continue
			}
			if len(list.children) == 1 {
				return append(chain, group)
			}
			return append(chain, group, list, list.children[at])
		}
	}
	return nil
}

// isEntry reports whether a JSON value is the entry that runs this hook.
func (h agentHook) isEntry(source string) bool {
	var entry struct{ Command string }
	err := json.Unmarshal([]byte(source), &entry)
	return err == nil && entry.Command == h.command
}
