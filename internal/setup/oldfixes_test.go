package setup

import (
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/pkg/config"
)

func TestFixIsOnWhereTheOldHookFixed(t *testing.T) {
	for _, c := range []struct {
		file, content string
		want          bool
	}{
		{"package.json", `{"lint-staged": {"*.js": ["prettier --write"]}}`, true},
		{"package.json", `{"scripts": {"fmt": "prettier --write ."}, "lint-staged": {"*.js": "eslint"}}`, false},
		{"web/.lintstagedrc.yml", "\ufeff'*.ts': eslint --fix\r\n", true},
		{".pre-commit-config.yaml", "repos:\n- hooks:\n  - id: end-of-file-fixer\n", true},
		{".pre-commit-config.yaml", "repos:\n- hooks:\n  - id: check-yaml\n  # - id: black\n", false},
		{".lefthook.yml", "pre-commit:\n  jobs:\n  - {run: make fmt, stage_fixed: true}\n", true},
		{"lefthook.yml", "pre-commit:\n  jobs:\n  - run: ruff format --check\n", false},
		{".husky/pre-commit", "gofmt -l -w .\n", true},
		{"Makefile", "fmt:\n\tgofmt -w .\n", false},
	} {
		r := testenv.NewRepo(t)
		r.Write(map[string]string{c.file: c.content})
		p := &layout{files: []string{c.file}}
		p.fixedBy = p.fixingHook(r.Dir)
		cfg, err := config.Parse(config.FileName, []byte(p.config()))
		if err != nil || cfg.Fix != c.want {
			t.Errorf("%s: %q gives %v:\n%s", c.file, c.content, err, p.config())
		}
	}
}
