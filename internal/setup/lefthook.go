package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/pelletier/go-toml/v2"

	"github.com/gatepost/gatepost/internal/githook/managers"
)

// commandName is the key of our command in each of lefthook's hooks.
const commandName = "gatepost"

// lefthookConfig is the file that lefthook would read, or "" if there is none.
func (in *Installer) lefthookConfig() string {
	for _, extension := range []string{".yml", ".yaml", ".json", ".jsonc", ".toml"} {
		for _, name := range []string{"lefthook", ".lefthook", ".config/lefthook"} {
			if path := in.path(name + extension); exists(path) {
				return path
			}
		}
	}
	return ""
}

func (in *Installer) installLefthook(ctx context.Context, dir string) error {
	path := cmp.Or(in.lefthookConfig(), in.path("lefthook.yml"))
	format := lefthookFormatOf(path)
	err := in.add(path, 0o644, func(content string) (_ string, err error) {
		for _, h := range in.hooks() {
			if content, err = format.addCommand(content, h.name, h.lefthookCommand(in.shown(path))); err != nil {
				return "", err
			}
		}
		return content, nil
	})
	if err != nil {
		return err
	}
	return in.activate(ctx, managers.Lefthook, dir, "install")
}

func (in *Installer) removeLefthook() error {
	path := in.lefthookConfig()
	return in.takeOut(path, lefthookFormatOf(path).remove)
}

// setting is a key of a lefthook command. Its value is JSON, which YAML and TOML read alike.
type setting struct{ key, value string }

func (h hook) lefthookCommand(config string) []setting {
	run := "gatepost " + strings.ReplaceAll(h.args, "$1", "{1}")
	if h.name != prePush {
		return []setting{{"run", quoteJSON(run)}}
	}
	// lefthook skips a pre-push command when the checked-out branch has nothing to push, whatever
	// is being pushed, unless the command has files of its own.
	return []setting{{"run", quoteJSON(run + " # {files}")}, {"files", quoteJSON("echo " + config)}, {"use_stdin", "true"}}
}

// tree is a config of any shape.
type tree = map[string]any

// lefthookFormat is one of the formats that lefthook reads.
type lefthookFormat struct {
	decode func([]byte, any) error
	insert func(content, hook string, command []setting) (string, error)
	remove rewrite
}

func lefthookFormatOf(path string) lefthookFormat {
	switch filepath.Ext(path) {
	case ".toml":
		return lefthookFormat{toml.Unmarshal, insertTOML, withoutBlocks}
	case ".json", ".jsonc":
		return lefthookFormat{decodeJSON, insertJSON, removeJSON}
	}
	return lefthookFormat{yaml.Unmarshal, insertYAML, func(content string) (string, error) {
		return newOutline(content).remove(commandName).String(), nil
	}}
}

// addCommand adds our command to a hook that does not run Gatepost yet. It reads the result back,
// and refuses one that differs from the old config in anything else.
func (f lefthookFormat) addCommand(content, hook string, command []setting) (string, error) {
	var before, after tree
	if err := f.decode([]byte(content), &before); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return "", fmt.Errorf("it cannot be read: %s", first)
	}
	if commandsOf(before, hook)[commandName] != nil || strings.Contains(fmt.Sprint(before[hook]), "gatepost check") {
		return content, nil
	}
	edited, err := f.insert(content, hook, command)
	if err == nil && f.decode([]byte(edited), &after) == nil && commandsOf(after, hook)[commandName] != nil {
		// The copy that pruned makes shares nothing through an alias.
		after = pruned(after)
		delete(commandsOf(after, hook), commandName)
		if reflect.DeepEqual(pruned(before), pruned(after)) {
			return edited, nil
		}
	}
	snippet, _ := insertYAML("", hook, command)
	return "", fmt.Errorf("%s is written in a way that Gatepost cannot add to safely; add the like of this by hand:\n%s",
		hook, strings.TrimSpace(strings.ReplaceAll(snippet, mark, "")))
}

func commandsOf(config tree, hook string) tree {
	settings, _ := config[hook].(tree)
	commands, _ := settings["commands"].(tree)
	return commands
}

// pruned is a config without the keys that hold nothing.
func pruned(config tree) tree {
	kept := tree{}
	for key, value := range config {
		if inner, isTree := value.(tree); isTree {
			if inner = pruned(inner); len(inner) > 0 {
				kept[key] = inner
			}
		} else if value != nil {
			kept[key] = value
		}
	}
	return kept
}

func insertYAML(content, hook string, command []setting) (string, error) {
	var body []string
	for _, s := range command {
		if !strings.Contains(s.value, " #") {
			s.value = strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(s.value, `"`), `"`), `\"`, `"`)
		}
		body = append(body, s.key+": "+s.value)
	}
	return newOutline(content).insert([]string{hook, "commands", commandName}, body).String(), nil
}

func insertTOML(content, hook string, command []setting) (string, error) {
	content += blockBegin + "[" + hook + ".commands." + commandName + "]\n"
	for _, s := range command {
		content += s.key + " = " + s.value + "\n"
	}
	return content + blockEnd, nil
}

func decodeJSON(data []byte, into any) error {
	doc, err := parseJSON(string(data))
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(doc.text), into)
}

func insertJSON(content, hook string, command []setting) (string, error) {
	doc, err := parseJSON(content)
	if err != nil {
		return "", err
	}
	var members []string
	for _, s := range command {
		members = append(members, quoteJSON(s.key)+":"+s.value)
	}
	return doc.put([]string{hook, "commands"}, commandName, "{"+strings.Join(members, ",")+"}")
}

// removeJSON goes by name, since JSON has no comment to mark an entry with.
func removeJSON(content string) (string, error) {
	for _, h := range slices.Backward(allHooks) {
		doc, err := parseJSON(content)
		if err != nil {
			return "", err
		}
		if chain := doc.find(h.name, "commands", commandName); len(chain) == 4 {
			content = doc.cut(chain)
		}
	}
	return content, nil
}
