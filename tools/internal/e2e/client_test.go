package e2e

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

const (
	modern = "2026-07-28"
	legacy = "2025-11-25"
)

var sharedClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2000}}

// server is a running server as one client sees it. Its own requests are raw, so that every digit shows.
type server struct {
	*process
	base, path string
	headers    []string
	client     *http.Client
	schemas    *sync.Map
}

// with adds headers, as names and values in turn.
func (s *server) with(headers ...string) *server {
	other := *s
	other.headers = slices.Concat(s.headers, headers)
	return &other
}

func (s *server) bearing(token string) *server {
	return s.with("Authorization", "Bearer "+strings.TrimSpace(token))
}

func (s *server) at(path string) *server {
	other := *s
	other.path = path
	return &other
}

func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for header := range slices.Chunk(s.headers, 2) {
		if request.Header.Set(header[0], header[1]); header[0] == "Host" {
			request.Host = header[1]
		}
	}
	return s.client.Transport.RoundTrip(request)
}

type response struct {
	status int
	header http.Header
	body   []byte
}

// get is the text of a member of the body, by its path.
func (r response) get(path ...string) string {
	value, _ := rawjson.Check(r.body)
	for _, name := range path {
		value = rawjson.Member(value, name)
	}
	return rawjson.Text(value)
}

func (s *server) try(ctx context.Context, method, body string) (response, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.base+s.path, strings.NewReader(body))
	if err != nil {
		return response{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	raw, err := s.RoundTrip(request)
	if err != nil {
		return response{}, err
	}
	defer raw.Body.Close()
	text, err := io.ReadAll(raw.Body)
	return response{raw.StatusCode, raw.Header, text}, err
}

func (s *server) send(t testing.TB, method, body string) response {
	t.Helper()
	reply, err := s.try(t.Context(), method, body)
	require.NoError(t, err)
	return reply
}

func (s *server) post(t testing.TB, body string) response { return s.send(t, http.MethodPost, body) }

func (s *server) get(t testing.TB, path string) response {
	return s.at(path).send(t, http.MethodGet, "")
}

func request(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, cmp.Or(params, "{}"))
}

func callRequest(tool, arguments string) string {
	return request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, cmp.Or(arguments, "{}")))
}

const initializeRequest = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{"elicitation":{}},"clientInfo":{"name":"test","version":"1"}}}`

func (s *server) inSession(t testing.TB) *server {
	t.Helper()
	id := s.post(t, initializeRequest).header.Get("Mcp-Session-Id")
	require.NotEmpty(t, id)
	return s.with("Mcp-Session-Id", id)
}

// text is a call's text content, or else what went wrong. It is safe on any goroutine.
func (s *server) text(ctx context.Context, tool, arguments string) string {
	reply, err := s.try(ctx, http.MethodPost, callRequest(tool, arguments))
	if err != nil {
		return "http: " + err.Error()
	}
	return reply.text()
}

func (r response) text() string {
	for content := range rawjson.Elements([]byte(r.get("result", "content"))) {
		return rawjson.Text(rawjson.Member(content, "text"))
	}
	return fmt.Sprintf("rpc %d: %s", r.status, r.body)
}

// call returns a call's text, having checked a result against the tool's outputSchema.
func (s *server) call(t testing.TB, tool, arguments string) string {
	t.Helper()
	reply := s.post(t, callRequest(tool, arguments))
	structured := reply.get("result", "structuredContent")
	if reply.get("result", "isError") == "true" || reply.get("error") != "" {
		require.Empty(t, structured)
		return reply.text()
	}
	if !strings.HasPrefix(reply.text(), "|") {
		require.Equal(t, structured, reply.text())
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(structured))
	require.NoError(t, err, "%s", reply.body)
	require.NoError(t, s.outputSchema(t, tool).Validate(value), structured)
	return reply.text()
}

type listedTool struct {
	Name                      string
	InputSchema, OutputSchema json.RawMessage
	Annotations               struct{ ReadOnlyHint, DestructiveHint bool }
}

func (s *server) tools(t testing.TB) map[string]listedTool {
	t.Helper()
	var list []listedTool
	require.NoError(t, json.Unmarshal([]byte(s.post(t, request("tools/list", "")).get("result", "tools")), &list))
	byName := map[string]listedTool{}
	for _, tool := range list {
		byName[tool.Name] = tool
	}
	return byName
}

func (s *server) outputSchema(t testing.TB, tool string) *jsonschema.Schema {
	t.Helper()
	if known, ok := s.schemas.Load(tool); ok {
		return known.(*jsonschema.Schema)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(s.tools(t)[tool].OutputSchema))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("urn:tool", document))
	schema := compiler.MustCompile("urn:tool")
	s.schemas.Store(tool, schema)
	return schema
}

func (s *server) transport() mcp.Transport {
	if s.path == "/sse" {
		return &mcp.SSEClientTransport{Endpoint: s.base + s.path, HTTPClient: &http.Client{Transport: s}}
	}
	return &mcp.StreamableClientTransport{Endpoint: s.base + s.path, HTTPClient: &http.Client{Transport: s}}
}

// connect uses the official Go SDK.
func connect(t testing.TB, transport mcp.Transport, revision string, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	require.Equal(t, revision, session.InitializeResult().ProtocolVersion)
	return session
}

func sdkText(ctx context.Context, session *mcp.ClientSession, tool, arguments string) string {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(cmp.Or(arguments, "{}"))})
	if err != nil {
		return "rpc: " + err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

// everyWay runs a test for each revision on each transport that it has.
func everyWay(t *testing.T, p *project, test func(t *testing.T, db *database, connect func(*mcp.ClientOptions) *mcp.ClientSession), settings ...string) {
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", legacy, modern} {
		for _, way := range []string{"stdio", "mcp", "sse"} {
			if way == "sse" && revision == modern {
				continue
			}
			t.Run(revision+" "+way, func(t *testing.T) {
				t.Parallel()
				db := p.fresh(t)
				test(t, db, func(options *mcp.ClientOptions) *mcp.ClientSession {
					if way == "stdio" {
						return connect(t, &mcp.CommandTransport{Command: db.command(t, settings...)}, revision, options)
					}
					return connect(t, db.serve(t, settings...).at("/"+way).transport(), revision, options)
				})
			})
		}
	}
}

func requirePrefix(t testing.TB, prefix, text string) {
	t.Helper()
	require.True(t, strings.HasPrefix(text, prefix), "want %s…\n got %s", prefix, text)
}
