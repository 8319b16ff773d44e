package protocol

import (
	"context"
	"slices"
	"sync"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// inFlight finds the request that a cancellation names. mcp-go never sees a cancellation: without a session
// it goes by the request's id alone, so one client could cancel another's call.
type inFlight struct {
	mu      sync.Mutex
	flights map[flightKey][]*flight
}

type flightKey struct{ credential, session, id string }

type flight struct {
	key       flightKey
	stop      context.CancelFunc
	cancelled bool
}

func keyOf(peer *Peer, id []byte) flightKey {
	if text, err := rawjson.Unquote(id); err == nil {
		id = rawjson.Quote(text)
	}
	return flightKey{peer.Caller.Credential, peer.SessionID, string(id)}
}

// add records nothing when the client cannot be told from others. Such a client cancels by hanging up.
func (f *inFlight) add(ctx context.Context, peer *Peer, message *Message) (context.Context, *flight) {
	if peer.SessionID == "" && (message.IsModern() || !peer.Caller.IsIndividual()) {
		return ctx, nil
	}
	added := &flight{key: keyOf(peer, message.id)}
	ctx, added.stop = context.WithCancel(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.flights == nil {
		f.flights = map[flightKey][]*flight{}
	}
	f.flights[added.key] = append(f.flights[added.key], added)
	return ctx, added
}

func (f *inFlight) remove(done *flight) (cancelled bool) {
	if done == nil {
		return false
	}
	done.stop()
	f.mu.Lock()
	defer f.mu.Unlock()
	if others := slices.DeleteFunc(f.flights[done.key], func(other *flight) bool { return other == done }); len(others) > 0 {
		f.flights[done.key] = others
	} else {
		delete(f.flights, done.key)
	}
	return done.cancelled
}

// cancel does nothing when the id could mean two requests.
func (f *inFlight) cancel(peer *Peer, id []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if named := f.flights[keyOf(peer, id)]; len(named) == 1 {
		named[0].cancelled = true
		named[0].stop()
	}
}
