package protocol

import (
	"context"
	"fmt"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/updates"
)

// EventKey is where in _meta an update names its channel.
const EventKey = "sqlcarte/event"

// client is what mcp-go takes for a session. It lasts one request, and has no id, so mcp-go keeps nothing about it.
type client struct {
	exchange *Exchange
	// box is nil when there is nowhere to send updates.
	box           *updates.Mailbox
	notifications chan mcp.JSONRPCNotification
}

func (*client) Initialize()                        {}
func (*client) Initialized() bool                  { return true }
func (*client) SessionID() string                  { return "" }
func (*client) SetLogLevel(mcp.LoggingLevel)       {}
func (*client) GetLogLevel() mcp.LoggingLevel      { return mcp.LoggingLevelError }
func (*client) SubscribeToResource(string)         {}
func (*client) SubscribedResources() []string      { return nil }
func (*client) IsSubscribedToResource(string) bool { return false }

func (c *client) NotificationChannel() chan<- mcp.JSONRPCNotification { return c.notifications }

// SubscribeToResourceErr reads the resource first, so that only a caller who may read it hears of its changes.
func (c *client) SubscribeToResourceErr(uri string) error {
	e := c.exchange
	if c.box == nil {
		return e.fail(mcp.INVALID_PARAMS, "unavailable: A subscription needs an event stream and, before 2026-07-28, a session on this replica.")
	}
	tool, _, err := e.read(mcp.MethodResourcesSubscribe, uri)
	if err != nil {
		return err
	}
	if err := e.server.hub.Subscribe(e.ctx, c.box, e.who, uri, tool.Listen); err != nil {
		return e.fail(mcp.INTERNAL_ERROR, "unavailable: The subscription failed: "+err.Error()+".")
	}
	if session := e.peer.Session; session != nil && session.Ended() {
		e.server.hub.Drop(c.box)
	}
	return nil
}

func (c *client) UnsubscribeFromResource(uri string) {
	if c.box != nil {
		c.exchange.server.hub.Unsubscribe(c.box, uri)
	}
}

// newClient also starts what a subscriptions/listen request needs while mcp-go holds it open. done ends that.
func (e *Exchange) newClient(ctx context.Context) (_ context.Context, c *client, done func()) {
	c = &client{exchange: e, notifications: make(chan mcp.JSONRPCNotification, 1)}
	session, open := e.peer.Session, e.server.open
	if !e.message.is(mcp.MethodSubscriptionsListen) {
		if session != nil {
			c.box = session.box
		}
		return ctx, c, func() {}
	}
	if e.peer.Stream == nil || session != nil && !session.startWaiting() {
		return ctx, c, func() {}
	}
	if c.box = updates.NewMailbox(); session != nil {
		open = session.open
	}
	ctx, cancel := context.WithCancel(ctx)
	stopWatching := context.AfterFunc(open, cancel)
	var relaying sync.WaitGroup
	relaying.Go(func() {
		defer cancel()
		if acknowledgement, ok := <-c.notifications; ok && e.peer.Stream.Send(encode(acknowledgement)) == nil {
			e.server.relay(ctx, c.box, e.who, e.peer.Stream, e.message.id)
		}
	})
	return ctx, c, func() {
		stopWatching()
		cancel()
		close(c.notifications)
		if relaying.Wait(); session != nil {
			session.stopWaiting()
		}
	}
}

// relay leaves the mailbox full when the credential has ended, for the stream that a refreshed token opens.
func (s *Server) relay(ctx context.Context, box *updates.Mailbox, who *caller.Caller, stream Stream, subscriptionID []byte) {
	meta := ""
	if subscriptionID != nil {
		meta = fmt.Sprintf(",%q:%s", mcp.MetaKeySubscriptionID, subscriptionID)
	}
	for who.Valid() {
		for _, update := range s.hub.Take(box) {
			message := fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%q,"params":{"uri":%s,"_meta":{%q:%s%s}}}`,
				mcp.MethodNotificationResourceUpdated, rawjson.Quote(update.URI), EventKey, rawjson.Quote(update.Event), meta)
			if stream.Send(message) != nil {
				return
			}
		}
		select {
		case <-box.Ready:
		case <-ctx.Done():
			return
		}
	}
}
