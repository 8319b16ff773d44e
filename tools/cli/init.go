package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/adopt"
	"github.com/sqlcarte/sqlcarte/tools/internal/cluster"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/layout"
	"github.com/sqlcarte/sqlcarte/tools/internal/scaffold"
	"github.com/sqlcarte/sqlcarte/tools/internal/scratch"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

type initOptions struct {
	module, source, fromDatabase, fromSqlc string
	all                                    bool
}

func initCommand() *cobra.Command {
	var options initOptions
	command := &cobra.Command{
		Use: "init DIR", Short: "Make a new project: with a sample, from a database, or from a sqlc project", Args: terminal.Needs(1, 1),
		Example: `  sqlcarte init shop
  sqlcarte init shop --from-database postgres://owner@db/shop
  sqlcarte init shop-tools --from-sqlc shop/sqlc.yaml`,
		RunE: func(command *cobra.Command, arguments []string) error {
			return options.run(command.Context(), command, arguments[0])
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.module, "module", "", "the Go module `path` (default: from the folder's name)")
	flags.StringVar(&options.source, "source", "", "take sqlcarte from this `folder`, and keep a copy in the project")
	flags.StringVar(&options.fromDatabase, "from-database", "", "read the schema at this `URL` into a baseline migration")
	flags.StringVar(&options.fromSqlc, "from-sqlc", "", "use the queries and schema that this sqlc config `file` names")
	flags.BoolVar(&options.all, "all", false, "with --from-sqlc, serve every query that can be a tool")
	command.MarkFlagsMutuallyExclusive("from-database", "from-sqlc")
	return command
}

func (o initOptions) run(ctx context.Context, command *cobra.Command, name string) error {
	if o.all && o.fromSqlc == "" {
		return errors.New("--all goes with --from-sqlc")
	}
	if command.Flags().Changed("from-database") && o.fromDatabase == "" || command.Flags().Changed("from-sqlc") && o.fromSqlc == "" {
		return errors.New("--from-database needs a URL, and --from-sqlc a file")
	}
	project, err := scaffold.New(name, o.module, o.source)
	if err != nil {
		return err
	}
	next := "  make run"
	switch {
	case o.fromDatabase != "":
		command.PrintErrln("Reading the database's schema.")
		err = adopt.Database(ctx, o.fromDatabase, project, os.Stderr)
		next = "  # write a query in queries/, then:\n  make gen && make run\n" +
			"The URL is in .env, which git ignores. Before your first new migration, run bin/server migrate baseline."
	case o.fromSqlc != "":
		err = adopt.Sqlc(ctx, o.fromSqlc, project)
		next = "  # pick queries in " + layout.PicksFile + ", then:\n  make gen && make run\n" +
			"The project reads the sqlc files where they are, so keep both folders in one repository."
	default:
		err = project.AddSample()
	}
	if err != nil {
		return err
	}
	command.PrintErrln("Writing the project, and fetching its Go modules.")
	if err := project.Create(ctx); err != nil {
		return err
	}
	if _, err := cluster.Find(ctx, 0); err != nil && os.Getenv(scratch.Setting) == "" {
		command.Printf("Created %s. This machine has no PostgreSQL yet, which make installs. Next:\n  cd %s\n  make gen && make run\n", name, shellWord(name))
		return nil
	}
	if err := o.generateFirst(ctx, command, project.Dir); err != nil {
		return fmt.Errorf("%w\n%s was created: mend that there, and run make gen", err, name)
	}
	command.Printf("Created %s. Next:\n  cd %s\n%s\n", name, shellWord(name), next)
	return nil
}

func (o initOptions) generateFirst(ctx context.Context, command *cobra.Command, dir string) error {
	command.PrintErrln("Generating.")
	if o.fromSqlc != "" {
		survey, err := adopt.Survey(ctx, dir, o.all, os.Stderr)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, layout.PicksFile), []byte(survey.List), 0o666); err != nil {
			return err
		}
		for _, line := range survey.Unusable {
			command.Println(line)
		}
		command.Printf("%d can be tools, %d skipped, %d refused. %s lists them all.\n", survey.Usable, survey.Skipped, survey.Refused, layout.PicksFile)
	}
	out, err := generate(ctx, dir)
	if err != nil {
		return err
	}
	command.Printf("Generated %s.\n", diag.Count(len(out.Manifest.Tools), "tool"))
	return out.Write()
}

var safeInShell = regexp.MustCompile(`^[\w./-]+$`)

func shellWord(word string) string {
	if safeInShell.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
