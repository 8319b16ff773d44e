package sqlc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sqlcarte/sqlcarte/tools/internal/sqlcconfig"
)

// placed is where a method's text starts in sqlc's input.
type placed struct {
	line   int
	method *Method
}

var placedError = regexp.MustCompile(`(?m)^queries/([\w-]+)\.sql:(\d+):\d+: (.*)$`)

// run runs sqlc once. A failure is in faults when sqlc names a query, and otherwise in unplaced.
func (c *Compiler) run(ctx context.Context, methods []*Method) (files map[string][]byte, faults map[*Method]string, unplaced string, err error) {
	dir, err := os.MkdirTemp("", "sqlcarte-sqlc-")
	if err != nil {
		return nil, nil, "", err
	}
	defer os.RemoveAll(dir)
	places, err := c.writeInput(dir, methods)
	if err != nil {
		return nil, nil, "", err
	}
	command := exec.CommandContext(ctx, c.Program, "generate", "--no-remote")
	// The URL goes by the environment, to keep a scratch server's password off the disk.
	command.Dir, command.Env = dir, append(os.Environ(), "SQLCARTE_SQLC_URI="+c.DatabaseURL, "SQLCDEBUG=", "SQLCEXPERIMENT=", "SQLCCACHE="+dir)
	output, err := command.CombinedOutput()
	faults = map[*Method]string{}
	if err == nil {
		// After some faults of its own, sqlc writes nothing and still reports success.
		if files, err = readFiles(filepath.Join(dir, "db")); errors.Is(err, fs.ErrNotExist) {
			return nil, faults, "it wrote nothing", nil
		}
		return files, faults, "", err
	}
	if _, exited := errors.AsType[*exec.ExitError](err); !exited || ctx.Err() != nil || bytes.Contains(output, []byte("sqlc.yaml")) || bytes.Contains(output, []byte("schema.sql:")) {
		return nil, nil, "", fmt.Errorf("sqlc: %w\n%s", err, output)
	}
	for _, match := range placedError.FindAllStringSubmatch(string(output), -1) {
		line, _ := strconv.Atoi(match[2])
		if after, _ := slices.BinarySearchFunc(places[match[1]], line+1, func(p placed, line int) int { return p.line - line }); after > 0 {
			faults[places[match[1]][after-1].method] = match[3]
		}
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(string(output), "# package db", "")), "\n")
	return nil, faults, "it failed with " + strconv.Quote(firstLine), nil
}

func (c *Compiler) writeInput(dir string, methods []*Method) (map[string][]placed, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	input := map[string][]byte{sqlcconfig.Name: config, "schema.sql": []byte(c.Schema)}
	places, lines := map[string][]placed{}, map[string]int{}
	for _, method := range methods {
		name, text := "queries/"+method.File+".sql", method.text(c.Describer)
		places[method.File] = append(places[method.File], placed{lines[method.File] + 1, method})
		input[name] = append(input[name], text...)
		lines[method.File] += strings.Count(text, "\n")
	}
	err = os.Mkdir(filepath.Join(dir, "queries"), 0o700)
	for name, text := range input {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	return places, err
}

// config is the user's gen.go options, with the database and the tidied files in place of the user's.
func (c *Compiler) config() ([]byte, error) {
	type object = map[string]any
	options := maps.Clone(c.Config.SQL[0].Gen.Go)
	options["out"] = yaml.Node{Kind: yaml.ScalarNode, Value: "db"}
	for _, option := range sqlcconfig.FixedGoOptions {
		options[option.Name] = yaml.Node{Kind: yaml.ScalarNode, Value: option.Value}
	}
	// For pgvector's type, sqlc would import a module that the project does not have.
	var overrides []object
	if given, ok := options["overrides"]; ok {
		if err := given.Decode(&overrides); err != nil {
			return nil, fmt.Errorf("%s: overrides: %w", sqlcconfig.Name, err)
		}
	}
	overrides = append(overrides, object{"db_type": "vector", "go_type": "string"}, object{"db_type": "vector", "go_type": "string", "nullable": true})
	var node yaml.Node
	if err := node.Encode(overrides); err != nil {
		return nil, err
	}
	options["overrides"] = node
	config := object{"version": "2", "sql": []object{{
		"engine": "postgresql", "schema": "schema.sql", "queries": "queries",
		"database": object{"uri": "${SQLCARTE_SQLC_URI}"}, "gen": object{"go": options},
	}}}
	if !c.Config.Overrides.IsZero() {
		config["overrides"] = c.Config.Overrides
	}
	return yaml.Marshal(config)
}

func readFiles(dir string) (map[string][]byte, error) {
	entries, err := os.ReadDir(dir)
	files := map[string][]byte{}
	for _, entry := range entries {
		if files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name())); err != nil {
			break
		}
	}
	return files, err
}
