package chat

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

type person struct {
	lines chan string
	out   io.Writer
}

func newPerson(in io.Reader, out io.Writer) *person {
	p := &person{lines: make(chan string), out: out}
	go func() {
		defer close(p.lines)
		scanner := bufio.NewScanner(in)
		for scanner.Buffer(nil, 1<<20); scanner.Scan(); {
			p.lines <- scanner.Text()
		}
	}()
	return p
}

func (p *person) say(format string, values ...any) {
	_, _ = fmt.Fprintln(p.out, terminal.Plain(fmt.Sprintf(format, values...)))
}

func (p *person) ask(ctx context.Context, prompt string) (line string, ok bool) {
	_, _ = fmt.Fprint(p.out, terminal.Plain(prompt))
	select {
	case line, ok = <-p.lines:
	case <-ctx.Done():
	}
	if !ok {
		p.say("")
	}
	return line, ok
}

// elicit asks for a yes, and then for any fields that the server's form has.
func (p *person) elicit(ctx context.Context, server string, request *mcp.ElicitParams) *mcp.ElicitResult {
	if answer, _ := p.ask(ctx, fmt.Sprintf("  %s asks: %s [y/N] ", server, request.Message)); !terminal.IsYes(answer) {
		return &mcp.ElicitResult{Action: "decline"}
	}
	var form struct {
		Properties map[string]struct{ Type string }
	}
	schema, _ := json.Marshal(request.RequestedSchema)
	_ = json.Unmarshal(schema, &form)
	content := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(form.Properties)) {
		kind := form.Properties[name].Type
		switch answer, _ := p.ask(ctx, fmt.Sprintf("  %s (%s): ", name, kind)); {
		case answer == "":
		case kind == "boolean":
			content[name] = terminal.IsYes(answer) || answer == "true"
		default:
			var value any = answer
			if kind != "string" {
				_ = json.Unmarshal([]byte(answer), &value)
			}
			content[name] = value
		}
	}
	return &mcp.ElicitResult{Action: "accept", Content: content}
}
