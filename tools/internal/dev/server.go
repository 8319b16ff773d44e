package dev

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// server is one build of the project, running on a port of its own.
type server struct {
	binary  string
	process *exec.Cmd
	proxy   *httputil.ReverseProxy
	// banner says how many tools it serves.
	banner string
	tools  json.RawMessage
}

// startLog holds back what a server says until it has started, since that is the reason if it does not.
type startLog struct {
	mu      sync.Mutex
	held    []byte
	started bool
}

func (l *startLog) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.started {
		return os.Stderr.Write(text)
	}
	l.held = append(l.held, text...)
	return len(text), nil
}

func (l *startLog) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.started = true
	_, _ = os.Stderr.Write(l.held)
}

// binaryName holds the id of the dev process, and the build's number.
const binaryName = ".dev-%d-%d"

// removeOrphans removes the builds of a dev process that was killed.
func removeOrphans(dir string) {
	entries, _ := os.ReadDir(filepath.Join(dir, "bin"))
	for _, entry := range entries {
		var owner, build int
		if _, err := fmt.Sscanf(entry.Name(), binaryName, &owner, &build); err == nil && errors.Is(syscall.Kill(owner, 0), syscall.ESRCH) {
			_ = os.Remove(filepath.Join(dir, "bin", entry.Name()))
		}
	}
}

func startServer(ctx context.Context, dir string, build int) (_ *server, err error) {
	// A server finds its project from its own path.
	s := &server{binary: filepath.Join(dir, "bin", fmt.Sprintf(binaryName, os.Getpid(), build))}
	defer func() {
		if err != nil {
			_ = os.Remove(s.binary)
		}
	}()
	compile := exec.CommandContext(ctx, "go", "build", "-o", s.binary, "./cmd/server")
	compile.Dir = dir
	if output, err := compile.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the server: %w\n%s", err, output)
	}
	var complaint string
	if s.tools, complaint, err = s.run(ctx, nil, "list", "--json"); err != nil {
		return nil, errors.New(complaint)
	}
	return s, s.serve(ctx)
}

func (s *server) serve(ctx context.Context) error {
	var log startLog
	s.process = exec.CommandContext(context.WithoutCancel(ctx), s.binary, "serve", "--http")
	s.process.Env, s.process.Stderr = append(os.Environ(), "MCP_PORT=0"), &log
	// In its own group, it gets Ctrl-C once, from here. A second would cut its clean-up short.
	s.process.SysProcAttr = childAttributes()
	output, err := s.process.StdoutPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		return err
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	banner, address, started := strings.Cut(strings.TrimSpace(line), " at ")
	target, err := url.Parse(strings.TrimSuffix(address, "/mcp"))
	if !started || err != nil {
		_ = s.process.Wait()
		return fmt.Errorf("the server did not start: %s", log.held)
	}
	log.release()
	s.banner, s.proxy = banner, &httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		// The server's own checks must see the request as it came.
		request.SetURL(target)
		request.Out.Host, request.Out.Header = request.In.Host, request.In.Header.Clone()
	}}
	return nil
}

// run runs one of the build's other commands.
func (s *server) run(ctx context.Context, settings []string, arguments ...string) (output []byte, complaint string, err error) {
	var said strings.Builder
	command := exec.CommandContext(ctx, s.binary, arguments...)
	command.Env, command.Stderr = append(os.Environ(), settings...), &said
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	if output, err = command.Output(); err != nil && said.Len() == 0 {
		said.WriteString(err.Error())
	}
	return output, strings.TrimSpace(said.String()), err
}

func (s *server) stop() {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	_ = s.process.Wait()
	_ = os.Remove(s.binary)
}
