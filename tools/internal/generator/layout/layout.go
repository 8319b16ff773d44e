// Package layout reads a project's sqlc.yaml and finds the files that it names.
package layout

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqlcconfig"
	"github.com/sqlcarte/sqlcarte/tools/internal/textfile"
)

// Project is a user's files, read into memory.
type Project struct {
	Dir    string
	Module string
	Config *sqlcconfig.Config
	// Gen is the generated folder, relative to Dir.
	Gen          string
	Queries      []Source
	Prompts      []Source
	Instructions *diag.File
	Schema       migrate.Set
	// Copies are the schema's files as the server embeds them, by their path under gen/mcptools.
	Copies map[string]string
	// Picks lists the adopted queries that are served.
	Picks *diag.File

	report *diag.List
}

// Source is a file of queries, or a prompt.
type Source struct {
	*diag.File
	// Name is the path below the queries folder, without its extension.
	Name string
	// Adopted is set for a file outside the project, whose queries are opt-in.
	Adopted bool
}

// PicksFile lists the adopted queries that are served, one name a line.
const PicksFile = "adopted.txt"

// Read loads the project in dir. Mistakes in its files go to report.
func Read(dir string, report *diag.List) (*Project, error) {
	p := &Project{Dir: dir, Copies: map[string]string{}, report: report}
	goMod, err := textfile.Read(filepath.Join(dir, "go.mod"))
	if p.Module = modfile.ModulePath([]byte(goMod)); err != nil || p.Module == "" {
		return nil, fmt.Errorf("%s has no go.mod with a module line: make a project with sqlcarte init", dir)
	}
	if p.Config, err = sqlcconfig.Read(dir); err != nil {
		return nil, err
	}
	p.checkConfig()
	if report.Errors() > 0 {
		return p, nil
	}
	block := p.Config.SQL[0]
	for _, root := range block.Queries {
		if err := p.readQueries(root); err != nil {
			return nil, err
		}
	}
	if err := p.readSchema(block.Schema); err != nil {
		return nil, err
	}
	if p.Picks, err = p.read(PicksFile); errors.Is(err, fs.ErrNotExist) {
		p.Picks, err = &diag.File{Path: PicksFile}, nil
	}
	return p, err
}

func (p *Project) checkConfig() {
	file := p.Config.File
	if len(p.Config.SQL) != 1 || p.Config.Version != "2" {
		p.report.Add(file.Find("sql"), "sqlcarte needs a version 2 config with exactly one entry under sql", "name several folders in its queries and schema lists instead")
		return
	}
	block := p.Config.SQL[0]
	if block.Engine != "postgresql" {
		p.report.Add(file.Find("engine"), "sqlcarte serves PostgreSQL only", "write engine: postgresql")
	}
	out := path.Clean(block.Gen.Go["out"].Value)
	// The whole folder is replaced at each run, so it must be one that nobody mistakes for their own.
	if p.Gen = path.Dir(out); path.Base(out) != "db" || path.Base(p.Gen) != "gen" || !filepath.IsLocal(out) {
		p.report.Add(file.Find("out"), "sqlc's output must go to a folder gen/db inside the project", "write out: gen/db")
	}
	for _, option := range sqlcconfig.FixedGoOptions {
		if set, ok := block.Gen.Go[option.Name]; ok && set.Value != option.Value {
			p.report.Add(file.Line(set.Line), fmt.Sprintf("the generated wrappers need %s to be %s", option.Name, option.Value), "set that, or remove the line")
		}
	}
	for key, roots := range map[string][]string{"queries": block.Queries, "schema": block.Schema} {
		if len(roots) == 0 {
			p.report.Add(file.Find("engine"), "the config names no "+key, fmt.Sprintf("add %s: %[1]s", key))
		}
		for _, root := range roots {
			if len(p.expand(root)) == 0 {
				p.report.Add(file.Find(root), root+" does not exist", "create it, or correct the path")
			}
		}
	}
}

// expand returns the paths, relative to the project, that a name or pattern in the config stands for.
func (p *Project) expand(root string) []string {
	if filepath.IsAbs(root) {
		root, _ = filepath.Rel(p.Dir, root)
	}
	if _, err := os.Stat(filepath.Join(p.Dir, root)); err == nil {
		return []string{path.Clean(root)}
	}
	matches, _ := filepath.Glob(filepath.Join(p.Dir, root))
	for i, match := range matches {
		matches[i], _ = filepath.Rel(p.Dir, match)
	}
	return matches
}

func (p *Project) read(name string) (*diag.File, error) {
	text, err := textfile.Read(filepath.Join(p.Dir, name))
	return &diag.File{Path: name, Text: text}, err
}

// walk visits each file below root, or root itself, with its path below root. It passes over editors' hidden files.
func (p *Project) walk(root string, visit func(name, below string) error) error {
	for _, start := range p.expand(root) {
		if info, err := os.Stat(filepath.Join(p.Dir, start)); err == nil && !info.IsDir() {
			if err := visit(start, path.Base(start)); err != nil {
				return err
			}
		} else if err := p.walkFolder(start, "", visit); err != nil {
			return err
		}
	}
	return nil
}

// walkFolder follows links, which fs.WalkDir would pass over in silence.
func (p *Project) walkFolder(root, below string, visit func(name, below string) error) error {
	entries, err := os.ReadDir(filepath.Join(p.Dir, root, below))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		name := path.Join(below, entry.Name())
		info, err := os.Stat(filepath.Join(p.Dir, root, name))
		if err == nil && info.IsDir() && !filepath.IsLocal(root) {
			// sqlc reads no subfolders, so an adopted project's hold none of its files.
			continue
		}
		if err == nil && info.IsDir() {
			err = p.walkFolder(root, name, visit)
		} else if err == nil {
			err = visit(path.Join(root, name), name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func cutExtension(name, extension string) (string, bool) {
	stem := max(0, len(name)-len(extension))
	return name[:stem], strings.EqualFold(name[stem:], extension)
}

func (p *Project) readQueries(root string) error {
	return p.walk(root, func(name, below string) (err error) {
		source, adopted := Source{}, !filepath.IsLocal(name)
		if stem, ok := cutExtension(below, ".sql"); ok {
			source.File, err = p.read(name)
			p.Queries = append(p.Queries, Source{source.File, stem, adopted})
		} else if stem, ok := cutExtension(below, ".prompt.md"); ok && !adopted {
			source.File, err = p.read(name)
			p.Prompts = append(p.Prompts, Source{source.File, stem, false})
		} else if strings.EqualFold(below, "instructions.md") && !adopted {
			p.Instructions, err = p.read(name)
		} else if _, ok := cutExtension(below, ".sql.txt"); ok {
			p.report.Warn((&diag.File{Path: name}).Span(0, 0), "this file is not read, because its name does not end in .sql", "take .txt off its name")
		}
		return err
	})
}
