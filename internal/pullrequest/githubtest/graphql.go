package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"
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
	e := &execution{Server: s, call: c}
	viewer := c.login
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
	return object{"object": resolver(e.gitObject), "pullRequest": resolver(func(args object) any {
		number, _ := args["number"].(float64)
		if number < 1 || int(number) > len(e.pulls) {
			return fieldError{"NOT_FOUND", "Could not resolve to a PullRequest."}
		}
		return e.pullNode(e.pulls[int(number)-1])
	})}
}

func (e *execution) pullNode(p *pull) object {
	return object{
		"url": e.pullURL(p), "headRefOid": p.head, "author": e.actor(p.Author),
		"comments":      connection(listed(e.Server, p.comments), func(c *Comment) object { return e.commentNode(p, nil, c) }),
		"reviewThreads": connection(listed(e.Server, p.threads), func(t *thread) object { return e.threadNode(p, t) }),
	}
}

// gitObject knows commits, by their id or by the ref of a pull request's head.
func (e *execution) gitObject(args object) any {
	id := fmt.Sprint(args["expression"])
	for _, p := range e.pulls {
		if id == fmt.Sprintf("refs/pull/%d/head", p.number) {
			id = p.head
		}
	}
	if e.commit(id) == nil {
		return nil
	}
	return object{"oid": id, "status": resolver(func(object) any {
		latest := e.latestStatuses(id)
		switch {
		case !e.status && e.has(PrivateStatuses):
			return fieldError{"FORBIDDEN", notAccessible}
		case len(latest) == 0 || e.has(NullStatuses):
			return nil
		}
		return object{"contexts": each(latest, func(s Status) object {
			return object{
				"context": s.Context, "state": strings.ToUpper(s.State), "description": orNull(s.Description), "targetUrl": orNull(s.TargetURL),
			}
		})}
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

func (e *execution) threadNode(p *pull, t *thread) object {
	// An app's token is told that it cannot resolve, even where the mutation then works.
	toldItCan := e.resolve && !isBot(e.login)
	node := object{
		"id": t.nodeID(), "isResolved": t.resolved, "isOutdated": t.line == 0, "path": t.path,
		"line": orNull(t.line), "startLine": orNull(t.start(t.line)), "subjectType": strings.ToUpper(t.subjectType()),
		"viewerCanResolve": toldItCan && !t.resolved, "viewerCanUnresolve": toldItCan && t.resolved,
		"comments": connection(t.comments, func(c *Comment) object { return e.commentNode(p, t, c) }),
	}
	if e.has(LinesNeverNull) {
		line := cmp.Or(t.line, t.originalLine)
		node["line"] = line
		node["startLine"] = line - t.span
	}
	return node
}

// commentNode describes a comment in a thread, or with a nil thread one in the timeline.
func (e *execution) commentNode(p *pull, t *thread, c *Comment) object {
	node := object{
		"id": fmt.Sprint("IC_", c.ID), "url": fmt.Sprintf("%s#issuecomment-%d", e.pullURL(p), c.ID),
		"fullDatabaseId": strconv.FormatInt(c.ID, 10), "databaseId": c.ID, "body": c.Body,
		"author": e.actor(c.Author), "editor": e.actor(c.editor), "createdAt": c.created.Format(time.RFC3339), "lastEditedAt": nil,
	}
	if c.editor != "" {
		node["lastEditedAt"] = c.updated.Format(time.RFC3339)
	}
	if t != nil {
		node["id"] = fmt.Sprint("PRRC_", c.ID)
		node["url"] = fmt.Sprintf("%s#discussion_r%d", e.pullURL(p), c.ID)
		node["state"] = "SUBMITTED"
	}
	return node
}

// actor spells a bot without the "[bot]" that REST gives it.
func (e *execution) actor(login string) any {
	switch {
	case login == "" || login == Ghost:
		return nil
	case !isBot(login):
		return object{"__typename": "User", "login": login}
	case e.has(SuffixedBots):
		return object{"__typename": "Bot", "login": login}
	default:
		return object{"__typename": "Bot", "login": strings.TrimSuffix(login, "[bot]")}
	}
}

var noSuchNode = fieldError{"NOT_FOUND", "Could not resolve to a node with the global id."}

func (e *execution) node(args object) any {
	_, number, _ := strings.Cut(fmt.Sprint(args["id"]), "_")
	id, _ := strconv.ParseInt(number, 10, 64)
	p, t, c := e.find(id)
	if c != nil {
		return e.commentNode(p, t, c)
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
					return object{"thread": e.threadNode(p, t)}
				}
			}
		}
		return noSuchNode
	}
}
