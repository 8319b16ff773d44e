package protocol

import (
	"bytes"
	"context"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
)

// Describe is a tool as tools/list shows it.
func Describe(tool *service.Tool) mcp.Tool {
	return mcp.Tool{
		Name: tool.Name, Title: tool.Title, Description: tool.Description,
		RawInputSchema: contract.InputSchema(tool.Params).JSON(), RawOutputSchema: contract.OutputSchema(tool.Query).JSON(),
		Annotations: mcp.ToolAnnotation{
			Title: tool.Title, ReadOnlyHint: new(!tool.Writes), DestructiveHint: new(tool.Destructive),
			IdempotentHint: new(!tool.Writes), OpenWorldHint: new(tool.IsGo()),
		},
	}
}

func (s *Server) registerTools(registry *server.MCPServer) {
	var tools []server.ServerTool
	for _, tool := range s.Service.Tools {
		if !tool.Internal {
			tools = append(tools, server.ServerTool{Tool: Describe(tool), Handler: s.callTool})
		}
	}
	registry.AddTools(tools...)
}

func (s *Server) filterTools(ctx context.Context, tools []mcp.Tool) []mcp.Tool {
	who := exchangeOf(ctx).who
	return slices.DeleteFunc(slices.Clone(tools), func(tool mcp.Tool) bool { return s.Service.Find(who, tool.Name) == nil })
}

func (s *Server) callTool(ctx context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	e := exchangeOf(ctx)
	request := e.request(mcp.MethodToolsCall, s.Service.Find(e.who, call.Params.Name), e.message.arguments)
	var asking *mcp.CallToolResult
	request.Confirm = func(ctx context.Context, question service.Question) (err error) {
		if !e.message.IsModern() {
			return e.askInSession(ctx, question)
		}
		asking, err = e.askInResult(question, call.Params.MultiRoundTripParams)
		return err
	}
	result := s.Service.Call(ctx, request)
	defer result.Release()
	if asking != nil {
		return asking, nil
	}
	reply := &mcp.CallToolResult{Content: []mcp.Content{mcp.NewTextContent(string(result.Text()))}, IsError: result.Failure != nil}
	if !reply.IsError {
		reply.RawStructuredContent = bytes.Clone(result.JSON)
	}
	return reply, nil
}
