// Package tools is what a project's generated code and hand-written tools import.
//
// A server is [Main] and the generated [Project]. [Func] adds a tool that SQL alone cannot be.
package tools

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/command"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/gotool"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

// Main runs the server's commands for a project, and exits.
func Main(project Project, goTools ...Tool) { terminal.Main(command.Root(&project, goTools)) }

type (
	// Tool is a hand-written tool.
	Tool = gotool.Tool
	// Spec names and describes a hand-written tool.
	Spec = gotool.Spec
)

// Func makes a tool of a function. In and Out are structs, whose fields are its arguments and its result.
//
// The tags json and description name and describe a field. On an argument, min, max, pattern, enum, default
// and example mean what they do in @param, and caller what @caller does. A pointer is optional.
func Func[In, Out any](spec Spec, function func(context.Context, In) (Out, error)) Tool {
	return gotool.New(spec, function)
}

// Transact runs work in a transaction that has the claims, role and timeout of the tool's call.
// ctx must be the one that the tool's function was given.
func Transact(ctx context.Context, work func(context.Context, pgx.Tx) error) error {
	return gotool.Transact(ctx, work)
}

// Code is the first word of a failed call's text.
type Code = failure.Code

// The codes with which a hand-written tool can fail.
const (
	InvalidArguments = failure.InvalidArguments
	NotFound         = failure.NotFound
	Conflict         = failure.Conflict
	Rejected         = failure.Rejected
	Forbidden        = failure.Forbidden
	Busy             = failure.Busy
	Unavailable      = failure.Unavailable
)

// Fail returns an error whose sentence the model sees. The text of any other error goes to the log only.
func Fail(code Code, sentence string) error { return failure.New(code, sentence) }
