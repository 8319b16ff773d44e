package command

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/cluster"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
)

func (a *app) migrateCommand() *cobra.Command {
	parent := &cobra.Command{
		Use: "migrate", Short: "Apply or inspect the migrations that this binary holds", Args: cobra.NoArgs,
		Example: "  DATABASE_URL=postgres://owner@db/shop bin/server migrate up",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("usage: server migrate up|down|status|seed|baseline")
		},
	}
	add := func(name, short, nothing string, change func(context.Context, *migrate.Set) (lines []string, err error)) {
		parent.AddCommand(&cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: a.run(func(ctx context.Context, command *cobra.Command, _ []string) error {
			schema, err := a.schema()
			if err == nil {
				err = a.reach(ctx, false)
			}
			if err != nil {
				return err
			}
			const insufficientPrivilege = "42501"
			lines, err := change(ctx, schema)
			if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == insufficientPrivilege {
				err = fmt.Errorf("%w: set DATABASE_MIGRATE_URL to the owner's connection", err)
			}
			if len(lines) == 0 && err == nil {
				lines = []string{nothing}
			}
			for _, line := range lines {
				command.Println(line)
			}
			return err
		})})
	}
	add("up", "Apply the pending migrations", "No migration is pending.", a.up)
	add("down", "Undo the last migration", "", func(ctx context.Context, schema *migrate.Set) ([]string, error) {
		name, err := schema.Down(ctx, a.ownerURL)
		return labelled("undone", []string{name}, err)
	})
	add("status", "Show each migration's state", "There are no migrations.", func(ctx context.Context, schema *migrate.Set) ([]string, error) {
		status, err := schema.Status(ctx, a.ownerURL)
		return statusLines(status), err
	})
	add("seed", "Run the seed files that this database has not had", "No seed file is pending.", func(ctx context.Context, schema *migrate.Set) ([]string, error) {
		names, err := schema.Seed(ctx, a.ownerURL)
		return labelled("seeded", names, err)
	})
	add("baseline", "Record that an existing database already has the baseline, without running it", "There are no migrations.",
		func(ctx context.Context, schema *migrate.Set) ([]string, error) {
			names, err := schema.Baseline(ctx, a.ownerURL)
			return labelled("baseline", names, err)
		})
	return parent
}

func (a *app) up(ctx context.Context, schema *migrate.Set) ([]string, error) {
	found, err := schema.Up(ctx, a.ownerURL)
	if errors.Is(err, migrate.ErrEdited) {
		return nil, fmt.Errorf("%w: undo the edit, and put the change in a new migration", err)
	}
	var names []string
	for _, entry := range found.With(migrate.Pending) {
		names = append(names, entry.Name)
	}
	lines, err := labelled("applied", names, err)
	return append(lines, statusLines(found.With(migrate.Unknown))...), err
}

func labelled(label string, names []string, err error) (lines []string, _ error) {
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		lines = append(lines, fmt.Sprintf("%-9s %s", label, name))
	}
	return lines, nil
}

func statusLines(status migrate.Status) (lines []string) {
	remarks := map[migrate.State]string{migrate.Edited: " (changed since it was applied)", migrate.Unknown: " (the database is ahead of this binary)"}
	for _, entry := range status {
		lines = append(lines, fmt.Sprintf("%-9s %s%s", entry.State, entry.Name, remarks[entry.State]))
	}
	return lines
}

func (a *app) resetCommand() *cobra.Command {
	return &cobra.Command{
		Use: "reset", Short: "Replace the embedded database with a fresh, seeded one", Args: cobra.NoArgs, Example: "  make reset",
		RunE: a.run(func(ctx context.Context, command *cobra.Command, _ []string) error {
			if !a.Settings.IsEmbedded() {
				return errors.New("reset is for the embedded database, and DATABASE_URL names another: nothing was changed")
			}
			if err := cluster.Remove(a.Settings.DataDir); err != nil {
				return err
			}
			if err := a.reach(ctx, true); err != nil {
				return err
			}
			command.Println("The embedded database is fresh.")
			return nil
		}),
	}
}
