// Package embedded is the private database that a project has until it is given a DATABASE_URL.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sqlcarte/sqlcarte/tools/internal/cluster"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
)

// Users' data folders hold these names, so they are fixed.
const (
	databaseName = "sqlcarte"
	toolRole     = "sqlcarte_app"
)

// Database is one process's share in the embedded database.
type Database struct{ *cluster.Cluster }

// Open starts or joins the database in dir. It does not migrate it.
func Open(ctx context.Context, dir string, schema *migrate.Set) (*Database, error) {
	joined, err := cluster.Join(ctx, dir, cluster.Options{})
	if err != nil {
		return nil, fmt.Errorf("the embedded database: %w", err)
	}
	d := &Database{joined}
	if err = d.create(ctx); err == nil {
		err = schema.CreateRoles(ctx, d.OwnerURL())
	}
	if err != nil {
		return nil, errors.Join(err, d.Leave())
	}
	return d, nil
}

func (d *Database) create(ctx context.Context) error {
	const duplicateDatabase, uniqueViolation = "42P04", "23505"
	conn, err := migrate.Connect(ctx, d.URL(cluster.Superuser, "postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var exists bool
	if err := conn.QueryRow(ctx, "SELECT count(*) > 0 FROM pg_database WHERE datname = $1", databaseName).Scan(&exists); err != nil || exists {
		return err
	}
	_, err = conn.Exec(ctx, "CREATE DATABASE "+databaseName+" TEMPLATE template0")
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && (refusal.Code == duplicateDatabase || refusal.Code == uniqueViolation) {
		return nil
	}
	return err
}

// OwnerURL is the connection for migrations.
func (d *Database) OwnerURL() string { return d.URL(cluster.Superuser, databaseName) }

// ToolURL connects as a role that is neither superuser nor owner, so row policies apply.
func (d *Database) ToolURL() string { return d.URL(toolRole, databaseName) }

// Prepare migrates and seeds the database, and lets the tools' role use all of it.
func (d *Database) Prepare(ctx context.Context, schema *migrate.Set, log *slog.Logger) error {
	found, err := schema.Up(ctx, d.OwnerURL())
	if errors.Is(err, migrate.ErrEdited) {
		return fmt.Errorf("%w to the embedded database: undo the edit and add a new migration, or stop every server and run make reset, which deletes its rows", err)
	}
	if err != nil {
		return err
	}
	for _, unknown := range found.With(migrate.Unknown) {
		log.Warn("the embedded database has a migration that this binary does not; make reset starts afresh", "name", unknown.Name)
	}
	if _, err := schema.Seed(ctx, d.OwnerURL()); err != nil {
		return err
	}
	return migrate.GrantToolRole(ctx, d.OwnerURL(), toolRole, true)
}
