package web

import (
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// handover lets a load balancer use up its open connections before the server stops. http.Server.Shutdown
// closes them unannounced, so a POST that is on its way fails, and no balancer may send a POST twice.
type handover struct {
	mutex sync.Mutex
	// unused holds the connections on which a request may be on its way.
	unused map[net.Conn]struct{}
}

// watch must come before the server serves. Once stopping is set, each reply ends its connection.
func watch(server *http.Server, stopping *atomic.Bool) *handover {
	h, routes := &handover{unused: map[net.Conn]struct{}{}}, server.Handler
	server.ConnState = h.track
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if stopping.Load() {
			w.Header().Set("Connection", "close")
		}
		routes.ServeHTTP(w, r)
	})
	return h
}

func (h *handover) track(conn net.Conn, state http.ConnState) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if state == http.StateNew || state == http.StateIdle {
		h.unused[conn] = struct{}{}
	} else {
		delete(h.unused, conn)
	}
}

// run waits for one more request on each connection. The port must be closed, so that none takes their place.
func (h *handover) run(patience time.Duration) {
	// It looks only after a pause, in which short requests that began earlier give their connections back.
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
		if h.done() {
			return
		}
	}
}

func (h *handover) done() bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return len(h.unused) == 0
}
