package protocol

import (
	"context"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// completer offers an argument's choices. It checks the caller itself, because mcp-go's filters skip completion.
type completer struct{ server *Server }

func (c completer) CompletePromptArgument(ctx context.Context, name string, typed mcp.CompleteArgument, _ mcp.CompleteContext) (*mcp.Completion, error) {
	e := exchangeOf(ctx)
	prompt := c.server.findPrompt(e.who, name)
	if prompt == nil {
		return nil, e.fail(mcp.INVALID_PARAMS, "not_found: There is no such prompt.")
	}
	var choices []string
	for _, argument := range prompt.Arguments {
		if argument.Name == typed.Name {
			choices = argument.Enum
		}
	}
	return starting(typed.Value, choices), nil
}

func (c completer) CompleteResourceArgument(ctx context.Context, uri string, typed mcp.CompleteArgument, _ mcp.CompleteContext) (*mcp.Completion, error) {
	e := exchangeOf(ctx)
	tool := c.server.findResource(e.who, uri)
	if tool == nil {
		return nil, e.fail(mcp.INVALID_PARAMS, "not_found: There is no such resource template.")
	}
	var choices []string
	for _, property := range contract.InputSchema(tool.Params).Properties {
		if property.Name == typed.Name {
			for _, choice := range property.Schema.Enum {
				choices = append(choices, rawjson.Text(choice))
			}
		}
	}
	return starting(typed.Value, choices), nil
}

func starting(prefix string, choices []string) *mcp.Completion {
	completion := &mcp.Completion{}
	for _, choice := range choices {
		if strings.HasPrefix(strings.ToLower(choice), strings.ToLower(prefix)) {
			completion.Values = append(completion.Values, choice)
		}
	}
	completion.Total = len(completion.Values)
	return completion
}
