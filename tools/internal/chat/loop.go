package chat

import (
	"context"
	"errors"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

// model is one API's side of a conversation. It keeps the history.
type model interface {
	hear(text string)
	// reply leaves the history as it was when it fails.
	reply(ctx context.Context) (text string, calls []call, err error)
	learn(outcomes []outcome)
}

// errCutShort keeps a call whose arguments may be incomplete from being made.
var errCutShort = errors.New("its reply was cut short inside a tool call, which was not made")

type call struct{ id, name, arguments string }

type outcome struct {
	call
	text   string
	failed bool
}

func converse(ctx context.Context, person *person, assistant model, box *toolbox, mostSteps int) {
	person.say("Connected, with %s. /tools lists them, and /quit or Ctrl-D ends.", diag.Count(len(box.tools), "tool"))
	for {
		line, ok := person.ask(ctx, "> ")
		switch line = strings.TrimSpace(line); {
		case !ok, line == "/quit", line == "/exit":
			return
		case line == "/tools":
			for _, tool := range box.tools {
				person.say("%s  %.100s", tool.name, terminal.OneLine(tool.Description))
			}
		case line != "":
			assistant.hear(line)
			answer(ctx, person, assistant, box, mostSteps)
		}
	}
}

// answer runs the tool loop for one message.
func answer(ctx context.Context, person *person, assistant model, box *toolbox, mostSteps int) {
	const mostShown = 400
	for range mostSteps {
		text, calls, err := assistant.reply(ctx)
		if err != nil {
			person.say("The model's API failed: %v", err)
			return
		}
		if text != "" {
			person.say("%s", text)
		}
		if len(calls) == 0 {
			return
		}
		outcomes := make([]outcome, len(calls))
		for i, call := range calls {
			person.say("  → %s %s", terminal.OneLine(call.name), terminal.OneLine(call.arguments))
			outcomes[i] = box.call(ctx, call)
			shown := []rune(terminal.OneLine(outcomes[i].text))
			if len(shown) > mostShown {
				shown = append(shown[:mostShown], '…')
			}
			person.say("  ← %s", string(shown))
		}
		assistant.learn(outcomes)
	}
	person.say("Stopped after %s. Send another message to let the model go on.", diag.Count(mostSteps, "step"))
}
