// The server offers this project's queries as MCP tools.
package main

import (
	"github.com/sqlcarte/sqlcarte/gen/mcptools"
	"github.com/sqlcarte/sqlcarte/tools"
)

//go:generate go run ../sqlcarte generate

func main() { tools.Main(mcptools.Project, posterTool) }
