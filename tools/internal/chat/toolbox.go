package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/version"
)

const (
	connectPatience = time.Minute
	callPatience    = 10 * time.Minute
)

// toolbox is the tools of every server that answered.
type toolbox struct {
	sessions     []*mcp.ClientSession
	tools        []tool
	instructions string
}

type tool struct {
	*mcp.Tool
	// name is unique across servers, and one that model APIs accept.
	name    string
	session *mcp.ClientSession
}

func (t tool) schema() map[string]any {
	schema, _ := t.InputSchema.(map[string]any)
	return schema
}

func connect(ctx context.Context, servers map[string]serverEntry, person *person) *toolbox {
	box := &toolbox{}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if servers[name].Disabled {
			continue
		}
		if err := box.add(ctx, name, servers[name], person); err != nil {
			person.say("The server %s is left out: %v", name, err)
		}
	}
	return box
}

func (b *toolbox) add(ctx context.Context, server string, entry serverEntry, person *person) error {
	transport, err := entry.transport(ctx)
	if err != nil {
		return err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "sqlcarte-chat", Version: version.String()}, &mcp.ClientOptions{
		ElicitationHandler: func(ctx context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return person.elicit(ctx, server, request.Params), nil
		},
	})
	// An SSE session lasts only as long as the context that opened it, so that one cannot have a deadline.
	ctx, giveUp := context.WithCancel(ctx)
	defer time.AfterFunc(connectPatience, giveUp).Stop()
	session, err := client.Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	b.sessions = append(b.sessions, session)
	b.instructions = strings.TrimSpace(b.instructions + "\n\n" + session.InitializeResult().Instructions)
	for listed, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		b.tools = append(b.tools, tool{listed, b.freeName(server, listed.Name), session})
	}
	return nil
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func (b *toolbox) freeName(server, own string) string {
	const longest = 64
	for n, name := 1, own; ; n++ {
		name = notInName.ReplaceAllString(name, "_")
		if name = name[max(0, len(name)-longest):]; b.find(name) == nil {
			return name
		}
		if name = server + "__" + own; n > 1 {
			name += fmt.Sprint("_", n)
		}
	}
}

func (b *toolbox) find(name string) *tool {
	if i := slices.IndexFunc(b.tools, func(t tool) bool { return t.name == name }); i >= 0 {
		return &b.tools[i]
	}
	return nil
}

// call turns every failure into text for the model, which can often mend it.
func (b *toolbox) call(ctx context.Context, c call) outcome {
	tool := b.find(c.name)
	if tool == nil {
		return outcome{c, "There is no tool with that name.", true}
	}
	arguments, err := rawjson.Check([]byte(cmp.Or(strings.TrimSpace(c.arguments), "{}")))
	if err != nil || !rawjson.Is(arguments, '{') {
		return outcome{c, "The arguments are not a JSON object.", true}
	}
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	result, err := tool.session.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return outcome{c, "The call failed: " + err.Error(), true}
	}
	var parts []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			parts = append(parts, text.Text)
		} else {
			parts = append(parts, "(content that is not text)")
		}
	}
	if parts == nil {
		structured, _ := json.Marshal(result.StructuredContent)
		parts = []string{string(structured)}
	}
	return outcome{c, cmp.Or(strings.Join(parts, "\n"), "(no content)"), result.IsError}
}

func (b *toolbox) close() {
	for _, session := range b.sessions {
		_ = session.Close()
	}
}
