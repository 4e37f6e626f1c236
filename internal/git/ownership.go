package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// IsForeignOwner reports whether err is git's refusal of a repository that another user owns.
func IsForeignOwner(err error) bool {
	// The wording has changed between versions of git, and each names the setting that mends it.
	failure, ok := errors.AsType[*Error](err)
	return ok && strings.Contains(failure.Stderr, "safe.directory")
}

// TrustingConfig returns the text of a file for GIT_CONFIG_GLOBAL: the user's own settings, and
// leave to work in the repositories at dirs, whoever owns them. It has to be a file, since git
// before 2.38 takes safe.directory from nowhere else.
func TrustingConfig(dirs ...string) string {
	var config strings.Builder
	config.WriteString("[include]\n")
	for _, file := range globalConfigFiles() {
		fmt.Fprintf(&config, "\tpath = %s\n", configString(filepath.ToSlash(file)))
	}
	config.WriteString("[safe]\n")
	for _, dir := range dirs {
		// git names a repository by its working tree, or by its .git when it serves a clone. The
		// star, which git knows since 2.46, covers submodules.
		for _, name := range []string{"", ".git", "*"} {
			path := filepath.Join(resolved(dir), name)
			fmt.Fprintf(&config, "\tdirectory = %s\n", configString(filepath.ToSlash(path)))
		}
	}
	return config.String()
}

// globalConfigFiles lists the files that git would read as the user's own, whether or not they exist.
func globalConfigFiles() []string {
	if file := os.Getenv("GIT_CONFIG_GLOBAL"); file != "" {
		return []string{file}
	}
	home, _ := os.UserHomeDir()
	return []string{personalFile("config"), filepath.Join(home, ".gitconfig")}
}

// personalFile is the place of a file in the user's own folder of git settings.
func personalFile(name string) string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", name)
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".config", "git", name)
}

// configString quotes a value or a subsection for a config file.
func configString(s string) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	return `"` + escaper.Replace(s) + `"`
}
