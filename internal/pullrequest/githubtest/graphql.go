package githubtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

type graphQLRequest struct {
	Query     string
	Variables object
}

func isMutation(body []byte) bool {
	var request graphQLRequest
	return json.Unmarshal(body, &request) == nil && strings.HasPrefix(strings.TrimSpace(request.Query), "mutation")
}

// resolver computes a field from its arguments. It returns a fieldError to fail that field alone.
type resolver func(args object) any

type fieldError struct{ kind, message string }

type execution struct {
	*Server
	*call
	errors []object
}

func (s *Server) graphQL(c *call) answer {
	var request graphQLRequest
	if err := json.Unmarshal(c.body, &request); err != nil {
		return refusal(http.StatusBadRequest, "Problems parsing JSON")
	}
	fields, err := parseQuery(request.Query, request.Variables)
	if err != nil {
		s.t.Errorf("fake GitHub: %v", err)
	}
	if s.has(OldSchema) && strings.Contains(request.Query, "fullDatabaseId") {
		return ok(object{"errors": []object{{"message": "Field 'fullDatabaseId' doesn't exist on type 'PullRequestReviewComment'"}}})
	}
	e, viewer := &execution{Server: s, call: c}, c.login
	if s.has(BareViewer) {
		viewer = strings.TrimSuffix(viewer, "[bot]")
	}
	root := object{"viewer": object{"login": viewer}, "repository": resolver(e.repository), "node": resolver(e.node)}
	if isMutation(c.body) {
		root = object{"resolveReviewThread": e.setResolved(true), "unresolveReviewThread": e.setResolved(false)}
	}
	response := object{"data": e.project(root, fields, nil)}
	if e.errors != nil {
		response["errors"] = e.errors
	}
	return ok(response)
}

// project keeps what the query selects of a value.
func (e *execution) project(value any, fields []selection, path []string) any {
	switch value := value.(type) {
	case fieldError:
		e.errors = append(e.errors, object{"type": value.kind, "message": value.message, "path": path})
		return nil
	case []object:
		return each(value, func(o object) object { return e.projectObject(o, fields, path) })
	case object:
		return e.projectObject(value, fields, path)
	default:
		return value
	}
}

func (e *execution) projectObject(o object, fields []selection, path []string) object {
	selected := object{}
	for _, f := range fields {
		if f.name == "" {
			maps.Copy(selected, e.projectObject(o, f.fields, path))
			continue
		}
		value, known := o[f.name]
		if !known {
			e.t.Errorf("fake GitHub: unknown GraphQL field %q under %v", f.name, path)
		}
		if resolve, ok := value.(resolver); ok {
			value = resolve(f.args)
		}
		selected[f.alias] = e.project(value, f.fields, append(path[:len(path):len(path)], f.alias))
	}
	return selected
}

func (e *execution) repository(args object) any {
	if fmt.Sprint(args["owner"], "/", args["name"]) != Repository {
		return fieldError{"NOT_FOUND", "Could not resolve to a Repository."}
	}
	return object{"pullRequest": resolver(func(args object) any {
		number, _ := args["number"].(float64)
		if number < 1 || int(number) > len(e.pulls) {
			return fieldError{"NOT_FOUND", "Could not resolve to a PullRequest."}
		}
		return object{"reviewThreads": connection(e.pulls[int(number)-1].threads, e.threadNode)}
	})}
}

func connection[E any](all []E, render func(E) object) resolver {
	return func(args object) any {
		first, _ := args["first"].(float64)
		if first < 1 || first > 100 {
			return fieldError{"MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` value from 1 to 100."}
		}
		after, _ := args["after"].(string)
		from, _ := strconv.Atoi(strings.TrimPrefix(after, "cursor"))
		from = min(from, len(all))
		to := min(from+int(first), len(all))
		return object{
			"nodes":    each(all[from:to], render),
			"pageInfo": object{"hasNextPage": to < len(all), "endCursor": fmt.Sprint("cursor", to)},
		}
	}
}

func (t *thread) nodeID() string { return fmt.Sprint("PRRT_", t.id) }

func (e *execution) threadNode(t *thread) object {
	// An app's token is told that it cannot resolve, even where the mutation then works.
	toldItCan := e.resolve && !isBot(e.login)
	return object{
		"id": t.nodeID(), "isResolved": t.resolved, "isOutdated": t.line == 0, "path": t.path, "line": orNull(t.line),
		"viewerCanResolve": toldItCan && !t.resolved, "viewerCanUnresolve": toldItCan && t.resolved,
		"comments": connection(t.comments, commentNode),
	}
}

func commentNode(c *Comment) object {
	return object{
		"fullDatabaseId": strconv.FormatInt(c.ID, 10), "databaseId": c.ID, "body": c.Body, "author": actor(c.Author), "editor": actor(c.editor),
	}
}

// actor spells a bot without the "[bot]" that REST gives it.
func actor(login string) any {
	switch {
	case login == "":
		return nil
	case isBot(login):
		return object{"__typename": "Bot", "login": strings.TrimSuffix(login, "[bot]")}
	default:
		return object{"__typename": "User", "login": login}
	}
}

var noSuchNode = fieldError{"NOT_FOUND", "Could not resolve to a node with the global id."}

func (e *execution) node(args object) any {
	_, number, _ := strings.Cut(fmt.Sprint(args["id"]), "_")
	id, _ := strconv.ParseInt(number, 10, 64)
	if _, _, c := e.find(id); c != nil {
		return commentNode(c)
	}
	return noSuchNode
}

func (e *execution) setResolved(resolved bool) resolver {
	return func(args object) any {
		if !e.resolve {
			return fieldError{"FORBIDDEN", notAccessible}
		}
		input, _ := args["input"].(object)
		for _, p := range e.pulls {
			for _, t := range p.threads {
				if t.nodeID() == input["threadId"] {
					t.resolved = resolved
					return object{"thread": e.threadNode(t)}
				}
			}
		}
		return noSuchNode
	}
}
