// The chat command tries MCP tools with a model, in a terminal.
package main

import "github.com/sqlcarte/sqlcarte/tools/chat"

func main() { chat.Main() }
