package e2e

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

type subscriber struct{ updates chan string }

func newSubscriber() (subscriber, *mcp.ClientOptions) {
	s := subscriber{make(chan string, 1000)}
	return s, &mcp.ClientOptions{ResourceUpdatedHandler: func(_ context.Context, request *mcp.ResourceUpdatedNotificationRequest) {
		s.updates <- fmt.Sprint(request.Params.URI, " ", request.Params.Meta["sqlcarte/event"])
	}}
}

// subscribe returns once updates arrive. The SDK does not wait for a stream's acknowledgement.
func (s subscriber) subscribe(t *testing.T, session *mcp.ClientSession, db *database, uri, channel string) {
	t.Helper()
	require.NoError(t, session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: uri}))
	eventually(t, "a first update", func() bool {
		db.sql(t, "NOTIFY "+channel)
		return len(s.drain()) > 0
	})
}

// drain returns the updates that arrive before a quiet moment.
func (s subscriber) drain() (all []string) {
	for {
		select {
		case update := <-s.updates:
			all = append(all, update)
		case <-time.After(400 * time.Millisecond):
			return all
		}
	}
}

func TestUpdatesEveryWay(t *testing.T) {
	t.Parallel()
	everyWay(t, demo, func(t *testing.T, db *database, connect func(*mcp.ClientOptions) *mcp.ClientSession) {
		heard, options := newSubscriber()
		heard.subscribe(t, connect(options), db, "restaurant://bookings", "booking_created")
		db.sql(t, "BEGIN; SELECT book_table('广式早茶', 4, '2025-06-25 11:00', 1); ROLLBACK")
		require.Empty(t, heard.drain())

		otherReplica := db.serve(t)
		require.Equal(t, `{"booking_id":2,"available":4}`, otherReplica.call(t, "book_table", booking))
		require.ElementsMatch(t, []string{"restaurant://bookings database_changed", "restaurant://bookings booking_created"},
			[]string{receive(t, heard.updates), receive(t, heard.updates)})
		otherReplica.call(t, "cancel_booking", `{"booking_id":2}`)
		require.Equal(t, "restaurant://bookings database_changed", receive(t, heard.updates))
	})
}

func TestSubscribersAreToldOfAGap(t *testing.T) {
	t.Parallel()
	db := demo.fresh(t)
	heard, options := newSubscriber()
	session := connect(t, db.serve(t).transport(), legacy, options)
	heard.subscribe(t, session, db, "restaurant://time_slots", "database_changed")
	db.sql(t, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	require.Equal(t, "restaurant://time_slots sqlcarte/reconnected", receive(t, heard.updates))
	db.sql(t, "SELECT book_table('广式早茶', 4, '2025-06-25 11:00', 1)")
	require.Equal(t, "restaurant://time_slots database_changed", receive(t, heard.updates))

	require.NoError(t, session.Unsubscribe(t.Context(), &mcp.UnsubscribeParams{URI: "restaurant://time_slots"}))
	db.sql(t, "NOTIFY database_changed")
	require.Empty(t, heard.drain())
}

func TestARemovedTokenHearsNoMore(t *testing.T) {
	t.Parallel()
	db, file := lab.fresh(t), "MCP_TOKENS_FILE="+t.TempDir()+"/tokens.json"
	token := db.run(t, file, "token", "reader", "--claim", "scope=payroll:read")
	heard, options := newSubscriber()
	heard.subscribe(t, connect(t, db.serve(t, file).bearing(token).transport(), modern, options), db, "lab://payroll/small", "payroll_changed")
	db.run(t, file, "token", "reader", "--remove")
	db.sql(t, "NOTIFY payroll_changed")
	require.Empty(t, heard.drain())
}
