package e2e

import (
	"bytes"
	"net"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// fault strikes once, when a client's or the server's bytes hold its trigger.
type fault struct {
	trigger    string
	fromServer bool
	// stall goes silent where a cut would close.
	stall bool
}

// proxy stands between a server and its PostgreSQL.
type proxy struct {
	url   string
	armed atomic.Pointer[fault]
	// down closes each new connection, and frozen leaves it unanswered.
	down, frozen atomic.Bool
	trips        atomic.Int32
}

func newProxy(t *testing.T, db *database) *proxy {
	t.Helper()
	target, err := url.Parse(db.url)
	require.NoError(t, err)
	socket := &net.UnixAddr{Name: target.Query().Get("host") + "/.s.PGSQL." + target.Query().Get("port")}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	target.Host, target.RawQuery = listener.Addr().String(), "sslmode=disable&pool_max_conns=1"
	p := &proxy{url: target.String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.DialUnix("unix", nil, socket)
			if err != nil || p.down.Load() {
				_, _ = client.Close(), server.Close()
				continue
			}
			stalled := &atomic.Bool{}
			stalled.Store(p.frozen.Load())
			go p.copy(client, server, false, stalled)
			go p.copy(server, client, true, stalled)
		}
	}()
	return p
}

func (p *proxy) copy(from, to net.Conn, fromServer bool, stalled *atomic.Bool) {
	defer from.Close()
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if f := p.armed.Load(); f != nil && f.fromServer == fromServer && bytes.Contains(buffer[:n], []byte(f.trigger)) && p.armed.CompareAndSwap(f, nil) {
			if stalled.Store(true); !f.stall {
				return
			}
		}
		if !fromServer {
			p.trips.Add(1)
		}
		if !stalled.Load() {
			_, _ = to.Write(buffer[:n])
		}
	}
}
