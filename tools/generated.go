package tools

import (
	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
)

// These are for generated code.
type (
	// Project is everything that was generated from one project's files.
	Project = contract.Project
	// Query is one annotated query.
	Query = contract.Query
	// Param is a query's parameter.
	Param = contract.Param
	// Column is a column of a query's result.
	Column = contract.Column
	// Type names a PostgreSQL type.
	Type = pgvalue.Type
	// Field is a field of a composite type.
	Field = pgvalue.Field
	// Privilege is something that a query needs to be granted.
	Privilege = contract.Privilege
	// Constraint is the sentence that explains a violation.
	Constraint = contract.Constraint
	// Prompt is a prompt template.
	Prompt = contract.Prompt
	// PromptArgument is an argument of a prompt.
	PromptArgument = contract.PromptArgument
	// Call carries a call's validated arguments into sqlc's method, and is that method's DBTX.
	Call = contract.Call
)

// The shapes of a query's result.
const (
	One  = contract.One
	Many = contract.Many
	Exec = contract.Exec
)
