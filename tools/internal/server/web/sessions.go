package web

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/protocol"
)

const (
	mostSessions = 10000
	sessionIdle  = 30 * time.Minute
)

// sessions holds this replica's. An id is "REPLICA.RANDOM.CHECK", so any replica can tell another's session,
// whose plain calls it serves, from an ended, invented or stolen one. The id alone grants nothing.
type sessions struct {
	server  *protocol.Server
	replica string
	held    *expirable.LRU[string, *protocol.Session]
}

func newSessions(server *protocol.Server, most int, idle time.Duration) *sessions {
	return &sessions{server, rand.Text()[:8] + ".", expirable.NewLRU(most, func(_ string, session *protocol.Session) { session.End() }, idle)}
}

func check(name string, owner *caller.Caller) string {
	sum := sha256.Sum256([]byte(name + owner.Credential))
	return hex.EncodeToString(sum[:16])
}

// open makes room by ending the session that has been idle longest.
func (s *sessions) open(owner *caller.Caller) *protocol.Session {
	name := s.replica + rand.Text() + "."
	session := s.server.NewSession(name+check(name, owner), owner)
	s.touch(session)
	return session
}

func (s *sessions) touch(session *protocol.Session) { s.held.Add(session.ID, session) }

// find returns no session, and true, for one that another replica gave to this caller.
func (s *sessions) find(id string, who *caller.Caller) (_ *protocol.Session, valid bool) {
	name := id[:strings.LastIndexByte(id, '.')+1]
	if id[len(name):] != check(name, who) {
		return nil, false
	}
	session, held := s.held.Get(id)
	if !held || session.Ended() {
		return nil, !strings.HasPrefix(id, s.replica)
	}
	s.touch(session)
	return session, true
}
