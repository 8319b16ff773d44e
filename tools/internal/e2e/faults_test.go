package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ledger holds what each write's caller was told.
type ledger struct {
	told         sync.Map
	acknowledged atomic.Int32
}

func (l *ledger) write(ctx context.Context, s *server, key string) (code string) {
	text := s.text(ctx, "add_event", `{"key":"`+key+`"}`)
	if code, _, _ = strings.Cut(text, ": "); text == `{"key":"`+key+`"}` {
		code = "ok"
		l.acknowledged.Add(1)
	}
	l.told.Store(key, code)
	return code
}

func (l *ledger) audit(t *testing.T, db *database) {
	t.Helper()
	stored, codes := map[string]int{}, map[string]int{}
	for key := range strings.FieldsSeq(db.sql(t, "SELECT key FROM events")) {
		stored[key]++
	}
	for key, code := range l.told.Range {
		switch codes[code.(string)]++; code {
		case "ok":
			assert.Equal(t, 1, stored[key.(string)], "%s was acknowledged", key)
		case "outcome_unknown":
			assert.LessOrEqual(t, stored[key.(string)], 1, "%s was sent twice", key)
		case "unavailable", "timeout", "busy":
			assert.Zero(t, stored[key.(string)], "%s was refused as %s", key, code)
		default:
			assert.Fail(t, "an unexpected answer", "%s: %s", key, code)
		}
	}
	t.Log(codes)
}

func TestNoWriteIsLostOrRepeatedThroughCrashes(t *testing.T) {
	t.Parallel()
	db, own := lab.ownCluster(t)
	s := db.serve(t, "MCP_LOG_LEVEL=error")
	var writes ledger
	var writers sync.WaitGroup
	var done atomic.Bool
	for writer := range 8 {
		writers.Go(func() {
			for n := 0; !done.Load(); n++ {
				writes.write(t.Context(), s, fmt.Sprint(writer, "-", n))
			}
		})
	}
	resumed := func() {
		enough := writes.acknowledged.Load() + 100
		eventually(t, "service to resume", func() bool { return own.Revive(t.Context()) == nil && writes.acknowledged.Load() > enough })
	}
	for crash := range 20 {
		resumed()
		if crash%2 == 0 {
			require.NoError(t, syscall.Kill(own.PID(), syscall.SIGQUIT))
		} else {
			var backend int
			_, err := fmt.Sscan(db.sql(t, "SELECT max(pid) FROM pg_stat_activity WHERE usename = 'app'"), &backend)
			require.NoError(t, err)
			require.NoError(t, syscall.Kill(backend, syscall.SIGKILL))
		}
	}
	resumed()
	done.Store(true)
	writers.Wait()
	writes.audit(t, db)
}

func TestNoWriteIsLostOrRepeatedThroughABrokenNetwork(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	network := newProxy(t, db)
	s := db.serve(t, "DATABASE_URL="+network.url, "MCP_TIMEOUT=2s")
	var writes ledger
	for i, stage := range []struct {
		fault
		want string
	}{
		{fault{"the-key", false, false}, "ok"}, {fault{"the-key", false, true}, "timeout"},
		{fault{"the-key", true, false}, "ok"}, {fault{"the-key", true, true}, "timeout"},
		{fault{"COMMIT", false, false}, "outcome_unknown"}, {fault{"COMMIT", false, true}, "outcome_unknown"},
		{fault{"COMMIT", true, false}, "outcome_unknown"}, {fault{"COMMIT", true, true}, "outcome_unknown"},
		// The last stage cost the connection, so these strike while another is made.
		{fault{"SET DateStyle", false, false}, "ok"},
	} {
		network.armed.Store(&stage.fault)
		assert.Equal(t, stage.want, writes.write(t.Context(), s, fmt.Sprint("the-key-", i)), "%+v", stage.fault)
		require.Nil(t, network.armed.Load())
	}
	network.armed.Store(&fault{"slept", true, false})
	require.Equal(t, `{"slept":""}`, s.call(t, "sleep", `{"seconds":0}`), "a read is sent again")

	network.frozen.Store(true)
	network.armed.Store(&fault{"the-key", false, false})
	require.Equal(t, "unavailable", writes.write(t.Context(), s, "the-key-frozen"))
	network.frozen.Store(false)
	eventually(t, "service to resume", func() bool { return writes.write(t.Context(), s, fmt.Sprint(time.Now().UnixNano())) == "ok" })
	writes.audit(t, db)
}

