package protocol

import (
	"bytes"
	"context"
	"encoding/json"
	"runtime/debug"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/telemetry"
)

// CallerHeader is the HTTP header in which a trusted host sends its user's claims.
const CallerHeader = "Sqlcarte-Caller"

// Exchange is one message on its way to a reply.
type Exchange struct {
	// ErrorCode is the JSON-RPC error that Finish replied with, or 0.
	ErrorCode int

	server  *Server
	ctx     context.Context
	peer    *Peer
	message *Message
	batch   []*Exchange
	ticket  *flight

	who *caller.Caller
	// denied is set when the message carries claims that it may not.
	denied error
	// failed replaces the error that mcp-go would make of a handler's.
	failed *rpcError
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *Exchange { return ctx.Value(exchangeKey{}).(*Exchange) }

// Begin does what must happen in the order of arrival, and never waits. It returns nil when no reply is due.
func (s *Server) Begin(ctx context.Context, peer *Peer, message *Message) *Exchange {
	e := &Exchange{server: s, ctx: ctx, peer: peer, message: message}
	switch {
	case message.batch != nil:
		for _, part := range message.batch {
			if exchange := s.Begin(ctx, peer, part); exchange != nil {
				e.batch = append(e.batch, exchange)
			}
		}
		if e.batch == nil {
			return nil
		}
	case message.refusal != nil:
	case message.isAnswer:
		peer.Session.deliver(message)
		return nil
	case message.id == nil:
		if message.is("notifications/cancelled") {
			s.inFlight.cancel(peer, rawjson.Member(message.params, "requestId"))
		}
		return nil
	default:
		e.identify()
		s.attend(peer, message)
		e.ctx, e.ticket = s.inFlight.add(ctx, peer, message)
	}
	return e
}

// Finish returns the reply, which is empty for a request that the client has cancelled.
// Its memory is taken only once the call has ended, so a call that waits holds none.
func (e *Exchange) Finish() (reply *Buffer) {
	if e.batch != nil {
		return e.finishBatch()
	}
	defer func() {
		if cause := recover(); cause != nil {
			e.server.Service.Log.Error("a request failed", "panic", cause, "stack", string(debug.Stack()))
			reply = e.refuse(&rpcError{mcp.INTERNAL_ERROR, "internal: The request failed on the server."})
		}
		if e.server.inFlight.remove(e.ticket) {
			reply.Bytes = reply.Bytes[:0]
		}
	}()
	if e.message.refusal != nil {
		return e.refuse(e.message.refusal)
	}
	if refusal := e.checkHeaders(); refusal != nil {
		return e.refuse(refusal)
	}
	if tool := e.shortcutTool(); tool != nil {
		return e.shortcut(tool)
	}
	return e.throughMCPGo()
}

func (e *Exchange) refuse(refusal *rpcError) *Buffer {
	e.ErrorCode = refusal.code
	return &Buffer{Bytes: refusal.appendTo(nil, e.message.id)}
}

// finishBatch runs the requests in order. mcp-go takes no batches, which revision 2025-03-26 requires.
func (e *Exchange) finishBatch() *Buffer {
	var all []byte
	for _, part := range e.batch {
		reply := part.Finish()
		if len(reply.Bytes) > 0 {
			all = append(append(all, ','), reply.Bytes...)
		}
		reply.Release()
	}
	if all != nil {
		all = append(all, ']')
		all[0] = '['
	}
	return &Buffer{Bytes: all}
}

func (e *Exchange) throughMCPGo() *Buffer {
	registry := e.server.mcp()
	if e.message.is(mcp.MethodToolsCall) {
		if name := rawjson.Text(e.message.name); e.server.Service.Find(e.who, name) == nil {
			e.server.Service.RecordRefused(string(mcp.MethodToolsCall), name, e.who)
		}
	}
	ctx, client, done := e.newClient(context.WithValue(e.ctx, exchangeKey{}, e))
	defer done()
	response := registry.HandleMessage(registry.WithContext(ctx, client), e.message.withoutArguments())
	if failed, ok := response.(mcp.JSONRPCError); ok {
		if e.failed != nil {
			return e.refuse(e.failed)
		}
		e.ErrorCode = failed.Error.Code
	}
	return &Buffer{Bytes: encode(response)}
}

func encode(message mcp.JSONRPCMessage) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(message); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// fail is how a handler chooses its JSON-RPC error. mcp-go gives most of them the code of an internal one.
func (e *Exchange) fail(code int, message string) error {
	e.failed = &rpcError{code, message}
	return e.failed
}

func (e *Exchange) identify() {
	e.who = e.peer.Caller
	claims := rawjson.Member(e.message.meta, CallerKey)
	for _, header := range e.peer.Header[CallerHeader] {
		// A gateway that sets the header must not be overruled by the client behind it.
		if claims != nil && !bytes.Equal(rawjson.AppendCompact(nil, claims), rawjson.AppendCompact(nil, []byte(header))) {
			e.denied = failure.New(failure.Forbidden, "The call carries two sets of claims, which differ.")
			return
		}
		claims = []byte(header)
	}
	if claims == nil {
		return
	}
	if user, err := e.who.ActingFor(claims); err != nil {
		e.denied = err
	} else {
		e.who = user
	}
}

func (e *Exchange) request(method mcp.MCPMethod, tool *service.Tool, arguments []byte) *service.Request {
	request := &service.Request{Method: string(method), Tool: tool, Caller: e.who, Arguments: arguments, Denied: e.denied}
	if e.server.Service.Traces != nil {
		request.Trace = telemetry.Parent{TraceParent: e.peer.Header.Get("Traceparent"), TraceState: e.peer.Header.Get("Tracestate")}
		if parent := rawjson.Member(e.message.meta, "traceparent"); parent != nil {
			request.Trace = telemetry.Parent{TraceParent: rawjson.Text(parent), TraceState: rawjson.Text(rawjson.Member(e.message.meta, "tracestate"))}
		}
	}
	return request
}
