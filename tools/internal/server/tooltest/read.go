// Package tooltest runs the cases in a project's *.test.yaml files.
package tooltest

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqlcconfig"
	"github.com/sqlcarte/sqlcarte/tools/internal/textfile"
)

// Case is one call and what should come of it. Its bytes hold JSON.
type Case struct {
	At                diag.Span
	Name, Given, Call string
	Caller, With      []byte

	want      []byte
	wantError string
}

var keys = []string{"name", "given", "caller", "call", "with", "want", "error"}

// Read loads the named files, or else all of the project's. Its error lists every mistake in them.
func Read(projectDir string, paths []string) (cases []*Case, err error) {
	if len(paths) == 0 {
		if paths, err = find(projectDir); err != nil {
			return nil, err
		}
	}
	var report diag.List
	for _, path := range paths {
		text, err := textfile.Read(path)
		if err != nil {
			return nil, err
		}
		file := &diag.File{Path: strings.TrimPrefix(path, projectDir+"/"), Text: text}
		if report.RequireText(file) {
			cases = append(cases, parse(file, &report)...)
		}
	}
	if len(report) > 0 {
		return nil, errors.New(strings.TrimSpace(report.Report()))
	}
	return cases, nil
}

func find(projectDir string) (paths []string, err error) {
	config, err := sqlcconfig.Read(projectDir)
	if err != nil {
		return nil, err
	}
	for _, block := range config.SQL {
		for _, root := range block.Queries {
			if info, err := os.Stat(filepath.Join(projectDir, root)); err != nil || !info.IsDir() || !filepath.IsLocal(root) {
				continue
			}
			err = errors.Join(err, fs.WalkDir(os.DirFS(filepath.Join(projectDir, root)), ".", func(path string, _ fs.DirEntry, err error) error {
				if name := strings.ToLower(filepath.Base(path)); name[0] != '.' && (strings.HasSuffix(name, ".test.yaml") || strings.HasSuffix(name, ".test.yml")) {
					paths = append(paths, filepath.Join(projectDir, root, path))
				}
				return err
			}))
		}
	}
	return paths, err
}

func parse(file *diag.File, report *diag.List) (cases []*Case) {
	for decoder := yaml.NewDecoder(strings.NewReader(file.Text)); ; {
		var list []yaml.Node
		if err := decoder.Decode(&list); errors.Is(err, io.EOF) {
			return cases
		} else if _, ok := errors.AsType[*yaml.TypeError](err); ok {
			report.Add(file.Line(1), "a test file is a list of cases", "start each case with - name:")
			return nil
		} else if err != nil {
			*report = append(*report, diag.FromYAML(file, 0, err))
			return nil
		}
		for i := range list {
			cases = append(cases, parseCase(file, &list[i], report))
		}
	}
}

func parseCase(file *diag.File, node *yaml.Node, report *diag.List) *Case {
	c := &Case{At: file.Line(node.Line), Caller: []byte(caller.Nobody), With: []byte("{}")}
	// Decoding is what finds a repeated key, and an alias that holds itself.
	var fields map[string]yaml.Node
	if err := cmp.Or(node.Decode(new(map[string]any)), node.Decode(&fields)); err != nil {
		*report = append(*report, diag.FromYAML(file, 0, err))
		return c
	}
	texts := map[string]*string{"name": &c.Name, "given": &c.Given, "call": &c.Call, "error": &c.wantError}
	objects := map[string]*[]byte{"caller": &c.Caller, "with": &c.With, "want": &c.want}
	for key, value := range fields {
		at, value := file.Line(value.Line), resolve(&value)
		switch {
		case !slices.Contains(keys, key):
			report.Add(at, strconv.Quote(key)+" is not a key of a case", diag.Suggest(key, keys))
		case texts[key] != nil && value.Kind == yaml.ScalarNode && value.Value != "":
			*texts[key] = value.Value
		case texts[key] != nil:
			report.Add(at, key+" must be text", "write it after the colon, in quotes if it has a colon of its own")
		case value.Kind == yaml.MappingNode:
			*objects[key] = appendJSON(nil, value, key == "with")
		default:
			report.Add(at, key+" must be a set of keys", "write it like "+key+": {name: value}")
		}
	}
	if _, named := fields["call"]; !named {
		report.Add(c.At, "this case calls no tool", "add call: and a tool's name")
	}
	if c.Name = cmp.Or(c.Name, c.Call); c.want != nil && c.wantError != "" {
		report.Add(c.At, "this case has both want and error", "keep one")
	}
	return c
}
