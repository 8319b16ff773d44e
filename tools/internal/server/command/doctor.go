package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/doctor"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

func (a *app) doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "doctor", Short: "Check the settings, the database, its privileges and each tool", Args: cobra.NoArgs,
		Example: "  DATABASE_URL=postgres://agent@db/shop bin/server doctor --toolsets billing",
	}
	a.toolsetsFlag(command, "check only these `toolsets`")
	command.Flags().BoolVar(&a.ReadOnly, "read-only", false, "leave out every tool that writes")
	command.RunE = a.run(func(ctx context.Context, command *cobra.Command, _ []string) error {
		tools, err := service.New(a.Options)
		if err == nil {
			err = a.reach(ctx, true)
		}
		if err != nil {
			return err
		}
		doctor.Exam{Service: tools, ToolURL: a.toolURL, OwnerURL: a.ownerURL}.Full(ctx, func(finding doctor.Finding) {
			if command.Printf("%-5s %s\n", finding.Level, terminal.OneLine(finding.What)); finding.Fix != "" {
				command.Printf("      fix: %s\n", terminal.OneLine(finding.Fix))
			}
			if finding.Level == doctor.Fail {
				err = terminal.ErrShown
			}
		})
		return err
	})
	return command
}
