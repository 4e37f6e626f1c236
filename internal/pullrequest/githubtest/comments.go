package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	gitobject "github.com/go-git/go-git/v5/plumbing/object"
)

const tooLong = "Body is too long (maximum is 65536 characters)"

func fits(body string) bool { return utf8.RuneCountInString(body) <= 65536 }

// withBody checks the right to comment and the body of the request, then lets write use it.
func withBody(c *call, write func(body string) answer) answer {
	var request struct{ Body string }
	switch {
	case !c.comment:
		return forbidden
	case json.Unmarshal(c.body, &request) != nil || strings.TrimSpace(request.Body) == "":
		return invalid("Comment", "body", "Body cannot be blank")
	case !fits(request.Body):
		return invalid("Comment", "body", tooLong)
	}
	return write(request.Body)
}

// listed is what a read shows of some writes.
func listed[E any](s *Server, written []E) []E {
	if s.has(LaggingReads) {
		return nil
	}
	return written
}

func (s *Server) listIssueComments(c *call, p *pull) answer {
	return ok(page(c, listed(s, p.comments), func(comment *Comment) object { return s.issueCommentJSON(p, comment) }))
}

func (s *Server) createIssueComment(c *call, p *pull) answer {
	return withBody(c, func(body string) answer {
		comment := s.newComment(c.login, body)
		p.comments = append(p.comments, comment)
		return answer{http.StatusCreated, s.issueCommentJSON(p, comment)}
	})
}

func (s *Server) listReviewComments(c *call, p *pull) answer {
	var comments []*Comment
	threads := map[*Comment]*thread{}
	for _, t := range p.threads {
		for _, comment := range t.comments {
			comments = append(comments, comment)
			threads[comment] = t
		}
	}
	slices.SortFunc(comments, func(a, b *Comment) int { return cmp.Compare(a.ID, b.ID) })
	return ok(page(c, listed(s, comments), func(comment *Comment) object { return s.reviewCommentJSON(p, threads[comment], comment) }))
}

func (c *call) commentID() int64 {
	id, _ := strconv.ParseInt(c.PathValue("comment_id"), 10, 64)
	return id
}

func (s *Server) editComment(c *call) answer {
	p, t, comment := s.find(c.commentID())
	if comment == nil || (t != nil) != strings.Contains(c.URL.Path, "/pulls/") {
		return notFound
	}
	return withBody(c, func(body string) answer {
		comment.edit(c.login, body, s.clock)
		if t == nil {
			return ok(s.issueCommentJSON(p, comment))
		}
		return ok(s.reviewCommentJSON(p, t, comment))
	})
}

func (s *Server) createReply(c *call, p *pull) answer {
	holder, t, parent := s.find(c.commentID())
	if holder != p || t == nil || t.comments[0] != parent {
		return notFound
	}
	return withBody(c, func(body string) answer {
		comment := s.newComment(c.login, body)
		t.comments = append(t.comments, comment)
		return answer{http.StatusCreated, s.reviewCommentJSON(p, t, comment)}
	})
}

// createFileComment starts a thread on a whole file, which has to be part of the diff.
func (s *Server) createFileComment(c *call, p *pull) answer {
	var request struct {
		Path        string
		CommitID    string `json:"commit_id"`
		SubjectType string `json:"subject_type"`
	}
	if err := json.Unmarshal(c.body, &request); err != nil || request.SubjectType != "file" {
		s.t.Errorf("fake GitHub: single comments are modelled only for whole files, got %s", c.body)
	}
	return withBody(c, func(body string) answer {
		if !s.holds(p, request.CommitID) {
			return invalid("PullRequestReviewComment", "commit_id", "commit_id is not part of the pull request")
		}
		files := s.diff(s.mergeBase(p.base, request.CommitID), request.CommitID)
		inDiff := slices.ContainsFunc(files, func(f fileDiff) bool { return f.path() == request.Path })
		if !inDiff || s.badAnchors[request.Path+":0"] {
			return invalid("PullRequestReviewComment", "path", "path could not be resolved")
		}
		t := &thread{
			id: s.newID(), review: s.newID(), path: request.Path, wholeFile: true, line: 1, originalLine: 1,
			commit: request.CommitID, originalCommit: request.CommitID, comments: []*Comment{s.newComment(c.login, body)},
		}
		p.threads = append(p.threads, t)
		return answer{http.StatusCreated, s.reviewCommentJSON(p, t, t.comments[0])}
	})
}

