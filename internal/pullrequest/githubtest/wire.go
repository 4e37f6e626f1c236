package githubtest

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/diff"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
)

// object is a JSON object. Each one here has all the fields that GitHub's OpenAPI description
// requires; those that the fake does not model hold a neutral value.
type object map[string]any

const longAgo = "2025-01-01T00:00:00Z"

// with sets each of the space-separated fields to value.
func (o object) with(value any, fields string) object {
	for field := range strings.FieldsSeq(fields) {
		o[field] = value
	}
	return o
}

// withURLs adds "url" and, for each name, "NAME_url".
func (s *Server) withURLs(o object, names string) object {
	o["url"] = s.APIURL
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = s.APIURL
	}
	return o
}

func (s *Server) links(names string) object { return object{}.with(object{"href": s.APIURL}, names) }

func orNull[V comparable](v V) any {
	var zero V
	if v == zero {
		return nil
	}
	return v
}

func isBot(login string) bool { return strings.HasSuffix(login, "[bot]") }

func (s *Server) userJSON(login string) object {
	user := object{"login": login, "id": 1, "node_id": "U_" + login, "type": "User", "site_admin": false, "gravatar_id": ""}
	if isBot(login) {
		user["type"] = "Bot"
	}
	return s.withURLs(user, "avatar events followers following gists html organizations received_events repos starred subscriptions")
}

func (s *Server) repositoryJSON(owner string) object {
	repo := object{
		"id": 1, "node_id": "R_" + owner, "name": Name, "full_name": owner + "/" + Name, "owner": s.userJSON(owner),
		"fork": owner != Owner, "default_branch": "main",
	}
	repo.with(nil, "description homepage language license mirror_url").with(longAgo, "created_at updated_at pushed_at").
		with(false, "private archived disabled has_downloads has_issues has_projects has_wiki has_pages").
		with(0, "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count")
	return s.withURLs(repo, `archive assignees blobs branches clone collaborators comments commits compare contents
		contributors deployments downloads events forks git git_commits git_refs git_tags hooks html issue_comment
		issue_events issues keys labels languages merges milestones notifications pulls releases ssh stargazers statuses
		subscribers subscription svn tags teams trees`)
}

func (p *pull) state() string {
	if p.mergeCommit != "" {
		return "closed"
	}
	return "open"
}

func (s *Server) pullURL(p *pull) string {
	return fmt.Sprintf("%s/%s/pull/%d", s.URL, Repository, p.number)
}

func (s *Server) pullJSON(p *pull) object {
	end := func(owner, ref, sha string) object {
		return object{"label": owner + ":" + ref, "ref": ref, "sha": sha, "user": s.userJSON(owner), "repo": s.repositoryJSON(owner)}
	}
	o := object{
		"id": p.number, "node_id": fmt.Sprint("PR_", p.number), "number": p.number, "state": p.state(), "title": p.Branch,
		"user": s.userJSON(p.Author), "author_association": "CONTRIBUTOR", "html_url": s.pullURL(p), "labels": []object{},
		"head": end(cmp.Or(p.Fork, Owner), p.Branch, p.head), "base": end(Owner, p.Base, p.base),
		"merged": p.mergeCommit != "", "merge_commit_sha": orNull(p.mergeCommit), "mergeable_state": "unknown",
		"_links": s.links("comments commits statuses html issue review_comments review_comment self"),
	}
	o.with(nil, "assignee auto_merge body closed_at mergeable merged_at merged_by milestone").
		with(longAgo, "created_at updated_at").with(false, "locked maintainer_can_modify").
		with(0, "additions changed_files comments commits deletions review_comments")
	if p.mergeCommit != "" {
		o.with(longAgo, "closed_at merged_at")
	}
	return s.withURLs(o, "comments commits diff issue patch review_comment review_comments statuses")
}

func (s *Server) commentJSON(c *Comment, node, htmlURL string) object {
	return object{
		"id": c.ID, "node_id": fmt.Sprint(node, c.ID), "user": s.userJSON(c.Author), "body": c.Body, "html_url": htmlURL,
		"author_association": "CONTRIBUTOR", "created_at": c.created.Format(time.RFC3339), "updated_at": c.updated.Format(time.RFC3339),
	}
}

func (s *Server) issueCommentJSON(p *pull, c *Comment) object {
	return s.withURLs(s.commentJSON(c, "IC_", fmt.Sprintf("%s#issuecomment-%d", s.pullURL(p), c.ID)), "issue")
}

func (s *Server) reviewCommentJSON(p *pull, t *thread, c *Comment) object {
	o := s.commentJSON(c, "PRRC_", fmt.Sprintf("%s#discussion_r%d", s.pullURL(p), c.ID))
	maps.Copy(o, object{
		"pull_request_review_id": t.review, "path": t.path, "diff_hunk": "", "subject_type": t.subjectType(),
		"commit_id": t.commit, "original_commit_id": t.originalCommit,
		"line": orNull(t.line), "original_line": t.originalLine, "side": "RIGHT",
		"start_line": orNull(t.start(t.line)), "original_start_line": orNull(t.start(t.originalLine)), "start_side": nil,
	})
	o["_links"] = s.links("self html pull_request")
	if t.span > 0 {
		o["start_side"] = "RIGHT"
	}
	first := t.comments[0]
	if first != c {
		o["in_reply_to_id"] = first.ID
	}
	return s.withURLs(o, "pull_request")
}

func (s *Server) fileJSON(d fileDiff) object {
	added, deleted := d.count(diff.Add), d.count(diff.Delete)
	o := object{
		"filename": d.path(), "sha": d.blob, "status": "modified", "additions": added, "deletions": deleted, "changes": added + deleted,
	}
	switch {
	case d.from == "":
		o["status"] = "added"
	case d.to == "":
		o["status"] = "removed"
	case d.from != d.to:
		o["status"] = "renamed"
		o["previous_filename"] = d.from
	}
	if d.patch != "" {
		o["patch"] = d.patch
	}
	return o.with(s.APIURL, "blob_url contents_url raw_url")
}

func (s *Server) commitJSON(c *gitobject.Commit) object {
	pointer := func(id plumbing.Hash) object { return s.withURLs(object{"sha": id.String()}, "") }
	return s.withURLs(object{
		"sha": c.Hash.String(), "node_id": "C_" + c.Hash.String(), "author": nil, "committer": nil, "parents": each(c.ParentHashes, pointer),
		"commit": s.withURLs(object{"author": nil, "committer": nil, "comment_count": 0, "message": c.Message, "tree": pointer(c.TreeHash)}, ""),
	}, "html comments")
}

func (s *Server) statusJSON(status Status) object {
	return s.withURLs(object{
		"id": status.id, "node_id": fmt.Sprint("SC_", status.id), "state": status.State, "context": status.Context,
		"description": orNull(status.Description), "target_url": orNull(status.TargetURL), "creator": s.userJSON(Bot),
	}.with(longAgo, "created_at updated_at"), "avatar")
}
