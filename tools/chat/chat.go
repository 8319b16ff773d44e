// Package chat is the chat command: a terminal agent for trying MCP tools with a model.
package chat

import (
	"github.com/sqlcarte/sqlcarte/tools/internal/chat"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

// Main runs the command, and exits.
func Main() { terminal.Main(chat.Command()) }
