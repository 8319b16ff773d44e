// Package auth turns a bearer token into a caller.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"log/slog"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/settings"
)

// The reasons why a request has no caller.
var (
	ErrNoToken     = errors.New("no bearer token was sent")
	ErrBadToken    = errors.New("the token is not valid")
	ErrIssuerIsOut = errors.New("the token's issuer cannot be reached")
)

// digest is how every token is held and compared. Tokens are random, so a slow hash would add nothing.
type digest = [sha256.Size]byte

// Authenticator checks every kind of token that the settings turn on.
type Authenticator struct {
	anonymous    *caller.Caller
	shared       *caller.Caller
	sharedDigest digest
	named        *namedTokens
	issuer       *issuer
}

// New fails when the tokens file cannot be read. It does not contact the OIDC issuer, which may be down.
func New(s *settings.Settings, log *slog.Logger) (*Authenticator, error) {
	a := &Authenticator{}
	if !s.Authenticates() {
		a.anonymous = caller.New("anonymous", []byte(s.Caller), false)
	}
	if s.BearerToken != "" {
		a.shared, a.sharedDigest = caller.New("shared-token", []byte(s.Caller), s.TrustHost), sha256.Sum256([]byte(s.BearerToken))
	}
	if s.OIDCIssuer != "" {
		a.issuer = newIssuer(s.OIDCIssuer, s.OIDCAudience, log)
	}
	if s.TokensFile != "" {
		a.named = &namedTokens{path: s.TokensFile, log: log}
		return a, a.named.current().err
	}
	return a, nil
}

// Authenticate reads an Authorization header.
func (a *Authenticator) Authenticate(ctx context.Context, header string) (*caller.Caller, error) {
	if a.anonymous != nil {
		return a.anonymous, nil
	}
	scheme, token, _ := strings.Cut(header, " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
		return nil, ErrNoToken
	}
	sum := sha256.Sum256([]byte(token))
	if a.shared != nil && subtle.ConstantTimeCompare(sum[:], a.sharedDigest[:]) == 1 {
		return a.shared, nil
	}
	if a.named != nil {
		if found := a.named.current().callers[sum]; found != nil {
			return found, nil
		}
	}
	if a.issuer != nil && strings.Count(token, ".") == 2 {
		return a.issuer.verify(ctx, token, sum)
	}
	return nil, ErrBadToken
}
