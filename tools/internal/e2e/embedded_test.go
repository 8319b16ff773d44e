package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

func postmasterOf(t *testing.T, dataDir string) int {
	t.Helper()
	file, err := os.ReadFile(filepath.Join(dataDir, "cluster/data/postmaster.pid"))
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.Fields(string(file))[0])
	require.NoError(t, err)
	return pid
}

func isRunning(pid int) bool { return syscall.Kill(pid, 0) == nil }

func TestTheEmbeddedDatabase(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "a folder with spaces", strings.Repeat("long", 40))
	binary, data := filepath.Join(dir, "bin", "server"), filepath.Join(dir, ".sqlcarte")
	require.NoError(t, testkit.WriteFiles(dir, map[string]string{"sqlc.yaml": "", "bin/.keep": "", ".env": "\uFEFFMCP_PORT=0\r\n"}))
	require.NoError(t, os.Link(demo.built(t).binary, binary))
	serve := func() *server { return serving(t, command(t.Context(), dir, binary, "serve", "--http")) }
	add := func(s *server, name string) {
		s.call(t, "add_user", `{"name":"`+name+`","email":"`+name+`@example.com"}`)
	}

	s := serve()
	add(s, "BeforeInterrupt")
	require.Contains(t, s.call(t, "database_status", ""), `"role":"sqlcarte_app"`)
	elsewhere := connect(t, &mcp.CommandTransport{Command: command(t.Context(), "/", binary)}, legacy, nil)
	require.Contains(t, sdkText(t.Context(), elsewhere, "list_users", ""), "BeforeInterrupt")
	require.Contains(t, runFailing(t, dir, binary, "reset"), "in use")
	postmaster := postmasterOf(t, data)
	s.stop(t, syscall.SIGINT)
	require.Contains(t, sdkText(t.Context(), elsewhere, "list_users", ""), "BeforeInterrupt", "the other user keeps it running")
	require.NoError(t, elsewhere.Close())
	eventually(t, "the last one out to stop PostgreSQL", func() bool { return !isRunning(postmaster) })

	s = serve()
	add(s, "BeforeKill")
	postmaster = postmasterOf(t, data)
	s.stop(t, syscall.SIGKILL)
	eventually(t, "PostgreSQL to stop by itself", func() bool { return !isRunning(postmaster) })

	s = serve()
	add(s, "BeforeCrash")
	require.NoError(t, syscall.Kill(postmasterOf(t, data), syscall.SIGKILL))
	eventually(t, "PostgreSQL to be started again", func() bool {
		s.call(t, "database_status", "")
		file, _ := os.ReadFile(filepath.Join(data, "postgres.log"))
		return strings.Contains(string(file), "automatic recovery") && s.get(t, "/ready").status == 200
	})
	require.Regexp(t, `BeforeInterrupt.*BeforeKill.*BeforeCrash.*"row_count":6`, s.call(t, "list_users", ""))
	s.stop(t, syscall.SIGTERM)

	run(t, dir, binary, "reset")
	require.Contains(t, run(t, dir, binary, "call", "list_users"), `"row_count":3`)
	require.Contains(t, runFailing(t, dir, binary, "call", "delete_product", "id=1"), "not_confirmed")
	require.Equal(t, "{\"rows_affected\":2}\n", run(t, dir, binary, "call", "give_objects", "user_id=3", `names:=["a","b"]`, "--json"))
}
