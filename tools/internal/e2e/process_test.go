package e2e

import (
	"bytes"
	"context"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

// patience is how long a test waits for something that should take no time. It is no measure of speed.
const patience = time.Minute

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		require.False(t, time.Now().After(deadline), "waiting for %s", what)
	}
}

func receive[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		require.Fail(t, "nothing arrived")
	}
	return value
}

type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *transcript) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(text)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// command has none of the developer's settings. Leading NAME=value words are its own.
func command(ctx context.Context, dir string, words ...string) *exec.Cmd {
	settings := 0
	for strings.Contains(words[settings], "=") {
		settings++
	}
	c := exec.CommandContext(ctx, words[settings], words[settings+1:]...)
	c.Dir, c.Env, c.WaitDelay = dir, testkit.Environment(words[:settings]...), 5*time.Second
	return c
}

// run returns a command's stdout, and fails the test if the command does.
func run(t testing.TB, dir string, words ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	c := command(t.Context(), dir, words...)
	c.Stderr = &stderr
	stdout, err := c.Output()
	require.NoError(t, err, "%s\n%s%s", words, stdout, &stderr)
	return string(stdout)
}

// runFailing returns all that a command says, and expects it to exit 1.
func runFailing(t testing.TB, dir string, words ...string) string {
	t.Helper()
	c := command(t.Context(), dir, words...)
	said, _ := c.CombinedOutput()
	require.Equal(t, 1, c.ProcessState.ExitCode(), "%s\n%s", words, said)
	return string(said)
}

type process struct {
	*exec.Cmd
	log    *transcript
	exited chan struct{}
}

// start runs a command in a process group of its own until the test ends.
func start(t testing.TB, c *exec.Cmd) *process {
	t.Helper()
	p := &process{c, &transcript{}, make(chan struct{})}
	if c.Stderr = p.log; c.Stdout == nil {
		c.Stdout = p.log
	}
	if c.SysProcAttr == nil {
		c.SysProcAttr = &syscall.SysProcAttr{}
	}
	c.SysProcAttr.Setpgid, c.Cancel = true, func() error { return nil }
	require.NoError(t, c.Start())
	go func() {
		_ = c.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		select {
		case <-p.exited:
		default:
			p.stop(t, syscall.SIGKILL)
		}
		if log := p.log.String(); t.Failed() {
			t.Logf("%s said:\n%s", c.Args[0], log[max(0, len(log)-3000):])
		}
	})
	return p
}

// stop signals the whole group, as a terminal does.
func (p *process) stop(t testing.TB, signal syscall.Signal) {
	t.Helper()
	_ = syscall.Kill(-p.Process.Pid, signal)
	receive(t, p.exited)
}

// await returns the first match in what the process has said. It waits as long as a first build can take.
func (p *process) await(t testing.TB, pattern string) string {
	t.Helper()
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(10 * patience); ; {
		ended := false
		select {
		case <-p.exited:
			ended = true
		case <-time.After(5 * time.Millisecond):
		}
		if found := wanted.FindString(p.log.String()); found != "" {
			return found
		}
		require.False(t, ended || time.Now().After(deadline), "waiting for %s", pattern)
	}
}

// command runs the project's server on this database. NAME=value words are settings, and the rest arguments.
func (d *database) command(t testing.TB, words ...string) *exec.Cmd {
	t.Helper()
	return command(t.Context(), workDir, d.words(t, words...)...)
}

var settingWord = regexp.MustCompile(`^[A-Z_]+=`)

func (d *database) words(t testing.TB, words ...string) []string {
	t.Helper()
	settings, arguments := []string{"DATABASE_URL=" + d.url, "MCP_PORT=0"}, []string{d.project.built(t).binary}
	for _, word := range words {
		if settingWord.MatchString(word) {
			settings = append(settings, word)
		} else {
			arguments = append(arguments, word)
		}
	}
	return append(settings, arguments...)
}

func (d *database) run(t testing.TB, words ...string) string {
	t.Helper()
	return run(t, workDir, d.words(t, words...)...)
}

func (d *database) runFailing(t testing.TB, words ...string) string {
	t.Helper()
	return runFailing(t, workDir, d.words(t, words...)...)
}

func (d *database) serve(t testing.TB, words ...string) *server {
	t.Helper()
	return serving(t, d.command(t, append([]string{"serve", "--http"}, words...)...))
}

func serving(t testing.TB, c *exec.Cmd) *server {
	t.Helper()
	p := start(t, c)
	url := p.await(t, `https?://127.0.0.1:\d+/mcp`)
	return &server{process: p, base: strings.TrimSuffix(url, "/mcp"), path: "/mcp", client: sharedClient, schemas: &sync.Map{}}
}
