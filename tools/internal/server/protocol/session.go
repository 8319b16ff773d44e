package protocol

import (
	"bytes"
	"context"
	"sync"
	"sync/atomic"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/updates"
)

// mostWaiting is how many of a session's requests may wait for a person or for updates.
const mostWaiting = 64

// Session is what a client from before 2026-07-28 keeps between requests: subscriptions and open questions.
type Session struct {
	ID string

	server    *Server
	owner     atomic.Pointer[caller.Caller]
	canAsk    atomic.Bool
	box       *updates.Mailbox
	questions sync.Map
	waiting   atomic.Int32
	open      context.Context
	end       context.CancelFunc
	// endStream stops the stream that now carries the session's updates.
	endStream atomic.Pointer[context.CancelFunc]
}

// NewSession returns a session that lasts until End.
func (s *Server) NewSession(id string, owner *caller.Caller) *Session {
	session := &Session{ID: id, server: s, box: updates.NewMailbox()}
	session.owner.Store(owner)
	session.open, session.end = context.WithCancel(s.open)
	return session
}

// End stops the session's subscriptions and questions. Its calls that are running go on.
func (s *Session) End() {
	s.end()
	s.server.hub.Drop(s.box)
}

// Ended reports whether End was called, or the server has stopped.
func (s *Session) Ended() bool { return s.open.Err() != nil }

func (s *Session) startWaiting() bool {
	if s.waiting.Add(1) > mostWaiting {
		s.stopWaiting()
		return false
	}
	return true
}

func (s *Session) stopWaiting() { s.waiting.Add(-1) }

// attend notes what a request says about its session.
func (s *Server) attend(peer *Peer, message *Message) {
	if peer.Session == nil {
		return
	}
	if message.Initializes() {
		peer.Session.canAsk.Store(canAsk(rawjson.Member(message.params, "capabilities")))
	}
	peer.Session.renew(peer.Caller)
}

// renew moves the subscriptions to a refreshed token, as far as its scopes still allow them.
func (s *Session) renew(who *caller.Caller) {
	if last := s.owner.Load(); last == who || bytes.Equal(last.Claims, who.Claims) {
		return
	}
	s.owner.Store(who)
	s.server.hub.Renew(s.box, who, func(uri string) bool {
		tool, _ := s.server.resolve(who, uri)
		return tool != nil
	})
}

// Relay sends the session's updates until the session, the credential or ctx ends, or a newer stream takes over.
func (s *Session) Relay(ctx context.Context, who *caller.Caller, stream Stream) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.open, cancel)()
	if older := s.endStream.Swap(&cancel); older != nil {
		(*older)()
	}
	s.renew(who)
	s.server.relay(ctx, s.box, who, stream, nil)
}
