package database

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	// mostDrained is how much of a read's unwanted rows is worth reading past to keep its connection.
	mostDrained = 8 << 20
	// longestError cuts an error that quotes a huge value.
	longestError = 32 << 10
	largestKept  = 256 << 10
)

// reply is the progress of one round trip.
type reply struct {
	steps []step
	// bound is set once the current step has its parameters.
	bound   bool
	drained int
	failed  error
}

// exchange sends what is queued, and reads up to ReadyForQuery. With mayAbandon, it may instead stop early
// and spoil the connection, once the receiver wants no more.
func (c *conn) exchange(steps []step, mayAbandon bool) error {
	c.running = true
	_, err := c.socket.Write(c.out)
	if c.out = c.out[:0]; cap(c.out) > largestKept {
		c.out = nil
	}
	r := reply{steps: steps}
	for err == nil {
		var header []byte
		if header, err = c.in.Peek(5); err != nil {
			break
		}
		kind, size := header[0], int(binary.BigEndian.Uint32(header[1:]))-4
		_, _ = c.in.Discard(len(header))
		switch {
		case kind == 'Z':
			if _, err = c.in.Discard(size); err == nil {
				// What came after it would be hidden from pgx's own reader.
				c.running, c.changed = false, c.changed || c.in.Buffered() > 0
				return r.failed
			}
		case kind != 'D':
			err = c.control(&r, kind, size)
		case len(r.steps) > 0 && r.steps[0].receiver != nil && r.failed == nil && r.steps[0].receiver.Wants(size):
			var row []byte
			if row, err = c.read(size); err == nil {
				r.failed = r.steps[0].receiver.Row(row)
			}
		default:
			if r.drained += size; mayAbandon && r.drained > mostDrained {
				if c.spoiled = true; r.failed == nil {
					r.failed = steps[len(steps)-1].receiver.Finish(0)
				}
				return r.failed
			}
			_, err = c.in.Discard(size)
		}
	}
	if c.spoiled = true; errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	return lostError{err}
}

// read returns the next bytes, which are valid until the next read.
func (c *conn) read(size int) ([]byte, error) {
	if size > c.in.Size() {
		body := make([]byte, size)
		_, err := io.ReadFull(c.in, body)
		return body, err
	}
	body, err := c.in.Peek(size)
	_, _ = c.in.Discard(len(body))
	return body, err
}

// control handles every message but a row. Its error means that the connection is lost.
func (c *conn) control(r *reply, kind byte, size int) error {
	if kind == 'E' {
		return c.readError(r, size)
	}
	if kind != 'S' && (len(r.steps) == 0 || strings.IndexByte("2TnC", kind) < 0) {
		_, err := c.in.Discard(size)
		return err
	}
	body, err := c.read(size)
	if err != nil {
		return err
	}
	switch kind {
	case 'S':
		name, _, _ := bytes.Cut(body, []byte{0})
		c.changed = c.changed || c.direct && slices.Contains(watchedSettings, string(name))
	case '2':
		r.bound = true
	case 'T', 'n':
		var description pgproto3.RowDescription
		if kind == 'T' {
			err = description.Decode(body)
		}
		r.failed = r.steps[0].receiver.Columns(description.Fields)
	case 'C':
		r.complete(body)
	}
	return err
}

func (r *reply) complete(tag []byte) {
	done := r.steps[0]
	r.steps, r.bound = r.steps[1:], false
	if r.failed != nil {
		return
	}
	if done.fresh != nil {
		done.fresh.valid = true
	}
	if done.receiver != nil {
		count, _ := strconv.ParseInt(string(tag[bytes.LastIndexByte(tag, ' ')+1:len(tag)-1]), 10, 64)
		r.failed = done.receiver.Finish(count)
	}
}

func (c *conn) readError(r *reply, size int) error {
	body, err := c.read(min(size, longestError))
	if err != nil {
		return err
	}
	var response pgproto3.ErrorResponse
	if err := response.Decode(append(bytes.Clone(body), 0, 0)); err != nil {
		return err
	}
	if _, err := c.in.Discard(size - len(body)); err != nil {
		return err
	}
	refusal := &Refusal{PgError: pgconn.ErrorResponseToPgError(&response), Binding: !r.bound}
	// A standby refuses BEGIN READ WRITE. After a failover, a new connection may find the primary.
	onStandby := refusal.Routine == "call_bool_check_hook" && refusal.Code == "0A000"
	if len(refusal.Code) != 5 || refusal.SeverityUnlocalized != "ERROR" || onStandby {
		// PgBouncer's own errors have no unlocalized severity, and it closes the connection after each.
		c.running = false
		return refusal.PgError
	}
	if class := refusal.Code[:2]; len(r.steps) > 0 && r.steps[0].cached != nil && !r.bound && (class == "0A" || class == "42" || class == "26") {
		r.steps[0].cached.valid, refusal.stale = false, true
	}
	r.failed = refusal
	return nil
}
