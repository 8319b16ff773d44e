package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

// docs/performance.md has these benchmarks' command and their figures.

func reportPeak(b *testing.B, s *server) {
	b.Helper()
	_, peak := testkit.Memory(s.Process.Pid)
	b.ReportMetric(peak, "peak-MiB")
}

func BenchmarkHugeResults(b *testing.B) {
	for _, c := range []struct{ name, tool, arguments, want string }{
		{"read of 10M rows", "rows", `{"count":10000000,"width":20}`, `"truncated":true`},
		{"write of 10M rows", "rows_in_write", `{"count":10000000,"width":20}`, `"truncated":true`},
		{"read of a 100 MB cell", "rows", `{"count":1,"width":100000000}`, "too_large"},
		{"write of a 100 MB cell", "rows_in_write", `{"count":1,"width":100000000}`, "too_large"},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := lab.fresh(b).serve(b)
			for b.Loop() {
				require.Contains(b, s.text(b.Context(), c.tool, c.arguments), c.want)
			}
			reportPeak(b, s)
		})
	}
}

// crowd runs clients for a time, and counts their calls by outcome.
func crowd(b *testing.B, clients int, length time.Duration, call func(n int) string) (answered, busy int64) {
	b.Helper()
	var counts [2]atomic.Int64
	var all sync.WaitGroup
	for client := range clients {
		all.Go(func() {
			for n, start := client, time.Now(); time.Since(start) < length && !b.Failed(); n++ {
				switch text := call(n); {
				case strings.HasPrefix(text, "{"):
					counts[0].Add(1)
				case strings.HasPrefix(text, "busy"):
					counts[1].Add(1)
				default:
					b.Error(text)
				}
			}
		})
	}
	all.Wait()
	return counts[0].Load(), counts[1].Load()
}

func BenchmarkAThousandClients(b *testing.B) {
	s := lab.fresh(b).serve(b, "MCP_LOG_LEVEL=error")
	for b.Loop() {
		answered, busy := crowd(b, 1000, 10*time.Second, func(int) string { return s.text(b.Context(), "left_join", "") })
		b.ReportMetric(float64(answered), "answered")
		b.ReportMetric(float64(busy), "busy")
	}
	reportPeak(b, s)
}

func (s *server) gauge(b *testing.B, name string) float64 {
	b.Helper()
	value, err := strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindStringSubmatch(string(s.get(b, "/metrics").body))[1], 64)
	require.NoError(b, err)
	return value
}

// The soak mixes reads, writes, failures, hang-ups and sessions, and logs the server's state after each minute.
func BenchmarkSoak(b *testing.B) {
	s := lab.fresh(b).serve(b, "MCP_LOG_LEVEL=error")
	for b.Loop() {
		for minute := range 5 {
			calls, _ := crowd(b, 32, time.Minute, func(n int) string {
				switch n % 200 {
				case 0:
					ctx, cancel := context.WithTimeout(b.Context(), 5*time.Millisecond)
					defer cancel()
					s.text(ctx, "sleep", `{"seconds":1}`)
				case 1:
					opened, _ := s.try(b.Context(), "POST", initializeRequest)
					_, _ = s.with("Mcp-Session-Id", opened.header.Get("Mcp-Session-Id")).try(b.Context(), "DELETE", "")
				case 2, 3, 4:
					s.text(b.Context(), "who_am_i", `{"divisor":0}`)
				case 5, 6, 7, 8, 9:
					return s.text(b.Context(), "add_event", `{"key":"k"}`)
				}
				return s.text(b.Context(), "rows", `{"count":100,"width":50}`)
			})
			time.Sleep(time.Second)
			resident, _ := testkit.Memory(s.Process.Pid)
			b.Logf("minute %d: %d calls, %.0f MiB, %.0f goroutines, %.0f connections, %.0f open files",
				minute+1, calls, resident, s.gauge(b, "go_goroutines"), s.gauge(b, "sqlcarte_db_connections"), s.gauge(b, "process_open_fds"))
		}
	}
}

func BenchmarkManyTools(b *testing.B) {
	for _, count := range []int{4, 1000} {
		dir := b.TempDir()
		require.NoError(b, testkit.NewProject(dir, testkit.ManyQueries(count)))
		binary, err := testkit.BuildProject(b.Context(), dir)
		require.NoError(b, err)
		db := (&project{build: sync.OnceValues(func() (built, error) { return seed(binary, dir) })}).fresh(b)
		db.sql(b, "INSERT INTO t0 (id, name) VALUES (1, 'a')")

		b.Run(fmt.Sprint("first list of ", count), func(b *testing.B) {
			var times []time.Duration
			for range 21 {
				times = append(times, timeToFirstList(b, db, count))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
		})
		b.Run(fmt.Sprint("call among ", count), func(b *testing.B) {
			s := db.serve(b, "MCP_LOG_LEVEL=error")
			before := testkit.CPUTime(s.Process.Pid)
			calls, _ := crowd(b, 16, 10*time.Second, func(int) string { return s.text(b.Context(), "get0", `{"id":1}`) })
			b.ReportMetric(float64((testkit.CPUTime(s.Process.Pid)-before).Microseconds())/float64(calls), "CPU-µs/call")
		})
	}
}

func timeToFirstList(b *testing.B, db *database, count int) time.Duration {
	b.Helper()
	c := db.command(b)
	c.Stdin = strings.NewReader(initializeRequest + "\n" + request("tools/list", "") + "\n")
	output, err := c.StdoutPipe()
	require.NoError(b, err)
	start, lines := time.Now(), bufio.NewReaderSize(output, 4<<20)
	require.NoError(b, c.Start())
	_, _ = lines.ReadSlice('\n')
	list, _ := lines.ReadString('\n')
	took := time.Since(start)
	_, _ = io.Copy(io.Discard, lines)
	require.NoError(b, c.Wait())
	require.Equal(b, count, strings.Count(list, `"inputSchema"`))
	return took
}