func TestRoundTrips(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	network := newProxy(t, db)
	s := db.serve(t, "DATABASE_URL="+network.url, `MCP_CALLER={"sub":"red"}`, "MCP_LOG_LEVEL=debug")
	s.await(t, "checked the database")
	s.call(t, "no_rows", "")
	for _, call := range []struct {
		tool, arguments string
		trips           int32
	}{{"who_am_i", "", 1}, {"hurry", `{"seconds":0}`, 1}, {"add_event", `{"key":"k"}`, 2}} {
		before := network.trips.Load()
		s.call(t, call.tool, call.arguments)
		require.Equal(t, call.trips, network.trips.Load()-before, call.tool)
	}
}

func TestTheDatabaseMayBeDownAtStart(t *testing.T) {
	t.Parallel()
	db := demo.empty(t)
	db.url = db.owner
	network := newProxy(t, db)
	network.down.Store(true)
	s := db.serve(t, "DATABASE_URL="+network.url, "--migrate")
	require.Contains(t, s.tools(t), "list_users")
	require.Equal(t, "unavailable: The database cannot be reached. Nothing was changed; try again shortly.", s.call(t, "list_users", ""))
	require.Equal(t, []int{200, 503}, []int{s.get(t, "/health").status, s.get(t, "/ready").status})
	network.down.Store(false)
	eventually(t, "readiness", func() bool { return s.get(t, "/ready").status == 200 })
	require.Equal(t, rows(), s.call(t, "list_users", ""))
}

func TestAHangUpOrTimeoutStopsTheQuery(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	s := db.serve(t, "MCP_TIMEOUT=1h")
	requirePrefix(t, "timeout", s.call(t, "hurry", `{"seconds":600}`))
	db.awaitSleepers(t, 0)
	ctx, hangUp := context.WithCancel(t.Context())
	go s.text(ctx, "add_event", `{"key":"k","seconds":600}`)
	db.awaitSleepers(t, 1)
	hangUp()
	db.awaitSleepers(t, 0)
	s.await(t, "tool=add_event .*outcome=cancelled")
	require.Equal(t, "0", db.sql(t, "SELECT count(*) FROM events"))
}

func TestADeadlockIsRetried(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	s, done := db.serve(t), make(chan string)
	for _, arguments := range []string{`{"first":1,"second":2}`, `{"first":2,"second":1}`} {
		go func() { done <- s.text(t.Context(), "bump_both", arguments) }()
	}
	require.Equal(t, `{"rows_affected":1}{"rows_affected":1}`, receive(t, done)+receive(t, done))
	require.Equal(t, "2\n2", db.sql(t, "SELECT n FROM counters"))
}

func TestSIGTERMDrainsCalls(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	s, done := db.serve(t), make(chan string, 2)
	require.Equal(t, 200, s.get(t, "/ready").status)
	overSSE := connect(t, s.at("/sse").transport(), legacy, nil)
	go func() { done <- s.text(t.Context(), "add_event", `{"key":"k","seconds":4}`) }()
	go func() { done <- sdkText(t.Context(), overSSE, "add_event", `{"key":"k","seconds":4}`) }()
	db.awaitSleepers(t, 2)
	require.NoError(t, s.Process.Signal(syscall.SIGTERM))
	s.await(t, "stopping")
	require.Equal(t, 503, s.get(t, "/ready").status)
	require.Equal(t, `{"key":"k"}{"key":"k"}`, receive(t, done)+receive(t, done))
	receive(t, s.exited)
	require.Zero(t, s.ProcessState.ExitCode())
}
