package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

const clientsDir = "clients"

// codeBlocks returns a page's fenced blocks in one language, so that tests run what the docs show.
func codeBlocks(t testing.TB, page, language string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testkit.Root(), page))
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	require.NotEmpty(t, blocks)
	return blocks
}

func node(t *testing.T, script string, settings ...string) string {
	t.Helper()
	return run(t, clientsDir, append(settings, "node", "--input-type=module", "--eval", script)...)
}

func TestTypeScriptSDK(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"stdio", "/mcp", "/sse"} {
		db := demo.fresh(t)
		target := demo.built(t).binary
		if way != "stdio" {
			target = db.serve(t, `MCP_CALLER={"sub":"alice"}`).base + way
		}
		require.Equal(t, "24 tools\n", run(t, clientsDir, "DATABASE_URL="+db.url, "node", "typescript.js", target), way)
	}
}

func TestConformance(t *testing.T) {
	t.Parallel()
	s := demo.fresh(t).serve(t)
	suite, err := filepath.Abs(clientsDir + "/node_modules/.bin/conformance")
	require.NoError(t, err)
	for scenario := range strings.FieldsSeq("server-initialize ping tools-list resources-list prompts-list logging-set-level dns-rebinding-protection") {
		require.Regexp(t, `Passed: [1-9]\d*/\d+, 0 failed`, run(t, t.TempDir(), suite, "server", "--url", s.base+"/mcp", "--scenario", scenario), scenario)
	}
}

func TestLangChainWithTheSnippetThatConfigPrints(t *testing.T) {
	t.Parallel()
	db := demo.fresh(t)
	// A client passes none of its own environment on, and a real project has a .env.
	snippet := strings.Replace(db.run(t, "config", "langchain"), "args:", "env: {DATABASE_URL: "+quote(db.url)+"}, args:", 1)
	require.Contains(t, node(t, snippet+`
		console.log(JSON.stringify(await tools.find((tool) => tool.name === "query_products").invoke({ category: "Books" })));
		await client.close();`), "Python Programming Book")
}

func TestTheLangChainRecipeForManyUsers(t *testing.T) {
	t.Parallel()
	db, file := demo.fresh(t), "MCP_TOKENS_FILE="+t.TempDir()+"/tokens.json"
	token := strings.TrimSpace(db.run(t, file, "token", "assistant", "--toolsets", "billing", "--trust-host"))
	said := node(t, codeBlocks(t, "docs/security.md", "js")[0]+`
		const orders = (user) => withToolsFor(user, (tools) => tools.find((tool) => tool.name === "query_user_orders").invoke({ limit: 1 }));
		for (const result of await Promise.all(["alice", "bob", "李"].map(orders))) console.log(JSON.stringify(result).match(/ORD-\d+|no orders/)[0]);`,
		"SQLCARTE_URL="+db.serve(t, file).base+"/mcp", "SQLCARTE_TOKEN="+token)
	require.Equal(t, "ORD-1007\nORD-2001\nno orders\n", said)
}

func TestConfig(t *testing.T) {
	t.Parallel()
	db, local := demo.fresh(t), `"command":`+quote(demo.built(t).binary)+`,"args":["serve","--stdio"]}}}`
	for client, want := range map[string]string{
		"claude": `{"mcpServers":{"sqlcarte":{` + local, "cursor": `{"mcpServers":{"sqlcarte":{"type":"stdio",` + local, "vscode": `{"servers":{"sqlcarte":{"type":"stdio",` + local,
		"anythingllm": `{"mcpServers":{"sqlcarte":{"type":"streamable","url":"http://127.0.0.1:8083/mcp","headers":{"Authorization":"Bearer YOUR_TOKEN"}}}}`,
	} {
		require.JSONEq(t, want, db.run(t, "config", client, "MCP_PORT=8083", "MCP_BEARER_TOKEN=hunter2"))
	}
	require.Contains(t, db.run(t, "config", "open-webui", "MCP_PORT=9"), "URL:  http://127.0.0.1:9/mcp\nAuth: None")
	require.Contains(t, db.runFailing(t, "config", "clade"), `did you mean "claude"?`)
}
