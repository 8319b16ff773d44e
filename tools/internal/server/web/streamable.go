package web

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/protocol"
)

const noSession = "not_found: There is no such session. Send initialize again."

func (s *Server) serveStreamable(w http.ResponseWriter, r *http.Request, who *caller.Caller) {
	if toolset := r.PathValue("toolset"); toolset != "" {
		if service := s.protocol.Service; !service.HasToolset(toolset) || !service.Serves([]string{toolset}) || !who.May([]string{toolset}, "") {
			refuse(w, http.StatusNotFound, "not_found: There is no such toolset.")
			return
		}
		who = who.Within([]string{toolset})
	}
	peer := &protocol.Peer{Caller: who, Header: r.Header, Streamable: true}
	if r.Method == http.MethodPost {
		s.post(w, r, peer)
		return
	}
	switch valid := s.join(peer); {
	case !valid, r.Method == http.MethodDelete && peer.Session == nil && peer.SessionID != "":
		refuse(w, http.StatusNotFound, noSession)
	case r.Method == http.MethodDelete && peer.Session != nil:
		s.sessions.held.Remove(peer.SessionID)
		w.WriteHeader(http.StatusNoContent)
	case r.Method == http.MethodGet && peer.Session != nil:
		ctx, stream := newEvents(w, r, who)
		defer stream.close()
		s.relay(ctx, stream, peer.Session, ":\n\n")
	default:
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, "Send MCP requests with POST. A GET stream needs a session on this replica.")
	}
}

// join finds the session that the request names, if it names one.
func (s *Server) join(peer *protocol.Peer) (valid bool) {
	if peer.SessionID = peer.Header.Get(mcp.HeaderSessionID); peer.SessionID == "" {
		return true
	}
	peer.Session, valid = s.sessions.find(peer.SessionID, peer.Caller)
	return valid
}

// readBody has answered the request when it returns false.
func readBody(w http.ResponseWriter, r *http.Request, into *protocol.Buffer) bool {
	var err error
	if r.ContentLength <= protocol.MostBytes {
		body := bytes.NewBuffer(into.Bytes)
		_, err = body.ReadFrom(http.MaxBytesReader(w, r.Body, protocol.MostBytes))
		if into.Bytes = body.Bytes(); err == nil {
			return true
		}
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || err == nil {
		refuse(w, http.StatusRequestEntityTooLarge, protocol.TooLarge)
	} else {
		refuse(w, http.StatusRequestTimeout, "timeout: The request did not arrive whole.")
	}
	return false
}

func (s *Server) post(w http.ResponseWriter, r *http.Request, peer *protocol.Peer) {
	body := protocol.NewRequestBuffer()
	defer body.Release()
	if !readBody(w, r, body) {
		return
	}
	message := protocol.Parse(body.Bytes)
	switch {
	case message.IsModern():
	case message.Initializes():
		peer.Session = s.sessions.open(peer.Caller)
		peer.SessionID = peer.Session.ID
	case !s.join(peer), message.IsAnswer() && peer.Session == nil:
		refuse(w, http.StatusNotFound, noSession)
		return
	}
	ctx, stream := newEvents(w, r, peer.Caller)
	defer stream.close()
	if accept := r.Header.Get("Accept"); strings.Contains(accept, "text/event-stream") || strings.Contains(accept, "*/*") {
		peer.Stream = stream
	}
	exchange := s.protocol.Begin(ctx, peer, message)
	if exchange == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	answer := exchange.Finish()
	defer answer.Release()
	if message.Initializes() && exchange.ErrorCode == 0 {
		w.Header().Set(mcp.HeaderSessionID, peer.SessionID)
	} else if message.Initializes() {
		s.sessions.held.Remove(peer.SessionID)
	}
	switch {
	case len(answer.Bytes) == 0:
		// A cancelled request gets no reply, and an empty stream is the way to give none.
		_ = stream.write()
	case stream.started():
		_ = stream.Send(answer.Bytes)
	default:
		replyAtOnce(w, r, exchange.Status(), answer.Bytes)
	}
}

// relay holds a stream open for a session's updates.
func (s *Server) relay(ctx context.Context, stream *events, session *protocol.Session, opening string) {
	stream.alive = func() { s.sessions.touch(session) }
	if stream.write([]byte(opening)) == nil {
		session.Relay(ctx, stream.who, stream)
	}
}
