package updates

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

const (
	patience = 4 * time.Second
	// quietSpell is how long the connection may be silent before it is checked.
	quietSpell = 10 * time.Second
)

// ErrDeaf means that notifications cannot be heard now.
var ErrDeaf = errors.New("updates are not available")

type listener struct {
	url      string
	channels []string
	log      *slog.Logger
	publish  func(event string)
	start    func()
	// heard is closed once the first connection listens. After any later gap, subscribers are told to read again.
	heard chan struct{}
}

func newListener(ctx context.Context, url string, channels []string, log *slog.Logger, publish func(string)) *listener {
	l := &listener{url: url, channels: channels, log: log, publish: publish, heard: make(chan struct{})}
	l.start = sync.OnceFunc(func() { go l.run(ctx) })
	return l
}

func (l *listener) await(ctx context.Context) error {
	l.start()
	select {
	case <-l.heard:
		return nil
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return ErrDeaf
}

func (l *listener) run(ctx context.Context) {
	const shortestPause, longestPause = 50 * time.Millisecond, 5 * time.Second
	announce := func() { close(l.heard) }
	for pause := shortestPause; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		conn, err := Listen(ctx, l.url, l.channels)
		if err == nil {
			announce()
			announce, pause = func() { l.publish(Reconnected) }, shortestPause
			err = l.relay(ctx, conn)
		}
		if ctx.Err() == nil && pause == shortestPause {
			l.log.Warn("the connection that listens for updates failed, and will be made again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// Listen connects, listens on the channels, and proves that it can hear. Through a pooler in transaction mode,
// LISTEN succeeds and then nothing arrives.
func Listen(ctx context.Context, url string, channels []string) (_ *pgx.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := migrate.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = conn.Close(ctx)
		}
	}()
	probe := "sqlcarte_" + strings.ToLower(rand.Text())
	if _, err := conn.Exec(ctx, "LISTEN "+probe); err != nil {
		return nil, err
	}
	if err := migrate.Exec(ctx, url, "NOTIFY "+probe); err != nil {
		return nil, err
	}
	brief, cancel := context.WithTimeout(ctx, patience/2)
	defer cancel()
	if _, err := conn.WaitForNotification(brief); err != nil {
		return nil, errors.New("a test notification did not arrive: behind a pooler in transaction mode, set DATABASE_LISTEN_URL to a direct connection")
	}
	var script strings.Builder
	script.WriteString("UNLISTEN " + probe)
	for _, channel := range channels {
		script.WriteString("; LISTEN " + sqltext.Identifier(channel))
	}
	_, err = conn.Exec(ctx, script.String())
	return conn, err
}

func (l *listener) relay(ctx context.Context, conn *pgx.Conn) error {
	defer conn.Close(ctx)
	for {
		quiet, cancel := context.WithTimeout(ctx, quietSpell)
		notification, err := conn.WaitForNotification(quiet)
		cancel()
		if notification != nil {
			l.publish(notification.Channel)
			continue
		}
		if conn.IsClosed() || ctx.Err() != nil {
			return err
		}
		brief, cancel := context.WithTimeout(ctx, patience)
		err = conn.Ping(brief)
		if cancel(); err != nil {
			return err
		}
	}
}
