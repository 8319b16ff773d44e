package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
)

// keepAlive is well within the minute after which proxies drop a silent stream.
const keepAlive = 15 * time.Second

// events is a response that becomes an event stream when the first message is sent.
type events struct {
	w   http.ResponseWriter
	who *caller.Caller
	// hangUp ends the request when the client is gone or its credential has ended.
	hangUp context.CancelFunc
	// alive, when set, is called at each keep-alive.
	alive func()
	// ownsConnection is false on HTTP/2, where other requests share it.
	ownsConnection bool

	mu     sync.Mutex
	timer  *time.Timer
	closed bool
}

func newEvents(w http.ResponseWriter, r *http.Request, who *caller.Caller) (context.Context, *events) {
	ctx, hangUp := context.WithCancel(r.Context())
	return ctx, &events{w: w, who: who, hangUp: hangUp, ownsConnection: r.ProtoMajor == 1}
}

func (e *events) Send(message []byte) error {
	return e.write([]byte("event: message\ndata: "), message, []byte("\n\n"))
}

func (e *events) write(parts ...[]byte) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return http.ErrAbortHandler
	}
	if e.timer == nil {
		header := e.w.Header()
		header.Set("Content-Type", "text/event-stream")
		header.Set("Cache-Control", "no-store")
		header.Set("X-Accel-Buffering", "no")
		if e.ownsConnection {
			// A stream may end because the server stops, and a load balancer must not reuse its connection then.
			header.Set("Connection", "close")
		}
		e.timer = time.AfterFunc(keepAlive, e.ping)
	}
	control := http.NewResponseController(e.w)
	_ = control.SetWriteDeadline(time.Now().Add(slowClient))
	for _, part := range parts {
		_, _ = e.w.Write(part)
	}
	if err = control.Flush(); err != nil {
		e.hangUp()
	}
	// HTTP/2 ends a stream whose deadline passes, even while nothing is being written.
	_ = control.SetWriteDeadline(time.Time{})
	return err
}

func (e *events) ping() {
	if !e.who.Valid() {
		e.hangUp()
		return
	}
	if e.write([]byte(":\n\n")) != nil {
		return
	}
	if e.timer.Reset(keepAlive); e.alive != nil {
		e.alive()
	}
}

func (e *events) started() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.timer != nil
}

// close must come before the handler returns, after which its response cannot be used.
func (e *events) close() {
	e.hangUp()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed = true; e.timer != nil {
		e.timer.Stop()
	}
}
