package protocol

import (
	"encoding/json"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
)

// mcp-go decodes a request several times and rescans its result three times, which costs more than the query does.
// So a tools/call with nothing unusual about it is answered here, with the reply that mcp-go would give.

// shortcutTool returns nil for any request that mcp-go might treat differently.
func (e *Exchange) shortcutTool() *service.Tool {
	m := e.message
	if !m.is(mcp.MethodToolsCall) || m.unusual || !rawjson.Is(m.name, '"') || !isPlainID(m.id) {
		return nil
	}
	if m.meta != nil && !rawjson.Is(m.meta, '{') || m.IsModern() && (m.version != mcp.ProtocolVersion20260728 || !e.server.hasCapabilities(m)) {
		return nil
	}
	if tool := e.server.Service.Find(e.who, string(m.name[1:len(m.name)-1])); tool != nil && tool.Confirm == "" {
		return tool
	}
	return nil
}

func isPlainID(id []byte) bool {
	const safeDigits = 15
	for _, c := range id {
		if rawjson.Is(id, '"') && c == '\\' || !rawjson.Is(id, '"') && (c < '0' || c > '9' || len(id) > safeDigits) {
			return false
		}
	}
	return true
}

// hasCapabilities remembers the last good ones, since a client sends the same with every request.
func (s *Server) hasCapabilities(m *Message) bool {
	stated := rawjson.Member(m.meta, mcp.MetaKeyClientCapabilities)
	if last := s.goodCapabilities.Load(); last != nil && *last == string(stated) {
		return true
	}
	if !rawjson.Is(stated, '{') || json.Unmarshal(stated, new(mcp.ClientCapabilities)) != nil {
		return false
	}
	s.goodCapabilities.Store(new(string(stated)))
	return true
}

func modernEnd(name, version string) []byte {
	return fmt.Appendf(nil, `,"resultType":"complete","_meta":{%q:{"name":%s,"version":%s}}`, mcp.MetaKeyServerInfo, rawjson.Quote(name), rawjson.Quote(version))
}

func (e *Exchange) shortcut(tool *service.Tool) *Buffer {
	result := e.server.Service.Call(e.ctx, e.request(mcp.MethodToolsCall, tool, e.message.arguments))
	defer result.Release()
	reply := take(&replies)
	dst := append(append(reply.Bytes, `{"jsonrpc":"2.0","id":`...), e.message.id...)
	dst = result.AppendText(append(dst, `,"result":{"content":[{"type":"text","text":`...))
	if result.Failure != nil {
		dst = append(dst, `}],"isError":true`...)
	} else {
		dst = append(append(dst, `}],"structuredContent":`...), result.JSON...)
	}
	if e.message.IsModern() {
		dst = append(dst, e.server.modernEnd...)
	}
	dst = append(dst, "}}"...)
	reply.Bytes = dst
	return reply
}
