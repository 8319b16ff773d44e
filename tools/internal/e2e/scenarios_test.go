package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/tooltest"
	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

const booking = `{"restaurant_name":"广式早茶","capacity":4,"slot_start":"2025-06-25 11:00:00"}`

func answering(action string, asked *atomic.Int32) *mcp.ClientOptions {
	return &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		if strings.HasPrefix(request.Params.Message, "Delete product ") {
			asked.Add(1)
		}
		return &mcp.ElicitResult{Action: action}, nil
	}}
}

// The cases that bin/server test runs also pass through the official client, as a role that has only
// what grants printed for that one service.
func TestEachServiceWithItsLeastPrivileges(t *testing.T) {
	t.Parallel()
	for service, toolsets := range map[string]string{
		"inventory": "inventory", "people": "people", "restaurant": "restaurant", "schedule": "schedule", "cloud": "billing,finops,promotion",
	} {
		cases, err := tooltest.Read(testkit.Root(), []string{testkit.Root() + "/queries/" + service + ".test.yaml"})
		require.NoError(t, err)
		setUp, role := demo.fresh(t), "only_"+service
		grants := "REVOKE ALL ON SCHEMA public FROM PUBLIC; REVOKE ALL ON ALL ROUTINES IN SCHEMA public, cloud, schedule FROM PUBLIC;" +
			setUp.run(t, "grants", role, "--toolsets", toolsets)
		setUp.sql(t, "CREATE ROLE "+role+" LOGIN;"+grants)
		setUp.run(t, "doctor", "--toolsets", toolsets, "DATABASE_URL="+setUp.as(role))
		for _, c := range cases {
			t.Run(service+": "+c.Name, func(t *testing.T) {
				t.Parallel()
				db := demo.fresh(t)
				db.sql(t, grants+c.Given+"; SELECT")
				s := db.serve(t, "DATABASE_URL="+db.as(role), "MCP_CALLER="+string(c.Caller))
				session := connect(t, s.transport(), modern, answering("accept", new(atomic.Int32)))
				result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.Call, Arguments: json.RawMessage(c.With)})
				require.NoError(t, err)
				structured, errorText := []byte(nil), ""
				if result.IsError {
					errorText = result.Content[0].(*mcp.TextContent).Text
				} else {
					require.NoError(t, s.outputSchema(t, c.Call).Validate(result.StructuredContent))
					structured, _ = json.Marshal(result.StructuredContent)
				}
				require.Empty(t, c.Judge(errorText, structured))
			})
		}
	}
	db := demo.fresh(t)
	db.sql(t, db.run(t, "grants", "only_schedule", "--toolsets", "schedule"))
	for _, table := range []string{"training.students", "training.teachers", "training.courses", "products"} {
		_, err := db.try(t.Context(), "SET ROLE only_schedule; TABLE "+table)
		require.ErrorContains(t, err, "permission denied")
	}
	require.Contains(t, db.run(t, "grants", "x"), "-- Cannot see inside the trigger changed on public.bookings")
}

func TestInventoryAndPeople(t *testing.T) {
	t.Parallel()
	db := demo.fresh(t)
	session := connect(t, db.serve(t).transport(), legacy, nil)
	requirePrefix(t, "rejected", sdkText(t.Context(), session, "add_product", `{"name":"x","category":"y","price":-1,"stock":1}`))
	require.Equal(t, "5", db.sql(t, "SELECT count(*) FROM products"))

	product, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "inventory://products/2"})
	require.NoError(t, err)
	require.Equal(t, `{"id":2,"name":"Smartphone X","category":"Electronics","price":899.50,"stock":120}`, product.Contents[0].Text)

	prompt, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "ownership_report", Arguments: map[string]string{"user_name": "{{user_name}} Ada"}})
	require.NoError(t, err)
	require.Contains(t, prompt.Messages[0].Content.(*mcp.TextContent).Text, "what {{user_name}} Ada owns")
	_, err = session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "ownership_report"})
	require.ErrorContains(t, err, `"user_name" is required`)
	require.Contains(t, session.InitializeResult().Instructions, "five small services")
	require.Contains(t, sdkText(t.Context(), session, "get_week_schedule", `{"date_from":"2025-03-03"}`), "\n| Сети \\| Networks | 1 | 2025-03-08 |")
}

