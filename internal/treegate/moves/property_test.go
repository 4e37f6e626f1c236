package moves_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/testenv"
	"github.com/gatepost/gatepost/internal/treegate/moves"
)

// randomTree has repeated names, and contents that are repeated, empty, binary or CRLF.
func randomTree(random *rand.Rand) map[string]string {
	folders, names := []string{"lib", "a b", "é", "[id]", "old"}, []string{"index.js", "README.md", "-x.sh", "$id.ts", "data.bin", "ü.txt"}
	files := map[string]string{}
	for size := 8 + random.IntN(40); len(files) < size; {
		var path []string
		for range random.IntN(4) {
			path = append(path, folders[random.IntN(len(folders))])
		}
		unique := fmt.Sprint(random.Uint64())
		contents := []string{"", "same\n", "\x00\r\n" + unique, unique + "\r\n", unique + "\n", strings.Repeat(unique, 4000)}
		files[strings.Join(append(path, names[random.IntN(len(names))]), "/")] = contents[random.IntN(len(contents))]
	}
	return files
}

// damageTree harms random files of a folder and returns "KIND PATH" for each, sorted. Any share of
// them may be rewritten, but few are lost or gained, or it would no longer be a move.
func damageTree(t *testing.T, random *rand.Rand, dir string, files map[string]string) (want []string) {
	t.Helper()
	rate, lost, gained := random.IntN(5), 0, 0
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if random.IntN(4) >= rate {
			continue
		}
		var err error
		switch path, choice := filepath.Join(dir, name), random.IntN(5); {
		case choice == 0 && lost < len(files)/4:
			lost, want, err = lost+1, append(want, "missing "+name), os.Remove(path)
		case choice == 1 && gained < len(files)/4:
			gained, want, err = gained+1, append(want, "extra "+name+".orig"), os.WriteFile(path+".orig", []byte(files[name]), 0o666)
		case choice == 2:
			want, err = append(want, "mode "+name), os.Chmod(path, 0o755)
		default:
			content := []byte(files[name] + "?")
			content[random.IntN(len(content))] ^= 1
			want, err = append(want, "modified "+name), os.WriteFile(path, content, 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	slices.Sort(want)
	return want
}

func TestRandomDamageComesBackExactly(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			r, files := testenv.NewRepo(t), randomTree(random)
			m := moves.Move{Old: "vendor/old", New: []string{"new", "vendor/new", "third_party/old", "deep/er/lib"}[random.IntN(4)]}
			from, to := filepath.Join(r.Dir, m.Old), filepath.Join(r.Dir, m.New)
			r.At(from).Write(files)
			r.At(filepath.Join(r.Dir, "vendor/stays")).Write(randomTree(random))
			r.Commit(nil)
			if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(from, to)); err != nil {
				t.Fatal(err)
			}
			want := damageTree(t, random, to, files)
			expect := func(who string, faults []moves.Fault) {
				var got []string
				for _, f := range faults {
					got = append(got, string(f.Kind)+" "+strings.TrimPrefix(f.NewPath, m.New+"/"))
				}
				if slices.Sort(got); !slices.Equal(got, want) {
					t.Errorf("%s:\n got %q\nwant %q", who, got, want)
				}
			}
			expect("on disk", verify(t, r, moves.Request{Move: m, From: "HEAD", To: moves.Worktree}).Findings)
			r.Stage(nil)
			expect("staged", verify(t, r, moves.Request{Move: m, From: "HEAD", To: moves.Staged}).Findings)
			var detected []moves.Fault
			for _, found := range detect(t, r) {
				detected = append(detected, found.Faults...)
			}
			expect("detected", detected)
		})
	}
}
