// Package settings reads the server's settings from the environment and the project's .env file.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqlcconfig"
)

// Embedded is the DATABASE_URL of the embedded database.
const Embedded = "embedded"

// Settings are documented in docs/settings.md. The want tag completes "NAME must be …".
type Settings struct {
	ProjectDir string

	DatabaseURL string `env:"DATABASE_URL" envDefault:"embedded"`
	MigrateURL  string `env:"DATABASE_MIGRATE_URL"`
	ReplicaURL  string `env:"DATABASE_REPLICA_URL"`
	ListenURL   string `env:"DATABASE_LISTEN_URL"`
	DataDir     string `env:"MCP_DATA_DIR" envDefault:".sqlcarte"`

	Host           string   `env:"MCP_HOST" envDefault:"127.0.0.1"`
	Port           uint16   `env:"MCP_PORT" envDefault:"8083" want:"a port number"`
	AllowAnonymous bool     `env:"MCP_ALLOW_ANONYMOUS" want:"true or false"`
	AllowedHosts   []string `env:"MCP_ALLOWED_HOSTS"`
	AllowedOrigins []string `env:"MCP_ALLOWED_ORIGINS"`
	TLSCert        string   `env:"MCP_TLS_CERT"`
	TLSKey         string   `env:"MCP_TLS_KEY"`

	BearerToken  string   `env:"MCP_BEARER_TOKEN"`
	TokensFile   string   `env:"MCP_TOKENS_FILE"`
	OIDCIssuer   string   `env:"MCP_OIDC_ISSUER"`
	OIDCAudience string   `env:"MCP_OIDC_AUDIENCE"`
	Caller       string   `env:"MCP_CALLER" envDefault:"{}"`
	TrustHost    bool     `env:"MCP_TRUST_HOST" want:"true or false"`
	RoleClaim    string   `env:"MCP_ROLE_CLAIM"`
	Roles        []string `env:"MCP_ROLES"`
	Secret       string   `env:"MCP_SECRET"`

	MaxRows   int           `env:"MCP_MAX_ROWS" envDefault:"500" want:"a whole number above 0"`
	MaxBytes  int           `env:"MCP_MAX_BYTES" envDefault:"65536" want:"a whole number above 0"`
	Timeout   time.Duration `env:"MCP_TIMEOUT" envDefault:"30s" want:"a duration from 1ms to 24h, like 30s"`
	RateLimit float64       `env:"MCP_RATE_LIMIT" want:"a number of calls a second"`

	LogLevel     slog.Level `env:"MCP_LOG_LEVEL" envDefault:"info" want:"debug, info, warn or error"`
	LogArguments bool       `env:"MCP_LOG_ARGUMENTS" want:"true or false"`
}

// ProjectDir is the nearest folder above the binary with a sqlc.yaml, or else the working directory.
func ProjectDir() (string, error) {
	if binary, err := os.Executable(); err == nil {
		if binary, err = filepath.EvalSymlinks(binary); err == nil {
			if dir, err := sqlcconfig.FindProject(filepath.Dir(binary)); err == nil {
				return dir, nil
			}
		}
	}
	return os.Getwd()
}

// Load adds the project's .env to the environment, and reads the settings from that.
func Load(projectDir string) (*Settings, error) {
	if err := LoadDotenv(projectDir, func(string) bool { return true }); err != nil {
		return nil, err
	}
	return From(projectDir, env.ToMap(os.Environ()))
}

// From reads the settings from these variables alone. Its error names every bad one.
func From(projectDir string, variables map[string]string) (*Settings, error) {
	s := &Settings{ProjectDir: projectDir}
	var problems []error
	if failed, ok := errors.AsType[env.AggregateError](env.ParseWithOptions(s, env.Options{Environment: variables})); ok {
		for _, err := range failed.Errors {
			if unreadable, ok := errors.AsType[env.ParseError](err); ok {
				err = mustBe(unreadable.Name)
			}
			problems = append(problems, err)
		}
		return nil, errors.Join(problems...)
	}
	for _, list := range []*[]string{&s.AllowedHosts, &s.AllowedOrigins, &s.Roles} {
		*list = SplitList(strings.Join(*list, ","))
	}
	for _, path := range []*string{&s.DataDir, &s.TokensFile, &s.TLSCert, &s.TLSKey} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(projectDir, *path)
		}
	}
	return s, errors.Join(slices.Concat(s.checkLimits(), s.checkDatabases(), s.checkCallers())...)
}

// SplitList splits at commas, and drops the spaces around them.
func SplitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func mustBe(fieldName string) error {
	field, _ := reflect.TypeFor[Settings]().FieldByName(fieldName)
	return fmt.Errorf("%s must be %s", field.Tag.Get("env"), field.Tag.Get("want"))
}

