package migrate

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

// Bookkeeping names the tables that record migrations. They are no part of the user's schema.
var Bookkeeping = []string{"goose_db_version", "sqlcarte_ledger"}

// The ledger holds what goose does not: each migration's checksum, and the seeds that have run.
// Users' databases have this table, so its shape is fixed.
func createLedger(ctx context.Context, on session) error {
	_, err := on.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS sqlcarte_ledger (
		name text PRIMARY KEY, checksum text NOT NULL, baseline boolean NOT NULL DEFAULT false)`)
	return err
}

func inTransaction(ctx context.Context, db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := createLedger(ctx, tx); err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func ledgerName(version int64) string { return "migration " + strconv.FormatInt(version, 10) }

func (m Migration) record(ctx context.Context, on session) error {
	_, err := on.ExecContext(ctx, `INSERT INTO sqlcarte_ledger VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET checksum = excluded.checksum, baseline = excluded.baseline`,
		ledgerName(m.Version), m.Checksum(), m.Baseline)
	return err
}

func (m Migration) forget(ctx context.Context, on session) error {
	_, err := on.ExecContext(ctx, "DELETE FROM sqlcarte_ledger WHERE name = $1", ledgerName(m.Version))
	return err
}

// State is how a migration stands in a database.
type State string

// The states. Unknown is a migration that the database has and the binary does not.
const (
	Applied  State = "applied"
	Baseline State = "baseline"
	Pending  State = "pending"
	Edited   State = "edited"
	Unknown  State = "unknown"
)

// Entry is one migration's state.
type Entry struct {
	Name      string
	State     State
	migration Migration
}

// Status lists migrations in the order of their versions.
type Status []Entry

// With returns the entries in that state.
func (s Status) With(state State) Status {
	return slices.DeleteFunc(slices.Clone(s), func(entry Entry) bool { return entry.State != state })
}

// ManagedElsewhere reports whether the migrations are all adopted, and some other tool applies them to this database.
func (s Status) ManagedElsewhere() bool {
	return len(s) > 0 && !slices.ContainsFunc(s, func(entry Entry) bool { return entry.State != Pending || !entry.migration.Adopted })
}

// Status compares the database with the migrations. Unlike goose's own, it creates nothing.
func (s *Set) Status(ctx context.Context, url string) (Status, error) {
	db, err := open(url)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	// A table in a schema that the role cannot use looks like no table, and so like no migration.
	hidden, err := pairs(ctx, db, `SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relname = 'goose_db_version' AND NOT has_table_privilege(pg_class.oid, 'SELECT') AND (pg_table_is_visible(pg_class.oid)
			OR NOT has_schema_privilege(n.oid, 'USAGE') AND strpos(current_setting('search_path'), nspname) > 0)`)
	if err != nil || len(hidden) > 0 {
		return nil, cmp.Or(err, ErrUnreadable)
	}
	return s.status(ctx, db)
}

// ErrUnreadable means that the role may not read the record of migrations.
var ErrUnreadable = errors.New("this role cannot read which migrations were applied: set DATABASE_MIGRATE_URL to the owner's connection")

func (s *Set) status(ctx context.Context, db *sql.DB) (Status, error) {
	applied, err := pairs(ctx, db, `SELECT DISTINCT ON (version_id) version_id::text, is_applied::text
		FROM goose_db_version WHERE version_id > 0 ORDER BY version_id, id DESC`)
	if err != nil {
		return nil, err
	}
	checksums, err := pairs(ctx, db, "SELECT name, CASE WHEN baseline THEN 'baseline ' ELSE '' END || checksum FROM sqlcarte_ledger")
	if err != nil {
		return nil, err
	}
	var status Status
	for _, migration := range s.Migrations {
		entry, version := Entry{migration.File.Path, Edited, migration}, strconv.FormatInt(migration.Version, 10)
		switch recorded := checksums[ledgerName(migration.Version)]; {
		case applied[version] != "true":
			entry.State = Pending
		case recorded == "" || recorded == migration.Checksum():
			entry.State = Applied
		case recorded == "baseline "+migration.Checksum():
			entry.State = Baseline
		}
		status = append(status, entry)
		delete(applied, version)
	}
	// A baseline stands for whatever goose had applied before it.
	var covered int64
	if marked := slices.IndexFunc(s.Migrations, func(m Migration) bool { return m.Baseline }); marked >= 0 {
		covered = s.Migrations[marked].Version
	}
	for version, isApplied := range applied {
		if number, _ := Version(version); isApplied == "true" && number > covered {
			status = append(status, Entry{ledgerName(number), Unknown, Migration{Version: number}})
		}
	}
	slices.SortFunc(status, func(a, b Entry) int { return cmp.Compare(a.migration.Version, b.migration.Version) })
	return status, nil
}

// pairs reads two columns into a map, which is empty when the table does not exist yet.
func pairs(ctx context.Context, on session, query string) (map[string]string, error) {
	const undefinedTable = "42P01"
	found := map[string]string{}
	rows, err := on.QueryContext(ctx, query)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		return found, nil
	}
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var key, value string
		if err := rows.Scan(&key, &value); err != nil {
			return nil, err
		}
		found[key] = value
	}
	return found, rows.Err()
}
