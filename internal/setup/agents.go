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

// agentBinary is the program that agents' hooks call.
const agentBinary = "gatepost-agent"

// An agent takes a hook that cannot start for a pass. So without the binary a command that may
// commit is blocked (exit 2), and any other goes ahead with the message shown (exit 1).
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
	content, _, err := plain(data)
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
	if err := in.add(in.path(a.File), 0o644, a.addHooks); err != nil {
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
		if chain := doc.find("hooks", h.event); len(chain) == 3 && callsAgentHook(doc.source(chain[2])) {
			continue
		}
		entry := fmt.Sprintf(`{"matcher":%s,"hooks":[{"type":"command","command":%s,"timeout":%d}]}`,
			quoteJSON(h.matcher), quoteJSON(h.command), h.timeout)
		if content, err = doc.put([]string{"hooks", h.event}, "", entry); err != nil {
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
	err := in.takeOut(path, func(content string) (string, error) {
		for _, h := range slices.Backward(a.hooks()) {
			doc, err := parseJSON(content)
			if err != nil {
				return "", err
			}
			if chain := h.findIn(doc); chain != nil {
				content = doc.cut(chain)
			}
		}
		return content, nil
	})
	if existed && !exists(path) {
		_ = removeEmptyDir(filepath.Dir(path))
	}
	return err
}

// findIn returns the way to our command. The matcher that holds it may have gained the user's too.
func (h agentHook) findIn(doc *jsonDoc) []*jsonNode {
	chain := doc.find("hooks", h.event)
	if len(chain) < 3 {
		return nil
	}
	for _, group := range chain[2].children {
		for _, list := range group.children {
			for _, entry := range list.children {
				var found struct{ Command string }
				if json.Unmarshal([]byte(doc.source(entry)), &found) != nil || found.Command != h.command {
					continue
				}
				if len(list.children) == 1 {
					return append(chain, group)
				}
				return append(chain, group, list, entry)
			}
		}
	}
	return nil
}
