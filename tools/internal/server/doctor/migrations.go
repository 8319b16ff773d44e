package doctor

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
)

const (
	insufficientPrivilege = "42501"
	fixUnreadable         = "to check them too, set DATABASE_MIGRATE_URL to the owner's connection"
)

func (e Exam) checkMigrations(ctx context.Context, report reporter) {
	schema, err := migrate.Load(e.Service.Project.Files)
	var status migrate.Status
	if err == nil {
		status, err = schema.Status(ctx, e.OwnerURL)
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == insufficientPrivilege || errors.Is(err, migrate.ErrUnreadable) {
		report(Finding{Warn, "this role cannot read which migrations were applied", fixUnreadable})
		return
	}
	if status.ManagedElsewhere() {
		report(Finding{OK, "migrations are left to the project that they were adopted from", ""})
		return
	}
	fixPending := "run bin/server migrate up"
	if len(status.With(migrate.Pending)) == len(status) {
		fixPending = "run bin/server migrate baseline if the database already has this schema, and otherwise bin/server migrate up"
	}
	inOrder := true
	for _, entry := range status {
		switch entry.State {
		case migrate.Pending:
			report(Finding{Fail, "the migration " + entry.Name + " is pending", fixPending})
		case migrate.Edited:
			report(Finding{Fail, "the migration " + entry.Name + " was edited after it was applied", "undo the edit, and put the change in a new migration; for a baseline that was read anew, run bin/server migrate baseline"})
		case migrate.Unknown:
			report(Finding{Warn, "the database is ahead of this binary: it has " + entry.Name, "deploy the build that has that migration"})
		default:
			continue
		}
		inOrder = false
	}
	if inOrder {
		report.check("migrations", err, "check DATABASE_MIGRATE_URL")
	}
}