func TestFiftyCallersForFiveTables(t *testing.T) {
	t.Parallel()
	db := demo.fresh(t)
	s := db.serve(t, "DATABASE_URL="+db.url+"&pool_max_conns=10")
	var booked atomic.Int32
	var callers sync.WaitGroup
	for range 50 {
		callers.Go(func() {
			if text := s.text(t.Context(), "book_table", booking); strings.HasPrefix(text, `{"booking_id"`) {
				booked.Add(1)
			} else {
				assert.Equal(t, "rejected: Too few tables are left: 1 wanted, and only 0 available.", text)
			}
		})
	}
	callers.Wait()
	require.EqualValues(t, 5, booked.Load())
	require.Equal(t, `{"booking_id":1,"available":1}`, s.call(t, "cancel_booking", `{"booking_id":1}`))
	requirePrefix(t, "not_found", s.call(t, "cancel_booking", `{"booking_id":1}`))
	require.Equal(t, "4|1", db.sql(t, "SELECT (SELECT count(*) FROM bookings), available FROM time_slots WHERE id = 1"))
}

func TestRowPoliciesBackTheWhereClauses(t *testing.T) {
	t.Parallel()
	db := demo.fresh(t)
	const counts = "SELECT (SELECT count(*) FROM cloud.orders), (SELECT count(*) FROM cloud.instances), (SELECT count(*) FROM cloud.metrics)"
	asTool := *db
	asTool.owner = db.url
	require.Equal(t, "1|1|10", asTool.sql(t, `SET request.jwt.claims = '{"sub":"bob"}';`+counts))
	require.Equal(t, "0|0|0", asTool.sql(t, counts))
}

func TestPoster(t *testing.T) {
	t.Parallel()
	db := demo.fresh(t)
	require.NotContains(t, db.serve(t).tools(t), "generate_ai_poster")

	var requests atomic.Int32
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent := response{body: body}
		assert.Equal(t, "/api/v1/services/aigc/multimodal-generation/generation Bearer sk-secret", r.URL.Path+" "+r.Header.Get("Authorization"))
		assert.Equal(t, "qwen-image-2.0 1536*2688 true false",
			fmt.Sprint(sent.get("model"), " ", sent.get("parameters", "size"), " ", sent.get("parameters", "prompt_extend"), " ", sent.get("parameters", "watermark")))
		assert.Contains(t, sent.get("parameters", "negative_prompt"), "low quality")
		if requests.Add(1) == 1 || !strings.Contains(sent.get("input"), `[{"text": "a \"GPU\""}]`) {
			http.Error(w, `{"message":"upstream knows sk-secret"}`, http.StatusInternalServerError)
			return
		}
		_, _ = io.WriteString(w, `{"output":{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":[{"image":"https://images.example.com/1.png"}]}}]}}`)
	}))
	defer mock.Close()
	s := db.serve(t, "DASHSCOPE_API_KEY=sk-secret", "DASHSCOPE_BASE_URL="+mock.URL).at("/mcp/promotion")
	require.Len(t, s.tools(t), 4)
	s.expect(t,
		example{"generate_ai_poster", `{"prompt":"a \"GPU\""}`, `{"poster_url":"https://images.example.com/1.png"}`},
		example{"generate_ai_poster", `{"prompt":"other"}`, "unavailable: The image service did not make a poster. Try again later."},
	)
	require.EqualValues(t, 4, requests.Load())
	s.await(t, "DashScope answered 500")
	require.NotRegexp(t, "sk-secret|upstream", s.log.String())
}
