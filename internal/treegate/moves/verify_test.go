package moves_test

import (
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/treegate/moves"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// shell runs a script in which `put FILE...` writes files that hold their own paths.
func shell(t *testing.T, r *testenv.Repo, script string) {
	t.Helper()
	const put = `put() { for f; do mkdir -p "$(dirname "./$f")"; echo "$f" >"./$f"; done; }; `
	if result := r.Run("sh", "-ec", put+script); result.Code != 0 {
		t.Fatalf("%s: %s", script, result.Stderr)
	}
}

func verify(t *testing.T, r *testenv.Repo, request moves.Request) *moves.Report {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	report, err := moves.Verify(t.Context(), repo, request)
	if err == nil {
		report.Diff, err = moves.Diff(t.Context(), repo, request, report)
	}
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func describe(faults []moves.Fault) string {
	lines := make([]string, len(faults))
	for i, f := range faults {
		lines[i] = f.String()
	}
	return strings.Join(lines, "; ")
}

const (
	submodule = `git init -q old/sub; git -C old/sub commit -q --allow-empty -m one; `
	oddNames  = `put old/é 'old/$id' 'old/[id]' 'old/a b' old/-n 'old/:x' 'old/"q"' "old/$(printf 'x\ny')"; `
	upper     = `git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge 'tr A-Z a-z'; `
)

// Each case is judged on disk, then staged, then committed, and must come out the same.
func TestVerify(t *testing.T) {
	for _, c := range []struct{ name, setup, step, roots, want string }{
		{name: "pure", step: "mv old new"},
		{name: "one byte", step: "mv old new; echo old/A >new/a", want: "modified old/a -> new/a"},
		{name: "executable bit", setup: "chmod +x old/a", step: "mv old new; chmod -x new/a", want: "mode old/a -> new/a"},
		{name: "binary", setup: `printf '\0\r\n1' >old/x; cp old/x old/y; echo '* text=auto' >.gitattributes`,
			step: `mv old new; printf '\0\n1' >new/y`, want: "modified old/y -> new/y"},
		{name: "dangling symlink", setup: "ln -s ../old/a old/link; ln -s d old/dir", step: "mv old new"},
		{name: "retargeted symlink", setup: "cp old/a old/twin; ln -s a old/link", step: "mv old new; ln -sf twin new/link", want: "modified old/link -> new/link"},
		{name: "symlink made a file", setup: "ln -s a old/link", step: "mv old new; rm new/link; printf a >new/link", want: "modified old/link -> new/link"},
		{name: "folder made a symlink", step: "mv old new; mv new/d away; ln -s ../away new/d", want: "extra old/d -> new/d; missing old/d/b -> new/d/b"},
		{name: "file made a folder", step: "mv old new; rm new/a; put new/a/x", want: "missing old/a -> new/a; extra old/a/x -> new/a/x"},
		{name: "symlink left at the old place", step: "mv old new; ln -s new old"},
		{name: "submodule", setup: submodule, step: "mv old new"},
		{name: "submodule at another commit", setup: submodule, step: "mv old new; git -C new/sub commit -q --allow-empty -m two", want: "modified old/sub -> new/sub"},
		{name: "submodule not checked out", setup: submodule + "git add .; rm -rf old/sub/.git", step: "git mv old new"},
		{name: "odd names", setup: oddNames, step: "mv old new; echo x >'new/[id]'; rm new/:x", want: "missing old/:x -> new/:x; modified old/[id] -> new/[id]"},
		{name: "odd folders", setup: "put '[a]/x' a/y", step: "mv '[a]' ':*'", roots: "[a] :*"},
		{name: "autocrlf", setup: "git config core.autocrlf true", step: "rm -r old; git checkout old; grep -q \"$(printf '\\r')\" old/a; mv old new"},
		{name: "eol=crlf and a real edit", setup: "echo '* eol=crlf' >.gitattributes",
			step: `rm -r old; git checkout old; mv old new; printf 'old/A\r\n' >new/a`, want: "modified old/a -> new/a"},
		{name: "CRLF that the new place normalizes", setup: `printf 'x\r\n' >old/a; echo 'new/** text=auto' >.gitattributes`,
			step: "mv old new", want: "modified old/a -> new/a"},
		{name: "CRLF that git mv keeps", setup: `printf 'x\r\n' >old/a; echo 'new/** text=auto' >.gitattributes`, step: "git mv old new; touch new/a"},
		{name: "clean filter", setup: upper + "echo 'a filter=up' >.gitattributes", step: "mv old new"},
		{name: "filter only at the new place", setup: upper + "echo 'new/a filter=up' >.gitattributes", step: "mv old new", want: "modified old/a -> new/a"},
		{name: "no executable bit on disk", setup: "chmod +x old/a", step: "git config core.fileMode false; chmod -x old/a; git mv old new"},
		{name: "copy", step: "cp -R old new; rm old/a", want: "leftover old/d/b -> new/d/b"},
		{name: "left behind", step: "mkdir new; mv old/d new", want: "leftover old/a -> new/a; missing old/a -> new/a"},
		{name: "ignored", setup: "echo new/d >.gitignore", step: "mv old new", want: "ignored old/d/b -> new/d/b"},
		{name: "ignored but tracked", setup: "echo new/d >.gitignore", step: "git mv old new; put new/d/output"},
		{name: "ignored with an exception", setup: `printf 'new/a\nnew/d/*\n!new/d/b\n' >.gitignore`, step: "mv old new", want: "ignored old/a -> new/a"},
		{name: "ignored but added", setup: "echo new/d >.gitignore", step: "git mv old new; put new/d/x; git add -f new/d/x", want: "extra old/d/x -> new/d/x"},
		{name: "staged, then edited", step: "git mv old new; echo old/A >new/a; rm new/d/b; put new/c",
			want: "modified old/a -> new/a; extra old/c -> new/c; missing old/d/b -> new/d/b"},
		{name: "staged, then the bit is set", step: "git mv old new; chmod +x new/a", want: "mode old/a -> new/a"},
		{name: "staged, then a folder made a symlink", step: "git mv old new; mv new/d away; ln -s ../away new/d", want: "extra old/d -> new/d; missing old/d/b -> new/d/b"},
		{name: "edit staged, then undone on disk", step: "git mv old new; echo x >new/a; git add new; echo old/a >new/a"},
		{name: "repository around tracked files", step: "git mv old new; git init -q new/d"},
		{name: "files in a submodule that is not checked out", setup: submodule + "git add .; rm -rf old/sub/.git", step: "git mv old new; put new/sub/x"},
		{name: "folder that had files", setup: "put new/own new/d/own", step: "cp -R old/. new; rm -r old; echo x >new/own"},
		{name: "into its own subfolder", setup: "put old/in/own", step: "mv old/a old/d old/in", roots: "old old/in"},
		{name: "into a subfolder of the same name", step: "mv old x; mkdir old; mv x old/d", roots: "old old/d"},
		{name: "up to its parent", step: "mv old/d/b old", roots: "old/d old"},
		{name: "everything down", step: "mkdir app; mv old app; echo x >app/old/a", roots: ". app", want: "modified old/a -> app/old/a"},
		{name: "up to the root", step: "mv old/a old/d .; echo x >a", roots: "old .", want: "modified old/a -> a"},
		{name: "single file", step: "mv old/a b; echo x >b", roots: "old/a b", want: "modified old/a -> b"},
		{name: "case only", step: "git mv old x; git mv x Old", roots: "old Old"},
		{name: "case half done", step: "mkdir Old; mv old/d Old", roots: "old Old", want: "leftover old/a -> Old/a; missing old/a -> Old/a; case-clash old/a -> Old/d/b"},
		{name: "case of a neighbour", setup: "put lib/Src/x", step: "mkdir lib/src; mv old lib/src", roots: "old lib/src/old", want: "case-clash lib/Src/x -> lib/src/old/a"},
		{name: "case of a resident", setup: "put new/A", step: "mv old/* new", want: "case-clash new/A -> new/a"},
		{name: "case clash that was always there", setup: "put old/A old/D/x", step: "mv old new"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := testenv.NewRepo(t)
			if strings.HasPrefix(c.name, "case") && r.Run("git", "config", "core.ignoreCase").Code == 0 {
				t.Skip("needs a disk that tells letter cases apart")
			}
			shell(t, r, "put old/a old/d/b\n"+c.setup+"\ngit add -A; git commit -qm base\n"+c.step)
			m := moves.Move{Old: "old", New: "new"}
			if c.roots != "" {
				m.Old, m.New, _ = strings.Cut(c.roots, " ")
			}
			expect := func(from, to, want string) *moves.Report {
				report := verify(t, r, moves.Request{Move: m, From: from, To: to})
				if got := describe(report.Findings); got != want {
					t.Errorf("to %s: %q, want %q", to, got, want)
				}
				return report
			}
			onDisk := expect("HEAD", moves.Worktree, c.want)
			r.Git("add", "--all")
			if staged := expect("HEAD", moves.Staged, c.want); staged.Diff != onDisk.Diff {
				t.Errorf("the diff on disk is\n%s\nbut staged it is\n%s", onDisk.Diff, staged.Diff)
			}
			r.Commit(nil)
			expect("HEAD~", "HEAD", strings.ReplaceAll(c.want, "ignored", "missing"))

			if command := m.RestoreCommand(onDisk.Commit, onDisk.Findings, nil); command != "" && !strings.Contains(c.name, "new place") {
				shell(t, r, command)
				left := describe(verify(t, r, moves.Request{Move: m, From: "HEAD~", To: moves.Staged}).Findings)
				if strings.Contains(left, "modified") || strings.Contains(left, "missing") || strings.Contains(left, "mode") {
					t.Errorf("%s left %q", command, left)
				}
			}
		})
	}
}

func TestNothingHidesAnEditOnDisk(t *testing.T) {
	r := testenv.NewRepo(t, "--object-format=sha256")
	shell(t, r, `put old/a old/b old/c old/d; git add -A; git commit -qm base; git mv old new
		git update-index --assume-unchanged new/a; git update-index --skip-worktree new/b new/d
		echo x >new/a; printf 'x\r\n' >new/b; rm new/d`)
	report := verify(t, r, moves.Request{Move: moves.Move{Old: "old", New: "new"}, From: "HEAD", To: moves.Worktree})
	if got, want := describe(report.Findings), "modified old/a -> new/a; modified old/b -> new/b; missing old/d -> new/d"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestFilesOutsideASparseCheckoutAreAsStaged(t *testing.T) {
	r := testenv.NewRepo(t)
	shell(t, r, "put old/a old/d/b; git add -A; git commit -qm base; git mv old new; git commit -qm move; git sparse-checkout set --sparse-index new/none")
	if report := verify(t, r, moves.Request{Move: moves.Move{Old: "old", New: "new"}, From: "HEAD~", To: moves.Worktree}); len(report.Findings) > 0 || report.Checked != 2 {
		t.Errorf("%+v", report)
	}
}

func TestReplacingAResidentFileIsWarnedOf(t *testing.T) {
	r := testenv.NewRepo(t)
	shell(t, r, "put old/a new/a; git add -A; git commit -qm base; mv old/a new")
	report := verify(t, r, moves.Request{Move: moves.Move{Old: "old", New: "new"}, From: "HEAD", To: moves.Worktree})
	if got := strings.Join(report.Warnings, ""); len(report.Findings) > 0 || got != "the move replaced 1 file that new already had: new/a" {
		t.Errorf("%+v", report)
	}
}

func TestAPathOnlyIntendedToBeAddedIsNotStaged(t *testing.T) {
	r := testenv.NewRepo(t)
	shell(t, r, "mkdir old; : >old/a; : >old/b; git add -A; git commit -qm base; git mv old new; put new/c; git rm -q --cached new/b; git add -N new")
	report := verify(t, r, moves.Request{Move: moves.Move{Old: "old", New: "new"}, From: "HEAD", To: moves.Staged})
	if got, want := describe(report.Findings), "missing old/b -> new/b"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}
