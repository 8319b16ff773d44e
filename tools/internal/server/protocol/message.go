package protocol

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// The limits of a request, on every transport.
const (
	MostBytes   = 4 << 20
	mostInBatch = 100
)

// CallerKey is where in _meta a trusted host puts its user's claims.
const CallerKey = "sqlcarte/caller"

// Message is a JSON-RPC message or batch, taken apart without decoding. Its slices share the bytes given to Parse.
type Message struct {
	raw, id, method, params []byte
	name, arguments, meta   []byte
	// version is the revision that _meta states.
	version  string
	isAnswer bool
	// unusual is set when it has a member that the shortcut does not know, or has one twice.
	unusual bool
	batch   []*Message
	refusal *rpcError
}

type rpcError struct {
	code    int
	message string
}

func (e *rpcError) Error() string { return e.message }

func (e *rpcError) appendTo(dst, id []byte) []byte {
	if id == nil {
		id = []byte("null")
	}
	dst = append(append(dst, `{"jsonrpc":"2.0","id":`...), id...)
	dst = strconv.AppendInt(append(dst, `,"error":{"code":`...), int64(e.code), 10)
	return append(rawjson.AppendText(append(dst, `,"message":`...), e.message), "}}"...)
}

// Refusal is the reply to a request that was not read at all.
func Refusal(reason string) []byte {
	return (&rpcError{mcp.INVALID_REQUEST, reason}).appendTo(nil, nil)
}

// TooLarge is the reason for refusing a request of more than MostBytes.
const TooLarge = "too_large: a request may have at most 4 MiB."

// Parse never fails: a message that cannot be read is answered with an error when its turn comes.
func Parse(text []byte) *Message {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	raw, err := rawjson.Check(text)
	switch {
	case errors.Is(err, rawjson.ErrTooDeep):
		return &Message{id: leadingID(text), refusal: &rpcError{mcp.INVALID_REQUEST, "too_large: the request is " + err.Error() + "."}}
	case err != nil:
		return &Message{refusal: &rpcError{mcp.PARSE_ERROR, "The request is not valid JSON."}}
	case !rawjson.Is(raw, '['):
		return parseOne(raw)
	}
	batch := &Message{}
	for element := range rawjson.Elements(raw) {
		message := parseOne(element)
		if message.IsModern() || message.Initializes() {
			message.refusal = &rpcError{mcp.INVALID_REQUEST, "This request cannot be part of a batch."}
		}
		if batch.batch = append(batch.batch, message); len(batch.batch) > mostInBatch {
			break
		}
	}
	if len(batch.batch) == 0 || len(batch.batch) > mostInBatch {
		return &Message{refusal: &rpcError{mcp.INVALID_REQUEST, fmt.Sprintf("A batch has from 1 to %d messages.", mostInBatch)}}
	}
	return batch
}

func parseOne(raw []byte) *Message {
	m := &Message{raw: raw}
	var jsonrpc []byte
	set := func(field *[]byte, value []byte) { m.unusual, *field = m.unusual || *field != nil, value }
	for name, value := range rawjson.Members(raw) {
		switch string(name) {
		case "jsonrpc":
			set(&jsonrpc, value)
		case "id":
			set(&m.id, value)
		case "method":
			set(&m.method, value)
		case "params":
			set(&m.params, value)
		case "result", "error":
			m.isAnswer = true
		default:
			m.unusual = true
		}
	}
	for name, value := range rawjson.Members(m.params) {
		switch string(name) {
		case "name":
			set(&m.name, value)
		case "arguments":
			set(&m.arguments, value)
		case "_meta":
			set(&m.meta, value)
		default:
			m.unusual = true
		}
	}
	if m.meta != nil {
		m.version, _ = rawjson.Unquote(rawjson.Member(m.meta, mcp.MetaKeyProtocolVersion))
	}
	if bytes.IndexByte(m.method, '\\') >= 0 {
		m.method, m.unusual = rawjson.Quote(rawjson.Text(m.method)), true
	}
	validID := m.id == nil || isID(m.id)
	if !validID {
		m.id = nil
	}
	isRequest := rawjson.Is(m.method, '"') && validID && !m.isAnswer
	if m.isAnswer = m.isAnswer && m.method == nil; string(jsonrpc) != `"2.0"` || !isRequest && !m.isAnswer {
		m.refusal = &rpcError{mcp.INVALID_REQUEST, `A request is an object with "jsonrpc": "2.0", a method, and an id that is a string or a number.`}
	}
	return m
}

func isID(value []byte) bool {
	return rawjson.IsNumber(value) || rawjson.Is(value, '"') && utf8.Valid(value)
}

func (m *Message) is(method mcp.MCPMethod) bool {
	return len(m.method) > 1 && string(m.method[1:len(m.method)-1]) == string(method)
}

// IsModern reports whether the message follows revision 2026-07-28 or a later one, which have no sessions.
func (m *Message) IsModern() bool { return m.version != "" && mcp.IsModernProtocol(m.version) }

// Initializes reports whether the message opens a session.
func (m *Message) Initializes() bool {
	return m.is(mcp.MethodInitialize) && m.id != nil && !m.IsModern()
}

// IsAnswer reports whether the message answers a question of the server's.
func (m *Message) IsAnswer() bool { return m.isAnswer }

// withoutArguments spares mcp-go a call's arguments. It would turn their numbers into floats, and fail on 1e999.
func (m *Message) withoutArguments() []byte {
	if m.arguments == nil || !m.is(mcp.MethodToolsCall) {
		return m.raw
	}
	start := cap(m.raw) - cap(m.arguments)
	return bytes.Join([][]byte{m.raw[:start], m.raw[start+len(m.arguments):]}, []byte("{}"))
}
