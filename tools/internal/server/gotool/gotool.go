// Package gotool describes a Go function in the terms of a generated query, so that both take the same path.
package gotool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/arguments"
	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
)

// Spec describes a hand-written tool. Its fields mean what the tags of the same names do.
type Spec struct {
	Name        string
	Title       string
	Description string
	// Toolsets default to the tool's name.
	Toolsets []string
	Scope    string
	Confirm  string
	// ReadOnly promises that the tool changes nothing. Its transactions are then read-only.
	ReadOnly bool
	// Destructive says that it can change or remove what exists, and does not only add.
	Destructive bool
	Timeout     time.Duration
	MaxBytes    int
	// Requires names a setting without which the tool is not served.
	Requires string
}

// Handler takes validated arguments, and returns the result's JSON.
type Handler func(context.Context, []pgtype.Text) ([]byte, error)

// Tool is a hand-written tool.
type Tool struct{ definition *Definition }

// Definition is what the server needs of a Tool.
type Definition struct {
	Query    contract.Query
	Requires string
	Handle   Handler
	// Err says what is wrong with the Spec or the Go types.
	Err error
}

// Inspect opens a Tool, which users' code cannot.
func Inspect(tool Tool) *Definition {
	return cmp.Or(tool.definition, &Definition{Err: errors.New("it was not made by tools.Func")})
}

var toolName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// New derives a tool's schemas from its function's types.
func New[In, Out any](spec Spec, function func(context.Context, In) (Out, error)) Tool {
	d := &Definition{Requires: spec.Requires, Query: contract.Query{
		Name: spec.Name, Title: spec.Title, Description: spec.Description, Kind: contract.One, Toolsets: spec.Toolsets, Scope: spec.Scope,
		Confirm: spec.Confirm, Writes: !spec.ReadOnly, Destructive: spec.Destructive, Timeout: spec.Timeout, MaxBytes: spec.MaxBytes,
		Needs: []contract.Privilege{{Unseen: "Go code"}},
	}}
	if len(spec.Toolsets) == 0 {
		d.Query.Toolsets = []string{spec.Name}
	}
	inputs, inErr := fieldsOf(reflect.TypeFor[In](), 0)
	outputs, outErr := fieldsOf(reflect.TypeFor[Out](), 0)
	for _, input := range inputs {
		d.Query.Params = append(d.Query.Params, paramOf(input))
	}
	for _, output := range outputs {
		d.Query.Columns = append(d.Query.Columns, contract.Column{Name: output.Name, Type: output.Type, Description: output.Description, NotNull: !output.nullable})
	}
	_, ruleErr := arguments.NewDecoder(d.Query.Params, spec.ReadOnly)
	d.Err = errors.Join(inErr, outErr, ruleErr, check(&d.Query))
	d.Handle = func(ctx context.Context, values []pgtype.Text) ([]byte, error) {
		var in In
		for i, value := range values {
			if err := assignLiteral(reflect.ValueOf(&in).Elem().Field(inputs[i].index), inputs[i], value); err != nil {
				return nil, err
			}
		}
		out, err := function(ctx, in)
		if err != nil {
			return nil, err
		}
		return appendValue(nil, reflect.ValueOf(out)), nil
	}
	return Tool{d}
}

func check(query *contract.Query) error {
	if !toolName.MatchString(query.Name) {
		return errors.New("a name is 1 to 64 ASCII letters, digits, _ and -")
	}
	for _, match := range contract.Placeholder.FindAllStringSubmatch(query.Confirm, -1) {
		if !slices.ContainsFunc(query.Params, func(param contract.Param) bool { return param.Name == match[1] }) {
			return fmt.Errorf("its Confirm shows %s, which is no argument", match[0])
		}
	}
	return nil
}

func paramOf(input field) contract.Param {
	param := contract.Param{
		Name: input.Name, Type: input.Type, Description: input.Description, Optional: input.optional,
		Claim: input.tag.Get("caller"), Min: input.tag.Get("min"), Max: input.tag.Get("max"), Pattern: input.tag.Get("pattern"),
	}
	lookup := func(name string) *string {
		if value, ok := input.tag.Lookup(name); ok {
			return &value
		}
		return nil
	}
	arguments.SetValues(&param, lookup("default"), lookup("example"), strings.FieldsFunc(input.tag.Get("enum"), func(r rune) bool { return r == '|' }))
	return param
}

type transactKey struct{}

// Transactor runs work in a transaction.
type Transactor func(ctx context.Context, work func(context.Context, pgx.Tx) error) error

// WithTransact gives a tool's context its way to the database.
func WithTransact(ctx context.Context, transact Transactor) context.Context {
	return context.WithValue(ctx, transactKey{}, transact)
}

// Transact runs work in a transaction as the tool's caller.
func Transact(ctx context.Context, work func(context.Context, pgx.Tx) error) error {
	transact, ok := ctx.Value(transactKey{}).(Transactor)
	if !ok {
		return errors.New("tools.Transact needs the context that the tool's function was given")
	}
	return transact(ctx, work)
}
