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
	if c.Given != "" {
		if err := migrate.Exec(ctx, ownerURL, c.Given); err != nil {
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
	who := caller.New("test", c.Caller, false)
	tool, err := tools.Lookup(who, c.Call)
	if refusal, ok := errors.AsType[*failure.Error](err); ok {
		return c.Judge(refusal.Error(), nil), nil
	}
	if err != nil {
		return nil, err
	}
	result := tools.Call(ctx, &service.Request{
		Method: "test", Tool: tool, Caller: who, Arguments: c.With, Confirm: func(context.Context, service.Question) error { return nil },
	})
	if result.Failure == nil {
		return c.Judge("", result.JSON), nil
	}
	if problems = c.Judge(result.Failure.Error(), nil); problems != nil && result.Failure.Cause != nil {
		problems = append(problems, "because of     "+result.Failure.Cause.Error())
	}
	return problems, nil
}

// Judge says what is wrong with a call's error text or, when that is empty, its result.
func (c *Case) Judge(errorText string, result []byte) []string {
	switch {
	case errorText == "" && c.wantError != "":
		return []string{"want the error " + c.wantError, fmt.Sprintf("got the result %.500s", result)}
	case errorText == "" && c.want != nil:
		return differences("", c.want, result)
	case errorText == "", c.wantError != "" && strings.HasPrefix(errorText, strings.TrimSpace(c.wantError)):
		return nil
	case c.wantError == "":
		return []string{"want a result", "got the error  " + errorText}
	}
	return []string{"want the error " + c.wantError, "got the error  " + errorText}
}
