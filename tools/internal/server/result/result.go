// Package result turns PostgreSQL's row bytes into a tool's JSON, within the tool's caps.
package result

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// Plan is what can be worked out about a query's results before any call.
type Plan struct {
	query             *contract.Query
	maxRows, maxBytes int
	cells             []cell
	rowEnd            string
	// truncatedEnd closes a :many result that was cut short.
	truncatedEnd string
}

type cell struct {
	// before is the JSON between the previous value and this one.
	before  string
	name    string
	codec   pgvalue.Codec
	notNull bool
}

// NewPlan prepares a query's results under these caps.
func NewPlan(query *contract.Query, maxRows, maxBytes int) *Plan {
	p := &Plan{query: query, maxRows: maxRows, maxBytes: maxBytes}
	p.addCells(query.Columns)
	message := "There are more rows than fit in one result. Narrow the request to see the rest."
	if query.Writes {
		message = "The change was made in full. Only the first of its rows are shown."
	}
	p.truncatedEnd = `,"truncated":true,"message":` + string(rawjson.Quote(message)) + "}"
	return p
}

// addCells keeps the JSON that no value has followed yet in rowEnd.
func (p *Plan) addCells(columns []contract.Column) {
	separator := "{"
	for _, column := range columns {
		p.rowEnd += separator + string(rawjson.Quote(column.Name)) + ":"
		if separator = ","; column.Embedded != nil {
			p.addCells(column.Embedded)
		} else {
			p.cells, p.rowEnd = append(p.cells, cell{p.rowEnd, column.Name, column.Type.Codec(), column.NotNull}), ""
		}
	}
	p.rowEnd += "}"
}

// RowLimit is how many rows a read needs to ask for. The one past the cap shows that there are more.
func (p *Plan) RowLimit() int {
	if p.query.Kind == contract.One {
		return 1
	}
	return p.maxRows + 1
}

// Writer is one call's result. It implements database.Receiver.
type Writer struct {
	Plan *Plan
	JSON []byte
	// Rows is how many rows JSON holds, or how many an :exec query changed.
	Rows int64

	truncated bool
	// roomy is the last point at which there was still room to say that the result is truncated.
	roomyEnd  int
	roomyRows int64
}

// Reset starts again, in the same memory.
func (w *Writer) Reset() {
	*w = Writer{Plan: w.Plan, JSON: w.JSON[:0]}
	if w.Plan.query.Kind == contract.Many {
		w.JSON = append(w.JSON, `{"rows":[`...)
	}
}

var errChanged = failure.New(failure.Internal, "The database's schema has changed in a way that this tool does not fit. Nothing was changed; the tool must be generated again.")

// Columns refuses a statement whose columns are no longer those of the contract.
func (w *Writer) Columns(fields []pgproto3.FieldDescription) error {
	return w.Plan.Fits(fields)
}

// Fits reports whether a statement's columns are those of the contract.
func (p *Plan) Fits(fields []pgproto3.FieldDescription) error {
	if p.query.Kind == contract.Exec {
		return nil
	}
	if len(fields) != len(p.cells) {
		return errChanged.Because(fmt.Errorf("the statement has %d columns, and the contract %d", len(fields), len(p.cells)))
	}
	for i, field := range fields {
		if cell := p.cells[i]; string(field.Name) != cell.name || !cell.codec.Accepts(field.DataTypeOID) {
			return errChanged.Because(fmt.Errorf("the column %s is now %s, with type OID %d", cell.name, field.Name, field.DataTypeOID))
		}
	}
	return nil
}

// Wants reports whether the next row could still be part of the result.
func (w *Writer) Wants(size int) bool {
	// JSON can be shorter than the wire: a bytea by a third, and stored JSON by its white space.
	const mostShrinkage, slack = 4, 16 << 10
	kind := w.Plan.query.Kind
	if kind == contract.Exec || kind == contract.One && w.Rows > 0 {
		return false
	}
	w.truncated = w.truncated || w.Rows == int64(w.Plan.maxRows) || size > mostShrinkage*(w.Plan.maxBytes-len(w.JSON))+slack
	return !w.truncated
}

// Row appends a DataRow message's values.
func (w *Writer) Row(dataRow []byte) (err error) {
	plan, json := w.Plan, w.JSON
	if len(dataRow) < 2 || int(binary.BigEndian.Uint16(dataRow)) != len(plan.cells) {
		return errChanged.Because(pgvalue.ErrShape)
	}
	if dataRow = dataRow[2:]; w.Rows > 0 {
		json = append(json, ',')
	}
	for i := range plan.cells {
		cell := &plan.cells[i]
		size := int(int32(binary.BigEndian.Uint32(dataRow)))
		json, dataRow = append(json, cell.before...), dataRow[4:]
		if size >= 0 {
			json, err = cell.codec.Append(json, dataRow[:size])
			dataRow = dataRow[size:]
		} else if json = append(json, "null"...); cell.notNull {
			err = pgvalue.ErrShape
		}
		if err != nil {
			return errChanged.Because(fmt.Errorf("the column %s: %w", cell.name, err))
		}
	}
	w.keep(append(json, plan.rowEnd...))
	return nil
}

const (
	countStart = `],"row_count":`
	wholeEnd   = `,"truncated":false}`
)

// keep takes the newest row if the whole result, with its ending, still fits.
func (w *Writer) keep(json []byte) {
	room := w.Plan.maxBytes - len(json)
	if w.Plan.query.Kind == contract.Many {
		room -= len(countStart) + len(wholeEnd)
		for rows := w.Rows + 1; rows > 0; rows /= 10 {
			room--
		}
	}
	if room < 0 {
		w.JSON, w.truncated = json[:len(w.JSON)], true
		return
	}
	w.JSON = json
	if w.Rows++; room >= len(w.Plan.truncatedEnd)-len(wholeEnd) {
		w.roomyEnd, w.roomyRows = len(json), w.Rows
	}
}

// Finish closes the JSON, or says why the call fails after all.
func (w *Writer) Finish(count int64) error {
	query := w.Plan.query
	switch {
	case query.MaxChanges > 0 && count > int64(query.MaxChanges):
		return failure.Newf(failure.Rejected, "This would change %d rows, and the tool may change at most %s. Nothing was changed; be more specific.", count, diag.Count(query.MaxChanges, "row"))
	case w.truncated && (query.Kind == contract.One || w.roomyRows == 0):
		return failure.Newf(failure.TooLarge, "The first row alone is larger than this tool's limit of %d bytes. Nothing was changed.", w.Plan.maxBytes)
	case query.Kind == contract.One && w.Rows == 0, query.Kind == contract.Exec && count == 0 && query.Empty != "":
		return failure.New(failure.NotFound, cmp.Or(query.Empty, "No row matches."))
	case query.Kind == contract.Exec:
		w.Rows, w.JSON = count, append(strconv.AppendInt(append(w.JSON, `{"rows_affected":`...), count, 10), '}')
	case query.Kind == contract.Many:
		w.finishRows()
	}
	return nil
}

func (w *Writer) finishRows() {
	end := wholeEnd
	if w.truncated {
		w.JSON, w.Rows, end = w.JSON[:w.roomyEnd], w.roomyRows, w.Plan.truncatedEnd
	}
	w.JSON = append(strconv.AppendInt(append(w.JSON, countStart...), w.Rows, 10), end...)
	if empty := w.Plan.query.Empty; w.Rows == 0 && empty != "" {
		w.JSON = append(rawjson.AppendText(append(w.JSON[:len(w.JSON)-1], `,"message":`...), empty), '}')
	}
}
