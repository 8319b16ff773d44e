package migrate

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// session is a *sql.DB, *sql.Conn or *sql.Tx.
type session interface {
	ExecContext(ctx context.Context, query string, arguments ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, arguments ...any) (*sql.Rows, error)
}

func open(url string) (*sql.DB, error) {
	config, err := ParseURL(url)
	if err != nil {
		return nil, err
	}
	return stdlib.OpenDB(*config), nil
}

// ParseURL returns the settings of a single connection that also works through PgBouncer.
func ParseURL(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// pgx quotes the text, and does not find every password in a malformed one.
		return nil, errors.New("the database URL is malformed: write postgres://user:password@host:5432/database")
	}
	for name := range config.RuntimeParams {
		if strings.HasPrefix(name, "pool_") {
			delete(config.RuntimeParams, name)
		}
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 4 * time.Second
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	return config, nil
}

// Connect opens a single connection with ParseURL's settings.
func Connect(ctx context.Context, url string) (*pgx.Conn, error) {
	config, err := ParseURL(url)
	if err != nil {
		return nil, err
	}
	return pgx.ConnectConfig(ctx, config)
}

// Exec runs a script on a connection of its own.
func Exec(ctx context.Context, url, script string) error {
	conn, err := Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.PgConn().Exec(ctx, script).ReadAll()
	return err
}

// lockKey is "sqlcarte" as a number.
const lockKey = 0x73716c6361727465

// alone runs change while no other process changes the schema. The lock is a transaction's, because a
// session's lock does not survive PgBouncer. It is polled for, because a waiting statement holds a snapshot,
// and CREATE INDEX CONCURRENTLY would wait for that.
func alone(ctx context.Context, url string, change func(*sql.DB) error) error {
	db, err := open(url)
	if err != nil {
		return err
	}
	defer db.Close()
	for {
		holder, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
		if err != nil {
			return err
		}
		var locked bool
		err = holder.QueryRowContext(ctx, `SELECT pg_try_advisory_xact_lock($1::bigint)
			FROM set_config('idle_in_transaction_session_timeout', '0', true)`, int64(lockKey)).Scan(&locked)
		if locked {
			err = change(db)
		}
		_ = holder.Rollback()
		if locked || err != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func execute(ctx context.Context, on session, statements []diag.Span) error {
	for _, statement := range statements {
		if _, err := on.ExecContext(ctx, statement.Text()); err != nil {
			return located(err, statement)
		}
	}
	// A dump empties search_path, and goose would then not find its own table.
	_, err := on.ExecContext(ctx, "RESET ROLE; RESET ALL")
	return err
}

// located gives PostgreSQL's error the position of the statement, or of the word in it that PostgreSQL names.
func located(err error, statement diag.Span) error {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	text := statement.Text()
	start := sqltext.Offset(text, int(refusal.Position))
	if body := strings.Index(text, refusal.InternalQuery); refusal.Position == 0 && refusal.InternalQuery != "" && body >= 0 {
		start = body + sqltext.Offset(refusal.InternalQuery, int(refusal.InternalPosition))
	}
	at := statement.File.Span(statement.Start+start, statement.End)
	if tokens := sqltext.Lex(text[start:]); len(tokens) > 0 && start > 0 {
		at.End = at.Start + tokens[0].End()
	}
	for _, token := range sqltext.Lex(text) {
		if start, end, found := token.OddSpace(); found {
			return diag.Diagnostic{At: statement.File.Span(statement.Start+start, statement.Start+end), Cause: sqltext.OddSpaceCause, Fix: sqltext.OddSpaceFix}
		}
	}
	return diag.Diagnostic{At: at, Cause: refusal.Message, Fix: fixFor(refusal, sqltext.Lex(text))}
}

func fixFor(refusal *pgconn.PgError, statement []sqltext.Token) string {
	const undefinedObject, syntaxError, undefinedFile, notSupported, duplicateTable = "42704", "42601", "58P01", "0A000", "42P07"
	switch {
	case len(statement) > 1 && statement[1].Is("extension") && (refusal.Code == undefinedFile || refusal.Code == notSupported):
		return "install the extension on this machine, or set SQLCARTE_SCRATCH_URL to a server that has it"
	case refusal.Code == undefinedObject && strings.HasPrefix(refusal.Message, "role "):
		return fmt.Sprintf("create the role: in %s/ for throwaway and embedded databases, and by hand on any other server", RolesDir)
	case refusal.Code == duplicateTable:
		return "rename it; or, if this is a database that already has the schema, run migrate baseline"
	case refusal.Hint != "":
		return refusal.Hint
	case refusal.Detail != "":
		return refusal.Detail
	case refusal.Code == syntaxError:
		return "correct the SQL here, or end the statement before it with a semicolon"
	}
	return "correct this statement"
}
