// Package doctor checks a deployment, and says how to mend what it finds. It changes nothing.
package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/auth"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/updates"
	"github.com/sqlcarte/sqlcarte/tools/internal/settings"
)

// Level is how bad a finding is.
type Level string

// The levels.
const (
	OK   Level = "ok"
	Warn Level = "warn"
	Fail Level = "FAIL"
)

// Finding is one check's result. Any but an OK one has a Fix.
type Finding struct {
	Level     Level
	What, Fix string
}

// Exam is a deployment to check.
type Exam struct {
	Service           *service.Service
	ToolURL, OwnerURL string
}

type reporter func(Finding)

// check reports a failure, and otherwise that the subject is in order.
func (report reporter) check(subject string, err error, fix string) bool {
	if err != nil {
		report(Finding{Fail, fmt.Sprintf("%s: %v", subject, err), fix})
	} else {
		report(Finding{OK, subject, ""})
	}
	return err == nil
}

// AtStart makes the checks that are quick enough for every start.
func (e Exam) AtStart(ctx context.Context, report func(Finding)) {
	e.withConnection(ctx, report, func(conn *pgx.Conn) {
		e.checkRoles(ctx, conn, report)
		e.checkMigrations(ctx, func(finding Finding) {
			// A role with only what grants printed cannot read the record of migrations, and should not.
			if finding.Level == Fail || finding.Fix != fixUnreadable {
				report(finding)
			}
		})
	})
}

// Full makes every check.
func (e Exam) Full(ctx context.Context, report func(Finding)) {
	e.checkSettings(ctx, report)
	e.withConnection(ctx, report, func(conn *pgx.Conn) {
		e.checkMigrations(ctx, report)
		e.checkRoles(ctx, conn, report)
		e.checkTools(ctx, conn, report)
		if channels := e.Service.Channels(); len(channels) > 0 {
			listener, err := updates.Listen(ctx, cmp.Or(e.Service.Settings.ListenURL, e.ToolURL), channels)
			if reporter(report).check("notifications for @listen", err, "set DATABASE_LISTEN_URL to a direct connection to the primary") {
				_ = listener.Close(ctx)
			}
		}
	})
	if url := e.Service.Settings.ReplicaURL; url != "" {
		replica, err := migrate.Connect(ctx, url)
		if reporter(report).check("connection to the replica", err, "correct DATABASE_REPLICA_URL, or start the replica; until then reads go to the primary") {
			_ = replica.Close(ctx)
		}
	}
}

func (e Exam) checkSettings(ctx context.Context, report reporter) {
	s := e.Service.Settings
	report.check("settings", s.CheckExposure(), "set that in .env or the environment")
	if s.TLSCert != "" {
		_, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
		report.check("TLS certificate", err, "point MCP_TLS_CERT and MCP_TLS_KEY at a matching pair of PEM files")
	}
	if s.TokensFile != "" {
		_, err := auth.New(s, e.Service.Log)
		report.check("tokens file", err, "correct MCP_TOKENS_FILE, or create the file with bin/server token NAME")
	}
	if s.OIDCIssuer != "" {
		report.check("OIDC issuer", auth.Discover(ctx, s.OIDCIssuer), "set MCP_OIDC_ISSUER to exactly the iss claim of its tokens, and check that it is up")
	}
	if settings.IsLoopback(s.Host) {
		return
	}
	if s.AllowedHosts == nil {
		report(Finding{Warn, "the server listens beyond loopback, but answers only requests for localhost", "set MCP_ALLOWED_HOSTS to the names that clients use"})
	}
	if s.Secret == "" && slices.ContainsFunc(e.Service.Tools, func(tool *service.Tool) bool { return tool.Confirm != "" }) {
		report(Finding{Warn, "one replica would refuse another's confirmations", "give every replica the same random MCP_SECRET"})
	}
}

func (e Exam) withConnection(ctx context.Context, report reporter, examine func(*pgx.Conn)) {
	const oldestVersion = 140000
	conn, err := migrate.Connect(ctx, e.ToolURL)
	if !report.check("connection to the database", err, "check DATABASE_URL's host, port, database, user and password, and that PostgreSQL is up") {
		return
	}
	defer conn.Close(ctx)
	var version int
	if err := conn.QueryRow(ctx, "SELECT current_setting('server_version_num')::int").Scan(&version); err == nil && version < oldestVersion {
		report(Finding{Fail, fmt.Sprintf("the database runs PostgreSQL %d", version/10000), "upgrade it to 14 or later"})
	}
	examine(conn)
}
