package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator"
	"github.com/sqlcarte/sqlcarte/tools/internal/review"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "check [--against GIT_REF] [--accept TOOL...]", Short: "Fail if gen/ is stale, or if a tool changed in a way that needs a second look",
		Example: `  sqlcarte check
  sqlcarte check --against origin/main --accept list_orders get_order`, DisableFlagsInUseLine: true,
	}
	against := command.Flags().String("against", "", "compare the tools and migrations with those at this git `ref`")
	accept := command.Flags().StringSlice("accept", nil, "pass the changes to these `tools`")
	command.RunE = func(command *cobra.Command, moreAccepted []string) error {
		if len(moreAccepted) > 0 && len(*accept) == 0 || len(*accept) > 0 && *against == "" || command.Flags().Changed("against") && *against == "" {
			return fmt.Errorf("usage: %s", command.UseLine())
		}
		out, err := generate(command.Context(), ".")
		if err != nil {
			return err
		}
		diff, err := out.Diff()
		if err != nil {
			return err
		}
		if diff == "" {
			command.Println("gen/ is up to date.")
		} else {
			command.Print(diff)
			err = errors.New("gen/ is stale: run make gen, and commit the result")
		}
		if *against == "" {
			return err
		}
		return errors.Join(err, compare(command, out, *against, append(*accept, moreAccepted...)))
	}
	return command
}

func compare(command *cobra.Command, out *generator.Output, ref string, accepted []string) error {
	before, err := review.At(command.Context(), out.Source.Dir, out.Source.Gen, ref)
	if err != nil {
		return err
	}
	changes, failing := review.Contracts(before.Manifest, out.Manifest), 0
	for _, change := range changes {
		remark := ""
		if change.Class != review.Compatible && slices.Contains(accepted, change.Name) {
			remark = " (accepted)"
		} else if change.Class != review.Compatible {
			failing++
		}
		command.Printf("%-10s %s: %s%s\n", change.Class, change.Name, terminal.OneLine(change.What), remark)
	}
	if len(changes) == 0 {
		command.Printf("No tool has changed since %s.\n", ref)
	}
	if failing > 0 {
		err = fmt.Errorf("%s would break callers or widen access: if that is meant, name each tool after --accept", diag.Count(failing, "change"))
	}
	for _, problem := range review.Migrations(before.Migrations, out.Source.Copies) {
		err = errors.Join(err, fmt.Errorf("%s since %s: undo that, and put the change in a new migration", problem, ref))
	}
	return err
}
