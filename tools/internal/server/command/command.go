// Package command is the commands of a project's bin/server, one file each.
package command

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/manifest"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/database"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/embedded"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/gotool"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/telemetry"
	"github.com/sqlcarte/sqlcarte/tools/internal/settings"
)

// app is what a command works with. Each step of setting it up leaves its undoing in cleanups.
type app struct {
	service.Options
	// toolURL and ownerURL are set by reach.
	toolURL, ownerURL string
	embedded          *embedded.Database
	cleanups          []func() error
}

// Root returns the commands for a project.
func Root(project *contract.Project, goTools []gotool.Tool) *cobra.Command {
	a := &app{Options: service.Options{Project: project, GoTools: goTools}}
	root := &cobra.Command{
		Use:   "server",
		Short: "Serve this project's queries as MCP tools",
		Long:  "Serve this project's queries as MCP tools. With no command, it serves over stdio.\nSettings come from the environment, and then from the project's .env.",
		Example: `  bin/server serve --http
  bin/server list
  bin/server doctor`,
	}
	a.makeServe(root)
	serve := &cobra.Command{Use: "serve", Short: "Serve the tools over stdio or HTTP", Args: cobra.NoArgs, Example: `  bin/server serve --http --toolsets billing --read-only
  DATABASE_URL=postgres://agent@db/shop bin/server serve --stdio`}
	a.makeServe(serve)
	root.AddCommand(serve, a.migrateCommand(), a.listCommand(), a.callCommand(), a.testCommand(), a.doctorCommand(),
		a.grantsCommand(), a.tokenCommand(), a.configCommand(), a.resetCommand())
	return root
}

type action func(ctx context.Context, command *cobra.Command, arguments []string) error

// run loads the settings before a command's action, and cleans up after it.
func (a *app) run(act action) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, arguments []string) error {
		dir, err := settings.ProjectDir()
		if err != nil {
			return err
		}
		if a.Settings, err = settings.Load(dir); err != nil {
			return err
		}
		a.Log = newLog(a.Settings.LogLevel)
		warnIfStale(command, dir)
		err = act(command.Context(), command, arguments)
		for _, v := range slices.Backward(a.cleanups) {
			err = errors.Join(err, v())
		}
		return err
	}
}

func newLog(level slog.Level) *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}

// warnIfStale is for the person who ran make gen, and then a server that was built before it.
func warnIfStale(command *cobra.Command, projectDir string) {
	path, _ := os.Executable()
	binary, binaryErr := os.Stat(path)
	generated, err := os.Stat(filepath.Join(projectDir, "gen", manifest.FileName))
	if binaryErr == nil && err == nil && generated.ModTime().After(binary.ModTime()) {
		command.PrintErrln("This server was built before gen/ last changed: run make server.")
	}
}

func (a *app) toolsetsFlag(command *cobra.Command, usage string) {
	command.Flags().Func("toolsets", usage, func(list string) error {
		// An empty variable in a script must not mean all of them.
		if a.Toolsets = append(a.Toolsets, settings.SplitList(list)...); a.Toolsets == nil {
			return errors.New("name at least one")
		}
		return nil
	})
}

func (a *app) schema() (*migrate.Set, error) { return migrate.Load(a.Project.Files) }

// reach finds the database, and starts it when it is the embedded one.
func (a *app) reach(ctx context.Context, migrateEmbedded bool) error {
	if !a.Settings.IsEmbedded() {
		a.toolURL, a.ownerURL = a.Settings.DatabaseURL, a.Settings.OwnerURL()
		return nil
	}
	schema, err := a.schema()
	if err != nil {
		return err
	}
	if a.embedded, err = embedded.Open(ctx, a.Settings.DataDir, schema); err != nil {
		return err
	}
	a.toolURL, a.ownerURL, a.cleanups = a.embedded.ToolURL(), a.embedded.OwnerURL(), append(a.cleanups, a.embedded.Leave)
	if !migrateEmbedded {
		return nil
	}
	return a.embedded.Prepare(ctx, schema, a.Log)
}

// connect makes a service ready for calls.
func (a *app) connect(ctx context.Context, tools *service.Service) (err error) {
	if tools.Traces, err = telemetry.NewTraces(ctx, a.Project.Name, a.Log); err != nil {
		return err
	}
	if err := a.reach(ctx, true); err != nil {
		return err
	}
	options := database.Options{URL: a.toolURL, ReplicaURL: a.Settings.ReplicaURL, Timeout: a.Settings.Timeout, Log: a.Log}
	if a.embedded != nil {
		options.Revive = a.embedded.Revive
	}
	if tools.DB, err = database.Open(options); err != nil {
		return err
	}
	a.cleanups = append(a.cleanups, func() error {
		tools.DB.Close()
		tools.Traces.Close()
		return nil
	})
	return nil
}