func (s *Settings) checkLimits() (problems []error) {
	for _, limit := range []struct {
		field string
		fits  bool
	}{
		{"MaxRows", s.MaxRows > 0 && s.MaxRows <= math.MaxInt32}, {"MaxBytes", s.MaxBytes > 0 && s.MaxBytes <= math.MaxInt32},
		{"Timeout", s.Timeout >= time.Millisecond && s.Timeout <= 24*time.Hour}, {"RateLimit", s.RateLimit >= 0 && s.RateLimit <= math.MaxInt32},
	} {
		if !limit.fits {
			problems = append(problems, mustBe(limit.field))
		}
	}
	return problems
}

func (s *Settings) checkDatabases() (problems []error) {
	for _, setting := range [][2]string{
		{"DATABASE_URL", s.DatabaseURL}, {"DATABASE_MIGRATE_URL", s.MigrateURL}, {"DATABASE_REPLICA_URL", s.ReplicaURL}, {"DATABASE_LISTEN_URL", s.ListenURL},
	} {
		name, address := setting[0], setting[1]
		switch {
		case address == "" || name == "DATABASE_URL" && s.IsEmbedded():
		case s.IsEmbedded():
			problems = append(problems, fmt.Errorf("%s is set, but DATABASE_URL is not, so tools would use the embedded database: set both or neither", name))
		default:
			if _, err := migrate.ParseURL(address); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	return problems
}

func (s *Settings) checkCallers() (problems []error) {
	claims, err := rawjson.Check([]byte(s.Caller))
	issuer, badIssuer := url.Parse(s.OIDCIssuer)
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{err != nil || !rawjson.Is(claims, '{'), `MCP_CALLER must be a JSON object of claims, like {"sub":"alice"}`},
		{(s.OIDCIssuer == "") != (s.OIDCAudience == ""), "MCP_OIDC_ISSUER and MCP_OIDC_AUDIENCE go together: set both or neither"},
		{s.OIDCIssuer != "" && (badIssuer != nil || issuer.Scheme != "https" && (issuer.Scheme != "http" || !IsLoopback(issuer.Hostname()))), "MCP_OIDC_ISSUER must be an https URL"},
		{(s.TLSCert == "") != (s.TLSKey == ""), "MCP_TLS_CERT and MCP_TLS_KEY go together: set both or neither"},
		{(s.RoleClaim == "") != (len(s.Roles) == 0), "MCP_ROLE_CLAIM and MCP_ROLES go together: set both or neither"},
		{slices.Contains(s.Roles, "none"), "MCP_ROLES must not hold none, which PostgreSQL reads as the login role"},
		{strings.ContainsAny(s.BearerToken, " \t\r\n"), "MCP_BEARER_TOKEN must not contain white space"},
	} {
		if rule.broken {
			problems = append(problems, errors.New(rule.message))
		}
	}
	return problems
}

// CheckExposure refuses to put the database on a network by accident.
func (s *Settings) CheckExposure() error {
	if IsLoopback(s.Host) {
		return nil
	}
	var problems []error
	if !s.Authenticates() && !s.AllowAnonymous {
		problems = append(problems, fmt.Errorf("MCP_HOST=%s listens beyond loopback with no authentication: set MCP_BEARER_TOKEN, MCP_TOKENS_FILE, "+
			"or MCP_OIDC_ISSUER and MCP_OIDC_AUDIENCE; or, to let anyone in, MCP_ALLOW_ANONYMOUS=true", s.Host))
	}
	if s.DatabaseURL == Embedded && os.Getenv("DATABASE_URL") == "" {
		problems = append(problems, fmt.Errorf("MCP_HOST=%s listens beyond loopback, so DATABASE_URL must be set: to your database, or to %s", s.Host, Embedded))
	}
	return errors.Join(problems...)
}

// IsEmbedded reports whether tools use the embedded database.
func (s *Settings) IsEmbedded() bool { return s.DatabaseURL == Embedded }

// OwnerURL is the connection for migrations.
func (s *Settings) OwnerURL() string { return cmp.Or(s.MigrateURL, s.DatabaseURL) }

// Authenticates reports whether HTTP requests need a token.
func (s *Settings) Authenticates() bool {
	return s.BearerToken != "" || s.TokensFile != "" || s.OIDCIssuer != ""
}

// URL is the server's address, without a path, as a client on this machine reaches it.
func (s *Settings) URL(port int) string {
	scheme, host := "http", s.Host
	if s.TLSCert != "" {
		scheme = "https"
	}
	if address, err := netip.ParseAddr(host); err == nil && address.IsUnspecified() {
		host = "127.0.0.1"
	}
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(port))
}

// IsLoopback reports whether a host's name or address is this machine's own.
func IsLoopback(host string) bool {
	if strings.EqualFold(host, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && address.IsLoopback()
}
