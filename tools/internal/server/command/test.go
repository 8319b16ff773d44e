package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/tooltest"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

func (a *app) testCommand() *cobra.Command {
	return &cobra.Command{
		Use: "test [FILE...]", Short: "Run the cases in queries/*.test.yaml, each on a fresh, seeded database",
		Example: "  bin/server test\n  bin/server test queries/orders.test.yaml",
		RunE: a.run(func(ctx context.Context, command *cobra.Command, files []string) error {
			cases, err := tooltest.Read(a.Settings.ProjectDir, files)
			if err != nil {
				return err
			}
			if len(cases) == 0 {
				command.Println("There are no cases. Write some in queries/NAME.test.yaml.")
				return nil
			}
			failed := 0
			err = tooltest.Run(ctx, a.Options, cases, func(done *tooltest.Case, problems []string) {
				if problems == nil {
					command.Println("ok  ", terminal.OneLine(done.Name))
					return
				}
				failed++
				command.Printf("FAIL %s (%s)\n", terminal.OneLine(done.Name), done.At)
				for _, problem := range problems {
					command.Println("      ", terminal.Plain(problem))
				}
			})
			if err != nil {
				return err
			}
			if command.Printf("%d passed, %d failed\n", len(cases)-failed, failed); failed > 0 {
				return terminal.ErrShown
			}
			return nil
		}),
	}
}
