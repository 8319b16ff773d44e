package web

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// keptAlive starts a server, and returns a function that sends a request on one connection to it.
func keptAlive(t *testing.T, stopping *atomic.Bool) (_ *handover, post func() (isLast bool)) {
	t.Helper()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }))
	h := watch(server.Config, stopping)
	server.Start()
	t.Cleanup(server.Close)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	replies := bufio.NewReader(conn)
	post = func() bool {
		_, err := io.WriteString(conn, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n")
		require.NoError(t, err)
		response, err := http.ReadResponse(replies, nil)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, http.StatusAccepted, response.StatusCode)
		return response.Close
	}
	require.False(t, post())
	require.Eventually(t, func() bool { return !h.done() }, time.Minute, time.Millisecond)
	return h, post
}

func TestAHandoverAnswersOneMoreRequestAndAnnouncesTheEnd(t *testing.T) {
	var stopping atomic.Bool
	h, post := keptAlive(t, &stopping)
	stopping.Store(true)
	ended := make(chan struct{})
	go func() {
		h.run(time.Hour)
		close(ended)
	}()
	require.True(t, post())
	<-ended
	require.True(t, h.done())
}

func TestAHandoverGivesUpOnASilentConnection(t *testing.T) {
	h, _ := keptAlive(t, new(atomic.Bool))
	h.run(time.Millisecond)
	require.False(t, h.done())
}
