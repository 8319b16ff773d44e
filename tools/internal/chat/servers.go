package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sqlcarte/sqlcarte/tools/internal/textfile"
)

// serverEntry is one of the usual mcpServers.
type serverEntry struct {
	Type, Transport string
	Command, Cwd    string
	Args            []string
	Env             map[string]string
	URL             string
	Headers         map[string]string
	Disabled        bool
}

func readServers(path, projectDir string) (map[string]serverEntry, error) {
	if path == "" {
		binary := filepath.Join(projectDir, "bin", "server")
		if _, err := os.Stat(binary); err != nil {
			return nil, errors.New("this project has no bin/server: run make build, or name other servers with --config")
		}
		quiet := map[string]string{"MCP_LOG_LEVEL": cmp.Or(os.Getenv("MCP_LOG_LEVEL"), "warn")}
		return map[string]serverEntry{"server": {Command: binary, Env: quiet}}, nil
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	// VS Code's key is servers.
	var file struct{ MCPServers, Servers map[string]serverEntry }
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return nil, fmt.Errorf("%s is not a JSON file of mcpServers: %w", path, err)
	}
	if file.MCPServers == nil {
		file.MCPServers = file.Servers
	}
	if len(file.MCPServers) == 0 {
		return nil, fmt.Errorf("%s names no server under mcpServers", path)
	}
	return file.MCPServers, nil
}

func (e serverEntry) transport(ctx context.Context) (mcp.Transport, error) {
	// Following a redirect would hand the headers to another host.
	client := &http.Client{Transport: withHeaders(e.Headers), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	switch {
	case e.URL != "" && cmp.Or(e.Type, e.Transport) == "sse":
		return &mcp.SSEClientTransport{Endpoint: e.URL, HTTPClient: client}, nil
	case e.URL != "":
		return &mcp.StreamableClientTransport{Endpoint: e.URL, HTTPClient: client}, nil
	case e.Command == "":
		return nil, errors.New("it has neither a command nor a url")
	}
	// The session ends it by closing its input, which lets it finish what it is doing.
	command := exec.CommandContext(context.WithoutCancel(ctx), e.Command, e.Args...)
	command.Dir, command.Stderr, command.SysProcAttr = e.Cwd, os.Stderr, &syscall.SysProcAttr{Setpgid: true}
	command.Env = slices.DeleteFunc(os.Environ(), isModelSetting)
	for name, value := range e.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	return &mcp.CommandTransport{Command: command}, nil
}

type withHeaders map[string]string

func (headers withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(request)
}
