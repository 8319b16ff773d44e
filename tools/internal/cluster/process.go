package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	patience     = 2 * time.Minute
	pollInterval = 5 * time.Millisecond
)

// watchdog runs the server, and stops it at the end of descriptor 4, the users' pipe.
// That end comes only when every user was killed, and then nobody else is left to clear a throwaway folder.
const watchdog = `
trap 'abandoned=1' USR1
"$@" 4<&- & server=$!
(read -r _ <&4; kill -USR1 $$; while kill -INT $server; do sleep 1; done) 5<&- 2>/dev/null & watcher=$!
wait $server
[ -z "$abandoned" ] || wait $server
kill $watcher 2>/dev/null
rm -rf -- "$SOCKET_DIR" ${abandoned:+"$LEFTOVERS"}
`

func (c *Cluster) ensureRunning(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for started := false; ; time.Sleep(pollInterval) {
		if !c.isLocked("running.lock") {
			if started {
				return fmt.Errorf("PostgreSQL did not start:\n%s", c.logTail())
			}
			if err := c.start(ctx); err != nil {
				return err
			}
			started = true
		}
		conn, err := pgconn.Connect(ctx, c.URL(Superuser, "postgres"))
		if err == nil {
			return conn.Close(ctx)
		}
		if ctx.Err() != nil {
			return fmt.Errorf("PostgreSQL does not answer: %w", err)
		}
	}
}

func (c *Cluster) logTail() string {
	log, _ := os.ReadFile(c.path("postgres.log"))
	return strings.TrimSpace(string(log[max(0, len(log)-1000):]))
}

func (c *Cluster) start(ctx context.Context) error {
	version, _ := os.ReadFile(c.path("cluster", "data", "PG_VERSION"))
	major, _ := strconv.Atoi(strings.TrimSpace(string(version)))
	installation, err := Find(ctx, major)
	if err != nil {
		return err
	}
	private := []string{c.path("cluster"), c.socketDir}
	if c.options.Throwaway {
		private = append(private, c.dir)
	}
	for _, dir := range private {
		if err := privateDir(dir, c.account); err != nil {
			return err
		}
	}
	home, err := os.Open(c.path("cluster"))
	if err != nil {
		return err
	}
	defer home.Close()
	if major == 0 {
		if err := c.initialize(ctx, installation, home); err != nil {
			return err
		}
	}
	return c.launch(installation, home)
}

// command starts in a session of its own, so that Ctrl-C reaches the server's users and not the server.
func (c *Cluster) command(ctx context.Context, home *os.File, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, arguments...)
	command.Dir = "/"
	command.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "LC_ALL=C", "TZ=UTC"}
	command.ExtraFiles = []*os.File{home}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: c.account}
	return command
}

// initialize works in another folder, so that an interrupted run leaves nothing that looks like a cluster.
func (c *Cluster) initialize(ctx context.Context, installation Installation, home *os.File) error {
	if err := os.RemoveAll(c.path("cluster", "new")); err != nil {
		return err
	}
	// Sorting is the same everywhere, and ILIKE still knows the letter case of every alphabet.
	ctype := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		ctype = "en_US.UTF-8"
	}
	arguments := []string{"-D", asChildSeesIt(home, c.account) + "/new", "-U", Superuser, "-A", "trust", "-E", "UTF8", "--locale=C", "--lc-ctype=" + ctype}
	if c.options.Throwaway {
		arguments = append(arguments, "--no-sync")
	}
	output, err := c.command(ctx, home, installation.Program("initdb"), arguments...).CombinedOutput()
	if errors.Is(err, fs.ErrPermission) && c.account != nil {
		return fmt.Errorf("PostgreSQL does not run as root, and no other account can reach %s: install it outside root's own folders", installation.Dir)
	}
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return os.Rename(c.path("cluster", "new"), c.path("cluster", "data"))
}

func (c *Cluster) launch(installation Installation, home *os.File) error {
	running, err := c.lock("running.lock", syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer running.Close()
	pipe, err := os.Open(c.path("users.fifo"))
	if err != nil {
		return err
	}
	defer pipe.Close()
	log, err := os.OpenFile(c.path("postgres.log"), os.O_CREATE|os.O_WRONLY|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	arguments := []string{"-c", watchdog, "sqlcarte-watchdog", installation.Program("postgres"),
		"-D", asChildSeesIt(home, c.account) + "/data", "-k", c.socketDir, "-p", strconv.Itoa(c.port()), "-c", "listen_addresses="}
	if c.options.Port != 0 {
		arguments[len(arguments)-1] += "127.0.0.1"
	}
	leftovers := ""
	if c.options.Throwaway {
		arguments = append(arguments, "-c", "fsync=off", "-c", "max_connections=300")
		leftovers = c.dir
	}
	server := c.command(context.Background(), home, "/bin/sh", arguments...)
	server.Env = append(server.Env, "SOCKET_DIR="+c.socketDir, "LEFTOVERS="+leftovers)
	server.ExtraFiles = append(server.ExtraFiles, pipe, running)
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		return err
	}
	go func() { _ = server.Wait() }()
	return nil
}

// PID is the process id of the running server, or 0.
func (c *Cluster) PID() int {
	file, _ := os.ReadFile(c.path("cluster", "data", "postmaster.pid"))
	line, _, _ := strings.Cut(string(file), "\n")
	pid, _ := strconv.Atoi(line)
	return max(pid, 0)
}

func (c *Cluster) stop(signal syscall.Signal) error {
	signalled := false
	for deadline := time.Now().Add(patience); c.isLocked("running.lock"); time.Sleep(pollInterval) {
		if pid := c.PID(); pid != 0 && !signalled {
			signalled = syscall.Kill(pid, signal) == nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("PostgreSQL in %s does not stop", c.dir)
		}
	}
	return nil
}
