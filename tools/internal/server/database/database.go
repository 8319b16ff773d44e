// Package database runs statements: one round trip for a read, and for a write a second that commits
// only once the result has been accepted.
package database

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
)

// Options say where the database is.
type Options struct {
	URL, ReplicaURL string
	// Timeout is the one that most statements have. Connections keep it as their default.
	Timeout time.Duration
	// Revive, when set, is called when the primary cannot be reached.
	Revive func(context.Context) error
	Log    *slog.Logger
}

// DB is the primary's pool, and any replica's.
type DB struct {
	primary, replica *pool
	options          Options
	// replicaBackAt is when, in Unix nanoseconds, a failed replica is next tried. It is 0 while the replica works.
	replicaBackAt atomic.Int64
}

// Transaction is who a statement runs as, and under what limits.
type Transaction struct {
	Writes, Primary bool
	Timeout         time.Duration
	Claims          []byte
	Role            string
}

// Statement is one call's SQL.
type Statement struct {
	Transaction
	// Name stands for SQL in each connection's cache, so one name must always have the same SQL.
	Name      string
	SQL       string
	Arguments []pgtype.Text
}

// Receiver takes a result as it arrives. An error from any method fails the call, and rolls a write back.
type Receiver interface {
	// Reset comes before each attempt.
	Reset()
	// Columns comes only when the statement was parsed anew.
	Columns(fields []pgproto3.FieldDescription) error
	// Wants is asked before each row, with its size on the wire. A row that is not wanted is never held in memory.
	Wants(size int) bool
	Row(dataRow []byte) error
	// Finish gets the number of rows that PostgreSQL reports.
	Finish(count int64) error
}

// Refusal is an error from PostgreSQL. The transaction has been rolled back.
type Refusal struct {
	*pgconn.PgError
	// Binding is set when it came before the statement began to run, as one about a parameter's value does.
	Binding bool
	// stale is set when a cached statement no longer fits the schema.
	stale bool
}

// lostError is a connection that failed when it is certain that nothing was committed.
type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

// Open connects to nothing yet, so it works while the database is down.
func Open(options Options) (db *DB, err error) {
	db = &DB{options: options}
	if db.primary, err = newPool("DATABASE_URL", options.URL, options.Timeout); err != nil {
		return nil, err
	}
	if options.ReplicaURL != "" {
		if db.replica, err = newPool("DATABASE_REPLICA_URL", options.ReplicaURL, options.Timeout); err != nil {
			return nil, err
		}
	}
	return db, nil
}

// Close waits until every abandoned statement has been cancelled.
func (db *DB) Close() {
	db.primary.close()
	if db.replica != nil {
		db.replica.close()
	}
}

// outageLimit is how long a call keeps trying a database that cannot be reached.
const outageLimit = 4200 * time.Millisecond

// Run runs a statement until it succeeds, fails for good, or its time is up. A write is sent again
// only when it is certain not to have been committed.
func (db *DB) Run(ctx context.Context, statement *Statement, receiver Receiver) error {
	const mostStaleRetries = 1
	start := time.Now()
	budget := budget{deadline: start.Add(statement.Timeout), giveUp: start.Add(outageLimit)}
	for attempt, staleRetries, outage := 0, 0, false; ; attempt++ {
		pool := db.primary
		if attempt == 0 && !statement.Writes && !statement.Primary && db.tryReplica() {
			pool = db.replica
		}
		receiver.Reset()
		err := db.attempt(ctx, pool, budget, statement, receiver)
		refusal, _ := errors.AsType[*Refusal](err)
		lost, isLost := errors.AsType[lostError](err)
		switch {
		case pool == db.replica && db.replicaFailed(err, isLost):
			continue
		case isLost:
			if !outage && !errors.As(lost, new(connectError)) {
				// The outage began just now, however long the statement had run.
				budget.giveUp = time.Now().Add(outageLimit)
			}
			outage = true
			db.revive(ctx, lost)
			if isPermanent(lost) || !pause(ctx, attempt, budget.first()) {
				return errUnavailable.Because(lost)
			}
		case refusal != nil && refusal.stale && staleRetries < mostStaleRetries:
			staleRetries++
		case refusal != nil && isContention(refusal.Code):
			if !pause(ctx, attempt, budget.deadline) {
				return errContended.Because(refusal)
			}
		default:
			return err
		}
	}
}

func (db *DB) attempt(ctx context.Context, pool *pool, budget budget, statement *Statement, receiver Receiver) error {
	if pool == db.replica {
		budget.giveUp, budget.impatient = time.Now().Add(min(replicaPatience, statement.Timeout/2)), true
	}
	lease, err := pool.acquire(ctx, budget)
	if err != nil {
		return err
	}
	err = lease.conn.run(ctx, budget.deadline, statement, receiver)
	pool.release(lease, errors.As(err, new(lostError)))
	return err
}

func (db *DB) revive(ctx context.Context, lost lostError) {
	if db.options.Revive != nil && errors.As(lost, new(connectError)) {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = db.options.Revive(ctx)
	}
}

// budget is a call's time. giveUp applies only while the database cannot be reached, unless impatient is set.
type budget struct {
	deadline, giveUp time.Time
	impatient        bool
}

func (b budget) first() time.Time {
	if b.giveUp.Before(b.deadline) {
		return b.giveUp
	}
	return b.deadline
}

// pause waits before another attempt, and reports whether there is time for one.
func pause(ctx context.Context, attempt int, until time.Time) bool {
	const longest = 250 * time.Millisecond
	wait := rand.N(min(longest, 2*time.Millisecond<<min(attempt, 10)))
	if time.Until(until) < wait+10*time.Millisecond {
		return false
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}

func isContention(code string) bool {
	const serializationFailure, deadlock = "40001", "40P01"
	return code == serializationFailure || code == deadlock
}

// isPermanent is set for a wrong password or database name, which waiting will not mend.
func isPermanent(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (refusal.Code[:2] == "28" || refusal.Code[:2] == "3D")
}

var (
	errUnavailable = failure.New(failure.Unavailable, "The database cannot be reached. Nothing was changed; try again shortly.")
	errBusy        = failure.New(failure.Busy, "The server has too many calls waiting. Nothing was changed; try again shortly.")
	errContended   = failure.New(failure.Busy, "Other transactions kept conflicting with this one. Nothing was changed; try again.")
	errUnknown     = failure.New(failure.OutcomeUnknown, "The connection was lost while the change was being committed. Check whether it was made before you try again.")
	// ErrTimeout is a call that ran out of time before anything was committed.
	ErrTimeout = failure.New(failure.Timeout, "The call took too long and was stopped. Nothing was changed; ask for less, or try again.")
)
