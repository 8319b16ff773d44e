package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var trustedHost = []string{"MCP_BEARER_TOKEN=t", "MCP_TRUST_HOST=true"}

func (s *server) actingFor(claims string) *server {
	return s.bearing("t").with("Sqlcarte-Caller", claims)
}

// who_am_i has no WHERE clause, so row-level security alone keeps the rows apart.
func TestCallersShareOneConnectionAndNothingElse(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	s := db.serve(t, append(trustedHost, "DATABASE_URL="+db.url+"&pool_max_conns=1", "MCP_ROLE_CLAIM=role", "MCP_ROLES=red,green,blue", "MCP_LOG_LEVEL=warn")...)
	interleave(t, s, 10000)
	for _, claims := range []string{`{"sub":"red"}`, `{"sub":"red","role":"postgres"}`, `{"sub":"red","role":"none"}`} {
		requirePrefix(t, "forbidden", s.actingFor(claims).call(t, "who_am_i", ""))
	}
}

func interleave(t *testing.T, s *server, calls int) {
	const callers = 6
	var all sync.WaitGroup
	for i := range callers {
		all.Go(func() {
			name, random := []string{"red", "green", "blue"}[i%3], rand.New(rand.NewPCG(4, uint64(i)))
			claims := fmt.Sprintf(`{"sub":%q,"role":%[1]q}`, name)
			client, own := s.actingFor(claims), fmt.Sprintf(`{"role":%q,"claims":%s,"secrets":["of %[1]s"],"one":1,"slept":""}`, name, quote(claims))
			for n := 0; n <= calls/callers && !t.Failed(); n++ {
				switch random.IntN(50) {
				case 0:
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(5000))*time.Microsecond)
					if text := client.text(ctx, "who_am_i", `{"pause":0.01}`); !strings.HasPrefix(text, "http: ") {
						assert.Equal(t, own, text)
					}
					cancel()
				case 1, 2, 3:
					assert.Contains(t, client.text(t.Context(), "who_am_i", `{"divisor":0}`), "division by zero")
				case 4:
					assert.Equal(t, "forbidden", client.text(t.Context(), "take_seat", `{"seat":1}`)[:len("forbidden")])
				default:
					assert.Equal(t, own, client.text(t.Context(), "who_am_i", ""))
				}
			}
		})
	}
	all.Wait()
}

func TestNobodyHasEmptyClaims(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	s := db.serve(t, append(trustedHost, "DATABASE_URL="+db.url+"&pool_max_conns=1")...)
	for range 2 {
		require.Contains(t, s.bearing("t").call(t, "who_am_i", ""), `"claims":"{}","secrets":null`)
		require.Contains(t, s.actingFor(`{"sub":"red"}`).call(t, "who_am_i", ""), `"secrets":["of red"]`)
	}
}

func TestNoWayOutOfReadOnlyOrARole(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	asRole := db.serve(t, "MCP_ROLE_CLAIM=role", "MCP_ROLES=red", `MCP_CALLER={"role":"red"}`)
	asOwner := db.serve(t, "DATABASE_URL="+db.owner)
	for _, s := range []*server{asRole, asOwner} {
		for _, tool := range []string{"sneak", "escape", "escape_inside"} {
			requirePrefix(t, "forbidden", s.call(t, tool, ""))
		}
	}
	require.Equal(t, "0", db.sql(t, "SELECT count(*) FROM events"))
	asOwner.await(t, "level=WARN .*bypasses row-level security")
}

func TestWhatACallerMayNotUseIsNotThere(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	requests := []string{
		request("tools/list", ""), request("resources/templates/list", ""), request("prompts/list", ""),
		callRequest("payroll", `{"size":"small"}`), request("resources/read", `{"uri":"lab://payroll/small"}`),
		request("resources/subscribe", `{"uri":"lab://payroll/small"}`), request("prompts/get", `{"name":"payroll","arguments":{"size":"small"}}`),
		request("completion/complete", `{"ref":{"type":"ref/resource","uri":"lab://payroll/{size}"},"argument":{"name":"size","value":""}}`),
		request("completion/complete", `{"ref":{"type":"ref/prompt","name":"payroll"},"argument":{"name":"size","value":""}}`),
	}
	const scoped = `MCP_CALLER={"scope":"a payroll:read"}`
	allowed := db.serve(t, append(trustedHost, scoped)...).bearing("t")
	for name, s := range map[string]*server{
		"allowed": allowed, "no scope": db.serve(t), "a host cannot add one": db.serve(t, trustedHost...).actingFor(`{"scope":"payroll:read"}`),
		"a host can take one away": allowed.actingFor(`{"scope":"a"}`), "another route": allowed.at("/mcp/shapes"), "not served": db.serve(t, scoped, "--toolsets", "shapes"),
	} {
		for i, body := range requests {
			reply := s.inSession(t).post(t, body)
			isThere := reply.get("error") == "" && (i >= 3 || strings.Contains(string(reply.body), `"payroll"`))
			assert.Equal(t, name == "allowed", isThere, "%s: %s", name, body)
		}
	}
	readOnly := db.serve(t, "--read-only")
	require.NotContains(t, readOnly.tools(t), "add_event")
	require.Contains(t, readOnly.call(t, "add_event", `{"key":"k"}`), "not found")
}

func TestTheLogKeepsSecretsAndItsLines(t *testing.T) {
	t.Parallel()
	s := lab.fresh(t).serve(t, "MCP_LOG_ARGUMENTS=true", `MCP_CALLER={"sub":"a\nlevel=ERROR"}`)
	s.call(t, "login", `{"password":"hunter2","user_name":"ann"}`)
	require.Contains(t, s.await(t, "tool=login .*\n"), `\"password\":\"[redacted]\",\"user_name\":\"ann\"`)
	require.NotRegexp(t, "hunter2|\nlevel=", s.log.String())
}
