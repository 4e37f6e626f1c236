package git_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// shallowClone has one commit of origin, and then looks for more at url.
func shallowClone(t *testing.T, origin *testenv.Repo, commit, url string) (*testenv.Repo, *git.Repo) {
	clone := testenv.NewRepo(t)
	clone.Git("fetch", "--quiet", "--depth=1", "file://"+origin.Dir, commit)
	clone.Git("checkout", "--quiet", commit)
	clone.Git("remote", "add", "origin", url)
	return clone, open(t, clone)
}

func TestFetchHistoryIsNotFooledByANearerAncestor(t *testing.T) {
	origin := testenv.NewRepo(t)
	root := origin.Commit(nil)
	tree := origin.Git("write-tree")
	commit := func(message string, parents ...string) string {
		return origin.Git("commit-tree", tree, "-m", message, "-p", parents[0], "-p", parents[len(parents)-1])
	}
	want := commit("the merge base", root)
	far := want
	for range 40 {
		far = commit("main moves on", far)
	}
	// The root is two steps from either tip, and the merge base is more than forty from one of them.
	base, head := commit("merge", far, commit("an old branch", root)), commit("topic", want)
	origin.Git("branch", "base", base)
	origin.Git("branch", "head", head)

	_, repo := shallowClone(t, origin, head, "file://"+origin.Dir)
	if err := repo.FetchHistory(t.Context(), git.Credential{}, base, head); err != nil {
		t.Fatal(err)
	}
	if got, err := repo.MergeBase(t.Context(), base, head); got != want {
		t.Errorf("the merge base is %s, %v; want %s", got, err, want)
	}
}

// privateServer serves origin on loopback, as /.git, to those who have the token fake-token.
func privateServer(t *testing.T, origin *testenv.Repo) *httptest.Server {
	binary, err := testenv.Find("git")
	if err != nil {
		t.Fatal(err)
	}
	backend := &cgi.Handler{Path: binary, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + origin.Dir, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, token, _ := r.BasicAuth(); token != "fake-token" || len(r.Header.Values("Authorization")) != 1 {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestFetchHistoryFromAPrivateServer(t *testing.T) {
	origin := testenv.NewRepo(t)
	base := origin.Commit(nil)
	head := origin.Commit(nil)
	server := privateServer(t, origin)

	clone, repo := shallowClone(t, origin, head, server.URL+"/.git")
	clone.Git("config", "http."+server.URL+"/.extraheader", "Authorization: Basic expired")
	if err := repo.FetchHistory(t.Context(), git.Credential{ServerURL: "https://other.invalid", Token: "fake-token"}, base, head); err == nil {
		t.Error("the token went to a server that is not its own")
	}
	if err := repo.FetchHistory(t.Context(), git.Credential{ServerURL: server.URL, Token: "fake-token"}, base, head); err != nil {
		t.Fatal(err)
	}
	config, err := os.ReadFile(filepath.Join(repo.GitDir, "config"))
	if got := clone.Git("rev-parse", "HEAD^"); got != base || err != nil || strings.Count(string(config), "Basic") != 1 {
		t.Errorf("the parent is %s, and the config %s, %v", got, config, err)
	}
}

func TestFetchContentCompletesAPartialCloneOfAPrivateServer(t *testing.T) {
	for filter, wantFetches := range map[string]int{"blob:none": 1, "tree:0": 2} {
		origin := testenv.NewRepo(t)
		origin.Git("config", "uploadpack.allowFilter", "true")
		origin.Git("config", "uploadpack.allowAnySHA1InWant", "true")
		base := origin.Commit(map[string]string{"a/b/c": "old c", "d": "old d"})
		head := origin.Commit(map[string]string{"a/b/c": "new c", "d": "new d"})
		server := privateServer(t, origin)
		clone := testenv.NewRepo(t)
		clone.Git("remote", "add", "origin", "file://"+origin.Dir)
		clone.Git("fetch", "--quiet", "--depth=1", "--filter="+filter, "origin", head)
		clone.Git("remote", "set-url", "origin", server.URL+"/.git")
		repo := open(t, clone)
		fetches := func() int {
			packs, _ := filepath.Glob(filepath.Join(repo.GitDir, "objects", "pack", "*.promisor"))
			return len(packs)
		}

		login := git.Credential{ServerURL: server.URL, Token: "fake-token"}
		if err := repo.FetchHistory(t.Context(), login, base, head); err != nil {
			t.Fatal(err)
		}
		if err := repo.FetchContent(t.Context(), git.Credential{}, base, head); err == nil {
			t.Errorf("%s: no error without the token", filter)
		}
		before := fetches()
		if err := repo.FetchContent(t.Context(), login, base, "", head); err != nil {
			t.Fatal(err)
		}
		if got := clone.Git("show", base+":a/b/c", head+":d"); got != "old cnew d" || fetches()-before != wantFetches {
			t.Errorf("%s: read %q after %d fetches, want %d", filter, got, fetches()-before, wantFetches)
		}
	}
}

func TestOriginBranchTakesOnlyTheExactName(t *testing.T) {
	origin := testenv.NewRepo(t)
	other := origin.Commit(nil)
	origin.Git("branch", "a/refs/heads/main")
	origin.Git("branch", "a/refs/heads/gone")
	tip := origin.Commit(nil)
	_, repo := shallowClone(t, origin, other, "file://"+origin.Dir)
	for branch, want := range map[string]string{"main": tip, "gone": ""} {
		if got, err := repo.OriginBranch(t.Context(), git.Credential{}, branch); got != want || err != nil {
			t.Errorf("%s is at %q, %v; want %q", branch, got, err, want)
		}
	}
}
