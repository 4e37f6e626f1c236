package main

import (
	"fmt"
	"strings"
)

func init() { benchmarks["reports"] = benchReports }

// reportFiles is how many files the reports speak of. All of them have a changed line.
const reportFiles = 5000

// elsewhere starts the paths of a report that was made on another machine.
const elsewhere = "file:///build/app/"

func benchReports(b *bench) {
	dir := b.fixture("reports", func(dir string) {
		changeFiles(dir, reportFiles, reportFiles)
		write(dir, "small.sarif", sarifReport(10_000, elsewhere))
		write(dir, "large.sarif", sarifReport(100_000, elsewhere))
	})
	for _, c := range []struct {
		name     string
		exit     int
		baseline bool
	}{{"100,000 SARIF results", 1, false}, {"The same, less a baseline of as many", 0, true}} {
		reading := func(name, file string) job {
			args := []string{"gatepost", "check", "none", "--base", "HEAD~", "--format", "json", "--findings", file}
			if c.baseline {
				args = append(args, "--baseline", file)
			}
			return job{name: name, dir: dir, args: args, exit: c.exit}
		}
		times := race(3, reading("100,000", "large.sarif"), reading("10,000", "small.sarif"))
		within(c.name, times[0], times[1], 12)
		memory(c.name+": peak memory", times[0], 500)
	}
	b.againstReviewdog("A pull request of 5 files, 100 results", b.fixture("reports-few", func(dir string) { changeFiles(dir, 700, 5) }), 100, 21)
	b.againstReviewdog("5,000 files, 10,000 results", dir, 10_000, 5)
	b.againstReviewdog("5,000 files, 100,000 results", dir, 100_000, 3)
}

// changeFiles makes a repository whose last commit alters a line in each of its first files.
func changeFiles(dir string, files, changed int) {
	commitFiles(dir, files, sourceFile)
	for i := range changed {
		path, content := sourceFile(i)
		write(dir, path, strings.Replace(content, "total =", "sum =", 1))
	}
	run(dir, "git", "commit", "--quiet", "--all", "--message=change")
}

// againstReviewdog has both sort one report into what is on a changed line and what is not.
func (b *bench) againstReviewdog(what, dir string, results, rounds int) {
	b.need("reviewdog")
	report := sarifReport(results, "")
	times := race(rounds,
		job{dir: dir, args: []string{"gatepost", "check", "none", "--base", "HEAD~", "--format", "rdjson", "--findings", "-"}, stdin: report, exit: 1},
		job{name: "reviewdog", dir: dir, stdin: report, exit: 1, args: []string{
			"reviewdog", "-f=sarif", "-diff=git diff HEAD~ HEAD", "-reporter=rdjson", "-fail-level=error",
		}})
	faster(what, times[0], times[1], 1)
}

// sarifReport has twenty results to a file, so that the files grow in number with the results.
// Every tenth has a fix.
func sarifReport(results int, root string) string {
	var b strings.Builder
	b.WriteString(`{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"scan"}},"results":[`)
	for i := range results {
		if i > 0 {
			b.WriteString(",\n")
		}
		path, _ := sourceFile(i / 20)
		artifact := fmt.Sprintf(`"artifactLocation":{"uri":"%s"}`, root+path)
		region := fmt.Sprintf(`{"startLine":%d,"startColumn":3,"endColumn":8}`, i%20/3*5%30+i%20%3+1)
		fmt.Fprintf(&b, `{"ruleId":"rule-%d","level":"error","message":{"text":"The value 'item%d' is assigned here but never read afterwards."},`+
			`"locations":[{"physicalLocation":{%s,"region":%s}}],"partialFingerprints":{"hash/v1":"%016x"}`, i%50, i, artifact, region, i)
		if i%10 == 1 {
			fmt.Fprintf(&b, `,"fixes":[{"artifactChanges":[{%s,"replacements":[{"deletedRegion":%s,"insertedContent":{"text":"let"}}]}]}]`, artifact, region)
		}
		b.WriteString("}")
	}
	return b.String() + "]}]}\n"
}
