// Package catalog reads what a migrated database knows about its types, relations and routines.
package catalog

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// Catalog holds objects by OID. The JSON names of its fields are those in catalog.sql.
type Catalog struct {
	Types       map[uint32]*Type
	Relations   map[uint32]*Relation
	Routines    map[uint32]*Routine
	Schemas     []string
	Constraints []contract.Constraint
}

// Object is what types, relations and routines have in common.
type Object struct {
	Schema, Name string
	// Extension is set for an extension's member.
	Extension bool
}

// Qualified is the name as SQL takes it.
func (o Object) Qualified() string { return sqltext.Identifier(o.Schema, o.Name) }

// BuiltIn is set for PostgreSQL's own objects.
func (o Object) BuiltIn() bool { return o.Schema == "pg_catalog" || o.Schema == "information_schema" }

// Users is set for the user's own objects. The others differ between versions, so nothing in gen/ may depend on their details.
func (o Object) Users() bool { return !o.BuiltIn() && !o.Extension }

// Type is a row of pg_type.
type Type struct {
	Object
	Kind, Delimiter, Comment string
	Base, Element, Relation  uint32
	Modifier                 int32
	Labels                   []string
	// Checks are the trees of a domain's constraints.
	Checks []string
	// HasDefault is set for a domain with a default.
	HasDefault bool
}

// Relation is a table, view, sequence or composite type.
type Relation struct {
	Object
	Kind                         string
	Columns                      []*Column
	RowSecurity, SecurityInvoker bool
	// Inherited is set when it has children that are not partitions, which may allow nulls where it does not.
	Inherited bool
	// Definition is a view's tree. Policies and Checks are expressions' trees, and Checks include those of indexes.
	Definition       string
	Policies, Checks []string
	Triggers         []Trigger
	HasRules         bool
}

// Trigger is a trigger and the events that fire it, as pg_trigger.tgtype's bits.
type Trigger struct {
	Name    string
	Routine uint32
	Events  int
}

// Column is a row of pg_attribute.
type Column struct {
	Number                       int
	Name, Comment                string
	Type                         uint32
	Modifier                     int32
	NotNull, Identity, InPrimary bool
	// Default is a tree.
	Default string
}

// Routine is a row of pg_proc.
type Routine struct {
	Object
	Language, Arguments       string
	SecurityDefiner, Volatile bool
	Procedure                 bool
	// Source is its text, and Body its tree when it is written with BEGIN ATOMIC or RETURN.
	Source, Body string
	Inputs       []string
	// Outputs are its OUT parameters.
	Outputs []string
	Returns uint32
}

//go:embed catalog.sql
var catalogQuery string

// Read loads the catalog in one query.
func Read(ctx context.Context, conn *pgx.Conn) (*Catalog, error) {
	var document []byte
	if err := conn.QueryRow(ctx, catalogQuery).Scan(&document); err != nil {
		return nil, fmt.Errorf("reading the catalog: %w", err)
	}
	catalog := &Catalog{}
	return catalog, json.Unmarshal(document, catalog)
}

// Column returns the column with that number, or nil.
func (r *Relation) Column(number int) *Column {
	if i := slices.IndexFunc(r.Columns, func(c *Column) bool { return c.Number == number }); i >= 0 {
		return r.Columns[i]
	}
	return nil
}

// IsView is set for a plain view.
func (r *Relation) IsView() bool { return r.Kind == "v" }

// IsTable is set for a plain or partitioned table, the only relations that enforce NOT NULL.
func (r *Relation) IsTable() bool { return r.Kind == "r" || r.Kind == "p" }

// IsQueryable is set for the user's own tables and views.
func (r *Relation) IsQueryable() bool {
	return r.Users() && r.Kind != "c" && r.Kind != "S" && !slices.Contains(migrate.Bookkeeping, r.Name)
}
