package finding

import (
	"encoding/json"
	"strings"
	"testing"
)

// These values live on in users' pull requests and review ledgers.
func TestPinnedValues(t *testing.T) {
	if got := Fingerprint(Defect, "src/cart.ts", "potential-issue", "Total ignores  the discount!"); got != "1faf88e2e1106233" {
		t.Errorf("reviewer fingerprint = %s", got)
	}
	f := Finding{Kind: Defect, File: "src/a.js", Source: "bans", Rule: "no-console", Line: 2, Subject: "\tconsole.log(a  ==  b)"}
	f.Hash([]string{"start()", f.Subject, "}", "stop()"})
	twice := []Finding{f, f}
	Identify(twice)
	if got, want := twice[0].Fingerprint+" "+twice[1].Fingerprint, "1b11c3c7bfd6035f 8b1da02c1953583e"; got != want {
		t.Errorf("fingerprints = %s, want %s", got, want)
	}
	if want := (Hashes{Subject: "6394c1da6862", Words: "93d836ca93e2", Before: "0c89bb", After: "f9cc64"}); f.Hashes != want {
		t.Errorf("hashes = %+v, want %+v", f.Hashes, want)
	}
}

func TestWhatTellsFingerprintsApart(t *testing.T) {
	of := func(subject string) string {
		list := []Finding{{Kind: Defect, File: "a", Source: "s", Rule: "r", Subject: subject}}
		Identify(list)
		return list[0].Fingerprint
	}
	if of("a == b") == of("a != b") || of("a == b") != of("  a  ==\tb ") {
		t.Error("in a subject, exactly white space must not count")
	}
	if Fingerprint(Defect, "a", "c", "合计错误") == Fingerprint(Defect, "a", "c", "折扣错误") {
		t.Error("titles in other scripts collapse")
	}
}

func TestClaimSkipsFingerprintsInUse(t *testing.T) {
	var probe, set Fingerprints
	first, second, third := probe.Claim("a"), probe.Claim("a"), probe.Claim("a")
	set.Claim(first)
	set.Claim(second)
	if got := set.Claim("a"); got != third || second == third {
		t.Errorf("Claim = %s, want %s", got, third)
	}
}

func TestJSONKeepsCodeOutAndDefaultsToWaivable(t *testing.T) {
	data, err := json.Marshal(Finding{Subject: "secret()", Excerpt: "secret()", Unwaivable: true})
	if err != nil || strings.Contains(string(data), "secret") || !strings.Contains(string(data), `"waivable":false`) {
		t.Errorf("JSON = %s, %v", data, err)
	}
	for input, want := range map[string]Unwaivable{`{}`: false, `{"waivable":null}`: false, `{"waivable":true}`: false, `{"waivable":false}`: true} {
		var f Finding
		if err := json.Unmarshal([]byte(input), &f); err != nil || f.Unwaivable != want {
			t.Errorf("%s: Unwaivable = %v, %v", input, f.Unwaivable, err)
		}
	}
}
