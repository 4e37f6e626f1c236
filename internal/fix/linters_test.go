package fix

import (
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
)

//nolint:misspell // the faults that a linter is to fix
func TestLintersFixWhatIsNew(t *testing.T) {
	testenv.Need(t, "ruff", "node", "eslint", "go", "golangci-lint")
	ruff := func(rules, old string) files {
		return files{".gatepost.yml": "linters: auto\nformat: off\n", "ruff.toml": "lint.select = [" + rules + "]\nlint.extend-safe-fixes = ['PLR']\n", "a.py": old}
	}
	runAll(t, map[string]scenario{
		"beside an old fault": {
			base: ruff(`"F"`, "import os\nimport re\n\nre.I\n"), stage: files{"a.py": "import os\nimport sys\nimport re\n", "-b c.py": "import os\nx = 1\n"},
			wantStaged: files{"a.py": "import os\n", "-b c.py": "x = 1\n"},
		},
		"an old fault mended by hand": {
			base: ruff(`"F"`, "a = f'1'\nb = f'2'\n"), stage: files{"a.py": "a = '1'\nb = f'2'\nc = f'3'\n"},
			wantStaged: files{"a.py": "a = '1'\nb = f'2'\nc = '3'\n"},
		},
		"allowed": {
			base: ruff(`"F"`, ""), stage: files{"a.py": "import os  # gatepost:allow F401 -- it has effects\n\nimport re\n"},
			wantStaged: files{"a.py": "import os  # gatepost:allow F401 -- it has effects\n\n"},
		},
		"an import that an old fix needs too": {
			base: ruff(`"PLR1722"`, "x = 1\nexit(1)\n"), stage: files{"a.py": "x = 1\nexit(1)\nexit(2)\n"},
			wantStaged: files{"a.py": "x = 1\nexit(1)\nexit(2)\n"}, wantLeft: "bound up",
		},
		"partly staged": {
			base: ruff(`"F"`, ""), stage: files{"a.py": "import os\n", "b.py": "x = f'1'\n"}, unstaged: files{"a.py": "import os\n\nos.sep\n"},
			wantStaged: files{"a.py": "import os\n", "b.py": "x = '1'\n"}, wantOnDisk: files{"a.py": "import os\n\nos.sep\n"}, wantLeft: "would delete code",
		},
		"eslint, without a config of ours": {
			base:  files{"eslint.config.mjs": `export default [{rules: {"prefer-const": "error"}}];`, "a.js": "let a = 1;\n"},
			stage: files{"a.js": "let a = 1;\nlet b = 2;\n"}, unstaged: files{"a.js": "let a = 1;\nlet b = 2;\nuse(b);\n"},
			wantStaged: files{"a.js": "let a = 1;\nconst b = 2;\n"}, wantOnDisk: files{"a.js": "let a = 1;\nconst b = 2;\nuse(b);\n"},
		},
		"a linter of packages": {
			base: files{
				".golangci.yml": "version: '2'\nlinters: {default: none, enable: [misspell]}\n", "go.mod": "module m\n",
				"a.go": "package m\n\n// recieve\n", "b.go": "package m\n\n// recieve\n",
			},
			stage:      files{"a.go": "package m\n\n// recieve\n// beleive\n"},
			wantStaged: files{"a.go": "package m\n\n// recieve\n// believe\n", "b.go": "package m\n\n// recieve\n"},
		},
	})
}
