package diagnostic

import "testing"

func TestLinksAndTheirEscapesAreTakenOutOfAMessage(t *testing.T) {
	for message, want := range map[string]string{
		`flows from [a source](1)`: `flows from a source`,
		`call of fns\[i\](x)`:      `call of fns[i](x)`,
		`needless escape: \[`:      `needless escape: \[`,
	} {
		if got := withoutLinks(message); got != want {
			t.Errorf("%s gave %s, want %s", message, got, want)
		}
	}
}
