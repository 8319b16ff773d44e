package dev

import (
	"cmp"
	"embed"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/web"
)

//go:embed console/index.html console/console.js console/console.css
var assets embed.FS

func (s *session) routes() http.Handler {
	console := http.NewServeMux()
	for route, name := range map[string]string{"/ui": "index.html", "/ui/{$}": "index.html", "/ui/console.js": "console.js", "/ui/console.css": "console.css"} {
		console.HandleFunc("GET "+route, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "console/"+name) })
	}
	console.HandleFunc("GET /ui/state", s.serveState)
	console.HandleFunc("POST /ui/call", s.serveCall)

	routes := http.NewServeMux()
	routes.Handle("/ui", local(console))
	routes.Handle("/ui/", local(console))
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if server := s.state.Load().server; server != nil {
			server.proxy.ServeHTTP(w, r)
		} else {
			http.Error(w, "The server has not started yet: see /ui.", http.StatusServiceUnavailable)
		}
	})
	return routes
}

// local keeps out other sites, proxies and frames. The console acts as any caller, with no token.
func local(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !web.HostAllowed(r.Host, nil) || web.IsForwarded(r) {
			http.Error(w, "The console answers on loopback only.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func sendJSON[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func (s *session) serveState(w http.ResponseWriter, _ *http.Request) {
	now, tools, claims := s.state.Load(), json.RawMessage("[]"), caller.Nobody
	if now.server != nil {
		tools = now.server.tools
	}
	if current, err := readSettings(s.dir); err == nil {
		claims = current.Caller
	}
	sendJSON(w, struct {
		Build    int             `json:"build"`
		Building bool            `json:"building"`
		Failed   bool            `json:"failed"`
		Problems string          `json:"problems"`
		Caller   string          `json:"caller"`
		Tools    json.RawMessage `json:"tools"`
	}{now.build, now.building, now.failed, now.problems, claims, tools})
}

// serveCall goes through the call command, so the server itself needs no way in for a console.
func (s *session) serveCall(w http.ResponseWriter, r *http.Request) {
	const mostBytes = 100 << 10
	var call struct {
		Tool, Caller string
		Arguments    map[string]string
	}
	server := s.state.Load().server
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, mostBytes)).Decode(&call); err != nil || server == nil {
		http.Error(w, "The console sends at most 100 KiB of JSON, to a server that is running.", http.StatusBadRequest)
		return
	}
	words := []string{"call", "--json", "--yes", "--", call.Tool}
	for name, value := range call.Arguments {
		words = append(words, name+"="+value)
	}
	result, complaint, _ := server.run(r.Context(), []string{"MCP_CALLER=" + cmp.Or(strings.TrimSpace(call.Caller), caller.Nobody), "MCP_LOG_LEVEL=error"}, words...)
	sendJSON(w, struct {
		Result string `json:"result"`
		Error  string `json:"error"`
	}{string(result), complaint})
}
