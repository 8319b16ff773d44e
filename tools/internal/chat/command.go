// Package chat is a terminal agent: a person, a model, and the tools of any MCP servers.
package chat

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/settings"
)

type options struct {
	config, provider, model, baseURL string
	mostSteps                        int
}

// Command returns the chat command.
func Command() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use: "chat", Short: "Try MCP tools with a model", Args: cobra.NoArgs,
		Long: "Try MCP tools with a model. Keys come from the environment, or from the project's .env. /tools lists the tools, and /quit or Ctrl-D ends.",
		Example: `  ANTHROPIC_API_KEY=... bin/chat
  bin/chat --base-url http://127.0.0.1:11434/v1 --model qwen3
  OPENAI_API_KEY=... bin/chat --model gpt-5 --config .mcp.json`,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command) },
	}
	flags := command.Flags()
	flags.StringVar(&o.config, "config", "", "a JSON `file` of mcpServers (default: this project's server)")
	flags.StringVar(&o.provider, "provider", "", "anthropic, or openai for any endpoint like OpenAI's (default: by the key that is set)")
	flags.StringVar(&o.model, "model", "", "the model's name (default: CHAT_MODEL)")
	flags.StringVar(&o.baseURL, "base-url", "", "the API's `URL` (default: ANTHROPIC_BASE_URL or OPENAI_BASE_URL)")
	flags.IntVar(&o.mostSteps, "max-steps", 20, "how many times the model is asked for one message")
	return command
}

func isModelSetting(name string) bool {
	return strings.HasPrefix(name, "ANTHROPIC_") || strings.HasPrefix(name, "OPENAI_") || strings.HasPrefix(name, "CHAT_")
}

func (o options) run(command *cobra.Command) error {
	dir, err := settings.ProjectDir()
	if err != nil {
		return err
	}
	// The rest of .env is the database's, and no business of other servers that this one starts.
	if err := settings.LoadDotenv(dir, isModelSetting); err != nil {
		return err
	}
	if o.mostSteps < 1 {
		return errors.New("--max-steps must be at least 1")
	}
	newModel, err := o.chooseModel()
	if err != nil {
		return err
	}
	servers, err := readServers(o.config, dir)
	if err != nil {
		return err
	}
	person := newPerson(command.InOrStdin(), command.OutOrStdout())
	box := connect(command.Context(), servers, person)
	defer box.close()
	if len(box.sessions) == 0 {
		return errors.New("no server could be reached")
	}
	converse(command.Context(), person, newModel(box.instructions, box.tools), box, o.mostSteps)
	return nil
}

func (o options) chooseModel() (func(instructions string, tools []tool) model, error) {
	o.model = cmp.Or(o.model, os.Getenv("CHAT_MODEL"))
	hasAnthropicKey := os.Getenv("ANTHROPIC_API_KEY") != "" || os.Getenv("ANTHROPIC_AUTH_TOKEN") != ""
	hasOpenAI := cmp.Or(o.baseURL, os.Getenv("OPENAI_BASE_URL"), os.Getenv("OPENAI_API_KEY")) != ""
	switch provider := strings.ToLower(o.provider); {
	case hasAnthropicKey && (provider == "anthropic" || provider == "" && o.baseURL == ""):
		return o.newAnthropic, nil
	case provider != "" && provider != "anthropic" && provider != "openai":
		return nil, fmt.Errorf("--provider must be anthropic or openai, not %q", o.provider)
	case provider == "anthropic" || !hasOpenAI:
		return nil, errors.New("no model is set up: set ANTHROPIC_API_KEY or OPENAI_API_KEY, or name a local endpoint with --base-url")
	case o.model == "":
		return nil, errors.New("name a model with --model or CHAT_MODEL")
	}
	return o.newOpenAI, nil
}
