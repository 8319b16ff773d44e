// Package dev regenerates and restarts a project's server on every save. It holds the port itself and
// passes requests on, so the last good server stays in service while the files have errors.
package dev

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/sqlcarte/sqlcarte/tools/internal/generator"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/web"
	"github.com/sqlcarte/sqlcarte/tools/internal/settings"
)

type session struct {
	dir string
	out io.Writer
	// state is replaced as a whole, and never changed.
	state    atomic.Pointer[state]
	retiring sync.WaitGroup
}

type state struct {
	server *server
	// build counts the runs that have ended.
	build    int
	building bool
	failed   bool
	problems string
}

// Run serves until ctx ends.
func Run(ctx context.Context, dir string, out io.Writer) error {
	current, err := readSettings(dir)
	if err != nil {
		return err
	}
	if !settings.IsLoopback(current.Host) || current.TLSCert != "" {
		return errors.New("dev serves plain HTTP on loopback only, since its console can act as any caller: unset MCP_HOST and MCP_TLS_CERT")
	}
	listener, url, err := web.Listen(ctx, current)
	if err != nil {
		return err
	}
	removeOrphans(dir)
	s := &session{dir: dir, out: out}
	s.state.Store(&state{})
	front := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = front.Serve(listener) }()
	defer front.Close()
	defer s.retiring.Wait()
	defer func() { s.retire(s.state.Load().server) }()
	s.say("The console is at %s/ui, and the tools at %[1]s/mcp. Ctrl-C stops both.", url)
	return watch(ctx, dir, func() { s.rebuild(ctx) })
}

// readSettings leaves the environment alone, so that each new server reads .env afresh.
func readSettings(dir string) (*settings.Settings, error) {
	variables, err := settings.ReadDotenv(dir)
	if err != nil {
		return nil, err
	}
	merged := env.ToMap(os.Environ())
	for name, value := range variables {
		if merged[name] == "" {
			merged[name] = value
		}
	}
	return settings.From(dir, merged)
}

func (s *session) say(format string, values ...any) {
	_, _ = fmt.Fprintf(s.out, format+"\n", values...)
}

func (s *session) retire(old *server) {
	if old != nil {
		s.retiring.Go(old.stop)
	}
}

func (s *session) rebuild(ctx context.Context) {
	last := *s.state.Load()
	s.state.Store(&state{last.server, last.build, true, last.failed, last.problems})
	s.say("Generating.")
	next := state{server: last.server, build: last.build + 1}
	out, err := generator.Generate(ctx, s.dir, generator.Options{Progress: s.out})
	if err == nil {
		err = out.Write()
	}
	if err == nil {
		var fresh *server
		if fresh, err = startServer(ctx, s.dir, next.build); err == nil {
			next.server = fresh
		}
	}
	if next.problems, next.failed = out.Report.Report(), err != nil; err != nil && !errors.Is(err, generator.ErrReported) {
		next.problems += err.Error() + "\n"
	}
	s.state.Store(&next)
	switch {
	case err == nil:
		s.retire(last.server)
		s.say("%s%s.", next.problems, strings.TrimSpace(next.server.banner))
	case ctx.Err() != nil:
	case next.server != nil:
		s.say("%sThe last good server is still running.", next.problems)
	default:
		s.say("%sThe server will start when that is mended.", next.problems)
	}
}
