// Package review has model reviewers judge a change, one round at a time.
//
// A round has three steps. Planning splits the diff into jobs and writes a prompt for each.
// Running has a reviewer answer each job; an answer counts only if it accounts for every hunk,
// rule and open finding that the job was given. Merging adds the answers to a ledger, which keeps
// findings and people's decisions from round to round.
//
// A job with no valid answer is pending ("owed" in the output). A round is void if the working
// tree changes while it runs, because its answers may then be about other code.
//
// Each target, such as a branch, has a Folder that holds its state and its rounds. Planning ends
// by writing jobs.json, and merging by writing state.json, so a process that is killed at any
// point leaves a round that the next one can resume.
package review
