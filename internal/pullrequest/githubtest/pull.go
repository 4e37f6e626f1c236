package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Pull describes a pull request. Its head follows its branch.
type Pull struct {
	Branch string
	Base   string // default main
	Author string // default "author"
	// Fork is the owner of the fork that the branch is in. The fork shares the Server's objects.
	Fork string
}

type pull struct {
	Pull
	number      int
	head, base  string
	mergeCommit string // set once merged
	comments    []*Comment
	threads     []*thread
}

// Comment is a comment in a pull request's timeline or in one of its threads.
type Comment struct {
	ID           int64
	Author, Body string

	editor           string
	created, updated time.Time
}

// Thread is a review thread.
type Thread struct {
	Path string
	// Line is 0 once the thread is outdated. StartLine is 0 for a single line.
	StartLine, Line int
	Resolved        bool
	Comments        []Comment
	// WholeFile is true for a thread on no line. Its Line is 1 all the same, as on GitHub.
	WholeFile bool
}

type thread struct {
	id, review             int64
	path                   string
	line, originalLine     int
	span                   int // lines above line
	commit, originalCommit string
	resolved, wholeFile    bool
	comments               []*Comment
}

// Status is a commit status.
type Status struct {
	State       string `json:"state"`
	Context     string `json:"context"`
	Description string `json:"description"`
	TargetURL   string `json:"target_url"`

	id int64
}

// Open opens a pull request and returns its number.
func (s *Server) Open(p Pull) int {
	defer s.lock()()
	p.Base = cmp.Or(p.Base, "main")
	p.Author = cmp.Or(p.Author, "author")
	s.pulls = append(s.pulls, &pull{Pull: p, number: len(s.pulls) + 1})
	s.followBranches()
	return len(s.pulls)
}

// Merge marks a pull request as merged by this commit and moves its base branch there.
func (s *Server) Merge(number int, commit string) {
	defer s.lock()()
	p := s.pulls[number-1]
	p.mergeCommit = commit
	s.SetBranch(p.Base, commit)
}

// lock starts a step taken by a person or a test, and returns its end.
func (s *Server) lock() func() {
	s.mu.Lock()
	s.clock = s.clock.Add(time.Second)
	s.followBranches()
	return s.mu.Unlock
}

// followBranches notices pushes, and carries or outdates each thread.
func (s *Server) followBranches() {
	for _, p := range s.pulls {
		if p.mergeCommit != "" {
			continue
		}
		p.base = s.Branch(p.Base)
		head := s.Branch(p.Branch)
		if head != p.head {
			p.head = head
			s.setRef(fmt.Sprintf("refs/pull/%d/head", p.number), head)
			for _, t := range p.threads {
				s.carry(t, head)
			}
		}
	}
}

func (s *Server) carry(t *thread, head string) {
	if t.line == 0 || t.commit == head {
		return
	}
	for _, file := range s.diff(t.commit, head) {
		if file.from != t.path {
			continue
		}
		if !t.wholeFile {
			t.line = file.carry(t.line)
		}
		if file.to != "" && s.has(RenamesKeepThreads) {
			t.path = file.to
		}
		if file.to != t.path {
			t.line = 0
		}
		break
	}
	if t.line != 0 {
		t.commit = head
	}
}

func (s *Server) newComment(author, body string) *Comment {
	return &Comment{ID: s.newID(), Author: author, Body: body, created: s.clock, updated: s.clock}
}

// Say adds a person's comment to a pull request's timeline and returns its id.
func (s *Server) Say(number int, author, body string) int64 {
	defer s.lock()()
	p := s.pulls[number-1]
	c := s.newComment(author, body)
	p.comments = append(p.comments, c)
	return c.ID
}

// Reply adds a person's comment to the thread that holds a comment, and returns its id.
func (s *Server) Reply(to int64, author, body string) int64 {
	defer s.lock()()
	_, t, _ := s.find(to)
	c := s.newComment(author, body)
	t.comments = append(t.comments, c)
	return c.ID
}

