package protocol

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/proc"
)

// object is a JSON object whose values are decoded on demand, since agents give one key different types.
type object map[string]json.RawMessage

func (o object) has(key string) bool { return o[key] != nil }

// first returns the value of the first key that is there, or nil.
func (o object) first(keys ...string) json.RawMessage {
	for _, key := range keys {
		if o.has(key) {
			return o[key]
		}
	}
	return nil
}

// text returns the first value of the keys that is a string and not empty.
func (o object) text(keys ...string) string {
	for _, key := range keys {
		var value string
		if o.has(key) && json.Unmarshal(o[key], &value) == nil && value != "" {
			return value
		}
	}
	return ""
}

// asObject reads an object, or a string that holds one. It returns nil for anything else.
func asObject(value json.RawMessage) object {
	var inner string
	if json.Unmarshal(value, &inner) == nil {
		value = json.RawMessage(inner)
	}
	var o object
	_ = json.Unmarshal(value, &o)
	return o
}

// toolInput returns the arguments of a payload's tool. They may stand at the top of the payload, or
// be the bare text of a command or a patch.
func toolInput(payload object) object {
	value := payload.first("tool_input", "toolArgs")
	if value == nil {
		return payload
	}
	input := asObject(value)
	if input == nil {
		return object{"command": value}
	}
	return input
}

// commandLine reads a script, which may also come as a list of arguments.
func commandLine(value json.RawMessage) (string, error) {
	if value == nil {
		return "", nil
	}
	if value[0] != '[' {
		var script string
		err := json.Unmarshal(value, &script)
		return script, err
	}
	var args []string
	err := json.Unmarshal(value, &args)
	for i, arg := range args {
		args[i] = proc.Quote(arg)
	}
	return strings.Join(args, " "), err
}

// maxDepth bounds the search of an unknown payload, each level of which decodes its text again.
const maxDepth = 8

// commands returns the values of all keys that name a command, however deep they lie.
func (o object) commands(depth int) []string {
	var found []string
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if namesCommand(key) {
			script, err := commandLine(o[key])
			if err == nil && script != "" {
				found = append(found, script)
				continue
			}
		}
		isUsersText := key == "prompt" || key == "content" || key == "last_assistant_message"
		if !isUsersText {
			found = append(found, commandsIn(o[key], depth+1)...)
		}
	}
	return found
}

func commandsIn(value json.RawMessage, depth int) []string {
	if depth > maxDepth {
		return nil
	}
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return asObject(value).commands(depth)
	}
	var found []string
	for _, item := range items {
		found = append(found, commandsIn(item, depth+1)...)
	}
	return found
}

func namesCommand(key string) bool {
	plain := strings.ToLower(strings.ReplaceAll(key, "_", ""))
	return slices.Contains([]string{"command", "commandline", "cmd", "script", "shellcommand", "argv"}, plain)
}
