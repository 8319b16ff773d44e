package command

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/doctor"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/protocol"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/stdio"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/web"
)

func (a *app) makeServe(command *cobra.Command) {
	flags := command.Flags()
	overHTTP := flags.Bool("http", false, "serve Streamable HTTP on MCP_HOST and MCP_PORT")
	flags.Bool("stdio", false, "serve one client on standard input and output (the default)")
	migrateFirst := flags.Bool("migrate", false, "apply pending migrations first")
	flags.BoolVar(&a.ReadOnly, "read-only", false, "leave out every tool that writes")
	a.toolsetsFlag(command, "serve only these `toolsets`, with commas between them")
	command.MarkFlagsMutuallyExclusive("http", "stdio")
	command.RunE = a.run(func(ctx context.Context, command *cobra.Command, _ []string) error {
		// A call leaves so little behind that a heap of Go's smallest size is collected too often.
		// These bytes are never touched, so they take no memory.
		defer runtime.KeepAlive(make([]byte, 4<<20))
		tools, err := service.New(a.Options)
		if err != nil {
			return err
		}
		if *overHTTP {
			return a.serveHTTP(ctx, command, tools, *migrateFirst)
		}
		server, _, err := a.start(ctx, tools, *migrateFirst)
		if err != nil {
			return err
		}
		return stdio.Serve(ctx, server, a.localCaller("stdio"), os.Stdin, os.Stdout)
	})
}

func (a *app) localCaller(credential string) *caller.Caller {
	return caller.New(credential, []byte(a.Settings.Caller), a.Settings.TrustHost)
}

func (a *app) serveHTTP(ctx context.Context, command *cobra.Command, tools *service.Service, migrateFirst bool) error {
	if err := a.Settings.CheckExposure(); err != nil {
		return err
	}
	listener, url, err := web.Listen(ctx, a.Settings)
	if err != nil {
		return err
	}
	defer listener.Close()
	server, ready, err := a.start(ctx, tools, migrateFirst)
	if err != nil {
		return err
	}
	routes, err := web.New(server, ready)
	if err != nil {
		return err
	}
	command.Printf("Serving %s at %s/mcp\n", diag.Count(tools.ToolCount(), "tool"), url)
	command.Println("They use", a.databaseInWords()+".")
	command.Println("To connect, give a client that URL, or paste in what `bin/server config CLIENT` prints. Ctrl-C stops the server.")
	return routes.Serve(ctx, listener)
}

func (a *app) databaseInWords() string {
	config, err := migrate.ParseURL(a.toolURL)
	if a.embedded != nil || err != nil {
		return "the embedded database, since DATABASE_URL names no other"
	}
	return "the database " + config.Database + " on " + config.Host
}

// start does not wait for a database of the user's own, which may be down.
func (a *app) start(ctx context.Context, tools *service.Service, migrateFirst bool) (_ *protocol.Server, ready func(context.Context) error, _ error) {
	if err := a.connect(ctx, tools); err != nil {
		return nil, nil, err
	}
	var unmigrated atomic.Bool
	if migrateFirst && a.embedded == nil {
		err := a.migrateUp(ctx)
		if !isOutage(err) && err != nil {
			return nil, nil, err
		}
		unmigrated.Store(err != nil)
	}
	go func() {
		if unmigrated.Load() {
			unmigrated.Store(!a.migrateWhenReachable(ctx))
		}
		a.warnAtStart(ctx, tools)
	}()
	server := protocol.New(tools, cmp.Or(a.Settings.ListenURL, a.toolURL))
	a.cleanups = append(a.cleanups, func() error {
		server.Stop()
		return nil
	})
	return server, func(ctx context.Context) error {
		if unmigrated.Load() {
			return errors.New("not migrated yet")
		}
		return tools.DB.Ready(ctx)
	}, nil
}

// isOutage tells a database that cannot be reached from one that refuses the login.
func isOutage(err error) bool {
	const cannotConnectNow = "57P03"
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	return errors.As(err, new(*pgconn.ConnectError)) && (!refused || refusal.Code == cannotConnectNow)
}

func (a *app) migrateUp(ctx context.Context) error {
	schema, err := a.schema()
	if err != nil {
		return err
	}
	found, err := schema.Up(ctx, a.ownerURL)
	if err == nil {
		for _, entry := range found.With(migrate.Pending) {
			a.Log.Info("applied a migration", "name", entry.Name)
		}
	}
	return err
}

func (a *app) migrateWhenReachable(ctx context.Context) bool {
	a.Log.Warn("the database cannot be reached, and will be migrated when it can")
	for {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(time.Second):
		}
		if err := a.migrateUp(ctx); !isOutage(err) {
			if err != nil {
				a.Log.Error("the migrations failed, so this server will not become ready", "error", err)
			}
			return err == nil
		}
	}
}

func (a *app) warnAtStart(ctx context.Context, tools *service.Service) {
	if a.embedded != nil {
		return
	}
	doctor.Exam{Service: tools, ToolURL: a.toolURL, OwnerURL: a.ownerURL}.AtStart(ctx, func(finding doctor.Finding) {
		if finding.Level != doctor.OK && ctx.Err() == nil {
			a.Log.Warn(finding.What, "fix", finding.Fix)
		}
	})
	a.Log.Debug("checked the database")
}
