package migrate

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/pressly/goose/v3"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
)

// ErrEdited means that a migration has changed since it ran.
var ErrEdited = errors.New("was edited after it was applied")

func (s *Set) provider(db *sql.DB) (*goose.Provider, error) {
	var migrations []*goose.Migration
	for _, migration := range s.Migrations {
		migrations = append(migrations, goose.NewGoMigration(migration.Version,
			step(migration, migration.Up, migration.record), step(migration, migration.Down, migration.forget)))
	}
	return goose.NewProvider(goose.DialectPostgres, db, nil, goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))
}

func step(migration Migration, statements []diag.Span, after func(context.Context, session) error) *goose.GoFunc {
	run := func(ctx context.Context, on session) error {
		if err := execute(ctx, on, statements); err != nil {
			return err
		}
		return after(ctx, on)
	}
	if !migration.NoTransaction {
		return &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error { return run(ctx, tx) }}
	}
	return &goose.GoFunc{RunDB: func(ctx context.Context, db *sql.DB) error {
		conn, err := db.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		return run(ctx, conn)
	}}
}

// plainly drops goose's wrapping from an error that already has its position.
func plainly(err error) error {
	if diagnostic, ok := errors.AsType[diag.Diagnostic](err); ok {
		return diagnostic
	}
	return err
}

// Up applies the pending migrations, and returns the state that it found.
func (s *Set) Up(ctx context.Context, url string) (found Status, err error) {
	err = alone(ctx, url, func(db *sql.DB) error {
		if found, err = s.status(ctx, db); err != nil {
			return err
		}
		if edited := found.With(Edited); len(edited) > 0 {
			return fmt.Errorf("%s %w", edited[0].Name, ErrEdited)
		}
		if len(found.With(Pending)) == 0 {
			return nil
		}
		provider, err := s.provider(db)
		if err == nil {
			err = createLedger(ctx, db)
		}
		if err == nil {
			_, err = provider.Up(ctx)
		}
		return plainly(err)
	})
	return found, err
}

// Down undoes the last migration, and returns its name.
func (s *Set) Down(ctx context.Context, url string) (name string, err error) {
	err = alone(ctx, url, func(db *sql.DB) error {
		found, err := s.status(ctx, db)
		if err != nil {
			return err
		}
		applied := slices.DeleteFunc(found, func(entry Entry) bool { return entry.State == Pending })
		if len(applied) == 0 {
			return errors.New("no migration has been applied")
		}
		last := applied[len(applied)-1]
		name = last.Name
		switch {
		case last.State == Unknown:
			return fmt.Errorf("the database has %s, which this binary does not know: undo it with the binary that applied it", name)
		case last.State == Baseline || last.migration.Baseline:
			return fmt.Errorf("%s is a baseline, which is never migrated down", name)
		case len(last.migration.Down) == 0:
			return fmt.Errorf("%s has no -- +goose Down statements, so it cannot be undone", name)
		}
		provider, err := s.provider(db)
		if err == nil {
			err = createLedger(ctx, db)
		}
		if err == nil {
			_, err = provider.Down(ctx)
		}
		return plainly(err)
	})
	return name, err
}

// Baseline records, without running them, the migrations up to the marked one, or all when none is marked.
func (s *Set) Baseline(ctx context.Context, url string) (names []string, err error) {
	migrations := s.Migrations
	if marked := slices.IndexFunc(migrations, func(m Migration) bool { return m.Baseline }); marked >= 0 {
		migrations = migrations[:marked+1]
	}
	err = alone(ctx, url, func(db *sql.DB) error {
		found, err := s.status(ctx, db)
		if err != nil {
			return err
		}
		// A baseline that was read from this database again may replace its own record.
		if slices.ContainsFunc(found, func(entry Entry) bool { return entry.State != Pending && !entry.migration.Baseline }) {
			return errors.New("this database already has migrations on record, so it needs no baseline: see migrate status")
		}
		provider, err := s.provider(db)
		if err != nil {
			return err
		}
		// Asking for the version is what makes goose create its table.
		if _, err := provider.GetDBVersion(ctx); err != nil {
			return err
		}
		return inTransaction(ctx, db, func(tx *sql.Tx) error {
			for _, migration := range migrations {
				migration.Baseline = true
				names = append(names, migration.File.Path)
				if _, err := tx.ExecContext(ctx, `INSERT INTO goose_db_version (version_id, is_applied)
					SELECT $1::bigint, true WHERE NOT EXISTS (SELECT FROM goose_db_version WHERE version_id = $1::bigint AND is_applied)`, migration.Version); err != nil {
					return err
				}
				if err := migration.record(ctx, tx); err != nil {
					return err
				}
			}
			return nil
		})
	})
	return names, err
}
