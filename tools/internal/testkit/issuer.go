package testkit

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
)

// Audience is the one that an Issuer's tokens have, unless a test says otherwise.
const Audience = "sqlcarte-test"

// Issuer is an OIDC issuer on loopback.
type Issuer struct {
	*httptest.Server
	key atomic.Pointer[jose.JSONWebKey]
}

// NewIssuer starts an issuer with one key.
func NewIssuer() *Issuer {
	issuer, routes := &Issuer{}, http.NewServeMux()
	issuer.Rotate()
	routes.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"issuer":"http://%s","jwks_uri":"http://%[1]s/keys"}`, r.Host)
	})
	routes.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{issuer.key.Load().Public()}})
	})
	issuer.Server = httptest.NewServer(routes)
	return issuer
}

// Settings point a server at the issuer.
func (i *Issuer) Settings() []string {
	return []string{"MCP_OIDC_ISSUER=" + i.URL, "MCP_OIDC_AUDIENCE=" + Audience}
}

// Rotate replaces the key.
func (i *Issuer) Rotate() {
	i.key.Store(&jose.JSONWebKey{Key: must(rsa.GenerateKey(rand.Reader, 2048)), KeyID: rand.Text(), Algorithm: string(jose.RS256), Use: "sig"})
}

// Token signs a good token for an hour, with these claims added or replaced.
func (i *Issuer) Token(claims map[string]any) string {
	all := map[string]any{"iss": i.URL, "aud": Audience, "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: i.key.Load()}, nil))
	return must(must(signer.Sign(must(json.Marshal(all)))).CompactSerialize())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
