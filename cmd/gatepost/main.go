// Command gatepost is one gate from `git commit` to merge.
package main

import "github.com/gatepost/gatepost/pkg/cli"

func main() { cli.Main() }
