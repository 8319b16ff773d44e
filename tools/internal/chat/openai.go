package chat

import (
	"context"
	"errors"
	"fmt"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

// openAIModel uses Chat Completions, which Ollama and llama.cpp also serve.
type openAIModel struct {
	client  openai.Client
	request openai.ChatCompletionNewParams
}

func (o options) newOpenAI(instructions string, tools []tool) model {
	overrides := []option.RequestOption{option.WithRequestTimeout(callPatience)}
	if o.baseURL != "" {
		overrides = append(overrides, option.WithBaseURL(o.baseURL))
	}
	m := &openAIModel{client: openai.NewClient(overrides...), request: openai.ChatCompletionNewParams{Model: o.model}}
	if instructions != "" {
		m.request.Messages = append(m.request.Messages, openai.SystemMessage(instructions))
	}
	for _, tool := range tools {
		m.request.Tools = append(m.request.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: tool.name, Description: openai.String(tool.Description), Parameters: tool.schema(),
		}))
	}
	return m
}

func (m *openAIModel) hear(text string) {
	m.request.Messages = append(m.request.Messages, openai.UserMessage(text))
}

func (m *openAIModel) reply(ctx context.Context) (text string, calls []call, err error) {
	completion, err := m.client.Chat.Completions.New(ctx, m.request)
	// The SDK leaves the reason out, since it can quote a part of the key. This terminal is the key owner's.
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		return "", nil, fmt.Errorf("%w: %s", err, refusal.Message)
	}
	if err != nil {
		return "", nil, err
	}
	if len(completion.Choices) == 0 {
		return "", nil, errors.New("its reply has no choices")
	}
	message := completion.Choices[0].Message
	for _, wanted := range message.ToolCalls {
		calls = append(calls, call{wanted.ID, wanted.Function.Name, wanted.Function.Arguments})
	}
	if completion.Choices[0].FinishReason == "length" && calls != nil {
		return "", nil, errCutShort
	}
	if message.Content != "" || calls != nil {
		m.request.Messages = append(m.request.Messages, message.ToParam())
	}
	return message.Content + message.Refusal, calls, nil
}

func (m *openAIModel) learn(outcomes []outcome) {
	for _, outcome := range outcomes {
		m.request.Messages = append(m.request.Messages, openai.ToolMessage(outcome.text, outcome.id))
	}
}
