package credential

import (
	"strings"
	"testing"
)

func TestAPasswordBehindEscapedSlashesIsMasked(t *testing.T) {
	password := "Zx4Vb7Nm" + "1Tc5Yh3Jd6Fs"
	masked := Mask(`{"url": "postgres:\/\/shop:` + password + `@db.internal\/orders"}`)
	if strings.Contains(masked, password) || !strings.Contains(masked, `postgres:\/\/shop:`) {
		t.Error(masked)
	}
}
