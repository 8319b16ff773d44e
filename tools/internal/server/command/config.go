package command

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

var clients = []string{"claude", "cursor", "vscode", "open-webui", "anythingllm", "langchain"}

type clientEntry struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

func (a *app) configCommand() *cobra.Command {
	return &cobra.Command{
		Use: "config CLIENT", Short: "Print the configuration for " + strings.Join(clients, ", "),
		Args: terminal.Needs(1, 1), ValidArgs: clients, Example: "  bin/server config claude > .mcp.json",
		RunE: a.run(func(_ context.Context, command *cobra.Command, arguments []string) error {
			return a.printConfig(command, strings.ToLower(arguments[0]))
		}),
	}
}

// printConfig puts the snippet alone on stdout, and never a real token in it.
func (a *app) printConfig(command *cobra.Command, client string) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	local := clientEntry{Command: binary, Args: []string{"serve", "--stdio"}}
	remote := clientEntry{Type: "streamable", URL: a.Settings.URL(int(a.Settings.Port)) + "/mcp"}
	authentication := "None"
	if a.Settings.Authenticates() {
		remote.Headers, authentication = map[string]string{"Authorization": "Bearer YOUR_TOKEN"}, "Bearer, with your token"
	}
	snippet := func(key string, entry clientEntry, where string) error {
		command.PrintErrln(where)
		return printJSON(command, map[string]map[string]clientEntry{key: {a.Project.Name: entry}})
	}
	const inContainer = "From a container, use host.docker.internal as the host. The server then needs MCP_HOST, MCP_ALLOWED_HOSTS and a token."
	switch client {
	case "claude":
		return snippet("mcpServers", local, "Add this to claude_desktop_config.json (Claude Desktop) or .mcp.json (Claude Code):")
	case "cursor":
		local.Type = "stdio"
		return snippet("mcpServers", local, "Add this to .cursor/mcp.json, or to ~/.cursor/mcp.json:")
	case "vscode":
		local.Type = "stdio"
		return snippet("servers", local, "Add this to .vscode/mcp.json:")
	case "anythingllm":
		return snippet("mcpServers", remote, inContainer+"\nWith make run going, add this to plugins/anythingllm_mcp_servers.json in AnythingLLM's storage folder:")
	case "open-webui":
		command.PrintErrln(inContainer + "\nWith make run going, open Admin Settings, Integrations, and add an external tool server:")
		command.Printf("Type: MCP (Streamable HTTP)\nURL:  %s\nAuth: %s\nID:   %s\n", remote.URL, authentication, a.Project.Name)
	case "langchain":
		command.PrintErrln("After npm install @langchain/mcp-adapters @langchain/core:")
		command.Printf(langChainSnippet, rawjson.Quote(a.Project.Name), rawjson.Quote(binary))
	default:
		return fmt.Errorf("%q is not a known client: %s", client, diag.Suggest(client, clients))
	}
	return nil
}

const langChainSnippet = `import { MultiServerMCPClient } from "@langchain/mcp-adapters";

const client = new MultiServerMCPClient({
  mcpServers: {
    %s: { transport: "stdio", command: %s, args: ["serve", "--stdio"] },
  },
});
const tools = await client.getTools();
`
