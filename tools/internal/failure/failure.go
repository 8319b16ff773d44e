// Package failure holds the errors that a caller may see. Any other error is logged, and shown as internal.
package failure

import (
	"errors"
	"fmt"
)

// Code is the first word of a failed call's text.
type Code string

// The codes. docs/annotations.md says when each applies.
const (
	InvalidArguments Code = "invalid_arguments"
	NotFound         Code = "not_found"
	Conflict         Code = "conflict"
	Rejected         Code = "rejected"
	Forbidden        Code = "forbidden"
	NotConfirmed     Code = "not_confirmed"
	TooLarge         Code = "too_large"
	Timeout          Code = "timeout"
	Busy             Code = "busy"
	Unavailable      Code = "unavailable"
	OutcomeUnknown   Code = "outcome_unknown"
	Internal         Code = "internal"
)

// Error is a failure with a sentence that is safe to show.
type Error struct {
	Code     Code
	Sentence string
	// Cause goes to the log only.
	Cause error
	// ID finds an internal failure in the log.
	ID string
}

// New returns a failure with no cause to log.
func New(code Code, sentence string) *Error { return &Error{Code: code, Sentence: sentence} }

// Newf is New with a format.
func Newf(code Code, format string, values ...any) *Error {
	return New(code, fmt.Sprintf(format, values...))
}

// Because returns the failure with a cause for the log.
func (e *Error) Because(cause error) *Error {
	return &Error{Code: e.Code, Sentence: e.Sentence, Cause: cause}
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Sentence }

// From returns the failure in err, or an internal one that has err as its cause.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		if known.Cause == nil && err.Error() != known.Error() {
			// What a Go tool wrapped around its failure is for the log.
			return known.Because(err)
		}
		return known
	}
	return &Error{Code: Internal, Sentence: "The call failed on the server.", Cause: err}
}
