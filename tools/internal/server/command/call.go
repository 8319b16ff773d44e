package command

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

func (a *app) callCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "call TOOL [name=value...]", Short: "Call a tool, as the caller in MCP_CALLER", Args: terminal.Needs(1, -1),
		Long: "Call a tool by the same path as a client, as the caller in MCP_CALLER.\nname=value sends text, and name:=value sends JSON.",
		Example: `  bin/server call get_product id=2
  bin/server call give_objects user_id=3 'names:=["pen","lamp"]'
  MCP_CALLER='{"sub":"alice"}' bin/server call query_user_orders --json`,
	}
	asJSON := command.Flags().Bool("json", false, "print the structured result, and not the text")
	yes := command.Flags().BoolP("yes", "y", false, "answer yes to the tool's confirmation")
	command.RunE = a.run(func(ctx context.Context, command *cobra.Command, words []string) error {
		// The person at the shell sees the outcome, so the log has only what that leaves out.
		if os.Getenv("MCP_LOG_LEVEL") == "" {
			a.Log = newLog(slog.LevelWarn)
		}
		tools, err := service.New(a.Options)
		if err != nil {
			return err
		}
		request := &service.Request{Method: "tools/call", Caller: a.localCaller("shell"), Confirm: askOnTerminal(command, *yes)}
		if request.Tool, err = tools.Lookup(request.Caller, words[0]); err != nil {
			return err
		}
		if request.Arguments, err = objectOf(words[1:]); err != nil {
			return err
		}
		if err := a.connect(ctx, tools); err != nil {
			return err
		}
		switch result := tools.Call(ctx, request); {
		case result.Failure != nil:
			command.PrintErrln(terminal.Plain(result.Failure.Error()))
			if result.Failure.Code == failure.Forbidden && a.Settings.Caller == caller.Nobody {
				command.PrintErrln(`To call as someone, set MCP_CALLER='{"sub":"alice"}'.`)
			}
			return terminal.ErrShown
		case *asJSON:
			command.Println(string(result.JSON))
		default:
			command.Println(terminal.Plain(string(result.Text())))
		}
		return nil
	})
	return command
}

// objectOf reads name=text and name:=JSON words.
func objectOf(words []string) ([]byte, error) {
	members := make([]string, len(words))
	for i, word := range words {
		name, text, found := strings.Cut(word, "=")
		name, isJSON := strings.CutSuffix(name, ":")
		if !found || name == "" {
			return nil, fmt.Errorf("%q is not name=value", word)
		}
		value := rawjson.Quote(text)
		if isJSON {
			var err error
			if value, err = rawjson.Check([]byte(text)); err != nil {
				return nil, fmt.Errorf("the value after %s:= is %w", name, err)
			}
		}
		members[i] = string(rawjson.Quote(name)) + ":" + string(value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func askOnTerminal(command *cobra.Command, yes bool) func(context.Context, service.Question) error {
	return func(ctx context.Context, question service.Question) error {
		if yes {
			return nil
		}
		command.PrintErr(terminal.Plain(question.Text), " [y/N] ")
		answer := make(chan string, 1)
		go func() {
			line, _ := bufio.NewReader(command.InOrStdin()).ReadString('\n')
			answer <- line
		}()
		select {
		case line := <-answer:
			if terminal.IsYes(line) {
				return nil
			}
		case <-ctx.Done():
		}
		command.PrintErrln()
		return failure.New(failure.NotConfirmed, "The person did not confirm. Nothing was changed; in a script, pass --yes.")
	}
}
