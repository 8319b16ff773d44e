// Package generator turns a project's .sql files into gen/. Generate reads as the whole pipeline,
// and each folder here is one of its steps.
package generator

import (
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/annotate"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/describe"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/emit"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/layout"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/sqlc"
	"github.com/sqlcarte/sqlcarte/tools/internal/manifest"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/scratch"
	"github.com/sqlcarte/sqlcarte/tools/internal/settings"
)

// ErrReported means that Output.Report says what is wrong.
var ErrReported = errors.New("the project has errors")

// Output is the result of a run. Nothing has been written yet.
type Output struct {
	Source *layout.Project
	// Queries are all that were read, usable or not.
	Queries  []*annotate.Query
	Manifest manifest.Manifest
	// Files is the whole of gen/, by path below it.
	Files  map[string][]byte
	Report diag.List
}

// Options adjust a run.
type Options struct {
	// Progress receives a line when a step will take long.
	Progress io.Writer
	// AllAdopted takes every adopted query, picked or not.
	AllAdopted bool
}

// Generate builds gen/ in memory. It goes on past a mistake as far as it can, so that one run reports them all.
func Generate(ctx context.Context, dir string, options Options) (*Output, error) {
	out := &Output{}
	err := out.generate(ctx, dir, options)
	if diagnostic, ok := errors.AsType[diag.Diagnostic](err); ok {
		out.Report, err = append(out.Report, diagnostic), nil
	}
	for _, query := range out.Queries {
		out.Report = append(out.Report, query.Report...)
	}
	if err == nil && out.Report.Errors() > 0 {
		err = ErrReported
	}
	return out, err
}

func (out *Output) generate(ctx context.Context, dir string, options Options) (err error) {
	// Only the generator's own settings are taken from .env, which never gives it a database to work on.
	if err := settings.LoadDotenv(dir, func(name string) bool { return strings.HasPrefix(name, "SQLCARTE_") }); err != nil {
		return err
	}
	if out.Source, err = layout.Read(dir, &out.Report); err != nil {
		return err
	}
	schemaIsSound := out.Report.Errors() == 0
	project := out.annotate(options.AllAdopted)
	if !schemaIsSound {
		return nil
	}
	program, err := sqlc.Program(ctx, dir, options.Progress)
	if err != nil {
		return err
	}
	server, err := scratch.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close(ctx)) }()
	database, err := server.Migrated(ctx, &out.Source.Schema)
	if err != nil {
		return err
	}
	conn, err := migrate.Connect(ctx, database.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	describer, catalog, err := describe.New(ctx, conn)
	if err != nil {
		return err
	}
	statements, err := out.describe(ctx, describer)
	if err != nil {
		return err
	}
	compiler := sqlc.Compiler{Program: program, Config: out.Source.Config, Schema: catalog.Outline(), DatabaseURL: database.URL, Describer: describer}
	db, methods, err := compiler.Compile(ctx, statements)
	if err != nil {
		return err
	}
	// Seeds run last, and only to find their mistakes now and not at the first start.
	if _, err := out.Source.Schema.Seed(ctx, database.URL); err != nil {
		return err
	}
	project.Constraints = catalog.Constraints
	return out.emit(project, db, methods)
}

func (out *Output) annotate(allAdopted bool) contract.Project {
	source := out.Source
	project := contract.Project{Name: path.Base(source.Module), Instructions: annotate.ParseInstructions(source.Instructions, &out.Report)}
	picks := readPicks(source.Picks)
	for _, file := range source.Queries {
		// A mistake elsewhere in an adopted file is not this project's to mend.
		report := &out.Report
		if file.Adopted {
			report = &diag.List{}
		}
		for _, query := range annotate.Parse(file, report) {
			if picks.take(query) || allAdopted {
				out.Queries = append(out.Queries, query)
			}
		}
	}
	picks.reportUnknown(&out.Report)
	checkNames(out.Queries)
	project.Prompts = readPrompts(source.Prompts, out.Queries, &out.Report)
	return project
}

func (out *Output) describe(ctx context.Context, describer *describe.Describer) (statements []*describe.Statement, err error) {
	for _, query := range out.Queries {
		if !query.Describable() {
			continue
		}
		statement, err := describer.Describe(ctx, query)
		if err != nil {
			return nil, err
		}
		if query.Usable() {
			statements = append(statements, statement)
		}
	}
	return statements, nil
}

func (out *Output) emit(project contract.Project, db map[string][]byte, methods []*sqlc.Method) error {
	wrappers, err := emit.Wrappers(out.Source, project, methods)
	if err != nil {
		return err
	}
	for _, method := range methods {
		project.Queries = append(project.Queries, method.Contract)
	}
	out.Manifest = manifest.Of(&project)
	out.Files = map[string][]byte{}
	for name, code := range db {
		out.Files["db/"+name] = code
	}
	for name, code := range wrappers {
		out.Files["mcptools/"+name] = code
	}
	out.Files[manifest.FileName], err = out.Manifest.JSON()
	return err
}
