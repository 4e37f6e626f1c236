// Package workflow takes a feature through nine stages, and keeps a checkpoint that says where it stands.
//
// A stage ends when its artifact exists and, where the auditor is due, its latest verdict on that very
// content lets it pass. The artifact is a file, or the feature's change: all that differs between the
// commit on which it began and the files on disk. Each verdict is kept in the checkpoint with the
// SHA-256 of what the auditor was shown, so an edit voids it. Nothing here calls a model.
//
// Checkpoints are CCC-MAGI's files. They are edited in place, under a lock, and keep every key that we do not know.
package workflow
