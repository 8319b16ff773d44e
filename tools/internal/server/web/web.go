// Package web serves MCP over HTTP. mcp-go's handlers check no Origin, accept invented sessions and never
// expire real ones, so the transports are here.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/auth"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/protocol"
	"github.com/sqlcarte/sqlcarte/tools/internal/settings"
)

const (
	// slowClient is how long a client may take to send a request, or to read a message.
	slowClient = 10 * time.Second
	// lameDuck is how long a stopping server still takes requests, while a load balancer notices that /ready fails.
	lameDuck = 2 * time.Second
	// lastRequest is how long it then waits for a last request on the connections that the balancer keeps.
	lastRequest = time.Second
)

// Server is the HTTP routes.
type Server struct {
	protocol *protocol.Server
	settings *settings.Settings
	log      *slog.Logger
	auth     *auth.Authenticator
	sessions *sessions
	// legacyStreams holds the *legacyStream of each session on /sse.
	legacyStreams sync.Map
	ready         func(context.Context) error
	stopping      atomic.Bool
	// balanced is set once something has asked for /ready.
	balanced atomic.Bool
}

// New returns the routes. ready decides what /ready says.
func New(mcp *protocol.Server, ready func(context.Context) error) (*Server, error) {
	service := mcp.Service
	authenticator, err := auth.New(service.Settings, service.Log)
	if err != nil {
		return nil, err
	}
	s := &Server{protocol: mcp, settings: service.Settings, log: service.Log, auth: authenticator, ready: ready}
	s.sessions = newSessions(mcp, mostSessions, sessionIdle)
	service.Metrics.Gauge("sqlcarte_sessions", "Sessions that this replica holds.", s.sessions.held.Len)
	service.Metrics.Gauge("sqlcarte_db_connections", "Open connections to the primary.", func() int { return service.DB.Usage().Open })
	service.Metrics.Gauge("sqlcarte_db_connections_in_use", "Connections to the primary that are at work.", func() int { return service.DB.Usage().InUse })
	service.Metrics.Gauge("sqlcarte_calls_waiting", "Calls that wait for a connection to the primary.", func() int { return service.DB.Usage().Waiting })
	return s, nil
}

// Handler routes requests.
func (s *Server) Handler() http.Handler {
	routes, metrics := http.NewServeMux(), s.protocol.Service.Metrics.Handler()
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "ok", http.StatusOK) })
	routes.HandleFunc("GET /ready", s.serveReady)
	for _, pattern := range []string{"/mcp", "/mcp/{$}", "/mcp/{toolset}"} {
		routes.Handle(pattern, s.guarded(s.authenticated(s.serveStreamable)))
	}
	routes.Handle("/sse", s.guarded(s.authenticated(s.serveLegacy)))
	routes.Handle("/metrics", s.guarded(s.authenticated(func(w http.ResponseWriter, r *http.Request, _ *caller.Caller) { metrics.ServeHTTP(w, r) })))
	routes.Handle(metadataPath, s.guarded(s.serveMetadata))
	routes.Handle(metadataPath+"/", s.guarded(s.serveMetadata))
	routes.Handle("/", s.guarded(func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "not_found: This server speaks MCP at /mcp.")
	}))
	return routes
}

func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	s.balanced.Store(true)
	switch {
	case s.stopping.Load():
		http.Error(w, "stopping", http.StatusServiceUnavailable)
	case s.ready(r.Context()) != nil:
		http.Error(w, "the database is not ready", http.StatusServiceUnavailable)
	default:
		http.Error(w, "ok", http.StatusOK)
	}
}

// Listen opens the port, and returns the server's URL without a path.
func Listen(ctx context.Context, s *settings.Settings) (net.Listener, string, error) {
	var secure *tls.Config
	if s.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
		if err != nil {
			return nil, "", fmt.Errorf("MCP_TLS_CERT and MCP_TLS_KEY: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(s.Host, strconv.Itoa(int(s.Port))))
	if err != nil {
		return nil, "", fmt.Errorf("%w: stop what uses that address, or set MCP_HOST or MCP_PORT", err)
	}
	url := s.URL(listener.Addr().(*net.TCPAddr).Port)
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	return listener, url, nil
}

// Serve runs until ctx ends, and then until the calls in flight are answered.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s.Handler(), ReadTimeout: slowClient, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelDebug), ConnContext: withConn,
	}
	handover, failed := watch(server, &s.stopping), make(chan error, 1)
	go func() { failed <- server.Serve(joiningListener{listener}) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.stopping.Store(true)
	s.log.Info("stopping")
	if s.balanced.Load() || s.settings.Authenticates() || s.settings.AllowAnonymous {
		time.Sleep(lameDuck)
		_ = listener.Close()
		if err := <-failed; !errors.Is(err, net.ErrClosed) {
			s.log.Warn("the port failed before it was closed", "error", err)
		}
		handover.run(lastRequest)
	}
	s.protocol.Stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.protocol.Service.LongestTimeout()+slowClient)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return errors.Join(err, server.Close())
	}
	return nil
}

func refuse(w http.ResponseWriter, status int, reason string) {
	reply(w, status, protocol.Refusal(reason))
}

var jsonType = []string{"application/json"}

func reply(w http.ResponseWriter, status int, body []byte) {
	header := w.Header()
	header["Content-Type"], header["Content-Length"] = jsonType, []string{strconv.Itoa(len(body))}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(slowClient))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
