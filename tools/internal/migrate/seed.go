package migrate

import (
	"context"
	"database/sql"
	"errors"
	"path"

	"github.com/jackc/pgx/v5/pgconn"
)

// Seed runs each seed file that this database has not had yet, and returns their names.
func (s *Set) Seed(ctx context.Context, url string) (names []string, err error) {
	if len(s.Seeds) == 0 {
		return nil, nil
	}
	err = alone(ctx, url, func(db *sql.DB) error {
		done, err := pairs(ctx, db, "SELECT name, checksum FROM sqlcarte_ledger")
		if err != nil {
			return err
		}
		for _, seed := range s.Seeds {
			name := "seed " + path.Base(seed.File.Path)
			if done[name] != "" {
				continue
			}
			err := inTransaction(ctx, db, func(tx *sql.Tx) error {
				if _, err := tx.ExecContext(ctx, "INSERT INTO sqlcarte_ledger VALUES ($1, $2)", name, seed.Checksum()); err != nil {
					return err
				}
				return execute(ctx, tx, seed.Up)
			})
			if err != nil {
				return err
			}
			names = append(names, seed.File.Path)
		}
		return nil
	})
	return names, err
}

// CreateRoles runs the roles files. They run at every start, so a role that exists is no error.
func (s *Set) CreateRoles(ctx context.Context, url string) error {
	const duplicateObject = "42710"
	if len(s.Roles) == 0 {
		return nil
	}
	return alone(ctx, url, func(db *sql.DB) error {
		for _, script := range s.Roles {
			for _, statement := range script.Up {
				_, err := db.ExecContext(ctx, statement.Text())
				if refusal, ok := errors.AsType[*pgconn.PgError](err); err != nil && (!ok || refusal.Code != duplicateObject) {
					return located(err, statement)
				}
			}
		}
		return nil
	})
}
