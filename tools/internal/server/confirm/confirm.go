// Package confirm issues and redeems the tickets that tie a person's yes to one call.
//
// From revision 2026-07-28 the question goes back to the client as a result, and the answer comes with a new call.
// mcp-go accepts any state with that answer, so the state is signed here.
package confirm

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"maps"
	"sync"
	"time"
)

// Lifetime is how long a question may wait for its answer.
const Lifetime = 5 * time.Minute

const (
	nonceSize = 16
	claimSize = nonceSize + 8
)

// The reasons why a ticket is refused.
var (
	ErrForged  = errors.New("it was not given for this caller, tool and arguments")
	ErrExpired = errors.New("it has expired")
	ErrUsed    = errors.New("it has been used already")
)

// Tickets holds the key, and the tickets that this replica has redeemed.
type Tickets struct {
	key []byte

	mu      sync.Mutex
	used    map[[nonceSize]byte]time.Time
	sweepAt time.Time
}

// NewTickets signs with a random key when secret is empty.
func NewTickets(secret string) *Tickets {
	if secret == "" {
		secret = rand.Text()
	}
	return &Tickets{key: []byte(secret), used: map[[nonceSize]byte]time.Time{}}
}

func (t *Tickets) signature(claim, call []byte) []byte {
	mac := hmac.New(sha256.New, t.key)
	mac.Write(claim)
	mac.Write(call)
	return mac.Sum(nil)
}

// Issue returns a ticket for the call that these bytes identify.
func (t *Tickets) Issue(call []byte) string {
	claim := make([]byte, nonceSize, claimSize)
	_, _ = rand.Read(claim)
	claim = binary.BigEndian.AppendUint64(claim, uint64(time.Now().Add(Lifetime).UnixMilli()))
	return base64.RawURLEncoding.EncodeToString(append(claim, t.signature(claim, call)...))
}

// Redeem accepts a ticket once.
func (t *Tickets) Redeem(ticket string, call []byte) error {
	raw, err := base64.RawURLEncoding.DecodeString(ticket)
	if err != nil || len(raw) < claimSize || !hmac.Equal(raw[claimSize:], t.signature(raw[:claimSize], call)) {
		return ErrForged
	}
	nonce, expiry := [nonceSize]byte(raw), time.UnixMilli(int64(binary.BigEndian.Uint64(raw[nonceSize:])))
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if now.After(expiry) {
		return ErrExpired
	}
	if _, used := t.used[nonce]; used {
		return ErrUsed
	}
	if t.used[nonce] = expiry; now.After(t.sweepAt) {
		maps.DeleteFunc(t.used, func(_ [nonceSize]byte, expiry time.Time) bool { return now.After(expiry) })
		t.sweepAt = now.Add(time.Minute)
	}
	return nil
}
