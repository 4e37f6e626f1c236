package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/gatepost/gatepost/internal/proc"
	"github.com/gatepost/gatepost/internal/pullrequest/githubtest"
	"github.com/gatepost/gatepost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// everyCall makes each of the client's calls, and two that GitHub rejects.
func everyCall(t *testing.T) []githubtest.Exchange {
	f, ctx := newFixture(t), t.Context()
	c := f.client
	only := func(_ any, err error) error { return err }
	f.Say(1, "stranger", "hello")
	err := errors.Join(c.Review(ctx, 1, f.head, "review", []Draft{{"a.txt", 10, 10, "a"}, {"a.txt", 29, 31, "b"}}), c.Say(ctx, 1, "text"))
	inline, inlineErr := c.Inline(ctx, 1)
	timeline, timelineErr := c.Timeline(ctx, 1)
	threads, threadsErr := c.Threads(ctx, 1)
	if err := errors.Join(err, inlineErr, timelineErr, threadsErr); err != nil {
		t.Fatal(err)
	}
	thread := threads[inline[0].ID]
	timeline[0].MaybeEdited = true
	err = errors.Join(
		c.Reply(ctx, 1, inline[0].ID, "reply"), c.Edit(ctx, inline[1], "edit"), c.Edit(ctx, timeline[1], "edit"),
		c.Toggle(ctx, []Thread{thread, {ID: thread.ID, Resolved: true}}), only(c.EditedByOther(ctx, timeline[0])),
		c.SetStatus(ctx, f.head, Status{Context: "gatepost", State: "success"}), only(c.Statuses(ctx, f.head)), only(c.CanWrite(ctx, "stranger")),
		only(c.Pull(ctx, 1)), only(c.PullsFrom(ctx, githubtest.Owner, "topic")), only(c.PullsWith(ctx, f.head)),
		c.CommentOnFile(ctx, 1, f.head, Draft{Path: "new.txt", Body: "moved"}), only(c.Conversation(ctx, 1, f.head)),
		only(c.Files(ctx, 1)), only(c.Compare(ctx, f.base, f.head)),
	)
	_, _, headErr := c.HeadAndTimeline(ctx, 1)
	f.SetBranch("topic", f.Commit("outdate", map[string]string{"a.txt": numbered(40)}, f.head))
	if err := errors.Join(err, headErr, only(c.Inline(ctx, 1))); err != nil {
		t.Fatal(err)
	}
	f.Adopt(githubtest.OldSchema)
	f.Inject(githubtest.Fault{Failure: githubtest.Missing, Route: "graphql", Times: 1})
	c.transport.token = githubtest.PersonToken
	c.account = Account{}
	if err := errors.Join(only(c.Account(ctx)), only(c.Threads(ctx, 1))); err != nil {
		t.Fatal(err)
	}
	if c.Say(ctx, 1, " ") == nil || c.Review(ctx, 1, f.base, "review", nil) == nil {
		t.Fatal("the fake took a bad request")
	}
	return f.Exchanges()
}

const validateQueries = `
import { validate } from "@octokit/graphql-schema";
for (const query of process.argv.slice(1)) console.log(validate(query).map((e) => e.message).join(" ") || "valid");
`

func TestQueriesFitGitHubsSchema(t *testing.T) {
	testenv.Need(t, "node")
	dir := testenv.ToolsPath(t, "npm/node_modules/@octokit/graphql-schema")
	var queries []string
	for _, x := range everyCall(t) {
		var request struct{ Query string }
		if x.Route == "/graphql" && json.Unmarshal(x.Request, &request) == nil {
			queries = append(queries, request.Query)
		}
	}
	args := append([]string{"node", "--input-type=module", "--eval", validateQueries, "{ viewer { nonsense } }"}, queries...)
	result, err := proc.Run(t.Context(), proc.Command{Args: args, Dir: dir})
	control, verdicts, _ := strings.Cut(string(result.Stdout), "\n")
	if err != nil || len(queries) != 8 || !strings.Contains(control, "nonsense") || verdicts != strings.Repeat("valid\n", len(queries)) {
		t.Errorf("%d queries, %v:\n%s%s", len(queries), err, result.Stdout, result.Stderr)
	}
}

func TestRequestsAndTheFakesAnswersFitGitHubsOpenAPI(t *testing.T) {
	data, err := os.ReadFile(testenv.ToolsPath(t, "npm/node_modules/@octokit/openapi/generated/api.github.com.json"))
	if err != nil {
		t.Fatal(err)
	}
	var description map[string]any
	if err := json.Unmarshal(data, &description); err != nil {
		t.Fatal(err)
	}
	// GitHub sends null for an outdated comment's line, although its description does not say so.
	dig(description, "components", "schemas", "pull-request-review-comment", "properties", "line")["nullable"] = true
	allowNulls(description)
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft7)
	if err := compiler.AddResource("openapi.json", description); err != nil {
		t.Fatal(err)
	}
	validate := func(body []byte, path ...string) error {
		if target, ok := dig(description, path...)["$ref"].(string); ok {
			path = strings.Split(target, "/")[1:]
		}
		pointer := "openapi.json#"
		for _, step := range append(path, "content", "application/json", "schema") {
			pointer += "/" + url.PathEscape(strings.ReplaceAll(step, "/", "~1"))
		}
		schema, err := compiler.Compile(pointer)
		value, jsonErr := jsonschema.UnmarshalJSON(bytes.NewReader(body))
		if err != nil || jsonErr != nil {
			return errors.Join(err, jsonErr)
		}
		return schema.Validate(value)
	}
	routes := map[string]bool{}
	for _, x := range everyCall(t) {
		if x.Route == "/graphql" {
			continue
		}
		method := strings.ToLower(x.Method)
		routes[method+x.Route] = true
		if err := validate(x.Answer, "paths", x.Route, method, "responses", fmt.Sprint(x.Status)); err != nil {
			t.Errorf("the answer to %s %s: %v", x.Method, x.Route, err)
		}
		if err := validate(x.Request, "paths", x.Route, method, "requestBody"); x.Write && err != nil {
			t.Errorf("the request %s %s: %v", x.Method, x.Route, err)
		}
	}
	if len(routes) != 17 || validate([]byte(`{"id": 1}`), "paths", "/repos/{owner}/{repo}/pulls/{pull_number}", "get", "responses", "200") == nil {
		t.Errorf("%d routes were seen, or a stub of a pull request passes", len(routes))
	}
}

func dig(object map[string]any, path ...string) map[string]any {
	for _, step := range path {
		object, _ = object[step].(map[string]any)
	}
	return object
}

// allowNulls rewrites OpenAPI's "nullable" as JSON Schema.
func allowNulls(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			allowNulls(item)
		}
	case map[string]any:
		for _, item := range value {
			allowNulls(item)
		}
		if value["nullable"] == true {
			strict := maps.Clone(value)
			clear(value)
			value["anyOf"] = []any{strict, map[string]any{"type": "null"}}
		}
	}
}
