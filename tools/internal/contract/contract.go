// Package contract is what the generator tells the server: each query's arguments, result and rules.
// Package tools exports these types, so their fields are promised for good.
package contract

import (
	"context"
	"io/fs"
	"time"

	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
)

// Project is everything that was generated from one project's files.
type Project struct {
	// Name is the server's name in MCP.
	Name         string
	Instructions string
	Queries      []Query
	Prompts      []Prompt
	Constraints  []Constraint
	// Files holds copies of the migrations, seeds and roles, under "schema".
	Files fs.FS
}

// Kind is the shape of a query's result.
type Kind string

// The kinds of result.
const (
	One  Kind = "one"
	Many Kind = "many"
	Exec Kind = "exec"
)

// Query is one annotated query. A zero limit means the server's default.
type Query struct {
	Name        string
	Title       string
	Description string
	Kind        Kind
	Internal    bool
	Writes      bool
	Destructive bool
	// Uncounted is set when PostgreSQL does not report how many rows the statement changes.
	Uncounted  bool
	Toolsets   []string
	Scope      string
	Confirm    string
	Empty      string
	MaxRows    int
	MaxBytes   int
	MaxChanges int
	Timeout    time.Duration
	Markdown   bool
	Resource   string
	Listen     []string
	Primary    bool
	// Params are in the order of the statement's $1, $2, …
	Params  []Param
	Columns []Column
	Needs   []Privilege
	// Run calls sqlc's method for the query.
	Run func(context.Context, *Call) error
}

// Param is one parameter of a query. Default, Enum and Example hold JSON; Min and Max hold numbers.
type Param struct {
	Name        string
	Type        pgvalue.Type
	Description string
	// Claim, when set, fills the parameter from the caller, and hides it from the model.
	Claim    string
	Optional bool
	Default  string
	Min      string
	Max      string
	Enum     []string
	Pattern  string
	Example  string
	AsString bool
}

// Column is one column of a result, or the columns that sqlc.embed nests under one name.
type Column struct {
	Name        string
	Type        pgvalue.Type
	NotNull     bool
	Description string
	Embedded    []Column
}

// Constraint is the sentence that explains a violation. Table holds the domain's name for a domain's constraint.
type Constraint struct {
	Schema   string
	Table    string
	Name     string
	Sentence string
}

// Prompt is a prompt template, with {{argument}} in its text.
type Prompt struct {
	Name        string
	Description string
	Toolsets    []string
	Scope       string
	Arguments   []PromptArgument
	Text        string
}

// PromptArgument is one argument of a prompt.
type PromptArgument struct {
	Name        string
	Description string
	Optional    bool
	Enum        []string
}
