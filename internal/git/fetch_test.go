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
	repo, err := git.Open(t.Context(), clone.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	return clone, repo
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

func TestFetchHistoryFromAPrivateServer(t *testing.T) {
	origin := testenv.NewRepo(t)
	base := origin.Commit(nil)
	head := origin.Commit(nil)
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
	defer server.Close()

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
