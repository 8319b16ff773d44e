package service

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/database"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/gotool"
)

// callGo holds a hand-written tool to its timeout even when it ignores its context.
func (s *Service) callGo(ctx context.Context, tool *Tool, transaction database.Transaction, values []pgtype.Text, r *Result) error {
	ctx, cancel := context.WithTimeout(ctx, tool.timeout)
	defer cancel()
	ctx = gotool.WithTransact(ctx, func(ctx context.Context, work func(context.Context, pgx.Tx) error) error {
		return s.DB.Transact(ctx, transaction, work)
	})
	var json []byte
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer recoverInto(&err)
		json, err = tool.handle(ctx, values)
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	// Unlike a statement, Go code cannot be rolled back, so these say nothing that might be untrue.
	switch timedOut := errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil; {
	case timedOut && tool.Writes:
		return failure.New(failure.OutcomeUnknown, "The call took too long and was given up. Check whether its change was made before you try again.")
	case timedOut:
		return database.ErrTimeout
	case err != nil:
		return err
	case len(json) > tool.maxBytes:
		return failure.Newf(failure.TooLarge, "The tool has run, but its result is larger than its limit of %d bytes.", tool.maxBytes)
	}
	r.JSON, r.Rows = append(r.JSON[:0], json...), 1
	return nil
}
