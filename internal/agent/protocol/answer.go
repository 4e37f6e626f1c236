package protocol

import (
	"encoding/json"
	"io"
	"runtime"
	"strings"

	"github.com/gatepost/gatepost/internal/text"
)

// BlockCode is the only exit code that stops every agent. Most take any other failure for a pass.
const BlockCode = 2

// Verb is what an Answer does. A later one is the stronger.
type Verb int

// The verbs.
const (
	Pass  Verb = iota // say nothing
	Warn              // show the text to the user
	Tell              // add the text to the model's context
	Ask               // let a person decide; where the agent cannot ask, Block and have it ask
	Block             // refuse the command, demand another edit, or go on instead of stopping
)

// Answer is what Gatepost has to say to a Request.
type Answer struct {
	Verb Verb
	Text string
}

// And joins two answers: both texts, under the stronger verb.
func (a Answer) And(b Answer) Answer {
	if a.Text != "" && b.Text != "" && !strings.HasSuffix(a.Text, "\n") {
		a.Text += "\n"
	}
	return Answer{max(a.Verb, b.Verb), a.Text + b.Text}
}

// Failure is the answer to a request that could not be handled. A command or an edit that was not
// checked is blocked. Nothing else is, or an agent could never stop.
func (r Request) Failure(err error) Answer {
	var message strings.Builder
	for _, line := range text.Lines([]byte("gatepost: " + err.Error())) {
		message.WriteString(text.Printable(line) + "\n")
	}
	if r.Kind == Shell || r.Kind == Edit {
		return Answer{Block, message.String()}
	}
	return Answer{Warn, message.String()}
}

const askInWords = "This needs a person's decision, so the command was not run. Undo it, or ask the user, who can run the command themselves.\n"

// Reply writes an answer as the agent understands it, and returns the exit code. Text that the event
// has no JSON for goes to standard error.
func (r Request) Reply(a Answer, stdout, stderr io.Writer) int {
	// PowerShell, which starts hooks on Windows, turns exit code 2 into 1.
	return r.reply(a, stdout, stderr, runtime.GOOS != "windows")
}

func (r Request) reply(a Answer, stdout, stderr io.Writer, exitCodeArrives bool) int {
	if a.Verb == Pass {
		return 0
	}
	if a.Verb == Ask && r.Ask == "" {
		a = a.And(Answer{Block, askInWords})
	}
	message := shorten(a.Text)
	template := [...]string{Warn: r.Warn, Tell: r.Tell, Ask: r.Ask, Block: r.Block}[a.Verb]
	exits := a.Verb == Block && r.Exit != NoExit && (exitCodeArrives || template == "")
	if exits && r.Exit == ExitAlone {
		template = ""
	}
	if template != "" {
		fill := strings.NewReplacer("$TEXT", quote(message), "$EVENT", quote(r.Event))
		_, _ = io.WriteString(stdout, fill.Replace(template)+"\n")
	}
	if exits || template == "" {
		_, _ = io.WriteString(stderr, message)
	}
	if exits {
		return BlockCode
	}
	return 0
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

// maxAnswer keeps an answer below the 10,000 characters at which agents cut it.
const maxAnswer = 9000

// shorten drops lines from the middle of a long answer. The last lines hold the verdict and the advice.
func shorten(answer string) string {
	const tailSize = 1000
	if len(answer) <= maxAnswer {
		return answer
	}
	head := answer[:maxAnswer-tailSize]
	lastBreak := strings.LastIndexByte(head, '\n')
	if lastBreak > 0 {
		head = head[:lastBreak]
	}
	tail := answer[len(answer)-tailSize:]
	firstBreak := strings.IndexByte(tail[:tailSize-1], '\n')
	tail = tail[firstBreak+1:]
	return strings.ToValidUTF8(head+"\n[cut short: `gatepost check --worktree` lists everything]\n"+tail, "")
}
