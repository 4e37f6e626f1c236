package main

import (
	"fmt"
	"strings"
)

func init() { benchmarks["growth"] = benchGrowth }

// crowd is a way for findings to crowd into one file.
type crowd struct {
	name string
	// separator follows each statement.
	separator string
}

// benchGrowth gives one file ten times the findings, which should cost about ten times as much.
func benchGrowth(b *bench) {
	const few, many, target = 2000, 20_000, 12
	for i, c := range []crowd{{"on one line", ""}, {"in one file", "\n"}} {
		fixture := func(count int) string {
			return b.fixture(fmt.Sprintf("growth-%d-%d", i, count), func(dir string) { c.build(dir, count) })
		}
		small, large := fixture(few), fixture(many)
		compare := func(what string, exit int, args ...string) {
			args = append([]string{"gatepost"}, args...)
			times := race(3, job{dir: large, args: args, exit: exit}, job{name: "2,000", dir: small, args: args, exit: exit})
			within("20,000 findings "+c.name+": "+what, times[0], times[1], target)
		}
		reading := func(more ...string) []string {
			return append([]string{"check", "none", "--base", "HEAD~", "--findings", "head.json"}, more...)
		}
		for _, format := range []string{"text", "json", "sarif", "rdjson", "markdown"} {
			compare(format, 1, reading("--format", format)...)
		}
		compare("html", 0, "report", "--format", "html", "result.json")
		compare("less a baseline in another layout and wording", 0, reading("--baseline", "base.json")...)
	}
}

// build commits a file and then a reformatted version, and writes an ESLint report on each.
func (c crowd) build(dir string, count int) {
	base, baseReport := c.version(count, "if(a==b%d)c('é');", "Old")
	head, headReport := c.version(count, `if (a == b%d) c("é");`, "New")
	commitFiles(dir, 1, func(int) (string, string) { return "a.js", base })
	write(dir, "a.js", head)
	run(dir, "git", "commit", "--quiet", "--all", "--message=format")
	write(dir, "base.json", baseReport)
	write(dir, "head.json", headReport)
	saving := job{dir: dir, exit: 1, args: []string{"gatepost", "check", "none", "--base", "HEAD~", "--findings", "head.json", "--format", "json"}}
	write(dir, "result.json", string(saving.run().Stdout))
}

func (c crowd) version(count int, statement, typeName string) (source, report string) {
	var code strings.Builder
	messages := make([]string, count)
	line := 1
	lineLength := 0
	for i := range count {
		text := fmt.Sprintf(statement, i)
		column := lineLength + strings.Index(text, "==") + 1
		messages[i] = fmt.Sprintf(`{"ruleId":"eq","severity":2,"message":"Loose test of type '%s'","line":%d,"column":%d}`, typeName, line, column)
		code.WriteString(text + c.separator)
		if c.separator == "" {
			lineLength += len([]rune(text))
		} else {
			line++
		}
	}
	return code.String(), `[{"filePath":"a.js","messages":[` + strings.Join(messages, ",") + "]}]"
}
