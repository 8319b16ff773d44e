package tooltest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/scratch"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/database"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
)

// Run gives each case a copy of the seeded database. Its error is for a failure that is no case's own.
func Run(ctx context.Context, options service.Options, cases []*Case, done func(c *Case, problems []string)) (err error) {
	schema, err := migrate.Load(options.Project.Files)
	if err != nil {
		return err
	}
	server, err := scratch.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close(ctx)) }()
	template, err := server.Seeded(ctx, schema)
	if err != nil {
		return err
	}
	options.Log = slog.New(slog.DiscardHandler)
	for _, c := range cases {
		fresh, err := server.Create(ctx, template.Name)
		if err != nil {
			return err
		}
		problems, err := c.run(ctx, options, fresh.URL, server.ToolURL(fresh))
		if err != nil {
			problems = []string{err.Error()}
		}
		const mostShown = 20
		if len(problems) > mostShown {
			problems = append(problems[:mostShown], fmt.Sprintf("and %d more differences", len(problems)-mostShown))
		}
		done(c, problems)
		if err := server.Drop(ctx, fresh.Name); err != nil {
			return err
		}
	}
	return nil
}

func (c *Case) run(ctx context.Context, options service.Options, ownerURL, toolURL string) (problems []string, err error) {
	if c.given != "" {
		if err := migrate.Exec(ctx, ownerURL, c.given); err != nil {
			return nil, fmt.Errorf("given: %w", err)
		}
	}
	if options.DB, err = database.Open(database.Options{URL: toolURL, Timeout: options.Settings.Timeout, Log: options.Log}); err != nil {
		return nil, err
	}
	defer options.DB.Close()
	tools, err := service.New(options)
	if err != nil {
		return nil, err
	}
	who := caller.New("test", c.caller, false)
	tool, err := tools.Lookup(who, c.call)
	if refusal, ok := errors.AsType[*failure.Error](err); ok {
		return c.judge(refusal, nil), nil
	}
	if err != nil {
		return nil, err
	}
	result := tools.Call(ctx, &service.Request{
		Method: "test", Tool: tool, Caller: who, Arguments: c.with, Confirm: func(context.Context, service.Question) error { return nil },
	})
	return c.judge(result.Failure, result.JSON), nil
}

func (c *Case) judge(failed *failure.Error, result []byte) []string {
	switch {
	case failed == nil && c.wantError != "":
		return []string{"want the error " + c.wantError, fmt.Sprintf("got the result %.500s", result)}
	case failed == nil && c.want != nil:
		return differences("", c.want, result)
	case failed == nil, c.wantError != "" && strings.HasPrefix(failed.Error(), strings.TrimSpace(c.wantError)):
		return nil
	}
	problems := []string{"want a result", "got the error  " + failed.Error()}
	if c.wantError != "" {
		problems[0] = "want the error " + c.wantError
	}
	if failed.Cause != nil {
		problems = append(problems, "because of     "+failed.Cause.Error())
	}
	return problems
}
