package web

import (
	"context"
	"net"
	"net/http"
)

// net/http sends a large reply in two writes: the first fills its buffer of 4 KiB, and the second has the rest.
// Each write wakes the client, so here they are joined.

// largeReply is a size from which there are certain to be two writes.
const largeReply = 8 << 10

type joiningListener struct{ net.Listener }

// Accept leaves a TLS connection as it is, since net/http knows one by its type.
func (l joiningListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if plain, ok := conn.(*net.TCPConn); ok {
		return &joiningConn{TCPConn: plain}, err
	}
	return conn, err
}

type joiningConn struct {
	*net.TCPConn
	joining bool
	held    []byte
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

func (c *joiningConn) Write(part []byte) (int, error) {
	switch {
	case !c.joining:
		return c.TCPConn.Write(part)
	case len(c.held) == 0 && len(part) < largeReply:
		c.held = append(c.held, part...)
		return len(part), nil
	}
	both, first := net.Buffers{c.held, part}, len(c.held)
	c.joining, c.held = false, c.held[:0]
	written, err := both.WriteTo(c.TCPConn)
	return max(0, int(written)-first), err
}

// replyAtOnce is reply, in one write.
func replyAtOnce(w http.ResponseWriter, r *http.Request, status int, body []byte) {
	conn, joins := r.Context().Value(connKey{}).(*joiningConn)
	if joins && len(body) > largeReply {
		conn.joining = true
		defer conn.release()
	}
	reply(w, status, body)
}

// release sends a first part that no second has followed.
func (c *joiningConn) release() {
	if c.joining = false; len(c.held) > 0 {
		_, _ = c.TCPConn.Write(c.held)
		c.held = c.held[:0]
	}
}
