package e2e

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestConfirmationEveryWay(t *testing.T) {
	t.Parallel()
	everyWay(t, demo, func(t *testing.T, db *database, connect func(*mcp.ClientOptions) *mcp.ClientSession) {
		var asked atomic.Int32
		require.Contains(t, sdkText(t.Context(), connect(nil), "delete_product", `{"id":1}`), "not_confirmed: This tool needs")
		require.Contains(t, sdkText(t.Context(), connect(answering("decline", &asked)), "delete_product", `{"id":2}`), "not_confirmed: The person did not")
		session := connect(&mcp.ClientOptions{ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			assert.Equal(t, "Delete product 3 for good?", request.Params.Message)
			waiting, err := db.try(t.Context(), "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state LIKE 'idle in%'")
			assert.Equal(t, "0", waiting)
			return &mcp.ElicitResult{Action: "accept"}, err
		}})
		require.Equal(t, `{"rows_affected":1}`, sdkText(t.Context(), session, "delete_product", `{"id":3}`))
		require.EqualValues(t, 1, asked.Load())
		require.Equal(t, "{1,2,4,5}", db.sql(t, "SELECT array_agg(id ORDER BY id) FROM products"))
	})
}

func TestAConfirmationIsBoundToItsCall(t *testing.T) {
	t.Parallel()
	db, settings := demo.fresh(t), []string{"MCP_SECRET=shared", "MCP_BEARER_TOKEN=t", "MCP_TRUST_HOST=true"}
	s, replica := db.serve(t, settings...).bearing("t"), db.serve(t, settings...).bearing("t")
	ask := func() string {
		question := s.modern(t, "tools/call", "delete_product", `"name":"delete_product","arguments":{"id":1}`)
		require.Equal(t, "input_required", question.get("result", "resultType"))
		return question.get("result", "requestState")
	}
	answer := func(s *server, id int, state, action string) string {
		return s.modern(t, "tools/call", "delete_product",
			fmt.Sprintf(`"name":"delete_product","arguments":{"id":%d},"requestState":%q,"inputResponses":{"confirm":{"action":%q}}`, id, state, action)).text()
	}
	ticket, declined := ask(), ask()
	requirePrefix(t, "not_confirmed", answer(s, 1, declined, "decline"))
	for name, text := range map[string]string{
		"no state": answer(s, 1, "", "accept"), "made up": answer(s, 1, "yes", "accept"), "other arguments": answer(s, 2, ticket, "accept"),
		"another caller": answer(s.with("Sqlcarte-Caller", `{"sub":"bob"}`), 1, ticket, "accept"), "a no turned into a yes": answer(s, 1, declined, "accept"),
		"another secret": answer(db.serve(t, settings[1:]...).bearing("t"), 1, ticket, "accept"),
	} {
		require.Contains(t, text, "not_confirmed: The confirmation does not count", name)
	}
	require.Equal(t, "5", db.sql(t, "SELECT count(*) FROM products"))

	require.Equal(t, `{"rows_affected":1}`, answer(replica, 1, ticket, "accept"))
	db.sql(t, "INSERT INTO products OVERRIDING SYSTEM VALUE VALUES (1, 'back', 'again', 1, 1)")
	require.Contains(t, answer(replica, 1, ticket, "accept"), "used already")

	// An older client's question needs the replica that holds its session.
	elsewhere := replica.with(s.inSession(t).headers...)
	require.Contains(t, elsewhere.call(t, "get_product", `{"id":1}`), "back")
	requirePrefix(t, "not_confirmed", elsewhere.call(t, "delete_product", `{"id":1}`))
	requirePrefix(t, "not_confirmed", s.call(t, "delete_product", `{"id":1}`))
}
