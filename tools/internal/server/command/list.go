package command

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/manifest"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

func (a *app) listCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the tools", Args: cobra.NoArgs, Example: "  bin/server list --toolsets billing\n  bin/server list --json"}
	asJSON := command.Flags().Bool("json", false, "print each tool's contract and SQL")
	a.toolsetsFlag(command, "list only these `toolsets`")
	command.RunE = a.run(func(_ context.Context, command *cobra.Command, _ []string) error {
		served, err := service.New(a.Options)
		if err != nil {
			return err
		}
		tools := slices.DeleteFunc(served.Tools, func(tool *service.Tool) bool { return tool.Internal })
		slices.SortFunc(tools, func(a, b *service.Tool) int { return cmp.Compare(a.Name, b.Name) })
		if *asJSON {
			return listJSON(command, tools)
		}
		table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(table, "TOOL\tACCESS\tTOOLSETS\tDESCRIPTION")
		for _, tool := range tools {
			access := "reads"
			if tool.Writes {
				access = "writes"
			}
			summary, _, _ := strings.Cut(terminal.OneLine(tool.Description), ". ")
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", signature(tool), access, strings.Join(tool.Toolsets, ","), strings.TrimSuffix(summary, "."))
		}
		return table.Flush()
	})
	return command
}

func signature(tool *service.Tool) string {
	var names []string
	for _, param := range tool.Params {
		if param.Claim == "" && param.Optional {
			names = append(names, param.Name+"?")
		} else if param.Claim == "" {
			names = append(names, param.Name)
		}
	}
	return tool.Name + "(" + terminal.OneLine(strings.Join(names, ", ")) + ")"
}

func listJSON(command *cobra.Command, tools []*service.Tool) error {
	type listed struct {
		manifest.Entry
		SQL string `json:"sql,omitempty"`
	}
	list := make([]listed, len(tools))
	for i, tool := range tools {
		if list[i].Entry = manifest.EntryOf(tool.Query); tool.IsGo() {
			continue
		}
		sql, err := contract.SQL(tool.Query)
		if err != nil {
			return err
		}
		// The first line is sqlc's header.
		_, list[i].SQL, _ = strings.Cut(strings.TrimSpace(sql), "\n")
	}
	return printJSON(command, list)
}

func printJSON[T any](command *cobra.Command, value T) error {
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
