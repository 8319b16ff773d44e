package e2e

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

func (s *server) status(t testing.TB) int { return s.post(t, request("ping", "")).status }

func (s *server) toolNames(t testing.TB) string {
	return strings.Join(slices.Sorted(maps.Keys(s.tools(t))), " ")
}

func TestTokens(t *testing.T) {
	t.Parallel()
	db, path := demo.fresh(t), t.TempDir()+"/tokens.json"
	file := "MCP_TOKENS_FILE=" + path
	bob := db.run(t, file, "token", "bob", "--toolsets", "billing", "--claim", "sub=bob")
	s := db.serve(t, file, "MCP_BEARER_TOKEN=shared-secret", `MCP_CALLER={"sub":"alice"}`, "MCP_LOG_ARGUMENTS=true")
	for path, want := range map[string]int{"/health": 200, "/ready": 200, "/metrics": 401, "/sse": 401, "/mcp/billing": 401, "/ui": 404} {
		assert.Equal(t, want, s.get(t, path).status, path)
	}
	require.Equal(t, 401, s.bearing("wrong").status(t))
	require.Contains(t, s.bearing("shared-secret").call(t, "query_user_orders", ""), `"row_count":5`)
	require.Contains(t, s.bearing(bob).call(t, "query_user_orders", ""), `"row_count":1`)
	require.Equal(t, "query_user_instances query_user_orders", s.bearing(bob).toolNames(t))
	require.Contains(t, s.bearing(bob).call(t, "list_users", ""), "not found")
	require.Equal(t, 404, s.bearing(bob).at("/mcp/people").status(t))
	require.Equal(t, 404, s.bearing("shared-secret").with(s.bearing(bob).inSession(t).headers[2:]...).status(t), "another caller's session")

	host := db.run(t, file, "token", "host", "--toolsets", "billing", "--trust-host")
	requirePrefix(t, "forbidden", s.bearing(host).call(t, "query_user_orders", ""))
	require.Contains(t, s.bearing(host).with("Sqlcarte-Caller", `{"sub":"bob"}`).call(t, "query_user_orders", ""), "ORD-2001")
	requirePrefix(t, "forbidden", s.bearing(bob).with("Sqlcarte-Caller", `{"sub":"alice"}`).call(t, "query_user_orders", ""))
	requirePrefix(t, "forbidden", s.bearing("shared-secret").with("Sqlcarte-Caller", `{"sub":"bob"}`).call(t, "query_user_orders", ""))
	asAlice := request("tools/call", `{"name":"query_user_orders","_meta":{"sqlcarte/caller":{"sub":"alice"}}}`)
	require.Contains(t, s.bearing(host).post(t, asAlice).text(), "ORD-1007")
	requirePrefix(t, "forbidden", s.bearing(host).with("Sqlcarte-Caller", `{"sub":"bob"}`).post(t, asAlice).text())

	db.run(t, file, "token", "bob", "--remove")
	require.Equal(t, 401, s.bearing(bob).status(t))
	s.await(t, `msg=tools/call tool=query_user_orders caller=token:bob sub=bob outcome=ok rows=1 duration=\S+`)
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NotRegexp(t, "shared-secret|"+strings.TrimSpace(bob)+"|"+strings.TrimSpace(host), s.log.String()+string(stored))
}

func TestAVersion1TokensFileOpens(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, testkit.WriteFiles(dir, map[string]string{"tokens.json": `{"version": 1, "tokens": [{"name": "old", "toolsets": ["billing"], "claims": {"sub": "bob"},
		"sha256": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad", "trustHost": true}]}`}))
	require.Contains(t, demo.fresh(t).serve(t, "MCP_TOKENS_FILE="+dir+"/tokens.json").bearing("abc").call(t, "query_user_orders", ""), "ORD-2001")
}

