package chat

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

type anthropicModel struct {
	client  anthropic.Client
	request anthropic.MessageNewParams
}

func (o options) newAnthropic(instructions string, tools []tool) model {
	var overrides []option.RequestOption
	if o.baseURL != "" {
		overrides = append(overrides, option.WithBaseURL(o.baseURL))
	}
	m := &anthropicModel{client: anthropic.NewClient(overrides...)}
	m.request.Model, m.request.MaxTokens = cmp.Or(o.model, anthropic.ModelClaudeSonnet5_5), 8192
	if instructions != "" {
		m.request.System = []anthropic.TextBlockParam{{Text: instructions}}
	}
	for _, tool := range tools {
		m.request.Tools = append(m.request.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.name, Description: anthropic.String(tool.Description), InputSchema: anthropic.ToolInputSchemaParam{ExtraFields: tool.schema()},
		}})
	}
	return m
}

func (m *anthropicModel) hear(text string) {
	m.request.Messages = append(m.request.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock(text)))
}

func (m *anthropicModel) reply(ctx context.Context) (text string, calls []call, err error) {
	message, err := m.client.Messages.New(ctx, m.request)
	if err != nil {
		return "", nil, err
	}
	for _, block := range message.Content {
		if text += block.Text; block.Type == "tool_use" {
			arguments, _ := json.Marshal(block.Input)
			calls = append(calls, call{block.ID, block.Name, string(arguments)})
		}
	}
	if message.StopReason == anthropic.StopReasonMaxTokens && calls != nil {
		return "", nil, errCutShort
	}
	// The API refuses a history with an empty message in it.
	if len(message.Content) > 0 {
		m.request.Messages = append(m.request.Messages, message.ToParam())
	}
	return text, calls, nil
}

func (m *anthropicModel) learn(outcomes []outcome) {
	blocks := make([]anthropic.ContentBlockParamUnion, len(outcomes))
	for i, outcome := range outcomes {
		blocks[i] = anthropic.NewToolResultBlock(outcome.id, outcome.text, outcome.failed)
	}
	m.request.Messages = append(m.request.Messages, anthropic.NewUserMessage(blocks...))
}
