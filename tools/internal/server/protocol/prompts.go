package protocol

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
)

func (s *Server) registerPrompts(registry *server.MCPServer) {
	for _, prompt := range s.Service.Project.Prompts {
		listed := mcp.Prompt{Name: prompt.Name, Description: prompt.Description}
		for _, argument := range prompt.Arguments {
			listed.Arguments = append(listed.Arguments, mcp.PromptArgument{Name: argument.Name, Description: argument.Description, Required: !argument.Optional})
		}
		registry.AddPrompt(listed, s.getPrompt)
	}
}

func (s *Server) findPrompt(who *caller.Caller, name string) *contract.Prompt {
	for i, prompt := range s.Service.Project.Prompts {
		if prompt.Name == name && s.Service.Serves(prompt.Toolsets) && who.May(prompt.Toolsets, prompt.Scope) {
			return &s.Service.Project.Prompts[i]
		}
	}
	return nil
}

func (s *Server) filterPrompts(ctx context.Context, prompts []mcp.Prompt) []mcp.Prompt {
	return slices.DeleteFunc(slices.Clone(prompts), func(prompt mcp.Prompt) bool { return s.findPrompt(exchangeOf(ctx).who, prompt.Name) == nil })
}

func (s *Server) getPrompt(ctx context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	e, values := exchangeOf(ctx), request.Params.Arguments
	if e.denied != nil {
		return nil, e.fail(mcp.INVALID_PARAMS, e.denied.Error())
	}
	prompt := s.findPrompt(e.who, request.Params.Name)
	if problems := checkPromptArguments(prompt, values); problems != nil {
		return nil, e.fail(mcp.INVALID_PARAMS, "invalid_arguments: "+strings.Join(problems, "; "))
	}
	text := contract.Fill(contract.PromptPlaceholder, prompt.Text, func(name string) string { return values[name] })
	return mcp.NewGetPromptResult(prompt.Description, []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))}), nil
}

// checkPromptArguments enforces what mcp-go only lists.
func checkPromptArguments(prompt *contract.Prompt, values map[string]string) (problems []string) {
	var names []string
	for _, argument := range prompt.Arguments {
		names = append(names, argument.Name)
		switch value := values[argument.Name]; {
		case value == "" && !argument.Optional:
			problems = append(problems, fmt.Sprintf("%q is required", argument.Name))
		case value != "" && argument.Enum != nil && !slices.Contains(argument.Enum, value):
			problems = append(problems, fmt.Sprintf("%q must be one of %s", argument.Name, strings.Join(argument.Enum, ", ")))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(names, name) {
			return append(problems, fmt.Sprintf("%.64q is not an argument: %s", name, diag.Suggest(name, names)))
		}
	}
	return problems
}
