package secret

import (
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	const token = "tok_9fK2mQ7xLp4Zr8Vb1Nc6"
	for _, c := range []struct{ line, from, text, want string }{
		{`const apiToken = "` + token + `"`, token, "apiToken holds " + token + ".", "apiToken holds [secret]."},
		{`key = "` + token + `"`, "key", "starts " + token[:14] + "…", "starts [secret]…"},
		{`{"type": "token", "value": "` + token + `"}`, token, "A token: " + token, "A token: [secret]"},
		{`password = 'hunter2'`, "password", `password "hunter2", not hunter23`, `password "[secret]", not hunter23`},
		{`PASSWORD=pa$$w0rd!`, "PASSWORD", "found pa$$w0rd!", "found [secret]"},
		{`url: postgres://app:swordfish@db/x`, "url", "swordfish is misspelled", "[secret] is misspelled"},
		{`<password>swordfish</password>`, "<", "swordfish", "[secret]"},
		{`login --password swordfish`, "swordfish", "login with swordfish", "login with [secret]"},
		{strings.Repeat(`f("error");`, 100) + `k="` + token + `"`, token, "error " + token, "error [secret]"},
	} {
		var set Set
		set.LearnAt(c.line, strings.Index(c.line, c.from))
		got := set.Redact(c.text)
		if got != c.want || set.Redact(got) != got {
			t.Errorf("after %.60q: %q, want %q", c.line, got, c.want)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add(`a = "é1é2é3é4é5"`, "é1é2é3é4")
	f.Fuzz(func(t *testing.T, line, text string) {
		var set Set
		set.LearnAt(line, 0)
		got := set.Redact(text)
		if got != text && !strings.Contains(got, Mask) {
			t.Errorf("%q became %q", text, got)
		}
	})
}
