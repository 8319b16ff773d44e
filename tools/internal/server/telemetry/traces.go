package telemetry

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// Traces sends spans to an OTLP collector. A nil Traces does nothing, at no cost.
type Traces struct {
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
}

// Parent is a client's W3C trace context.
type Parent struct{ TraceParent, TraceState string }

// NewTraces returns nil unless the standard OTEL_ variables ask for traces.
func NewTraces(ctx context.Context, service string, log *slog.Logger) (*Traces, error) {
	endpoint := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"))
	protocol := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), os.Getenv("OTEL_EXPORTER_OTLP_PROTOCOL"), "http/protobuf")
	switch kind := os.Getenv("OTEL_TRACES_EXPORTER"); {
	case strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"), kind == "none", kind == "" && endpoint == "":
		return nil, nil
	case kind != "" && kind != "otlp":
		return nil, errors.New("OTEL_TRACES_EXPORTER must be otlp or none")
	case protocol != "http/protobuf":
		return nil, errors.New("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf, which collectors take on port 4318")
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, err
	}
	about, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", service)), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("traces were not exported", "error", err) }))
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(about))
	return &Traces{provider, provider.Tracer("github.com/sqlcarte/sqlcarte")}, nil
}

// Span is an open span. The zero Span does nothing.
type Span struct{ span trace.Span }

// StartCall continues the client's trace.
func (t *Traces) StartCall(ctx context.Context, parent Parent, method, tool string) (context.Context, Span) {
	if t == nil {
		return ctx, Span{}
	}
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": parent.TraceParent, "tracestate": parent.TraceState})
	ctx, span := t.tracer.Start(ctx, method+" "+tool, trace.WithSpanKind(trace.SpanKindServer),
		trace.WithAttributes(attribute.String("mcp.method.name", method), attribute.String("gen_ai.tool.name", tool)))
	return ctx, Span{span}
}

// StartQuery covers the wait for a connection, the statement and its commit. It records no argument.
func (t *Traces) StartQuery(ctx context.Context, name, sql string) Span {
	if t == nil {
		return Span{}
	}
	_, span := t.tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(attribute.String("db.system.name", "postgresql"), attribute.String("db.query.text", sql)))
	return Span{span}
}

// End closes the span, as failed when there is an error code.
func (s Span) End(errorCode string) {
	if s.span == nil {
		return
	}
	if errorCode != "" {
		s.span.SetAttributes(attribute.String("error.type", errorCode))
		s.span.SetStatus(codes.Error, errorCode)
	}
	s.span.End()
}

// Close sends the last spans.
func (t *Traces) Close() {
	if t != nil {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		_ = t.provider.Shutdown(ctx)
	}
}
