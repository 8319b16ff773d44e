package database

import (
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

// commitGrace lets a commit that was sent just in time be answered, which is better than an unknown outcome.
const commitGrace = time.Second

// step is one statement in a round trip.
type step struct {
	// fresh is the cache entry of a statement that is being parsed in this trip.
	fresh, cached *prepared
	receiver      Receiver
}

// run sends everything before the first Sync at once. The statement is parsed after the preamble,
// so that even its first use is under the caller's role and timeout.
func (c *conn) run(ctx context.Context, deadline time.Time, statement *Statement, receiver Receiver) error {
	_ = c.socket.SetDeadline(deadline)
	stopWatching := context.AfterFunc(ctx, c.interrupt)

	var few [3]step
	steps := few[:0]
	if statement.Writes {
		// Only an explicit transaction keeps a procedure from committing, and then going on as the login role.
		steps = append(steps, c.queue(statementKey{name: c.beginWrite()}, c.beginWrite(), nil, nil))
	}
	if sql, values := c.preamble(&statement.Transaction); sql != "" {
		steps = append(steps, c.queue(statementKey{name: sql}, sql, values, nil))
	}
	var fewValues [8][]byte
	values := fewValues[:0]
	for _, argument := range statement.Arguments {
		if values = append(values, nil); argument.Valid {
			values[len(values)-1] = append([]byte{}, argument.String...)
		}
	}
	steps = append(steps, c.queue(statementKey{statement.Name, statement.Role}, statement.SQL, values, receiver))
	err := c.trip(steps, !statement.Writes)

	if !stopWatching() {
		c.spoiled = true
		return ctx.Err()
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return ErrTimeout
	case statement.Writes && !c.spoiled:
		err = c.end(ctx, deadline, err)
	}
	_ = c.socket.SetDeadline(time.Time{})
	return err
}

func (c *conn) interrupt() { _ = c.socket.SetDeadline(time.Unix(1, 0)) }

// end commits a write that has passed every check, and rolls any other back.
func (c *conn) end(ctx context.Context, deadline time.Time, failed error) error {
	_ = c.socket.SetDeadline(deadline.Add(commitGrace))
	if failed == nil {
		failed = ctx.Err()
	}
	if failed != nil {
		c.encode(&pgproto3.Query{String: "ROLLBACK"})
		if c.exchange([]step{{}}, false) != nil {
			c.spoiled = true
		}
		return failed
	}
	c.encode(&pgproto3.Query{String: "COMMIT"})
	err := c.exchange([]step{{}}, false)
	if refusal, refused := errors.AsType[*Refusal](err); err == nil || refused {
		if refused {
			refusal.Binding = false
		}
		return err
	}
	// A cancel could only make the outcome less certain.
	c.running = false
	return errUnknown.Because(errors.New(err.Error()))
}

func (c *conn) encode(message pgproto3.FrontendMessage) {
	// Encode fails only past 65,535 parameters or 1 GiB, both of which are refused long before.
	c.out, _ = message.Encode(c.out)
}

func (c *conn) queue(key statementKey, sql string, values [][]byte, receiver Receiver) step {
	s, entry := step{receiver: receiver}, &prepared{}
	if c.direct {
		if entry = c.prepared[key]; entry == nil {
			entry = &prepared{name: "sqlcarte_" + strconv.Itoa(len(c.prepared))}
			c.prepared[key] = entry
		}
	}
	if entry.valid {
		s.cached = entry
	} else {
		s.fresh = entry
		c.encode(&pgproto3.Close{ObjectType: 'S', Name: entry.name})
		c.encode(&pgproto3.Parse{Name: entry.name, Query: sql})
	}
	c.out, _ = (&pgproto3.Bind{PreparedStatement: entry.name, Parameters: values}).Encode(c.out)
	// PostgreSQL refuses a cached statement whose columns have changed, so only a new one needs describing.
	if s.fresh != nil && receiver != nil {
		c.encode(&pgproto3.Describe{ObjectType: 'P'})
	}
	c.out, _ = (&pgproto3.Execute{}).Encode(c.out)
	return s
}

func (c *conn) trip(steps []step, mayAbandon bool) error {
	c.encode(&pgproto3.Sync{})
	return c.exchange(steps, mayAbandon)
}
