package database

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
)

const connKey = "sqlcarte"

// conn speaks the extended query protocol on a connection that pgx made.
// pgx's own reader holds each message whole, which a 100 MB cell must not be.
type conn struct {
	pg     *pgconn.PgConn
	socket net.Conn
	in     *bufio.Reader
	out    []byte

	// direct is unset behind a pooler, where nothing outlives a transaction: no setting, and no named statement.
	direct bool
	// timeout is the session's statement_timeout, on a direct connection.
	timeout time.Duration
	// readOnlyByChoice is set when the DBA made the role or the database read-only, which is never overridden.
	readOnlyByChoice bool
	// hadCaller is set once any claims have been sent, from when every transaction states its own.
	hadCaller bool
	prepared  map[statementKey]*prepared

	// spoiled is set when the connection is in an unknown state, and running while a statement may still be at work.
	spoiled, running bool
	// changed is set when it can finish this call but must not have another, as when a function altered a watched setting.
	changed bool
}

// The role is in the key because schema privileges are checked only when a statement is parsed.
type statementKey struct{ name, role string }

type prepared struct {
	name  string
	valid bool
}

// outputSettings fix the text that package pgvalue reads. TimeZone, search_path and the order of day and month
// stay as the database has them, so the DBA's SQL means what it does in psql.
var outputSettings = [][2]string{{"DateStyle", "ISO"}, {"IntervalStyle", "postgres"}, {"extra_float_digits", "1"}, {"bytea_output", "hex"}}

// watchedSettings are those that PostgreSQL reports, and that a function must not change for later calls.
var watchedSettings = []string{"DateStyle", "IntervalStyle", "TimeZone", "client_encoding", "default_transaction_read_only", "search_path"}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

func adopt(ctx context.Context, pg *pgconn.PgConn, timeout time.Duration) error {
	c := &conn{pg: pg, socket: pg.Conn(), in: bufio.NewReaderSize(pg.Conn(), 64<<10), timeout: timeout, prepared: map[statementKey]*prepared{}}
	results, err := pg.Exec(ctx, "SELECT pg_backend_pid(), current_setting('default_transaction_read_only')").ReadAll()
	if err != nil {
		return err
	}
	// A pooler makes up the process id that it gives its clients.
	row := results[0].Rows[0]
	c.direct, c.readOnlyByChoice = string(row[0]) == strconv.FormatUint(uint64(pg.PID()), 10), string(row[1]) == "on"
	if c.direct {
		var script strings.Builder
		for _, setting := range slices.Concat(outputSettings, [][2]string{
			{"default_transaction_read_only", "on"}, {"request.jwt.claims", caller.Nobody},
			{"statement_timeout", milliseconds(timeout)}, {"idle_in_transaction_session_timeout", milliseconds(timeout)},
		}) {
			fmt.Fprintf(&script, "SET %s = '%s';", setting[0], setting[1])
		}
		if _, err := pg.Exec(ctx, script.String()).ReadAll(); err != nil {
			return err
		}
		// This stops a statement whose server was killed. Some platforms refuse the setting.
		if _, err := pg.Exec(ctx, "SET client_connection_check_interval = '1s'").ReadAll(); err != nil && !errors.As(err, new(*pgconn.PgError)) {
			return err
		}
	}
	pg.CustomData()[connKey] = c
	return pg.SyncConn(ctx)
}

// preamble returns the statement that gives a transaction its caller and limits, or "" when the session's defaults do.
func (c *conn) preamble(t *Transaction) (sql string, values [][]byte) {
	c.hadCaller = c.hadCaller || string(t.Claims) != caller.Nobody || t.Role != ""
	if c.direct && !c.hadCaller && t.Timeout == c.timeout {
		return "", nil
	}
	values = append(make([][]byte, 0, 3), t.Claims)
	variant := 0
	if !c.direct || t.Timeout != c.timeout {
		variant, values = withTimeout, append(values, []byte(milliseconds(t.Timeout)))
	}
	if t.Role != "" {
		variant, values = variant|withRole, append(values, []byte(t.Role))
	}
	if !c.direct {
		if variant |= withOutput; !t.Writes {
			variant |= withReadOnly
		}
	}
	return preambles[variant], values
}

const (
	withTimeout = 1 << iota
	withRole
	withOutput
	withReadOnly
	variants
)

var preambles = func() (all [variants]string) {
	for variant := range all {
		sql, next := "SELECT pg_catalog.set_config('request.jwt.claims', $1, true)", 2
		set := func(name, value string) { sql += fmt.Sprintf(", pg_catalog.set_config('%s', %s, true)", name, value) }
		if variant&withTimeout != 0 {
			set("statement_timeout", "$2")
			set("idle_in_transaction_session_timeout", "$2")
			next++
		}
		if variant&withRole != 0 {
			set("role", "$"+strconv.Itoa(next))
		}
		if variant&withOutput != 0 {
			for _, setting := range outputSettings {
				set(setting[0], "'"+setting[1]+"'")
			}
		}
		if variant&withReadOnly != 0 {
			set("transaction_read_only", "'on'")
		}
		all[variant] = sql
	}
	return all
}()

func (c *conn) beginWrite() string {
	if c.direct && !c.readOnlyByChoice {
		return "BEGIN READ WRITE"
	}
	return "BEGIN"
}
