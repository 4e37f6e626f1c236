package githubtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

func withThread(t *testing.T) (s *Server, head string) {
	s = New(t)
	base := s.Commit("base", nil)
	head = s.Commit("head", map[string]string{"a.txt": "one\ntwo\nthree\n"}, base)
	s.SetBranch("main", base)
	s.SetBranch("topic", head)
	s.Open(Pull{Branch: "topic"})
	s.Restore(1, nil, []Thread{{Path: "a.txt", Line: 2, Comments: []Comment{{ID: 7, Author: Bot, Body: "Wrong."}}}})
	return s, head
}

func ask(t *testing.T, s *Server, token, query string) string {
	body, _ := json.Marshal(graphQLRequest{Query: query})
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.GraphQLURL, strings.NewReader(string(body)))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(answer)
}

func TestAppIsToldThatItCannotResolveEvenWhereItCan(t *testing.T) {
	const query = `{ repository(owner: "octo", name: "shop") { pullRequest(number: 1) { reviewThreads(first: 1) { nodes { viewerCanResolve } } } } }`
	for token, want := range map[string]struct{ told, resolves bool }{
		Token: {false, true}, AppToken: {false, true}, NoResolveToken: {false, false}, PersonToken: {true, true},
	} {
		s, _ := withThread(t)
		if answer := ask(t, s, token, query); !strings.Contains(answer, fmt.Sprintf(`"viewerCanResolve":%t`, want.told)) {
			t.Errorf("%s was told %s", token, answer)
		}
		answer := ask(t, s, token, `mutation { resolveReviewThread(input: {threadId: "PRRT_7"}) { thread { id } } }`)
		if s.Threads(1)[0].Resolved != want.resolves || strings.Contains(answer, "FORBIDDEN") == want.resolves {
			t.Errorf("%s got %s", token, answer)
		}
	}
}

func TestThreadFollowsItsLineUntilThatChanges(t *testing.T) {
	for name, c := range map[string]struct {
		file, text string
		line       int
	}{
		"shifted": {"a.txt", "zero\none\ntwo\nthree\n", 3},
		"edited":  {"a.txt", "one\n2\nthree\n", 0},
		"renamed": {"b.txt", "one\ntwo\nthree\n", 0},
	} {
		s, head := withThread(t)
		s.SetBranch("topic", s.Commit(name, map[string]string{c.file: c.text}, head))
		if line := s.Threads(1)[0].Line; line != c.line {
			t.Errorf("%s: on line %d, want %d", name, line, c.line)
		}
	}
}
