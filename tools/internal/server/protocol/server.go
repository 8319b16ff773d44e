// Package protocol is MCP, on any transport. mcp-go handles the messages. The files here close its gaps,
// and take a shortcut past it for an ordinary tools/call.
package protocol

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/server"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/confirm"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/updates"
	"github.com/sqlcarte/sqlcarte/tools/internal/version"
)

// Server answers messages.
type Server struct {
	Service *service.Service

	mcp       func() *server.MCPServer
	tickets   *confirm.Tickets
	hub       *updates.Hub
	resources []resource
	inFlight  inFlight
	// open ends when the server stops, and with it every wait for a person or an update.
	open context.Context
	stop context.CancelFunc

	modernEnd        []byte
	goodCapabilities atomic.Pointer[string]
}

// Peer is where a message came from.
type Peer struct {
	Caller *caller.Caller
	// Session is nil when this replica holds none for the client.
	Session *Session
	// SessionID is also set for a session that another replica holds.
	SessionID string
	// Header is nil over stdio.
	Header http.Header
	// Streamable is set for Streamable HTTP, whose headers must agree with the message.
	Streamable bool
	// Stream is nil when the client can be sent nothing but the reply.
	Stream Stream
}

// Stream sends a message to the client.
type Stream interface {
	Send(message []byte) error
}

// New returns a server. listenURL is the connection on which it listens for notifications.
func New(tools *service.Service, listenURL string) *Server {
	s := &Server{Service: tools, tickets: confirm.NewTickets(tools.Settings.Secret), resources: resourcesOf(tools.Tools)}
	s.open, s.stop = context.WithCancel(context.Background())
	s.hub = updates.NewHub(s.open, listenURL, tools.Channels(), tools.Log)
	s.modernEnd = modernEnd(tools.Project.Name, version.String())
	s.mcp = sync.OnceValue(s.register)
	return s
}

// Stop ends subscriptions and unanswered questions. Calls that are running go on.
func (s *Server) Stop() { s.stop() }

func (s *Server) register() *server.MCPServer {
	hooks := &server.Hooks{}
	hooks.AddAfterListResources(s.filterResources)
	hooks.AddAfterListResourceTemplates(s.filterTemplates)
	registry := server.NewMCPServer(s.Service.Project.Name, version.String(),
		server.WithInstructions(s.Service.Project.Instructions), server.WithHooks(hooks), server.WithLogging(),
		server.WithToolCapabilities(false), server.WithToolFilter(s.filterTools),
		server.WithResourceCapabilities(true, false),
		server.WithPromptCapabilities(false), server.WithPromptFilter(s.filterPrompts),
		server.WithCompletions(), server.WithPromptCompletionProvider(completer{s}), server.WithResourceCompletionProvider(completer{s}))
	s.registerTools(registry)
	s.registerResources(registry)
	s.registerPrompts(registry)
	return registry
}
