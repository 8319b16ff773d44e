package protocol

import (
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// checkHeaders makes the checks of mcp-go's HTTP handler, which HandleMessage alone leaves out.
// A gateway may have routed or authorised the request by these headers.
func (e *Exchange) checkHeaders() *rpcError {
	if !e.peer.Streamable {
		return nil
	}
	m, stated := e.message, e.peer.Header.Get(mcp.HeaderProtocolVersion)
	switch {
	case !m.IsModern() && (stated == "" || m.Initializes()):
		return nil
	case !m.IsModern() && !mcp.IsValidProtocolVersion(stated):
		return &rpcError{mcp.INVALID_REQUEST, "The " + mcp.HeaderProtocolVersion + " header names a revision that this server does not speak."}
	case !m.IsModern() && !mcp.IsModernProtocol(stated):
		return nil
	case !m.IsModern():
		return &rpcError{mcp.INVALID_PARAMS, "This revision needs " + mcp.MetaKeyProtocolVersion + " in each request's _meta."}
	case stated != m.version:
		return &rpcError{mcp.HEADER_MISMATCH, "The " + mcp.HeaderProtocolVersion + " header must name the revision that _meta does."}
	case !mcp.IsValidProtocolVersion(m.version):
		// mcp-go's answer lists the revisions to choose from.
		return nil
	}
	err := mcp.ValidateStandardHeadersFunc(e.peer.Header.Get, m.version, mcp.MCPMethod(rawjson.Text(m.method)), func() (string, bool) {
		value := m.name
		if m.is(mcp.MethodResourcesRead) {
			value = rawjson.Member(m.params, "uri")
		}
		name, err := rawjson.Unquote(value)
		return name, err == nil
	})
	if err != nil {
		return &rpcError{mcp.HEADER_MISMATCH, err.Error()}
	}
	return nil
}

// Status is the HTTP status that goes with the reply.
func (e *Exchange) Status() int {
	switch e.ErrorCode {
	case mcp.PARSE_ERROR, mcp.INVALID_REQUEST, mcp.HEADER_MISMATCH, mcp.MISSING_REQUIRED_CLIENT_CAPABILITY, mcp.UNSUPPORTED_PROTOCOL_VERSION:
		return http.StatusBadRequest
	case mcp.INVALID_PARAMS:
		if mcp.IsModernProtocol(e.peer.Header.Get(mcp.HeaderProtocolVersion)) {
			return http.StatusBadRequest
		}
	case mcp.METHOD_NOT_FOUND:
		if e.message.IsModern() {
			return http.StatusNotFound
		}
	}
	return http.StatusOK
}
