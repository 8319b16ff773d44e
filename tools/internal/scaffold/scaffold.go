// Package scaffold writes a new project.
package scaffold

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"

	"github.com/sqlcarte/sqlcarte/tools/internal/generator/layout"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqlcconfig"
)

// Go files end in .tmpl here, so that they are no part of this module.
//
//go:embed all:files sample common.mk
var templates embed.FS

// Project is a new project, in memory until Create.
type Project struct {
	Dir string
	// Files is by path below Dir.
	Files map[string]string
}

// New checks that a project can be made in dir, and returns the files that every project has.
func New(dir, modulePath, source string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Name() != ".git" && entry.Name() != ".DS_Store" {
			return nil, fmt.Errorf("%s is not empty: name a new folder", dir)
		}
	}
	// A path with no dot could be one of Go's own packages, as test or database is.
	modulePath = cmp.Or(modulePath, "mcp.local/"+cmp.Or(strings.Trim(layout.SafeName(filepath.Base(dir)), "_-"), "tools"))
	if err := module.CheckImportPath(modulePath); err != nil {
		return nil, fmt.Errorf("--module: %w", err)
	}
	p := &Project{Dir: dir, Files: map[string]string{}}
	if err := p.addTemplates("files", strings.NewReplacer("{{module}}", modulePath, "{{name}}", filepath.Base(modulePath))); err != nil {
		return nil, err
	}
	common, err := templates.ReadFile("common.mk")
	p.Files["Makefile"] = string(common) + p.Files["Makefile"]
	return p, errors.Join(err, p.addModule(modulePath, source))
}

func (p *Project) addTemplates(root string, fill *strings.Replacer) error {
	return fs.WalkDir(templates, root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := templates.ReadFile(path)
		p.Files[strings.TrimSuffix(strings.TrimPrefix(path, root+"/"), ".tmpl")] = fill.Replace(string(text))
		return err
	})
}

// AddSample adds one table, a query on it and its test.
func (p *Project) AddSample() error { return p.addTemplates("sample", strings.NewReplacer()) }

// UseFolders names other queries and schema in sqlc.yaml. Each list is in YAML.
func (p *Project) UseFolders(queries, schema string) {
	p.Files[sqlcconfig.Name] = strings.NewReplacer("queries: queries", "queries: "+queries, "schema: schema", "schema: "+schema).Replace(p.Files[sqlcconfig.Name])
}

// Create writes the files, and completes go.mod. When it fails, it takes away what it wrote.
func (p *Project) Create(ctx context.Context) (err error) {
	defer func() {
		if err == nil {
			return
		}
		for name := range p.Files {
			top, _, _ := strings.Cut(name, "/")
			_ = os.RemoveAll(filepath.Join(p.Dir, top))
		}
		_ = os.Remove(p.Dir)
	}()
	for name, text := range p.Files {
		path, mode := filepath.Join(p.Dir, name), fs.FileMode(0o666)
		if name == ".env" {
			mode = 0o600
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), mode)); err != nil {
			return err
		}
	}
	// go mod tidy would also fetch what the tests of every dependency need.
	for _, system := range []string{"linux", "darwin"} {
		var complaint strings.Builder
		command := exec.CommandContext(ctx, "go", "list", "-mod=mod", "-deps", "./...", "tool")
		command.Dir, command.Env, command.Stderr = p.Dir, append(os.Environ(), "GOWORK=off", "GOOS="+system), &complaint
		if err := command.Run(); err != nil {
			return fmt.Errorf("fetching the project's Go modules needs Go 1.26 or later and a network: %w\n%s", err, &complaint)
		}
	}
	return nil
}
