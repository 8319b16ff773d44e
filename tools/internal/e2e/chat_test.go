package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

var chatBinary = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(workDir, "chat")
	return binary, testkit.Build(context.Background(), testkit.Root(), binary, "./cmd/chat")
})

// scriptedModel answers "TOOL ARGUMENTS" by calling that tool, and a tool's result by repeating it.
// It speaks Anthropic's Messages API and OpenAI's Chat Completions.
func scriptedModel(t *testing.T) string {
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent, isAnthropic := response{body: body}, r.URL.Path == "/v1/messages"
		assert.True(t, isAnthropic || r.URL.Path == "/v1/chat/completions", r.URL.Path)
		assert.Equal(t, "Bearer key", r.Header.Get("Authorization"))
		assert.Contains(t, sent.get("tools"), `"required":["name","category","price","stock"]`)
		assert.Contains(t, string(body), "five small services")
		messages := slices.Collect(rawjson.Elements([]byte(sent.get("messages"))))
		last, id := response{body: messages[len(messages)-1]}, fmt.Sprint("call_", len(messages))
		said, answers := last.get("content"), last.get("tool_call_id")
		if isAnthropic {
			block := response{body: slices.Collect(rawjson.Elements([]byte(said)))[0]}
			if said, answers = block.get("text"), block.get("tool_use_id"); answers != "" {
				said = response{body: slices.Collect(rawjson.Elements([]byte(block.get("content"))))[0]}.get("text")
			}
		}
		if answers != "" {
			assert.Contains(t, string(messages[len(messages)-2]), `"id":"`+answers+`"`, "a result follows its call")
		}
		tool, arguments, _ := strings.Cut(said, " ")
		// This tool's result is taken as a wish to call it again.
		if strings.Contains(said, "database_time") {
			answers, tool, arguments = "", "database_status", "{}"
		}
		w.Header().Set("Content-Type", "application/json")
		switch {
		case tool == "fail":
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, `{"type":"error","error":{"type":"invalid_request_error","message":"scripted failure"}}`)
		case isAnthropic && answers != "":
			_, _ = fmt.Fprintf(w, `{"id":"m","type":"message","role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":%s}]}`, quote("Model: "+said))
		case isAnthropic:
			_, _ = fmt.Fprintf(w, `{"id":"m","type":"message","role":"assistant","stop_reason":"tool_use","content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}`, id, tool, arguments)
		case answers != "":
			_, _ = fmt.Fprintf(w, `{"id":"c","object":"chat.completion","choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":%s}}]}`, quote("Model: "+said))
		default:
			_, _ = fmt.Fprintf(w, `{"id":"c","object":"chat.completion","choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant","content":null,`+
				`"tool_calls":[{"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}]}}]}`, id, tool, quote(arguments))
		}
	}))
	t.Cleanup(mock.Close)
	return mock.URL
}

func TestChatInATerminal(t *testing.T) {
	t.Parallel()
	binary, err := chatBinary()
	require.NoError(t, err)
	for provider, base := range map[string]string{"ANTHROPIC": scriptedModel(t), "OPENAI": scriptedModel(t) + "/v1"} {
		db, other, dir := demo.fresh(t), lab.fresh(t), t.TempDir()
		require.NoError(t, testkit.WriteFiles(dir, map[string]string{"servers.json": fmt.Sprintf("\uFEFF"+`{"mcpServers": {
			"demo": {"command": %q, "env": {"DATABASE_URL": %q}}, "gone": {"command": "./missing"},
			"lab": {"url": "%s/mcp/shapes", "headers": {"Authorization": "Bearer t"}}, "old": {"type": "sse", "url": "%[3]s/sse", "headers": {"Authorization": "Bearer t"}}}}`,
			demo.built(t).binary, db.url, other.serve(t, "MCP_BEARER_TOKEN=t").base)}))
		chat := command(t.Context(), dir, provider+"_API_KEY=key", provider+"_BASE_URL="+base, binary, "--model", "scripted", "--config", "servers.json", "--max-steps", "3")
		terminal, err := pty.Start(chat)
		require.NoError(t, err)
		screen := &transcript{}
		go func() { _, _ = io.Copy(screen, terminal) }()
		for _, turn := range [][2]string{
			{"/tools", "old__rename"},
			{`query_products {"category":"Electronics"}`, `Model: {"rows":[{"id":1,"name":"Laptop Pro"`},
			{`add_product {"name":"Kettle","category":"Home","price":25.50,"stock":1}`, `Model: {"id":6,"name":"Kettle","category":"Home","price":25.50`},
			{"book_table " + booking, `Model: {"booking_id":1,"available":4}`},
			{"fail", "scripted failure"},
			{`get_product {"id":99}`, "Model: not_found"},
			{`no_such_tool {}`, "Model: There is no tool"},
			{`delete_product {"id":1}`, "Delete product 1 for good? [y/N]"}, {"", "Model: not_confirmed"},
			{`delete_product {"id":2}`, "Delete product 2 for good? [y/N]"}, {"y", `Model: {"rows_affected":1}`},
			{`old__table {"text":"\u001b[2J"}`, "| \uFFFD\\[2J | NULL |"},
			{`rename {"id":9007199254740993,"name":"x"}`, "Model: invalid_arguments"},
			{"database_status {}", "Stopped after 3 steps"},
		} {
			_, _ = io.WriteString(terminal, turn[0]+"\n")
			require.Eventually(t, func() bool { return strings.Contains(screen.String(), turn[1]) }, patience, patience/5000, "%s\n%s", turn[1], screen)
		}
		_, _ = io.WriteString(terminal, "\x04")
		require.NoError(t, chat.Wait())
		require.Contains(t, screen.String(), "The server gone is left out")
		require.Equal(t, "{1,3,4,5,6}", db.sql(t, "SELECT array_agg(id ORDER BY id) FROM products"))
	}
}
