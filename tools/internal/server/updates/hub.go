// Package updates carries PostgreSQL's notifications to the subscribers of resources.
// mcp-go acknowledges subscriptions without recording them, so the registry is here.
package updates

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
)

// Reconnected is the event after a gap in which notifications may have been missed.
const Reconnected = "sqlcarte/reconnected"

// MostSubscriptions is how many URIs one session or stream may subscribe to.
const MostSubscriptions = 1000

// ErrTooMany means that a mailbox has MostSubscriptions.
var ErrTooMany = errors.New("too many subscriptions")

// Update says that a resource should be read again. Event is the channel, or Reconnected.
type Update struct{ URI, Event string }

// Mailbox holds one subscriber's updates until they are sent. Equal updates merge, so a slow client
// neither loses one nor fills memory.
type Mailbox struct {
	// Ready has a value when Take may return something.
	Ready chan struct{}

	// These belong to the Hub's lock.
	subscriptions map[string]subscription
	pending       []Update
}

type subscription struct {
	who      *caller.Caller
	channels []string
}

// NewMailbox returns an empty mailbox.
func NewMailbox() *Mailbox { return &Mailbox{Ready: make(chan struct{}, 1)} }

// Hub listens on one connection, from the first subscription on.
type Hub struct {
	listener *listener

	mu        sync.Mutex
	mailboxes map[*Mailbox]bool
}

// NewHub returns a hub for these channels. It runs until ctx ends.
func NewHub(ctx context.Context, url string, channels []string, log *slog.Logger) *Hub {
	hub := &Hub{mailboxes: map[*Mailbox]bool{}}
	hub.listener = newListener(ctx, url, channels, log, hub.publish)
	return hub
}

// Subscribe returns once notifications are being heard, so none that commits later is missed.
func (h *Hub) Subscribe(ctx context.Context, box *Mailbox, who *caller.Caller, uri string, channels []string) error {
	if len(channels) == 0 {
		return nil
	}
	if err := h.listener.await(ctx); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, again := box.subscriptions[uri]; !again && len(box.subscriptions) >= MostSubscriptions {
		return ErrTooMany
	}
	if box.subscriptions == nil {
		box.subscriptions = map[string]subscription{}
	}
	box.subscriptions[uri], h.mailboxes[box] = subscription{who, channels}, true
	return nil
}

// Unsubscribe ends one subscription.
func (h *Hub) Unsubscribe(box *Mailbox, uri string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	box.pending = slices.DeleteFunc(box.pending, func(update Update) bool { return update.URI == uri })
	if delete(box.subscriptions, uri); len(box.subscriptions) == 0 {
		delete(h.mailboxes, box)
	}
}

// Drop ends all of a mailbox's subscriptions.
func (h *Hub) Drop(box *Mailbox) {
	h.mu.Lock()
	defer h.mu.Unlock()
	box.subscriptions, box.pending = nil, nil
	delete(h.mailboxes, box)
}

// Renew moves a session's subscriptions to the refreshed token of the caller who made them.
func (h *Hub) Renew(box *Mailbox, who *caller.Caller, stillAllowed func(uri string) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(box.subscriptions, func(uri string, _ subscription) bool { return !stillAllowed(uri) })
	for uri, old := range box.subscriptions {
		box.subscriptions[uri] = subscription{who, old.channels}
	}
}

// Take empties the mailbox. It leaves out the updates of a caller whose credential has ended.
func (h *Hub) Take(box *Mailbox) []Update {
	h.mu.Lock()
	defer h.mu.Unlock()
	pending := box.pending
	box.pending = nil
	return slices.DeleteFunc(pending, func(update Update) bool {
		who := box.subscriptions[update.URI].who
		return who == nil || !who.Valid()
	})
}

func (h *Hub) publish(event string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for box := range h.mailboxes {
		for uri, subscription := range box.subscriptions {
			update := Update{uri, event}
			if (event == Reconnected || slices.Contains(subscription.channels, event)) && !slices.Contains(box.pending, update) {
				box.pending = append(box.pending, update)
			}
		}
		if len(box.pending) > 0 {
			select {
			case box.Ready <- struct{}{}:
			default:
			}
		}
	}
}
