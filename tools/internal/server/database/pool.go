package database

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// MostWaiting is how many calls may wait for one pool's connections. Any more are refused as busy.
const MostWaiting = 512

const cancelPatience = 2 * time.Second

// pool is pgx's, behind a bounded queue.
type pool struct {
	conns *pgxpool.Pool
	// slots holds a token for each connection in use, so pgx's own Acquire waits only for a connection to be made.
	slots       chan struct{}
	waiting     atomic.Int64
	unreachable atomic.Bool
	// stalled is set when the server did not even answer a request to cancel.
	stalled    atomic.Bool
	abandoning sync.WaitGroup
}

type lease struct {
	pooled *pgxpool.Conn
	conn   *conn
}

// connectError is a failure to get a connection at all.
type connectError struct{ error }

func (e connectError) Unwrap() error { return e.error }

func newPool(setting, url string, timeout time.Duration) (*pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("%s has a pool_ option with a bad value", setting)
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 4 * time.Second
	}
	parameters := config.ConnConfig.RuntimeParams
	if parameters["client_encoding"] = "UTF8"; parameters["application_name"] == "" {
		parameters["application_name"] = "sqlcarte"
	}
	// For Go tools' transactions: this mode names no statement, so it works through PgBouncer.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec
	config.AfterConnect = func(ctx context.Context, opened *pgx.Conn) error {
		ctx, cancel := context.WithTimeout(ctx, config.ConnConfig.ConnectTimeout)
		defer cancel()
		return adopt(ctx, opened.PgConn(), timeout)
	}
	// A dead connection fails safely and the call is retried, so only one that a firewall may have dropped is pinged.
	config.ShouldPing = func(_ context.Context, idle pgxpool.ShouldPingParams) bool { return idle.IdleDuration > time.Minute }
	config.PingTimeout = time.Second
	conns, err := pgxpool.NewWithConfig(context.Background(), config)
	return &pool{conns: conns, slots: make(chan struct{}, config.MaxConns)}, err
}

func (p *pool) acquire(ctx context.Context, budget budget) (lease, error) {
	select {
	case p.slots <- struct{}{}:
	default:
		if err := p.wait(ctx, budget); err != nil {
			return lease{}, err
		}
	}
	until := budget.deadline
	if budget.impatient || p.unreachable.Load() {
		until = budget.first()
	}
	bounded, cancel := context.WithDeadline(ctx, until)
	pooled, err := p.conns.Acquire(bounded)
	cancel()
	if err != nil {
		<-p.slots
		if ctx.Err() != nil {
			return lease{}, ctx.Err()
		}
		p.unreachable.Store(true)
		return lease{}, lostError{connectError{err}}
	}
	if p.unreachable.Load() {
		p.unreachable.Store(false)
	}
	return lease{pooled, pooled.Conn().PgConn().CustomData()[connKey].(*conn)}, nil
}

func (p *pool) wait(ctx context.Context, budget budget) error {
	defer p.waiting.Add(-1)
	if p.waiting.Add(1) > MostWaiting {
		return errBusy
	}
	const recheck = 250 * time.Millisecond
	timer := time.NewTimer(time.Until(budget.first()))
	defer timer.Stop()
	for {
		select {
		case p.slots <- struct{}{}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case now := <-timer.C:
			if p.unreachable.Load() {
				return lostError{connectError{errors.New("no connection could be made")}}
			}
			if !now.Before(budget.deadline) {
				return errBusy
			}
			timer.Reset(min(recheck, budget.deadline.Sub(now)))
		}
	}
}

func (p *pool) release(l lease, lost bool) {
	if lost {
		// What broke one connection has most likely broken the idle ones too.
		p.conns.Reset()
		p.unreachable.Store(true)
	}
	if !l.conn.spoiled && !l.conn.changed {
		l.pooled.Release()
		<-p.slots
		return
	}
	p.abandoning.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), cancelPatience)
		defer cancel()
		// Closing alone would leave the statement running. PgBouncer passes a cancel on only while the client is connected.
		if l.conn.running {
			if err := l.conn.pg.CancelRequest(ctx); err != nil || ctx.Err() != nil {
				p.stalled.Store(true)
				p.conns.Reset()
			}
		}
		_ = l.conn.pg.Close(ctx)
		l.pooled.Release()
		<-p.slots
	})
}

func (p *pool) close() {
	p.abandoning.Wait()
	p.conns.Close()
}

// Usage is the state of the primary's pool.
type Usage struct{ Open, InUse, Waiting int }

// Usage is for metrics.
func (db *DB) Usage() Usage {
	return Usage{int(db.primary.conns.Stat().TotalConns()), len(db.primary.slots), int(db.primary.waiting.Load())}
}

// Ready reports whether the primary answers. A pool whose connections are all at work counts as ready.
func (db *DB) Ready(ctx context.Context) error {
	if p := db.primary; len(p.slots) == cap(p.slots) && !p.unreachable.Load() {
		return nil
	}
	return db.Transact(ctx, Transaction{Timeout: 2 * time.Second, Claims: []byte("{}")}, func(context.Context, pgx.Tx) error { return nil })
}
