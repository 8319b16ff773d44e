package auth

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
)

const (
	rememberedTokens = 10000
	issuerTimeout    = 5 * time.Second
	// keysLast bounds how long a key that the issuer has withdrawn is still believed.
	keysLast = 15 * time.Minute
)

var signingAlgorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.EdDSA,
}

type issuer struct {
	url, audience string
	log           *slog.Logger
	client        *http.Client
	discovery     singleflight.Group
	keys          atomic.Pointer[keys]
}

// keys is a verifier, and the tokens that it has verified.
type keys struct {
	verifier *oidc.IDTokenVerifier
	verified *lru.Cache[digest, *caller.Caller]
	renewAt  time.Time
}

// pacedTransport keeps a stream of tokens with made-up key ids from becoming a stream of requests to the issuer.
type pacedTransport struct{ pace *rate.Limiter }

func (t pacedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.pace.Wait(request.Context()); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(request)
}

func newIssuer(url, audience string, log *slog.Logger) *issuer {
	return &issuer{url: url, audience: audience, log: log, client: &http.Client{Timeout: issuerTimeout, Transport: pacedTransport{rate.NewLimiter(2, 10)}}}
}

func (i *issuer) currentKeys() *keys {
	last := i.keys.Load()
	if last != nil && time.Now().Before(last.renewAt) {
		return last
	}
	done := i.discovery.DoChan("", func() (any, error) { return nil, i.discover() })
	if last != nil {
		return last
	}
	<-done
	return i.keys.Load()
}

// discover keeps the last keys while the issuer is down.
func (i *issuer) discover() error {
	ctx := oidc.ClientContext(context.Background(), i.client)
	provider, err := oidc.NewProvider(ctx, i.url)
	if err != nil {
		i.log.Error("OIDC discovery failed", "issuer", i.url, "error", err)
		if last := i.keys.Load(); last != nil {
			i.keys.Store(&keys{last.verifier, last.verified, time.Now().Add(time.Minute)})
		}
		return err
	}
	verified, err := lru.New[digest, *caller.Caller](rememberedTokens)
	verifier := provider.VerifierContext(ctx, &oidc.Config{ClientID: i.audience, SupportedSigningAlgs: signingAlgorithms})
	i.keys.Store(&keys{verifier, verified, time.Now().Add(keysLast)})
	return err
}

func (i *issuer) verify(ctx context.Context, token string, sum digest) (*caller.Caller, error) {
	keys := i.currentKeys()
	if keys == nil {
		return nil, ErrIssuerIsOut
	}
	if known, ok := keys.verified.Get(sum); ok && known.Valid() {
		return known, nil
	}
	verified, err := keys.verifier.Verify(ctx, token)
	var claims json.RawMessage
	if err == nil {
		err = verified.Claims(&claims)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadToken, err)
	}
	name := "oidc:" + verified.Subject
	if verified.Subject == "" {
		name = fmt.Sprintf("oidc-token:%x", sum[:8])
	}
	holder, expiry := caller.New(name, claims, false), verified.Expiry
	holder.StillValid = func() bool { return time.Now().Before(expiry) }
	keys.verified.Add(sum, holder)
	return holder, nil
}

// Discover reports whether an issuer's discovery document can be read, and names that issuer.
func Discover(ctx context.Context, url string) error {
	_, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: issuerTimeout}), url)
	return err
}
