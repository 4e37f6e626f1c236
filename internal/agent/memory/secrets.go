package memory

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gatepost/gatepost/internal/text/credential"
	"github.com/gatepost/gatepost/internal/text/lazy"
)

// ErrSecret is wrapped by the refusal of a text that holds a secret.
var ErrSecret = errors.New("the text holds a secret")

const withheld = "[secret withheld]"

var privateKey = lazy.Regexp(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(-----END [A-Z ]*-----|$)`)

// withoutSecrets masks the secrets in a text, and names the kind of one. That is "" if there are none.
func withoutSecrets(s string) (masked, kind string) {
	if privateKey().MatchString(s) {
		kind = "Private key"
		s = privateKey().ReplaceAllLiteralString(s, withheld)
	}
	var out strings.Builder
	for line := range strings.Lines(s) {
		for _, secret := range slices.Backward(credential.Find([]byte(line), false)) {
			kind = cmp.Or(kind, secret.Kind)
			line = line[:secret.Start] + withheld + line[min(secret.End, len(line)):]
		}
		out.WriteString(line)
	}
	return out.String(), kind
}
