package adopt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/cluster"
	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/annotate"
	"github.com/sqlcarte/sqlcarte/tools/internal/scaffold"
	"github.com/sqlcarte/sqlcarte/tools/internal/scratch"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqlcconfig"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

// Sqlc points a project at the PostgreSQL queries and schema that a sqlc config names. It leaves them untouched.
func Sqlc(ctx context.Context, configPath string, project *scaffold.Project) error {
	if _, err := cluster.Find(ctx, 0); err != nil && os.Getenv(scratch.Setting) == "" {
		return err
	}
	config, err := sqlcconfig.ReadFile(configPath)
	if err != nil {
		return fmt.Errorf("--from-sqlc needs a sqlc.yaml or sqlc.json: %w", err)
	}
	queries, schema := []string{"queries"}, []string{}
	add := func(list *[]string, paths []string) {
		for _, path := range paths {
			if !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(configPath), path)
			}
			if relative, _ := filepath.Rel(physical(project.Dir), physical(path)); !slices.Contains(*list, relative) {
				*list = append(*list, relative)
			}
		}
	}
	for _, block := range append(config.SQL, config.Packages...) {
		if block.Engine == "postgresql" || block.Engine == "" {
			add(&queries, block.Queries)
			add(&schema, block.Schema)
		}
	}
	if len(queries) == 1 || len(schema) == 0 {
		return fmt.Errorf("%s names no PostgreSQL queries with a schema", configPath)
	}
	queriesList, _ := json.Marshal(queries)
	schemaList, _ := json.Marshal(append(schema, "schema"))
	project.UseFolders(string(queriesList), string(schemaList))
	return nil
}

// physical resolves the links in as much of a path as exists, so that ".." means the same to everyone.
func physical(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Join(physical(filepath.Dir(path)), filepath.Base(path))
}

// Findings say which adopted queries can be tools.
type Findings struct {
	// List is the text of the picks file.
	List                     string
	Unusable                 []string
	Usable, Skipped, Refused int
}

const listHeading = `# These queries were not written for a model, so none is served until you pick it.
# To pick one, take the # from before its name. Any words after the name become the tool's description.
# Think twice about those marked WRITES or SECRET?, and about any that takes a user's id as an argument.
`

// Survey tries every adopted query of the project in dir. With all, its list picks each usable one.
func Survey(ctx context.Context, dir string, all bool, progress io.Writer) (Findings, error) {
	out, err := generator.Generate(ctx, dir, generator.Options{Progress: progress, AllAdopted: true})
	if errors.Is(err, generator.ErrReported) && out.Files == nil {
		return Findings{}, errors.New(strings.TrimSpace(out.Report.Report()))
	}
	if err != nil && !errors.Is(err, generator.ErrReported) {
		return Findings{}, err
	}
	findings, file := Findings{List: listHeading}, ""
	for _, query := range out.Queries {
		if query.Source.Path != file {
			file = query.Source.Path
			findings.List += "\n## " + terminal.OneLine(file) + "\n"
		}
		name := terminal.OneLine(query.Name.Text())
		if !query.Usable() {
			line := findings.countUnusable(name, query)
			findings.List, findings.Unusable = findings.List+"## "+line+"\n", append(findings.Unusable, line)
			continue
		}
		if findings.Usable++; !all {
			name = "# " + name
		}
		findings.List += fmt.Sprintf("%-32s # %s\n", name, marks(&query.Contract))
	}
	return findings, nil
}

func (f *Findings) countUnusable(name string, query *annotate.Query) string {
	if query.Skipped {
		f.Skipped++
		return fmt.Sprintf("%s is skipped: a :%s query cannot be a tool", name, query.Command)
	}
	f.Refused++
	first := query.Report[slices.IndexFunc(query.Report, func(d diag.Diagnostic) bool { return !d.Warning })]
	return terminal.OneLine(fmt.Sprintf("%s cannot be a tool: %s: %s (%s)", name, first.At, first.Cause, first.Fix))
}

func marks(query *contract.Query) string {
	text := "reads"
	if query.Writes {
		text = "WRITES"
	}
	var secrets []string
	for _, column := range query.Columns {
		for _, inner := range append([]contract.Column{column}, column.Embedded...) {
			if contract.SecretName.MatchString(inner.Name) {
				secrets = append(secrets, inner.Name)
			}
		}
	}
	if secrets != nil {
		text += "; SECRET? returns " + terminal.OneLine(strings.Join(secrets, ", "))
	}
	return text
}
