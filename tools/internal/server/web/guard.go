package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/settings"
)

var forwardingHeaders = []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip", "Cf-Connecting-Ip", "Via"}

// guarded keeps out web pages and proxies that the operator has not named.
func (s *Server) guarded(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		switch {
		case !HostAllowed(r.Host, s.settings.AllowedHosts):
			refuse(w, http.StatusForbidden, "forbidden: This host name is not in the server's MCP_ALLOWED_HOSTS.")
		case origin != "" && !originAllowed(origin, s.settings.AllowedOrigins):
			refuse(w, http.StatusForbidden, "forbidden: This origin is not in the server's MCP_ALLOWED_ORIGINS.")
		case !s.settings.Authenticates() && !s.settings.AllowAnonymous && IsForwarded(r):
			refuse(w, http.StatusForbidden, "forbidden: This request came through a proxy, and the server has no authentication. Set some up, or set MCP_ALLOW_ANONYMOUS=true.")
		case origin != "" && allowCrossOrigin(w, r, origin):
		default:
			next(w, r)
		}
	}
}

// IsForwarded reports whether a request says that it came through a proxy.
func IsForwarded(r *http.Request) bool {
	return slices.ContainsFunc(forwardingHeaders, func(name string) bool { return r.Header[name] != nil })
}

// allowCrossOrigin reports whether the request was a preflight, which it has then answered.
func allowCrossOrigin(w http.ResponseWriter, r *http.Request, origin string) bool {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate")
	header.Set("Vary", "Origin")
	if r.Method != http.MethodOptions {
		return false
	}
	header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.WriteHeader(http.StatusNoContent)
	return true
}

// HostAllowed admits loopback, and the listed hosts. One without a port matches any port.
func HostAllowed(host string, allowed []string) bool {
	given := url.URL{Host: host}
	return settings.IsLoopback(given.Hostname()) || slices.ContainsFunc(allowed, func(entry string) bool { return matches(&given, entry) })
}

func originAllowed(origin string, allowed []string) bool {
	given, err := url.Parse(origin)
	if err != nil || given.Host == "" {
		return false
	}
	return settings.IsLoopback(given.Hostname()) || slices.ContainsFunc(allowed, func(entry string) bool { return matches(given, entry) })
}

// matches compares a scheme only when both have one.
func matches(given *url.URL, entry string) bool {
	scheme, host, hasScheme := strings.Cut(entry, "://")
	if !hasScheme {
		host = entry
	}
	wanted, port := url.URL{Host: strings.TrimSuffix(host, "/")}, given.Port()
	if port == "" && (wanted.Port() == "443" && given.Scheme != "http" || wanted.Port() == "80" && given.Scheme != "https") {
		port = wanted.Port()
	}
	return entry == "*" || strings.EqualFold(given.Hostname(), wanted.Hostname()) && (wanted.Port() == "" || wanted.Port() == port) &&
		(!hasScheme || given.Scheme == "" || strings.EqualFold(scheme, given.Scheme))
}
