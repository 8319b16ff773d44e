package service

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/database"
)

func errorCode(failed *failure.Error) string {
	if failed == nil {
		return ""
	}
	return string(failed.Code)
}

// record writes the audit line, and counts the call.
func (s *Service) record(ctx context.Context, request *Request, r *Result, err error, took time.Duration) {
	outcome, level := "ok", slog.LevelInfo
	switch {
	case err == nil:
	case errors.Is(err, ErrAsked):
		outcome = "asked"
	case errors.Is(err, context.Canceled):
		outcome = "cancelled"
	default:
		switch outcome = string(r.Failure.Code); r.Failure.Code {
		case failure.Internal, failure.OutcomeUnknown, failure.Unavailable:
			level = slog.LevelError
		default:
		}
	}
	s.Metrics.Called(request.Tool.Name, outcome, took)
	handler := s.Log.Handler()
	if !handler.Enabled(ctx, level) {
		return
	}
	line := slog.NewRecord(time.Now(), level, request.Method, 0)
	line.AddAttrs(slog.String("tool", request.Tool.Name), slog.String("caller", request.Caller.Credential))
	if request.Caller.Subject != "" {
		line.AddAttrs(slog.String("sub", request.Caller.Subject))
	}
	line.AddAttrs(slog.String("outcome", outcome), slog.Int64("rows", r.Rows), slog.Duration("duration", took.Round(time.Microsecond)))
	if s.Settings.LogArguments {
		line.AddAttrs(slog.String("arguments", string(redacted(nil, request.Arguments))))
	}
	if r.Failure != nil {
		line.AddAttrs(details(r.Failure)...)
	}
	_ = handler.Handle(ctx, line)
}

// details leaves out the messages that quote a value, since a value may be a password.
func details(failed *failure.Error) (attributes []slog.Attr) {
	if failed.ID != "" {
		attributes = append(attributes, slog.String("id", failed.ID))
	}
	refusal, refused := errors.AsType[*database.Refusal](failed.Cause)
	switch {
	case refused && (failed.Code == failure.InvalidArguments || failed.Code == failure.Rejected || refusal.Code[:2] == "22"):
		attributes = append(attributes, slog.String("sqlstate", refusal.Code))
	case refused:
		attributes = append(attributes, slog.String("sqlstate", refusal.Code), slog.String("error", refusal.Message))
	case failed.Cause != nil:
		attributes = append(attributes, slog.String("error", failed.Cause.Error()))
	}
	return attributes
}

// RecordRefused writes the audit line of a request for something that does not exist, or that the caller may not use.
func (s *Service) RecordRefused(method, name string, who *caller.Caller) {
	const longest = 100
	s.Log.Warn(method, "tool", name[:min(len(name), longest)], "caller", who.Credential, "sub", who.Subject, "outcome", "unknown")
}

func redacted(dst, value []byte) []byte {
	const longest = 1000
	if text, err := rawjson.Unquote(value); err == nil && contract.SecretName.MatchString(text) && (text[0] == '{' || text[0] == '[') {
		return append(dst, `"[redacted]"`...)
	}
	if !rawjson.Is(value, '{') && !rawjson.Is(value, '[') {
		return append(dst, value[:min(len(value), longest)]...)
	}
	dst = append(dst, value[0])
	start := len(dst)
	separate := func() bool {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		return len(dst) < 4*longest
	}
	for element := range rawjson.Elements(value) {
		if !separate() {
			break
		}
		dst = redacted(dst, element)
	}
	for name, member := range rawjson.Members(value) {
		if !separate() {
			break
		}
		if dst = append(rawjson.AppendString(dst, name[:min(len(name), longest)]), ':'); contract.SecretName.Match(name) {
			member = []byte(`"[redacted]"`)
		}
		dst = redacted(dst, member)
	}
	return append(dst, value[len(value)-1])
}
