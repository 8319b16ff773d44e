package database

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Transact runs work in a pgx transaction on the primary, with the same caller and limits as a statement has.
// work may do more than SQL, so it is never run twice.
func (db *DB) Transact(ctx context.Context, t Transaction, work func(context.Context, pgx.Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	deadline, _ := ctx.Deadline()
	budget := budget{deadline: deadline, giveUp: time.Now().Add(outageLimit)}
	for attempt := 0; ; attempt++ {
		err := db.transactOnce(ctx, budget, &t, work)
		lost, isLost := errors.AsType[lostError](err)
		if !isLost {
			return err
		}
		if db.revive(ctx, lost); isPermanent(lost) || !pause(ctx, attempt, budget.first()) {
			return errUnavailable.Because(lost)
		}
	}
}

func (db *DB) transactOnce(ctx context.Context, budget budget, t *Transaction, work func(context.Context, pgx.Tx) error) (err error) {
	lease, err := db.primary.acquire(ctx, budget)
	if err != nil {
		return err
	}
	c := lease.conn
	defer func() {
		c.spoiled = c.pg.IsClosed() || c.pg.SyncConn(ctx) != nil
		db.primary.release(lease, errors.As(err, new(lostError)))
	}()
	options := pgx.TxOptions{AccessMode: pgx.ReadOnly}
	if t.Writes {
		options.BeginQuery = c.beginWrite()
	}
	tx, err := lease.pooled.BeginTx(ctx, options)
	if err != nil {
		return lostError{err}
	}
	defer func() { _ = tx.Rollback(ctx) }()
	if sql, values := c.preamble(t); sql != "" {
		err = c.pg.ExecParams(ctx, sql, values, nil, nil, nil).Read().Err
	}
	if err == nil {
		err = work(ctx, tx)
	}
	if err == nil {
		if err = tx.Commit(ctx); err != nil && t.Writes && c.pg.IsClosed() {
			return errUnknown.Because(err)
		}
	}
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return ErrTimeout
	case err != nil && c.pg.IsClosed() && ctx.Err() == nil:
		return errUnavailable.Because(err)
	case refused && isContention(refusal.Code):
		return errContended.Because(err)
	case refused:
		return &Refusal{PgError: refusal}
	}
	return err
}
