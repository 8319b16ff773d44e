package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRepliesOfEverySizeArriveWhole(t *testing.T) {
	text := []byte(strings.Repeat("0123456789", 1<<20))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		replyAtOnce(w, r, http.StatusOK, text[:size])
	}))
	server.Listener, server.Config.ConnContext = joiningListener{server.Listener}, withConn
	server.Start()
	defer server.Close()
	for _, size := range []int{1, 4096, largeReply, largeReply + 1, 2, 3 * largeReply, len(text), 3} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"?"+strconv.Itoa(size), nil)
		require.NoError(t, err)
		response, err := server.Client().Do(request)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, text[:size], body)
	}
}
