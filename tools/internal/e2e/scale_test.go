package e2e

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/cluster"
	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

// daemon prepares a folder for programs that do not run as root, and returns a way to start them there.
func daemon(t *testing.T, files map[string]string) (dir string, launch func(words ...string) *process) {
	t.Helper()
	dir, err := os.MkdirTemp("", "sqlcarte-daemon-") //nolint:usetesting // t.TempDir's parent is closed to other accounts.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	account, err := cluster.Account()
	require.NoError(t, err)
	if account != nil {
		require.NoError(t, os.Chown(dir, int(account.Uid), int(account.Gid)))
	}
	require.NoError(t, testkit.WriteFiles(dir, files))
	return dir, func(words ...string) *process {
		c := command(t.Context(), dir, words...)
		c.SysProcAttr = &syscall.SysProcAttr{Credential: account}
		return start(t, c)
	}
}

// pgbouncer returns a URL that reaches the database through one server connection or more, in transaction mode.
func pgbouncer(t *testing.T, db *database, size int) string {
	t.Helper()
	target, err := url.Parse(db.url)
	require.NoError(t, err)
	port := testkit.FreePort()
	_, launch := daemon(t, map[string]string{"users.txt": fmt.Sprintf("%q \"\"\n", target.User.Username()), "pgbouncer.ini": fmt.Sprintf(
		"[databases]\n* = host=%s port=%s\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_type = trust\nauth_file = users.txt\n"+
			"pool_mode = transaction\ndefault_pool_size = %d\n", target.Query().Get("host"), target.Query().Get("port"), port, size)})
	launch("pgbouncer", "pgbouncer.ini").await(t, "process up")
	target.Host, target.RawQuery = fmt.Sprint("127.0.0.1:", port), "sslmode=disable"
	return target.String()
}

func TestThroughPgBouncer(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	db.sql(t, "ALTER DATABASE "+db.name+" SET DateStyle = 'German'")
	pooled := "DATABASE_URL=" + pgbouncer(t, db, 1)
	interleave(t, db.serve(t, append(trustedHost, pooled, "MCP_ROLE_CLAIM=role", "MCP_ROLES=red,green,blue", "MCP_LOG_LEVEL=warn")...), 1500)

	const scoped = `MCP_CALLER={"sub":"red","scope":"payroll:read"}`
	s := db.serve(t, pooled, scoped)
	requirePrefix(t, "forbidden", s.call(t, "sneak", ""))
	requirePrefix(t, "timeout", s.call(t, "hurry", `{"seconds":600}`))
	require.Contains(t, s.call(t, "options", `{"big":1,"day":"2024-02-03"}`), `"day":"2024-02-03"`)
	require.Contains(t, s.call(t, "by_hand", `{"do":"read"}`), "of red")
	require.Contains(t, db.runFailing(t, pooled, "doctor"), "set DATABASE_LISTEN_URL")

	heard, options := newSubscriber()
	heard.subscribe(t, connect(t, db.serve(t, pooled, scoped, "DATABASE_LISTEN_URL="+db.url).transport(), legacy, options), db, "lab://payroll/small", "payroll_changed")
}

const nginxConfig = `daemon off; pid nginx.pid; error_log stderr; events {}
http {
	access_log off;
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
	upstream sqlcarte { server 127.0.0.1:%d max_fails=0; server 127.0.0.1:%d max_fails=0; keepalive 16; }
	server {
		listen 127.0.0.1:%d;
		location / { proxy_pass http://sqlcarte; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_set_header Host $http_host; }
	}
}`

func TestARollingRestartFailsNoCall(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	pooled, ports := "DATABASE_URL="+pgbouncer(t, db, 4), []int{testkit.FreePort(), testkit.FreePort(), testkit.FreePort()}
	replica := func(i int) *server {
		return db.serve(t, pooled, fmt.Sprint("MCP_PORT=", ports[i]), "MCP_BEARER_TOKEN=t", "MCP_SECRET=s")
	}
	replicas := []*server{replica(0), replica(1)}
	dir, launch := daemon(t, map[string]string{"nginx.conf": fmt.Sprintf(nginxConfig, ports[0], ports[1], ports[2])})
	launch("nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	front := replicas[0].bearing("t")
	front.base = fmt.Sprint("http://127.0.0.1:", ports[2])
	eventually(t, "nginx", func() bool {
		conn, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: ports[2]})
		return err == nil && conn.Close() == nil
	})

	var done atomic.Bool
	var written atomic.Int32
	var clients sync.WaitGroup
	for _, session := range []*mcp.ClientSession{connect(t, front.transport(), "2025-03-26", nil), connect(t, front.transport(), legacy, nil), connect(t, front.transport(), modern, nil)} {
		clients.Go(func() {
			for !done.Load() && assert.Equal(t, `{"key":"k"}`, sdkText(t.Context(), session, "add_event", `{"key":"k","seconds":0.01}`)) &&
				assert.Equal(t, `{"replica":false}`, sdkText(t.Context(), session, "on_replica", "")) {
				written.Add(1)
			}
		})
	}
	for i := range replicas {
		replicas[i].await(t, "tool=add_event")
		replicas[i].stop(t, syscall.SIGTERM)
		replica(i).await(t, "tool=add_event")
	}
	done.Store(true)
	clients.Wait()
	require.Equal(t, fmt.Sprint(written.Load()), db.sql(t, "SELECT count(*) FROM events"))
}

func TestReadsGoToAStreamingReplica(t *testing.T) {
	t.Parallel()
	db, _ := lab.ownCluster(t)
	dir, launch := daemon(t, nil)
	backup := launch(installation.Program("pg_basebackup"), "-d", db.owner, "-D", "data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	receive(t, backup.exited)
	standby := func() *process {
		p := launch("LC_ALL=C", installation.Program("postgres"), "-D", filepath.Join(dir, "data"), "-k", dir, "-c", "listen_addresses=", "-c", "max_connections=300", "-c", "fsync=off")
		p.await(t, "ready to accept read.only connections")
		t.Cleanup(func() { p.stop(t, syscall.SIGINT) })
		return p
	}
	running := standby()
	s := db.serve(t, "DATABASE_REPLICA_URL=postgres://app@/postgres?host="+dir)
	s.expect(t, example{"on_replica", "", `{"replica":true}`}, example{"on_primary", "", `{"replica":false}`},
		example{"rename", `{"id":1,"name":"Streamed"}`, `{"rows_affected":1}`})
	eventually(t, "the write to reach the replica", func() bool { return s.call(t, "by_size", `{"size":"small"}`) == rows(`{"name":"Streamed"}`) })

	running.stop(t, syscall.SIGINT)
	s.expect(t, example{"on_replica", "", `{"replica":false}`}, example{"on_replica", "", `{"replica":false}`})
	standby()
	eventually(t, "reads to return to the replica", func() bool { return s.call(t, "on_replica", "") == `{"replica":true}` })
}
