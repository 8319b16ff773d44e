package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/sqlcarte/sqlcarte/tools/internal/cluster"
	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

const (
	ours    = "sqlcarte"
	toolbox = "Toolbox"
	dbhub   = "DBHub"
	ceiling = "pgbench"
)

// contender is a server. pgbench has no command, and the one on stdio no port.
type contender struct {
	name              string
	command, settings []string
	port              int
	token             string
	copies            int

	process *exec.Cmd
	pipes   *pipes
}

func (r *run) contenders(issuer *testkit.Issuer) []*contender {
	files := filepath.Join(testkit.Root(), "bench")
	url := fmt.Sprintf("DATABASE_URL=postgres://bench@127.0.0.1:%d/postgres?sslmode=disable&pool_max_conns=%d", r.port, poolSize)
	peer := []string{"BENCH_PORT=" + strconv.Itoa(r.port)}
	ports := [...]int{testkit.FreePort(), testkit.FreePort(), testkit.FreePort(), testkit.FreePort()}
	port := func(i int) string { return strconv.Itoa(ports[i]) }
	return []*contender{
		{name: ours, copies: 2, port: ports[0], command: []string{r.server, "serve", "--http"}, settings: []string{url, "MCP_PORT=" + port(0)}},
		{name: toolbox, copies: 1, port: ports[1], settings: peer, command: []string{
			files + "/node_modules/@toolbox-sdk/server-linux-x64/bin/toolbox", "--config", files + "/toolbox.yaml",
			"--address", "127.0.0.1", "--port", port(1), "--disable-version-check",
		}},
		{name: dbhub, copies: 1, port: ports[2], settings: peer, command: []string{
			"node", files + "/node_modules/@bytebase/dbhub/dist/index.js", "--config=" + files + "/dbhub.toml", "--transport=http", "--host=127.0.0.1", "--port=" + port(2),
		}},
		{name: ceiling},
		{
			name: ours + "+OIDC", copies: 2, port: ports[3], command: []string{r.server, "serve", "--http"},
			settings: append(issuer.Settings(), url, "MCP_PORT="+port(3)), token: issuer.Token(map[string]any{"sub": "alice"}),
		},
		{name: ours + "+stdio", copies: 2, command: []string{r.server}, settings: []string{url}},
	}
}

// start sends every server's log to a file.
func (c *contender) start(ctx context.Context, dir string) error {
	if c.command == nil {
		return nil
	}
	log, err := os.Create(filepath.Join(dir, c.name+".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	c.process = exec.CommandContext(context.WithoutCancel(ctx), c.command[0], c.command[1:]...)
	c.process.Dir, c.process.Env, c.process.Stderr = dir, testkit.Environment(c.settings...), log
	if c.port == 0 {
		c.pipes, err = startPiped(c.process)
		return err
	}
	c.process.Stdout = log
	if err := c.process.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		conn, err := dial(ctx, c)
		if err == nil {
			return conn.Close()
		}
		if time.Now().After(deadline) || ctx.Err() != nil {
			said, _ := os.ReadFile(log.Name())
			return fmt.Errorf("%w\n%s", err, said)
		}
	}
}

func (c *contender) stop() {
	if c.process != nil && c.process.Process != nil {
		_ = c.process.Process.Signal(syscall.SIGKILL)
		_ = c.process.Wait()
	}
}

var pgbenchRate = regexp.MustCompile(`tps = ([\d.]+)`)

func (r *run) pgbench(ctx context.Context, work workload) (sample, error) {
	installation, err := cluster.Find(ctx, 0)
	if err != nil {
		return sample{}, err
	}
	script := filepath.Join(r.dir, "pgbench.sql")
	if err := os.WriteFile(script, fmt.Appendf(nil, "\\set id random(1, %d)\n\\set size %d\n%s;\n", hotOrders, work.rows, work.statement), 0o600); err != nil {
		return sample{}, err
	}
	output, err := exec.CommandContext(ctx, installation.Program("pgbench"), "-n", "-M", "prepared", "-c", strconv.Itoa(poolSize), "-j", "2",
		"-T", strconv.Itoa(max(1, int(r.length.Seconds()))), "-f", script, "-h", "127.0.0.1", "-p", strconv.Itoa(r.port), "-U", "bench", "postgres").CombinedOutput()
	match := pgbenchRate.FindSubmatch(output)
	if err != nil || match == nil {
		return sample{}, fmt.Errorf("%w\n%s", err, output)
	}
	rate, err := strconv.ParseFloat(string(match[1]), 64)
	return sample{rate: rate}, err
}
