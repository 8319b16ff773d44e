package e2e

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAFullQueueIsBusy(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	s := db.serve(t, "DATABASE_URL="+db.url+"&pool_max_conns=1", "MCP_TIMEOUT=1h", "MCP_LOG_LEVEL=error")
	ctx, release := context.WithCancel(t.Context())
	go s.text(ctx, "sleep", `{"seconds":600}`)
	db.awaitSleepers(t, 1)
	const queue, extra = 512, 20
	done := make(chan string)
	for range queue + extra {
		go func() { done <- s.text(t.Context(), "on_primary", "") }()
	}
	for range extra {
		requirePrefix(t, "busy", receive(t, done))
	}
	require.Contains(t, string(s.get(t, "/metrics").body), "sqlcarte_calls_waiting 512\n")
	release()
	for range queue {
		require.Equal(t, `{"replica":false}`, receive(t, done))
	}
}

func TestEachCallerHasARateLimit(t *testing.T) {
	t.Parallel()
	s := lab.fresh(t).serve(t, append(trustedHost, "MCP_RATE_LIMIT=0.001")...)
	for _, user := range []*server{s.actingFor(`{"sub":"a"}`), s.actingFor(`{"sub":"b"}`)} {
		require.Equal(t, `{"replica":false}`, user.call(t, "on_primary", ""))
		requirePrefix(t, "busy", user.call(t, "on_primary", ""))
	}
}

func TestASlowClientIsDropped(t *testing.T) {
	t.Parallel()
	s := lab.fresh(t).serve(t)
	long := make(chan string)
	go func() { long <- s.text(t.Context(), "sleep", `{"seconds":11}`) }()
	var slow []net.Conn
	for _, start := range []string{"POST /mcp HTTP/1.1\r\n", "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{"} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.base, "http://"))
		require.NoError(t, err)
		_, _ = io.WriteString(conn, start)
		slow = append(slow, conn)
	}
	for _, conn := range slow {
		require.NoError(t, conn.SetDeadline(time.Now().Add(patience)))
		_, err := io.ReadAll(conn)
		require.NoError(t, err)
		require.NoError(t, conn.Close())
	}
	require.Equal(t, `{"slept":""}`, receive(t, long), "a slow call is not a slow client")
}

func TestMetricsAndTraces(t *testing.T) {
	t.Parallel()
	spans := &transcript{}
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(spans, r.Body) }))
	defer collector.Close()
	s := demo.fresh(t).serve(t, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL)
	// These ids are the bytes of "trace-of-client!" and "its-span".
	s.with("Traceparent", "00-74726163652d6f662d636c69656e7421-6974732d7370616e-01").call(t, "get_product", `{"id":1}`)
	s.call(t, "get_product", `{"id":99}`)
	metrics := string(s.get(t, "/metrics").body)
	for _, line := range []string{`sqlcarte_calls_total{outcome="ok",tool="get_product"} 1`, `sqlcarte_calls_total{outcome="not_found",tool="get_product"} 1`,
		`sqlcarte_call_duration_seconds_count{tool="get_product"} 2`} {
		require.Contains(t, metrics, line)
	}
	s.stop(t, syscall.SIGTERM)
	require.Equal(t, 2, strings.Count(spans.String(), "trace-of-client!"), "the call's span and the query's")
	for _, text := range []string{"its-span", "tools/call get_product", "FROM products WHERE id = $1"} {
		require.Contains(t, spans.String(), text)
	}
}
