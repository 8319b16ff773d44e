package service

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"golang.org/x/time/rate"

	"github.com/sqlcarte/sqlcarte/tools/internal/arguments"
	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/database"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/result"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/telemetry"
)

// Request is one use of a tool.
type Request struct {
	// Method is the MCP method, for the log and traces.
	Method    string
	Tool      *Tool
	Caller    *caller.Caller
	Arguments []byte
	// Denied, when set, fails the call before anything else is looked at.
	Denied error
	// Confirm asks the person. It is needed only for a tool with @confirm.
	Confirm func(context.Context, Question) error
	Trace   telemetry.Parent
}

// Result is a call's outcome. Its bytes are valid until Release.
type Result struct {
	result.Writer
	// Failure is nil when the call succeeded.
	Failure *failure.Error

	service   *Service
	statement database.Statement
	prepared  *preparedTool
	markdown  []byte
}

// Text is the result's text content.
func (r *Result) Text() []byte {
	switch {
	case r.Failure != nil:
		return []byte(r.Failure.Error())
	case r.markdown != nil:
		return r.markdown
	}
	return r.JSON
}

// AppendText appends Text as a JSON string.
func (r *Result) AppendText(dst []byte) []byte {
	if r.Failure != nil || r.markdown != nil {
		return rawjson.AppendString(dst, r.Text())
	}
	return rawjson.AppendJSONText(dst, r.JSON)
}

var results = sync.Pool{New: func() any { return new(Result) }}

// Release lets a later call use the result's memory.
func (r *Result) Release() {
	const largestKept = 1 << 20
	if cap(r.JSON) <= largestKept {
		*r = Result{Writer: result.Writer{JSON: r.JSON[:0]}}
		results.Put(r)
	}
}

// Call runs a tool, and writes its one log line.
func (s *Service) Call(ctx context.Context, request *Request) *Result {
	start, r := time.Now(), results.Get().(*Result)
	ctx, span := s.Traces.StartCall(ctx, request.Trace, request.Method, request.Tool.Name)
	err := s.call(ctx, request, r)
	if err != nil {
		r.Rows, r.Failure = 0, s.explain(err, request.Tool)
	}
	s.record(ctx, request, r, err, time.Since(start))
	span.End(errorCode(r.Failure))
	return r
}

// call is the whole path of a call.
func (s *Service) call(ctx context.Context, request *Request, r *Result) (err error) {
	defer recoverInto(&err)
	tool, who := request.Tool, request.Caller
	if request.Denied != nil {
		return request.Denied
	}
	if err := s.admit(who); err != nil {
		return err
	}
	role, err := s.roleOf(who)
	if err != nil {
		return err
	}
	if r.prepared, err = tool.prepared(); err != nil {
		return err
	}
	values, err := r.prepared.decoder.Decode(request.Arguments, who.Claims)
	if err != nil {
		return err
	}
	// No connection is held yet, so no transaction waits for the person.
	if tool.Confirm != "" {
		if err := request.Confirm(ctx, question(tool, who, role, values)); err != nil {
			return err
		}
	}
	transaction := database.Transaction{Writes: tool.Writes, Primary: tool.Primary, Timeout: tool.timeout, Claims: who.Claims, Role: role}
	if tool.IsGo() {
		return s.callGo(ctx, tool, transaction, values, r)
	}
	r.service, r.Plan, r.statement = s, r.prepared.plan, database.Statement{Transaction: transaction, Name: tool.Name}
	if err := tool.Run(ctx, contract.NewCall(values, (*sender)(r))); err != nil {
		return err
	}
	if tool.Markdown {
		r.markdown = result.Markdown(tool.Query, r.JSON)
	}
	return nil
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

// sender receives the statement from sqlc's method.
type sender Result

func (r *sender) Send(ctx context.Context, sql string, values []pgtype.Text) error {
	if !r.statement.Writes {
		// With a LIMIT, PostgreSQL never makes the rows past the cap. A write is drained instead, because it must run in full.
		prepared := r.prepared
		prepared.limitOnce.Do(func() {
			prepared.limited = "SELECT * FROM (\n" + sql + "\n) AS result LIMIT " + strconv.Itoa(prepared.plan.RowLimit())
		})
		sql = prepared.limited
	}
	r.statement.SQL, r.statement.Arguments = sql, values
	span := r.service.Traces.StartQuery(ctx, r.statement.Name, sql)
	err := r.service.DB.Run(ctx, &r.statement, &r.Writer)
	if refusal, ok := errors.AsType[*database.Refusal](err); ok {
		span.End(refusal.Code)
	} else if err != nil {
		span.End(string(failure.From(err).Code))
	} else {
		span.End("")
	}
	return err
}

func (s *Service) admit(who *caller.Caller) error {
	if s.limiters == nil {
		return nil
	}
	limiter, known := s.limiters.Get(who.Identity())
	if !known {
		limiter = rate.NewLimiter(rate.Limit(s.Settings.RateLimit), int(math.Ceil(s.Settings.RateLimit)))
		if earlier, raced, _ := s.limiters.PeekOrAdd(who.Identity(), limiter); raced {
			limiter = earlier
		}
	}
	if !limiter.Allow() {
		return failure.Newf(failure.Busy, "This caller may make %g calls a second. Nothing was changed; wait, and try again.", s.Settings.RateLimit)
	}
	return nil
}

func (s *Service) roleOf(who *caller.Caller) (string, error) {
	if s.Settings.RoleClaim == "" {
		return "", nil
	}
	role, _ := rawjson.Unquote(arguments.Claim(who.Claims, s.Settings.RoleClaim))
	if !slices.Contains(s.Settings.Roles, role) {
		return "", failure.Newf(failure.Forbidden, "The caller's %q claim is missing, or names no role that may use this server.", s.Settings.RoleClaim)
	}
	return role, nil
}
