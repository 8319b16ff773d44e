package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/auth"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
)

const metadataPath = "/.well-known/oauth-protected-resource"

func (s *Server) authenticated(next func(http.ResponseWriter, *http.Request, *caller.Caller)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		who, err := s.auth.Authenticate(r.Context(), r.Header.Get("Authorization"))
		switch {
		case err == nil:
			next(w, r, who)
		case errors.Is(err, auth.ErrIssuerIsOut):
			w.Header().Set("Retry-After", "5")
			refuse(w, http.StatusServiceUnavailable, "unavailable: The token's issuer cannot be reached.")
		default:
			s.challenge(w, r, err)
		}
	}
}

// challenge tells the client where to get a token, as RFC 9728 has it.
func (s *Server) challenge(w http.ResponseWriter, r *http.Request, cause error) {
	challenge := `Bearer realm="sqlcarte"`
	if !errors.Is(cause, auth.ErrNoToken) {
		challenge += `, error="invalid_token"`
		s.log.Warn("a token was refused", "from", r.RemoteAddr, "error", cause)
	}
	if s.settings.OIDCIssuer != "" {
		challenge += fmt.Sprintf(", resource_metadata=%q", originOf(r)+metadataPath+r.URL.EscapedPath())
	}
	w.Header().Set("WWW-Authenticate", challenge)
	refuse(w, http.StatusUnauthorized, "forbidden: This server needs a valid bearer token.")
}

// originOf can rely on the Host header, which has been checked.
func originOf(r *http.Request) string {
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func (s *Server) serveMetadata(w http.ResponseWriter, r *http.Request) {
	if s.settings.OIDCIssuer == "" {
		refuse(w, http.StatusNotFound, "not_found: This server has no OAuth issuer.")
		return
	}
	var scopes []string
	for _, tool := range s.protocol.Service.Tools {
		scopes = append(scopes, tool.Scope)
	}
	for _, prompt := range s.protocol.Service.Project.Prompts {
		scopes = append(scopes, prompt.Scope)
	}
	document, _ := json.Marshal(struct {
		Resource string   `json:"resource"`
		Issuers  []string `json:"authorization_servers"`
		Methods  []string `json:"bearer_methods_supported"`
		Scopes   []string `json:"scopes_supported,omitempty"`
	}{
		originOf(r) + strings.TrimPrefix(r.URL.EscapedPath(), metadataPath), []string{s.settings.OIDCIssuer}, []string{"header"},
		slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(scopes))), func(scope string) bool { return scope == "" }),
	})
	reply(w, http.StatusOK, document)
}
