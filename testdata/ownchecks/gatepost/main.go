// Command gatepost is Gatepost with a team's own check.
package main

import (
	"example.com/gate/todo"
	"github.com/gatepost/gatepost/pkg/cli"
)

func main() { cli.Main(todo.Check) }