// Edit replaces a comment's text, as anyone with write access can.
func (s *Server) Edit(id int64, editor, body string) {
	defer s.lock()()
	_, _, c := s.find(id)
	c.edit(editor, body, s.clock)
}

func (c *Comment) edit(editor, body string, now time.Time) {
	c.Body = body
	c.editor = editor
	c.updated = now
}

// Delete removes a comment. A thread goes with its last comment.
func (s *Server) Delete(id int64) {
	defer s.lock()()
	p, t, c := s.find(id)
	is := func(other *Comment) bool { return other == c }
	p.comments = slices.DeleteFunc(p.comments, is)
	if t != nil {
		t.comments = slices.DeleteFunc(t.comments, is)
		p.threads = slices.DeleteFunc(p.threads, func(t *thread) bool { return len(t.comments) == 0 })
	}
}

// SetResolved presses the resolve or unresolve button of the thread that holds a comment.
func (s *Server) SetResolved(id int64, resolved bool) {
	defer s.lock()()
	_, t, _ := s.find(id)
	t.resolved = resolved
}

// find returns a comment and where it is. The thread is nil for a comment in the timeline.
func (s *Server) find(id int64) (*pull, *thread, *Comment) {
	has := func(c *Comment) bool { return c.ID == id }
	for _, p := range s.pulls {
		i := slices.IndexFunc(p.comments, has)
		if i >= 0 {
			return p, nil, p.comments[i]
		}
		for _, t := range p.threads {
			i := slices.IndexFunc(t.comments, has)
			if i >= 0 {
				return p, t, t.comments[i]
			}
		}
	}
	return nil, nil, nil
}

// Comments returns a pull request's timeline comments, oldest first.
func (s *Server) Comments(number int) []Comment {
	defer s.lock()()
	return copies(s.pulls[number-1].comments)
}

// Threads returns a pull request's review threads, oldest first.
func (s *Server) Threads(number int) []Thread {
	defer s.lock()()
	var threads []Thread
	for _, t := range s.pulls[number-1].threads {
		threads = append(threads, Thread{t.path, t.start(t.line), t.line, t.resolved, copies(t.comments), t.wholeFile})
	}
	return threads
}

// Statuses returns every status that was posted on a commit, oldest first.
func (s *Server) Statuses(commit string) []Status {
	defer s.lock()()
	return slices.Clone(s.statuses[commit])
}

func (t *thread) subjectType() string {
	if t.wholeFile {
		return "file"
	}
	return "line"
}

func (t *thread) start(line int) int {
	if t.span == 0 || line == 0 {
		return 0
	}
	return line - t.span
}

func copies(comments []*Comment) []Comment {
	all := make([]Comment, len(comments))
	for i, c := range comments {
		all[i] = *c
	}
	return all
}

// Restore gives a pull request the comments and threads that Comments and Threads returned on
// another Server, under the same ids. The threads stand on its present head.
func (s *Server) Restore(number int, timeline []Comment, threads []Thread) {
	defer s.lock()()
	restore := func(comments []Comment) []*Comment {
		var restored []*Comment
		for _, c := range comments {
			s.lastID = max(s.lastID, c.ID)
			restored = append(restored, &Comment{ID: c.ID, Author: c.Author, Body: c.Body, created: s.clock, updated: s.clock})
		}
		return restored
	}
	p := s.pulls[number-1]
	p.comments = restore(timeline)
	for _, t := range threads {
		p.threads = append(p.threads, &thread{
			id: t.Comments[0].ID, path: t.Path, line: t.Line, originalLine: max(t.Line, 1), span: t.Line - cmp.Or(t.StartLine, t.Line),
			commit: p.head, originalCommit: p.head, resolved: t.Resolved, wholeFile: t.WholeFile, comments: restore(t.Comments),
		})
	}
}
