package githubtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

func (s *Server) routes() map[string]handler {
	const repo = "/repos/{owner}/{repo}/"
	return map[string]handler{
		"GET " + repo + "pulls":                                              s.listPulls,
		"GET " + repo + "pulls/{pull_number}":                                s.onPull(s.getPull),
		"GET " + repo + "pulls/{pull_number}/files":                          s.onPull(s.listFiles),
		"GET " + repo + "pulls/{pull_number}/comments":                       s.onPull(s.listReviewComments),
		"POST " + repo + "pulls/{pull_number}/comments":                      s.onPull(s.createFileComment),
		"POST " + repo + "pulls/{pull_number}/reviews":                       s.onPull(s.createReview),
		"POST " + repo + "pulls/{pull_number}/comments/{comment_id}/replies": s.onPull(s.createReply),
		"PATCH " + repo + "pulls/comments/{comment_id}":                      s.editComment,
		"GET " + repo + "issues/{issue_number}/comments":                     s.onPull(s.listIssueComments),
		"POST " + repo + "issues/{issue_number}/comments":                    s.onPull(s.createIssueComment),
		"PATCH " + repo + "issues/comments/{comment_id}":                     s.editComment,
		"GET " + repo + "compare/{basehead}":                                 s.compare,
		"GET " + repo + "commits/{commit_sha}/pulls":                         s.listPullsOfCommit,
		"GET " + repo + "commits/{ref}/status":                               s.combinedStatus,
		"POST " + repo + "statuses/{sha}":                                    s.createStatus,
		"GET " + repo + "collaborators/{username}/permission":                s.permission,
		"GET /user": s.user,
	}
}

func (s *Server) onPull(h func(*call, *pull) answer) handler {
	return func(c *call) answer {
		number, _ := strconv.Atoi(cmp.Or(c.PathValue("pull_number"), c.PathValue("issue_number")))
		if number < 1 || number > len(s.pulls) {
			return notFound
		}
		return h(c, s.pulls[number-1])
	}
}

func ok(body any) answer { return answer{http.StatusOK, body} }

func (s *Server) getPull(_ *call, p *pull) answer { return ok(s.pullJSON(p)) }

func (s *Server) listPulls(c *call) answer {
	head, state := c.URL.Query().Get("head"), cmp.Or(c.URL.Query().Get("state"), "open")
	pulls := slices.DeleteFunc(slices.Clone(s.pulls), func(p *pull) bool {
		return head != "" && head != cmp.Or(p.Fork, Owner)+":"+p.Branch || state != "all" && state != p.state()
	})
	return ok(page(c, pulls, s.pullJSON))
}

// listPullsOfCommit knows a fork's commit only once it is merged, and a merge queue's not at all.
func (s *Server) listPullsOfCommit(c *call) answer {
	id := c.PathValue("commit_sha")
	if s.commit(id) == nil {
		return refusal(http.StatusUnprocessableEntity, "No commit found for SHA: "+id)
	}
	pulls := slices.DeleteFunc(slices.Clone(s.pulls), func(p *pull) bool {
		return p.mergeCommit != id && (!s.holds(p, id) || p.Fork != "" && p.mergeCommit == "")
	})
	return ok(page(c, pulls, s.pullJSON))
}

func (s *Server) listFiles(c *call, p *pull) answer {
	files := s.diff(s.mergeBase(p.base, p.head), p.head)
	return ok(page(c, files[:min(len(files), 3000)], s.fileJSON))
}

func (s *Server) compare(c *call) answer {
	base, head, _ := strings.Cut(c.PathValue("basehead"), "...")
	if s.commit(base) == nil || s.commit(head) == nil || s.mergeBase(base, head) == "" {
		return notFound
	}
	mergeBase := s.mergeBase(base, head)
	ahead, behind := s.between(base, head), s.between(head, base)
	files := s.diff(mergeBase, head)
	status := "diverged"
	switch {
	case base == head:
		status = "identical"
	case mergeBase == base:
		status = "ahead"
	case mergeBase == head:
		status = "behind"
	}
	return ok(s.withURLs(object{
		"status": status, "ahead_by": len(ahead), "behind_by": len(behind), "total_commits": len(ahead),
		"base_commit": s.commitJSON(s.commit(base)), "merge_base_commit": s.commitJSON(s.commit(mergeBase)),
		"commits": each(ahead[max(0, len(ahead)-250):], s.commitJSON), "files": each(files[:min(len(files), 300)], s.fileJSON),
	}, "html permalink diff patch"))
}

func (s *Server) permission(c *call) answer {
	login := c.PathValue("username")
	level := cmp.Or(s.permissions[login], "read")
	user := s.userJSON(login)
	user["role_name"] = level
	return ok(object{"permission": level, "role_name": level, "user": user})
}

func (s *Server) user(c *call) answer {
	if isBot(c.login) {
		return forbidden
	}
	return ok(s.userJSON(c.login).with(nil, "bio blog company email hireable location name").
		with(0, "followers following public_gists public_repos").with(longAgo, "created_at updated_at"))
}

// latestStatuses returns a commit's last status in each context.
func (s *Server) latestStatuses(commit string) []Status {
	var latest []Status
	for _, status := range listed(s, s.statuses[commit]) {
		latest = slices.DeleteFunc(latest, func(other Status) bool { return strings.EqualFold(other.Context, status.Context) })
		latest = append(latest, status)
	}
	return latest
}

func (s *Server) combinedStatus(c *call) answer {
	id := c.PathValue("ref")
	if s.commit(id) == nil {
		return notFound
	}
	if !c.status && s.has(PrivateStatuses) {
		return forbidden
	}
	latest := s.latestStatuses(id)
	state := "success"
	for _, status := range latest {
		if status.State == "failure" || status.State == "error" {
			state = "failure"
		} else if status.State == "pending" && state == "success" {
			state = "pending"
		}
	}
	if len(latest) == 0 {
		state = "pending"
	}
	return ok(s.withURLs(object{
		"state": state, "sha": id, "total_count": len(latest), "statuses": page(c, latest, s.statusJSON),
		"repository": s.repositoryJSON(Owner),
	}, "commit"))
}

func (s *Server) createStatus(c *call) answer {
	var status Status
	id := c.PathValue("sha")
	switch {
	case !c.status:
		return forbidden
	case json.Unmarshal(c.body, &status) != nil || !slices.Contains([]string{"error", "failure", "pending", "success"}, status.State):
		return invalid("Status", "state", "state is not included in the list")
	case s.commit(id) == nil:
		return refusal(http.StatusUnprocessableEntity, "No commit found for SHA: "+id)
	case utf8.RuneCountInString(status.Description) > 140:
		return invalid("Status", "description", "description is too long (maximum is 140 characters)")
	case strings.ContainsFunc(status.Description, func(r rune) bool { return utf8.RuneLen(r) == 4 }):
		return invalid("Status", "description", "description doesn't accept 4-byte Unicode")
	}
	status.id = s.newID()
	s.statuses[id] = append(s.statuses[id], status)
	return answer{http.StatusCreated, s.statusJSON(status)}
}
