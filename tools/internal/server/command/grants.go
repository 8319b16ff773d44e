package command

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

func (a *app) grantsCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "grants ROLE", Short: "Print the least privileges that the tools need", Args: terminal.Needs(1, 1),
		Example: `  bin/server grants agent --toolsets billing | psql "$DATABASE_MIGRATE_URL"`,
	}
	a.toolsetsFlag(command, "cover only these `toolsets`")
	command.Flags().BoolVar(&a.ReadOnly, "read-only", false, "leave out every tool that writes")
	command.RunE = a.run(func(_ context.Context, command *cobra.Command, arguments []string) error {
		role := arguments[0]
		if role == "" || strings.EqualFold(role, "public") {
			return errors.New("name a role of the agent's own: a grant to public would reach every role")
		}
		tools, err := service.New(a.Options)
		if err != nil {
			return err
		}
		command.Printf("-- The least privileges for %s. The role must exist, and be able to connect.\n", diag.Count(tools.ToolCount(), "tool"))
		for _, line := range grantLines(tools.Tools, role) {
			// Piped into psql, a comment would never be seen.
			if command.Println(line); strings.HasPrefix(line, "--") && !isTerminal(os.Stdout) {
				command.PrintErrln(strings.TrimPrefix(line, "-- "))
			}
		}
		return nil
	})
	return command
}

func grantLines(tools []*service.Tool, role string) (lines []string) {
	var needs []contract.Privilege
	for _, tool := range tools {
		needs = append(needs, tool.Needs...)
	}
	for _, need := range contract.MergePrivileges(needs) {
		if need.Unseen == "" {
			lines = append(lines, need.Grant(sqltext.Identifier(role)))
			continue
		}
		var users []string
		for _, tool := range tools {
			if slices.ContainsFunc(tool.Needs, func(own contract.Privilege) bool { return own.Unseen == need.Unseen }) {
				users = append(users, tool.Name)
			}
		}
		lines = append(lines, "-- Cannot see inside "+terminal.OneLine(need.Unseen)+": grant by hand what it needs (for "+strings.Join(users, ", ")+").")
	}
	return lines
}

func isTerminal(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
