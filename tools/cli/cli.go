// Package cli is the sqlcarte command: the generator, and the commands around it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/dev"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqlcconfig"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

// Main runs the command that the process's arguments name, and exits.
func Main() {
	root := &cobra.Command{
		Use: "sqlcarte", Short: "Turn annotated SQL files into MCP tools",
		Example: "  sqlcarte init shop\n  cd shop && make gen && make run",
	}
	root.AddCommand(generateCommand(), checkCommand(), initCommand(), devCommand())
	terminal.Main(root)
}

func generateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "generate", Short: "Write gen/ from the queries and migrations", Args: cobra.NoArgs, Example: "  make gen",
		RunE: func(command *cobra.Command, _ []string) error {
			out, err := generate(command.Context(), ".")
			if err == nil {
				err = out.Write()
			}
			if err == nil {
				command.Printf("Generated %s.\n", diag.Count(len(out.Manifest.Tools), "tool"))
			}
			return err
		},
	}
}

// generate builds gen/ in memory for the project at or above dir, and shows what it found.
func generate(ctx context.Context, dir string) (*generator.Output, error) {
	dir, err := sqlcconfig.FindProject(dir)
	if err != nil {
		return nil, err
	}
	out, err := generator.Generate(ctx, dir, generator.Options{Progress: os.Stderr})
	_, _ = fmt.Fprint(os.Stderr, out.Report.Report())
	if errors.Is(err, generator.ErrReported) {
		err = fmt.Errorf("%s; gen/ was not changed", diag.Count(out.Report.Errors(), "error"))
	}
	return out, err
}

func devCommand() *cobra.Command {
	return &cobra.Command{
		Use: "dev", Short: "Regenerate and restart on save, with a web console at /ui", Args: cobra.NoArgs, Example: "  make dev",
		RunE: func(command *cobra.Command, _ []string) error {
			dir, err := sqlcconfig.FindProject(".")
			if err != nil {
				return err
			}
			return dev.Run(command.Context(), dir, command.OutOrStdout())
		},
	}
}
