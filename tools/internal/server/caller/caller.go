// Package caller says who is calling, and what they may use.
package caller

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// Nobody is the claims of a caller who has none.
const Nobody = "{}"

// Caller is a set of claims, and the rights of the credential that they came with. It is never changed once shared.
type Caller struct {
	// Credential names the way in, and never holds a secret: "stdio", "token:reports", "oidc:alice".
	Credential string
	// Claims is a JSON object.
	Claims []byte
	// Subject is the sub claim, for the log.
	Subject string
	// Trusted lets the credential's holder send the claims of its own users.
	Trusted bool
	// StillValid, when set, reports whether the credential has neither expired nor been removed.
	StillValid func() bool

	scopes []string
	// toolsets is nil when all are allowed.
	toolsets []string
	// delegated is the claims that a trusted host sent.
	delegated string
}

// New returns a caller who may use every toolset, with the scopes that the claims grant.
func New(credential string, claims []byte, trusted bool) *Caller {
	claims = rawjson.AppendCompact(nil, claims)
	scopes, _ := scopesOf(claims)
	return &Caller{Credential: credential, Claims: claims, Subject: rawjson.Text(rawjson.Member(claims, "sub")), Trusted: trusted, scopes: scopes}
}

// scopesOf reads RFC 9068's "scope", and the "scp" that Entra and Okta use, as text or as a list.
func scopesOf(claims []byte) (scopes []string, stated bool) {
	for _, name := range []string{"scope", "scp"} {
		value := rawjson.Member(claims, name)
		text, _ := rawjson.Unquote(value)
		scopes, stated = append(scopes, strings.Fields(text)...), stated || value != nil
		for scope := range rawjson.Elements(value) {
			scopes = append(scopes, rawjson.Text(scope))
		}
	}
	return scopes, stated
}

func intersect(a, b []string) []string {
	return slices.DeleteFunc(append([]string{}, a...), func(item string) bool { return !slices.Contains(b, item) })
}

// Within returns the caller with no toolsets but these. A nil list changes nothing.
func (c *Caller) Within(toolsets []string) *Caller {
	if toolsets == nil {
		return c
	}
	narrowed := *c
	if narrowed.toolsets = toolsets; c.toolsets != nil {
		narrowed.toolsets = intersect(c.toolsets, toolsets)
	}
	return &narrowed
}

// ActingFor returns the caller that a host's per-call claims describe. They can narrow its scopes, never widen them.
func (c *Caller) ActingFor(claims []byte) (*Caller, error) {
	if !c.Trusted {
		return nil, failure.New(failure.Forbidden, "This credential is not trusted to send claims with a call.")
	}
	claims, err := rawjson.Check(claims)
	if err != nil || !rawjson.Is(claims, '{') || !utf8.Valid(claims) {
		return nil, failure.New(failure.Forbidden, "The claims sent with the call are not a JSON object.")
	}
	user := New(c.Credential, claims, false)
	user.scopes, user.toolsets, user.StillValid, user.delegated = c.scopes, c.toolsets, c.StillValid, string(user.Claims)
	if scopes, stated := scopesOf(claims); stated {
		user.scopes = intersect(c.scopes, scopes)
	}
	return user, nil
}

// May reports whether the caller can use something in these toolsets, with this scope.
func (c *Caller) May(toolsets []string, scope string) bool {
	inToolset := c.toolsets == nil || slices.ContainsFunc(toolsets, func(name string) bool { return slices.Contains(c.toolsets, name) })
	return inToolset && (scope == "" || slices.Contains(c.scopes, scope))
}

// Valid reports whether a stream that the caller opened earlier may go on.
func (c *Caller) Valid() bool { return c.StillValid == nil || c.StillValid() }

// Identity tells callers apart. It stays the same when a token is refreshed.
func (c *Caller) Identity() string {
	switch {
	case c.delegated == "":
		return c.Credential
	case c.Subject != "":
		return c.Credential + "\x00" + c.Subject
	}
	return c.Credential + "\x01" + c.delegated
}

// Delegated is the claims that a trusted host sent, or empty.
func (c *Caller) Delegated() string { return c.delegated }

// IsIndividual reports whether the credential is one person's or program's, and not one that many share.
func (c *Caller) IsIndividual() bool { return c.StillValid != nil }
