package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"` + modern + `","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`

func (s *server) modern(t testing.TB, method, name, members string) response {
	t.Helper()
	return s.with("Mcp-Protocol-Version", modern, "Mcp-Method", method, "Mcp-Name", name).post(t, request(method, "{"+members+","+modernMeta+"}"))
}

func TestErrorCodes(t *testing.T) {
	t.Parallel()
	s := demo.fresh(t).serve(t)
	for body, want := range map[string]string{
		`{"jsonrpc":`: "400 -32700", ``: "400 -32700", `[]`: "400 -32600", `5`: "400 -32600", `{"id":1,"method":"ping"}`: "400 -32600",
		`{"jsonrpc":"2.0","id":null,"method":"ping"}`:                              "400 -32600",
		request("no/such", ""):                                                     "200 -32601",
		callRequest("no_such", ""):                                                 "200 -32602",
		request("resources/read", `{"uri":"no://such"}`):                           "200 -32002",
		request("resources/read", `{"uri":"inventory://products/99"}`):             "200 -32002",
		request("resources/read", `{"uri":"inventory://products/1,2"}`):            "200 -32602",
		request("resources/subscribe", `{"uri":"restaurant://bookings"}`):          "200 -32602",
		request("prompts/get", `{"name":"no_such"}`):                               "200 -32602",
		callRequest("list_users", strings.Repeat("[", 63)+strings.Repeat("]", 63)): "400 -32600",
		callRequest("list_users", quote(strings.Repeat("x", 4<<20))):               "413 -32600",
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`:                   "202 ",
	} {
		reply := s.post(t, body)
		assert.Equal(t, want, fmt.Sprint(reply.status, " ", reply.get("error", "code")), "%.100s", body)
	}
	for want, reply := range map[string]response{
		"400 -32602": s.modern(t, "resources/read", "no://such", `"uri":"no://such"`),
		"404 -32601": s.modern(t, "no/such", "", `"a":1`),
		"400 -32020": s.modern(t, "tools/call", "get_product", `"name":"list_users"`),
		"400 -32022": s.with("Mcp-Protocol-Version", "2099-01-01").post(t, request("tools/list", "{"+strings.Replace(modernMeta, modern, "2099-01-01", 1)+"}")),
	} {
		assert.Equal(t, want, fmt.Sprint(reply.status, " ", reply.get("error", "code")))
	}
	batch := s.post(t, `[{"jsonrpc":"2.0","id":"a","method":"ping"},{"jsonrpc":"2.0","method":"notifications/initialized"},{"jsonrpc":"2.0","id":7,"method":"ping"}]`)
	require.Equal(t, `[{"jsonrpc":"2.0","id":"a","result":{}},{"jsonrpc":"2.0","id":7,"result":{}}]`, string(batch.body))
}

// A member that the shortcut does not know sends a call through mcp-go.
func TestTheShortcutRepliesAsMCPGoDoes(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	s := db.serve(t)
	var script string
	for _, meta := range []string{`"_meta":{"progressToken":1}`, modernMeta} {
		for _, call := range []string{
			`"name":"embedded","arguments":{"id":"9007199254740993"}`, `"name":"table","arguments":{"text":"<\u2028\"&"}`,
			`"name":"rows","arguments":{"count":600,"width":3}`, `"name":"no_rows"`, `"name":"rename","arguments":{"id":1e999}`, `"name":"rollup","arguments":null`,
		} {
			short, plain := request("tools/call", "{"+call+","+meta+"}"), request("tools/call", "{"+call+`,"other":1,`+meta+"}")
			script += short + "\n" + plain + "\n"
			for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", legacy} {
				if meta == modernMeta {
					revision = modern
				}
				client := s.with("Mcp-Protocol-Version", revision, "Mcp-Method", "tools/call", "Mcp-Name", strings.Split(call, `"`)[3])
				got, want := client.post(t, short), client.post(t, plain)
				require.NotEmpty(t, want.get("result", "content"), "%s", want.body)
				require.Equal(t, want.status, got.status)
				require.JSONEq(t, string(want.body), string(got.body))
				if revision == modern {
					require.NotEqual(t, string(want.body), string(got.body), "mcp-go orders these members differently, which shows that both paths ran")
				}
			}
		}
	}
	overStdio := db.command(t)
	overStdio.Stdin = strings.NewReader(script)
	output, err := overStdio.Output()
	require.NoError(t, err)
	require.Equal(t, strings.Count(script, "\n"), strings.Count(string(output), "\n"))
	requirePaired(t, slices.Collect(strings.Lines(string(output))))
	requirePaired(t, s.overSSE(t, slices.Collect(strings.Lines(script))))
}

