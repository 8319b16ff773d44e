package contract

import (
	"context"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// Sender runs a statement. Each argument is PostgreSQL's text, or invalid for NULL.
type Sender interface {
	Send(ctx context.Context, sql string, arguments []pgtype.Text) error
}

// Call carries one call's validated arguments into sqlc's method, and is that method's DBTX.
// Rows go from the database straight to the result, so sqlc's method sees none.
type Call struct {
	literals []pgtype.Text
	sender   Sender
}

// NewCall returns a call that hands its statement to sender.
func NewCall(literals []pgtype.Text, sender Sender) *Call { return &Call{literals, sender} }

// Bind fills the fields of sqlc's parameter struct, given in the order of the statement's parameters.
//
// It fills only the fields whose Go type holds every value of the PostgreSQL type. The others cannot carry
// a timestamptz without an offset, or an array with nulls, so their values are sent as validated text.
func (c *Call) Bind(fields ...any) {
	for i, field := range fields {
		literal := c.literals[i]
		switch field := field.(type) {
		case *string:
			*field = literal.String
		case *bool:
			*field = literal.String == "t"
		case *int16:
			bindInteger(field, literal.String)
		case *int32:
			bindInteger(field, literal.String)
		case *int64:
			bindInteger(field, literal.String)
		}
	}
}

func bindInteger[T int16 | int32 | int64](field *T, literal string) {
	n, _ := strconv.ParseInt(literal, 10, 64)
	*field = T(n)
}

// send refuses a typed value that differs from the validated one, which an override in sqlc.yaml could cause.
func (c *Call) send(ctx context.Context, sql string, typed []any) error {
	if len(typed) != len(c.literals) {
		return fmt.Errorf("sqlc passed %d parameters where %d were generated: run make gen", len(typed), len(c.literals))
	}
	for i, value := range typed {
		if literal := c.literals[i]; literal.Valid && !carries(value, literal.String) {
			return fmt.Errorf("the %T that sqlc chose for parameter $%d cannot hold its value", value, i+1)
		}
	}
	return c.sender.Send(ctx, sql, c.literals)
}

func carries(value any, literal string) bool {
	var digits [20]byte
	switch value := value.(type) {
	case string:
		return value == literal
	case bool:
		return value == (literal == "t")
	case int16:
		return string(strconv.AppendInt(digits[:0], int64(value), 10)) == literal
	case int32:
		return string(strconv.AppendInt(digits[:0], int64(value), 10)) == literal
	case int64:
		return string(strconv.AppendInt(digits[:0], value, 10)) == literal
	}
	return true
}

// Exec implements sqlc's DBTX.
func (c *Call) Exec(ctx context.Context, sql string, typed ...any) (pgconn.CommandTag, error) {
	return pgconn.CommandTag{}, c.send(ctx, sql, typed)
}

// Query implements sqlc's DBTX.
func (c *Call) Query(ctx context.Context, sql string, typed ...any) (pgx.Rows, error) {
	return consumedRows{}, c.send(ctx, sql, typed)
}

// QueryRow implements sqlc's DBTX.
func (c *Call) QueryRow(ctx context.Context, sql string, typed ...any) pgx.Row {
	return consumedRow{c.send(ctx, sql, typed)}
}

// consumedRows has the methods that sqlc's code calls on an empty result.
type consumedRows struct{ pgx.Rows }

func (consumedRows) Next() bool { return false }
func (consumedRows) Err() error { return nil }
func (consumedRows) Close()     {}

type consumedRow struct{ err error }

func (r consumedRow) Scan(...any) error { return r.err }

// SQL returns the statement that the query's Run sends.
func SQL(query *Query) (string, error) {
	var recorded recorder
	err := query.Run(context.Background(), NewCall(make([]pgtype.Text, len(query.Params)), &recorded))
	return string(recorded), err
}

type recorder string

func (r *recorder) Send(_ context.Context, sql string, _ []pgtype.Text) error {
	*r = recorder(sql)
	return nil
}
