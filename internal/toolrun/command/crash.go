package command

import "github.com/gatepost/gatepost/internal/text/lazy"

// crash matches what the runtimes of Python, Go, Rust, Java, Node, Ruby and PHP, and a shell, print
// for a program that breaks down. Its exit code is often the one that it has for findings.
var crash = lazy.Regexp(`(?m)^(?:Traceback \(most recent call last\):|goroutine \d+ .*\[running.*\]:|thread '.*'.* panicked at` +
	`|Exception in thread "|Node\.js v\d+\.\d+\.\d+\r?$|    at .*[/\\:].*:\d+:\d+\)?\r?$|\tfrom .*:\d+:in |PHP Fatal error: ` +
	`|Segmentation fault|Killed\r?$|Aborted \(core dumped\)|\S*sh: (?:line )?\d+: .*: (?:command )?not found)`)