// holds reports whether a commit is one of a pull request's own.
func (s *Server) holds(p *pull, commit string) bool {
	return slices.ContainsFunc(s.between(p.base, p.head), func(c *gitobject.Commit) bool { return c.Hash.String() == commit })
}

type draft struct {
	Path, Body, Side string
	Line             int
	StartLine        *int   `json:"start_line"`
	StartSide        string `json:"start_side"`
}

// createReview stores all of a review's comments or none, and does not say which one it refused.
func (s *Server) createReview(c *call, p *pull) answer {
	var review struct {
		CommitID    string `json:"commit_id"`
		Body, Event string
		Comments    []draft
	}
	if !c.comment {
		return forbidden
	}
	if err := json.Unmarshal(c.body, &review); err != nil || review.Event != "COMMENT" {
		s.t.Errorf("fake GitHub: only submitted COMMENT reviews are modelled, got %s", c.body)
		return unprocessable("Event is invalid")
	}
	if s.has(PendingReview) {
		return unprocessable("User can only have one pending review per pull request")
	}
	commit := cmp.Or(review.CommitID, p.head)
	if !s.holds(p, commit) {
		return unprocessable("commit_id is not part of the pull request")
	}
	if !fits(review.Body) {
		return unprocessable(tooLong)
	}
	files := s.diff(s.mergeBase(p.base, commit), commit)
	for _, d := range review.Comments {
		objection := s.objection(d, files)
		if objection != "" {
			return unprocessable(objection)
		}
	}
	id := s.newID()
	for _, d := range review.Comments {
		t := &thread{
			id: s.newID(), review: id, path: d.Path, line: d.Line, originalLine: d.Line, commit: commit, originalCommit: commit,
			comments: []*Comment{s.newComment(c.login, d.Body)},
		}
		if d.StartLine != nil {
			t.span = d.Line - *d.StartLine
		}
		s.carry(t, p.head)
		p.threads = append(p.threads, t)
	}
	return ok(s.withURLs(object{
		"id": id, "node_id": fmt.Sprint("PRR_", id), "user": s.userJSON(c.login), "body": review.Body, "state": "COMMENTED",
		"commit_id": commit, "author_association": "NONE", "_links": s.links("html pull_request"),
	}, "html pull_request"))
}

// objection says why GitHub would refuse a comment on the right side of a diff, or is empty.
func (s *Server) objection(d draft, files []fileDiff) string {
	i := slices.IndexFunc(files, func(f fileDiff) bool { return f.to == d.Path })
	switch {
	case strings.TrimSpace(d.Body) == "":
		return "Body cannot be blank"
	case !fits(d.Body):
		return tooLong
	case i < 0:
		return "Path could not be resolved"
	case cmp.Or(d.Side, "RIGHT") != "RIGHT" || files[i].hunk(d.Line) == 0 || s.badAnchors[fmt.Sprintf("%s:%d", d.Path, d.Line)]:
		return "Line could not be resolved"
	case d.StartLine == nil:
		return ""
	case d.StartSide != "RIGHT":
		return "Start side is required for a range"
	case *d.StartLine >= d.Line:
		return "Pull request review thread start line must precede the end line."
	case files[i].hunk(*d.StartLine) != files[i].hunk(d.Line):
		return "pull_request_review_thread.start_line must be part of the same hunk as the line."
	}
	return ""
}