func TestStdioAnswersEverythingBeforeItExits(t *testing.T) {
	t.Parallel()
	const calls = 2000
	script := "\uFEFF" + initializeRequest + "\r\n\r\n" + callRequest("sleep", `{"seconds":0.5}`) + "\nnot json\n" +
		`{"method":"tools/call","params":"` + strings.Repeat("x", 5<<20) + `","jsonrpc":"2.0","id":"big"}` + "\n" +
		strings.Repeat(callRequest("add_event", `{"key":"k"}`)+"\n", calls) + request("ping", "")
	db := lab.fresh(t)
	piped := db.command(t)
	piped.Stdin = strings.NewReader(script)
	output, err := piped.Output()
	require.NoError(t, err)
	lines := slices.Collect(strings.Lines(string(output)))
	require.Len(t, lines, calls+5)
	for _, line := range lines {
		require.Equal(t, "2.0", response{body: []byte(line)}.get("jsonrpc"), line)
	}
	require.Contains(t, lines[0], "serverInfo")
	require.Contains(t, string(output), `"id":"big","error":{"code":-32600,"message":"too_large`)
	require.Equal(t, fmt.Sprint(calls), db.sql(t, "SELECT count(*) FROM events"))
}

func TestCancellingStopsTheQuery(t *testing.T) {
	t.Parallel()
	everyWay(t, lab, func(t *testing.T, db *database, connect func(*mcp.ClientOptions) *mcp.ClientSession) {
		session := connect(nil)
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan string)
		go func() { done <- sdkText(ctx, session, "add_event", `{"key":"k","seconds":600}`) }()
		db.awaitSleepers(t, 1)
		cancel()
		requirePrefix(t, "rpc", receive(t, done))
		db.awaitSleepers(t, 0)
		require.Equal(t, `{"key":"after"}`, sdkText(t.Context(), session, "add_event", `{"key":"after"}`))
		require.Equal(t, "after", db.sql(t, "SELECT key FROM events"))
	}, "MCP_TIMEOUT=1h")
}

func TestOnlyItsOwnClientCancelsACall(t *testing.T) {
	t.Parallel()
	const cancellation = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
	db := lab.fresh(t)
	s := db.serve(t)
	for _, victim := range []*server{s, s.inSession(t)} {
		done := make(chan string)
		go func() { done <- victim.text(t.Context(), "sleep", `{"seconds":2}`) }()
		db.awaitSleepers(t, 1)
		require.Equal(t, http.StatusAccepted, s.post(t, cancellation).status)
		require.Equal(t, http.StatusAccepted, s.inSession(t).post(t, cancellation).status)
		require.Equal(t, `{"slept":""}`, receive(t, done))
	}
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	session := connect(t, lab.fresh(t).serve(t, `MCP_CALLER={"scope":"payroll:read"}`).transport(), modern, nil)
	for want, ref := range map[string]*mcp.CompleteReference{
		"medium massive": {Type: "ref/resource", URI: "lab://authors/{size}"}, "medium": {Type: "ref/prompt", Name: "payroll"},
	} {
		result, err := session.Complete(t.Context(), &mcp.CompleteParams{Ref: ref, Argument: mcp.CompleteParamsArgument{Name: "size", Value: "M"}})
		require.NoError(t, err)
		require.Equal(t, want, strings.Join(result.Completion.Values, " "))
	}
}

// requirePaired checks that replies, which come in any order, are in pairs that mean the same.
func requirePaired(t *testing.T, replies []string) {
	t.Helper()
	counts := map[string]int{}
	for _, reply := range replies {
		var value any
		require.NoError(t, json.Unmarshal([]byte(reply), &value))
		counts[fmt.Sprint(value)]++
	}
	for reply, count := range counts {
		require.Equal(t, 2, count, reply)
	}
}

func (s *server) overSSE(t *testing.T, requests []string) (replies []string) {
	t.Helper()
	open, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.base+"/sse", nil)
	require.NoError(t, err)
	stream, err := s.RoundTrip(open)
	require.NoError(t, err)
	defer stream.Body.Close()
	lines := bufio.NewReader(stream.Body)
	next := func() string {
		for {
			line, err := lines.ReadString('\n')
			require.NoError(t, err)
			if data, ok := strings.CutPrefix(line, "data: "); ok {
				return strings.TrimSpace(data)
			}
		}
	}
	endpoint := s.at(next())
	for _, body := range requests {
		require.Equal(t, http.StatusAccepted, endpoint.post(t, body).status)
		replies = append(replies, next())
	}
	return replies
}
