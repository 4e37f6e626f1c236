package credential

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// maxAuthority is well over the length of any real user, password and host.
const maxAuthority = 1024

// findPasswords finds the PASSWORD in each scheme://user:PASSWORD@host.
func findPasswords(line []byte, inTest bool) []Secret {
	if bytes.IndexByte(line, '@') < 0 {
		return nil
	}
	var found []Secret
	for at := 0; ; {
		skipped := bytes.Index(line[at:], []byte("://"))
		if skipped < 0 {
			return found
		}
		at += skipped + len("://")
		authority := line[at:min(len(line), at+maxAuthority)]
		end := bytes.IndexAny(authority, "/ \t\"'`\\,|")
		if end >= 0 {
			authority = authority[:end]
		}
		credentials := authority[:max(0, bytes.LastIndexByte(authority, '@'))]
		user, password, _ := strings.Cut(string(credentials), ":")
		if password == "" {
			continue
		}
		host := string(authority[len(credentials)+1:])
		if isRealPassword(user, password, host, inTest) {
			start := at + len(user) + 1
			found = append(found, Secret{"Password in a URL", start, start + len(password)})
		}
	}
}

func isRealPassword(user, password, host string, inTest bool) bool {
	decoded, err := url.PathUnescape(password)
	isFormat := err != nil && strings.HasPrefix(password, "%")
	if err != nil {
		decoded = password
	}
	// In https://host:8080?to=a@b the at sign belongs to the query.
	isPort := strings.IndexAny(strings.TrimLeft(password, "0123456789"), "?#") == 0
	switch {
	case host == "" || isPort || isFormat || isTemplate(password) || isStandIn(decoded) || strings.EqualFold(user, decoded):
		return false
	case inTest || isNowhere(host):
		return looksGenerated(decoded)
	}
	return len(decoded) >= 4
}

// isTemplate recognises a variable, a blank to fill in, and a password that was masked.
func isTemplate(password string) bool {
	isVariable := strings.IndexAny(password, "$[(:") == 0 || strings.Trim(password, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-") == ""
	isMasked := strings.Contains(password, "***") || strings.Contains(password, "...") || strings.ContainsAny(password, "…•")
	return isVariable || isMasked || strings.ContainsAny(password, "{}<>")
}

// standIns are the words that made-up passwords consist of.
var standIns = []string{
	"password", "passwd", "passphrase", "pass", "pwd", "pw", "word", "secret", "token", "key", "api", "access", "auth", "oauth", "basic",
	"test", "testing", "foo", "bar", "baz", "my", "the", "some", "top", "super", "user", "admin", "root", "guest", "db", "here", "change", "me",
	"postgres", "mysql", "tiger", "hunter", "personal", "dev", "x",
}

// isStandIn recognises such as "password", "my-secret1", "p@ssw0rd" and "12345678".
func isStandIn(password string) bool {
	lower := strings.TrimRight(strings.ToLower(password), "0123456789!")
	spelled := strings.NewReplacer("@", "a", "4", "a", "0", "o", "3", "e", "$", "s", "5", "s", "-", "", "_", "", ".", "", " ", "").Replace(lower)
	endsBriefly := len(password)-len(lower) <= 4
	return endsBriefly && consistsOf(spelled, standIns) || hasFiller(password) || isTyped(password)
}

// consistsOf reports whether s is some of the words, one after another.
func consistsOf(s string, words []string) bool {
	reached := make([]bool, len(s)+1)
	reached[0] = true
	for at := range len(s) {
		for _, word := range words {
			if reached[at] && strings.HasPrefix(s[at:], word) {
				reached[at+len(word)] = true
			}
		}
	}
	return reached[len(s)]
}

// isNowhere reports whether a host is one's own machine, a container's name, or kept for examples.
func isNowhere(host string) bool {
	name, _, _ := strings.Cut(strings.ToLower(host), ":")
	labels := strings.Split(name, ".")
	isReserved := slices.Contains([]string{"test", "invalid", "localhost"}, labels[len(labels)-1])
	return len(labels) == 1 || isReserved || slices.Contains(labels, "example") || labels[0] == "127" || name == "0.0.0.0"
}

// looksGenerated is true of a long password that goes to and fro between letter cases and digits.
func looksGenerated(password string) bool {
	changes := 0
	previous := rune(0)
	for _, r := range password {
		if previous != 0 && (unicode.IsDigit(r) != unicode.IsDigit(previous) || unicode.IsUpper(r) != unicode.IsUpper(previous)) {
			changes++
		}
		previous = r
	}
	return len(password) >= 10 && changes >= 4
}

// escapedSeparators are the ways in which JSON writers spell the :// of a URL.
var escapedSeparators = []string{`:\/\/`, `:\\/\\/`, `:\\\/\\\/`, `:\u002F\u002F`, `:\u002f\u002f`}

// withPlainSeparators unescapes them. Spaces make up the length, so that offsets stay as they are.
func withPlainSeparators(line []byte) []byte {
	for _, escaped := range escapedSeparators {
		if bytes.Contains(line, []byte(escaped)) {
			plain := strings.Repeat(" ", len(escaped)-len("://")) + "://"
			line = bytes.ReplaceAll(line, []byte(escaped), []byte(plain))
		}
	}
	return line
}
