package web

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/protocol"
)

const (
	// mostPerStream is how many requests of one /sse client run at a time.
	mostPerStream = 256
	// lastReplyGrace keeps the stream open after its last reply. The official Go client drops a reply
	// that it has not yet handled when the stream ends, so a committed write would look lost.
	lastReplyGrace = time.Second
)

// legacyStream is the one response that carries every reply on the transport of 2024-11-05.
type legacyStream struct {
	*events
	ctx     context.Context
	running *semaphore.Weighted
}

func (s *Server) serveLegacy(w http.ResponseWriter, r *http.Request, who *caller.Caller) {
	switch id := r.URL.Query().Get("sessionId"); {
	case r.Method == http.MethodGet:
		s.openLegacy(w, r, who)
	case r.Method == http.MethodPost && id != "":
		s.postLegacy(w, r, who, id)
	default:
		w.Header().Set("Allow", http.MethodGet)
		refuse(w, http.StatusMethodNotAllowed, "This is the older SSE transport, which starts with GET. Streamable HTTP is at /mcp.")
	}
}

func (s *Server) openLegacy(w http.ResponseWriter, r *http.Request, who *caller.Caller) {
	ctx, events := newEvents(w, r, who)
	defer events.close()
	session, stream := s.sessions.open(who), &legacyStream{events, ctx, semaphore.NewWeighted(mostPerStream)}
	s.legacyStreams.Store(session.ID, stream)
	s.relay(ctx, events, session, "event: endpoint\ndata: /sse?sessionId="+session.ID+"\n\n")
	s.legacyStreams.Delete(session.ID)
	s.sessions.held.Remove(session.ID)
	// When the server is stopping, the calls in flight still need the stream.
	_ = stream.running.Acquire(ctx, mostPerStream)
	select {
	case <-ctx.Done():
	case <-time.After(lastReplyGrace):
	}
}

func (s *Server) postLegacy(w http.ResponseWriter, r *http.Request, who *caller.Caller, id string) {
	session, _ := s.sessions.find(id, who)
	found, open := s.legacyStreams.Load(id)
	if session == nil || !open {
		refuse(w, http.StatusNotFound, "not_found: This replica holds no such session. Connect to /sse again.")
		return
	}
	stream, body := found.(*legacyStream), &protocol.Buffer{}
	if !readBody(w, r, body) {
		return
	}
	peer := &protocol.Peer{Caller: who, Session: session, SessionID: id, Header: r.Header.Clone(), Stream: stream}
	if exchange := s.protocol.Begin(stream.ctx, peer, protocol.Parse(body.Bytes)); exchange != nil {
		// With no slot, the stream has ended, and finishing only clears the exchange away.
		hasSlot := stream.running.Acquire(stream.ctx, 1) == nil
		go func() {
			if exchange.Reply(stream); hasSlot {
				stream.running.Release(1)
			}
		}()
	}
	w.WriteHeader(http.StatusAccepted)
}
