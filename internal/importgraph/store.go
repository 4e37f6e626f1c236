package importgraph

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/gatepost/gatepost/internal/git"
	"github.com/gatepost/gatepost/internal/importgraph/imports"
	"github.com/gatepost/gatepost/internal/importgraph/jsparse"
	"github.com/gatepost/gatepost/internal/project"
	"github.com/gatepost/gatepost/internal/store/cache"
	"github.com/gatepost/gatepost/internal/text"
	"github.com/gatepost/gatepost/pkg/change"
)

const (
	// A batch is parsed once it has this many files or bytes, which bounds the syntax trees in memory.
	batchFiles = 64
	batchBytes = 1 << 20
	// maxRecent is how many scans are kept apart from the rest, so that a commit rewrites only a small file.
	maxRecent = 500
)

// Store knows the imports of a repository's blobs. It parses each once, and keeps the results in the
// cache, where all the repository's worktrees share them. It is not safe for concurrent use.
type Store struct {
	change *change.Change
	cache  *cache.Cache
	// The cache holds two packs, a large one and a small one of recent scans.
	settledKey, recentKey string
	settled, recent       pack
	reading               sync.Once
	fresh                 map[string]string
	// rounds counts the calls of fill that had something to parse.
	rounds int

	// Parser, if set before the first use, tells when a script's imports take effect and whether it parses.
	// Questions about imports of every kind need none, and are much quicker without.
	Parser jsparse.Parser
	// Progress, if set, is told of a large parse.
	Progress func(activity string)
}

// OpenStore returns the Store for the repository of a change. It reads nothing until it is used. The caller
// should Save it.
func OpenStore(c *change.Change, noCache bool) *Store {
	return &Store{change: c, cache: cache.Open("imports", noCache), fresh: map[string]string{}}
}

func (s *Store) readPacks() {
	version := ""
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	repository := git.From(s.change.Git).CommonDir
	depth := "lexed"
	if s.Parser != nil {
		depth = "parsed"
	}
	s.settledKey = cache.Key(packVersion, version, repository, depth, "settled")
	s.recentKey = cache.Key(packVersion, version, repository, depth, "recent")
	settled, _ := s.cache.Get(s.settledKey)
	recent, _ := s.cache.Get(s.recentKey)
	s.settled = pack(settled)
	s.recent = pack(recent)
}

func entryKey(entry change.Entry) string { return keyOf(entry.ID, imports.LanguageOf(entry.Path)) }

func (s *Store) find(entry change.Entry) (record string, ok bool) {
	s.reading.Do(s.readPacks)
	key := entryKey(entry)
	if record, ok := s.fresh[key]; ok {
		return record, true
	}
	if record, ok := s.settled.find(key); ok {
		return record, true
	}
	return s.recent.find(key)
}

// file returns the scan of an entry that has been through fill, without its exports.
func (s *Store) file(entry change.Entry) imports.File {
	record, _ := s.find(entry)
	return decodeRecord(record, false)
}

func (s *Store) exports(entry change.Entry) []imports.Export {
	record, _ := s.find(entry)
	return decodeRecord(record, true).Exports
}

// fill parses, in parallel, those of the entries that are not known yet.
func (s *Store) fill(ctx context.Context, entries []change.Entry) error {
	var missing []change.Entry
	for _, entry := range entries {
		if _, ok := s.find(entry); !ok {
			missing = append(missing, entry)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	s.rounds++
	if s.Progress != nil && len(missing) > maxRecent {
		s.Progress("reading the imports of " + text.Count(len(missing), "file"))
	}
	if s.Parser != nil && len(missing) >= batchFiles {
		// Syntax trees are garbage at once, and on a small heap the collector would run all the time. This
		// memory is never touched; it only spaces the collections out, without a process-wide setting.
		const ballast = 32 << 20
		defer runtime.KeepAlive(make([]byte, ballast))
	}
	p := batcher{parser: s.Parser, records: make([]string, len(missing))}
	err := s.change.Head.Read(ctx, missing, func(i int, content change.Content) error {
		p.add(i, imports.LanguageOf(missing[i].Path), content)
		return nil
	})
	if err != nil {
		return err
	}
	p.parse(p.waiting)
	for i, entry := range missing {
		s.fresh[entryKey(entry)] = p.records[i]
	}
	return nil
}

// Save writes what was parsed to the cache.
func (s *Store) Save(ctx context.Context) {
	if len(s.fresh) == 0 || s.cache == nil {
		return
	}
	maps.Insert(s.fresh, s.recent.all())
	if len(s.fresh) <= maxRecent {
		s.cache.Put(s.recentKey, makePack(s.fresh))
		return
	}
	// Other branches' blobs are kept until they outnumber the head's files two to one.
	head, err := s.change.Head.Files(ctx)
	if err != nil || s.settled.count() < 3*len(head) {
		maps.Insert(s.fresh, s.settled.all())
	} else {
		for _, entry := range head {
			if record, ok := s.find(entry); ok {
				s.fresh[entryKey(entry)] = record
			}
		}
	}
	s.cache.Put(s.settledKey, makePack(s.fresh))
	s.cache.Put(s.recentKey, nil)
}

// batcher gathers files from several goroutines. The one that completes a batch parses it.
type batcher struct {
	parser  jsparse.Parser
	records []string

	mu      sync.Mutex
	waiting batch
}

type batch struct {
	indexes []int
	sources []imports.Source
	bytes   int
}

func (p *batcher) add(index int, language imports.Language, content change.Content) {
	decoded := text.Decode(content.Data)
	switch {
	case language == imports.TypeScript && isOtherTS(decoded):
		p.records[index] = encodeRecord(imports.File{})
		return
	case !text.IsMostlyText(decoded):
		p.records[index] = encodeRecord(imports.File{Problem: "full of NULs, like UTF-16 without a byte order mark: save it as UTF-8"})
		return
	case content.Truncated():
		p.records[index] = encodeRecord(imports.File{Problem: fmt.Sprintf("over the limit of %d MiB", change.MaxFileSize>>20)})
		return
	}
	var full batch
	source := imports.Source{Language: language, Text: string(decoded)}
	p.mu.Lock()
	b := &p.waiting
	b.indexes = append(b.indexes, index)
	b.sources = append(b.sources, source)
	b.bytes += len(decoded)
	if len(b.indexes) >= batchFiles || b.bytes >= batchBytes {
		full = *b
		*b = batch{}
	}
	p.mu.Unlock()
	p.parse(full)
}

func (p *batcher) parse(b batch) {
	for i, file := range imports.Scan(b.sources, p.parser) {
		p.records[b.indexes[i]] = encodeRecord(file)
	}
}

// isOtherTS recognises the other files named .ts: MPEG transport streams and Qt's translations.
func isOtherTS(content []byte) bool {
	start := string(content[:min(len(content), len("<?xml"))])
	return start == "<?xml" || project.IsVideo(".ts", content)
}
