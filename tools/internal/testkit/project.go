// Package testkit is what the tests and the benchmark share: real projects, servers and an OIDC issuer.
package testkit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/generator"
	"github.com/sqlcarte/sqlcarte/tools/internal/version"
)

// Root is the checkout's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "../../../..")
}

// WriteFiles writes files by their path below dir.
func WriteFiles(dir string, files map[string]string) (err error) {
	for name, text := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
	}
	return err
}

// ReadFiles reads the files in these folders of dir.
func ReadFiles(dir string, folders ...string) (files map[string]string, err error) {
	files = map[string]string{}
	for _, folder := range folders {
		err = errors.Join(err, fs.WalkDir(os.DirFS(dir), folder, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(text)
			return err
		}))
	}
	return files, err
}

// NewProject makes a project that uses this checkout in place, so that Go's build cache serves it.
func NewProject(dir string, files map[string]string) error {
	base, err := ReadFiles(Root(), "go.mod", "go.sum", "sqlc.yaml")
	base["go.mod"] = strings.Replace(base["go.mod"], version.Module, "example.com/lab", 1) +
		fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", version.Module, Root())
	base["cmd/server/main.go"] = "package main\n\nimport (\n\"example.com/lab/gen/mcptools\"\n\"" + version.Module + "/tools\"\n)\n\nfunc main() { tools.Main(mcptools.Project) }\n"
	base["schema/.keep"], base["queries/.keep"] = "", ""
	return errors.Join(err, WriteFiles(dir, base), WriteFiles(dir, files))
}

// BuildProject generates the project in dir, and returns its server's path.
func BuildProject(ctx context.Context, dir string) (string, error) {
	out, err := generator.Generate(ctx, dir, generator.Options{Progress: io.Discard})
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, out.Report.Report())
	}
	binary := filepath.Join(dir, "bin", "server")
	return binary, errors.Join(out.Write(), Build(ctx, dir, binary, "./cmd/server"))
}

// Build runs go build in dir.
func Build(ctx context.Context, dir, output string, packages ...string) error {
	command := exec.CommandContext(ctx, "go", append([]string{"build", "-o", output}, packages...)...)
	command.Dir = dir
	if said, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, said)
	}
	return nil
}

// FreePort returns a loopback port that nothing listens on.
func FreePort() int {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		panic(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Environment is this process's without the developer's own settings, and with these.
func Environment(settings ...string) (clean []string) {
	for _, setting := range os.Environ() {
		switch prefix, _, _ := strings.Cut(setting, "_"); prefix {
		case "DATABASE", "MCP", "OTEL", "DASHSCOPE", "ANTHROPIC", "OPENAI", "CHAT":
		default:
			clean = append(clean, setting)
		}
	}
	return append(clean, settings...)
}