func TestOIDC(t *testing.T) {
	t.Parallel()
	type claims = map[string]any
	issuer, stranger := testkit.NewIssuer(), testkit.NewIssuer()
	defer issuer.Close()
	defer stranger.Close()
	s := demo.fresh(t).serve(t, append(issuer.Settings(), "MCP_TRUST_HOST=true")...)
	good := issuer.Token(claims{"sub": "bob"})
	require.Contains(t, s.bearing(good).call(t, "query_user_orders", ""), "ORD-2001")
	requirePrefix(t, "forbidden", s.bearing(good).with("Sqlcarte-Caller", `{"sub":"alice"}`).call(t, "query_user_orders", ""))

	for name, token := range map[string]string{
		"expired":        issuer.Token(claims{"exp": time.Now().Add(-time.Second).Unix()}),
		"no expiry":      issuer.Token(claims{"exp": nil}),
		"wrong audience": issuer.Token(claims{"aud": "other"}),
		"wrong issuer":   issuer.Token(claims{"iss": stranger.URL}),
		"unknown key":    stranger.Token(claims{"iss": issuer.URL}),
		"unsigned":       base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(good, ".")[1] + ".",
	} {
		reply := s.bearing(token).post(t, request("ping", ""))
		assert.Equal(t, 401, reply.status, name)
		assert.Equal(t, `Bearer realm="sqlcarte", error="invalid_token", resource_metadata="`+s.base+`/.well-known/oauth-protected-resource/mcp"`, reply.header.Get("WWW-Authenticate"))
	}
	require.JSONEq(t, `{"resource":"`+s.base+`/mcp","authorization_servers":["`+issuer.URL+`"],"bearer_methods_supported":["header"]}`,
		string(s.get(t, "/.well-known/oauth-protected-resource/mcp").body))

	issuer.Rotate()
	expiry := time.Now().Add(5 * time.Second).Truncate(time.Second)
	brief := s.bearing(issuer.Token(claims{"sub": "bob", "exp": expiry.Unix()}))
	require.Equal(t, 200, brief.status(t))
	time.Sleep(time.Until(expiry) + 10*time.Millisecond)
	require.Equal(t, 401, brief.status(t), "a remembered token still expires")
	require.NotContains(t, s.log.String(), good)
}

func TestHostsAndOrigins(t *testing.T) {
	t.Parallel()
	db := demo.fresh(t)
	s := db.serve(t, "MCP_ALLOWED_HOSTS=mcp.example.com, other.example.com:8443", "MCP_ALLOWED_ORIGINS=https://app.example.com")
	for header, want := range map[string]int{
		"Host localhost:1": 200, "Host MCP.example.com:99": 200, "Host other.example.com:8443": 200, "Host other.example.com:1": 403,
		"Host localhost.example.com": 403, "Origin http://localhost:3000": 200, "Origin https://app.example.com": 200,
		"Origin http://app.example.com": 403, "Origin null": 403, "X-Forwarded-For 192.0.2.1": 403, "Mcp-Session-Id invented": 404,
	} {
		assert.Equal(t, want, s.with(strings.Fields(header)...).status(t), header)
	}
	require.Equal(t, 403, s.with("Origin", "https://other.example.com").get(t, "/sse").status)
	require.Equal(t, 200, s.with("Host", "10.0.0.7").get(t, "/health").status)
	require.Equal(t, 200, db.serve(t, "MCP_ALLOW_ANONYMOUS=true").with("X-Forwarded-For", "192.0.2.1").status(t))

	session := s.inSession(t)
	require.Equal(t, http.StatusNoContent, session.send(t, http.MethodDelete, "").status)
	require.Equal(t, 404, session.status(t))
}

func TestRefusalsToStart(t *testing.T) {
	t.Parallel()
	db := demo.fresh(t)
	for words, want := range map[string]string{
		"MCP_HOST=0.0.0.0": "set MCP_BEARER_TOKEN",
		"MCP_HOST=0.0.0.0 MCP_BEARER_TOKEN=t DATABASE_URL=": "DATABASE_URL must be set",
		"MCP_TIMEOUT=30":               "MCP_TIMEOUT must be a duration",
		"MCP_OIDC_AUDIENCE=a":          "both or neither",
		"MCP_TOKENS_FILE=missing.json": "MCP_TOKENS_FILE",
		"--toolsets biling":            `did you mean "billing"?`,
		"--toolsets ,":                 "name at least one",
	} {
		assert.Contains(t, db.runFailing(t, append([]string{"serve", "--http"}, strings.Fields(words)...)...), want)
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	donor, dir := httptest.NewTLSServer(nil), t.TempDir()
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	require.NoError(t, testkit.WriteFiles(dir, map[string]string{
		"cert.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})),
		"key.pem":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}))
	s := demo.fresh(t).serve(t, "MCP_TLS_CERT="+dir+"/cert.pem", "MCP_TLS_KEY="+dir+"/key.pem")
	s.client = donor.Client()
	requirePrefix(t, "https://", s.base)
	require.Contains(t, s.call(t, "list_users", ""), "Cleo")
}
