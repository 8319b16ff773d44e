// Package terminal is what the three programs share in talking to a person.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/version"
)

// ErrShown fails a command that has already said why.
var ErrShown = errors.New("the command failed")

// Main runs a program's root command, and exits. A first signal ends the command's context, and a second the process.
func Main(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	// A closed pipe must be an error, and not an exit that skips the clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	root.Version, root.SilenceErrors, root.SilenceUsage = version.String(), true, true
	root.SetOut(os.Stdout)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w: see %s --help", err, command.CommandPath())
	})
	err := root.ExecuteContext(ctx)
	if err == nil {
		os.Exit(0)
	}
	if !errors.Is(err, ErrShown) && !readerLeft(err) {
		_, _ = fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(1)
}

// readerLeft is true after the likes of `list | head`, where a message would only be noise.
func readerLeft(err error) bool {
	failed, ok := errors.AsType[*os.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && errors.Is(failed, syscall.EPIPE)
}

// Needs is a check of a command's arguments whose error shows how to call it. most is -1 for any number.
func Needs(fewest, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if len(arguments) < fewest || most >= 0 && len(arguments) > most {
			return fmt.Errorf("usage: %s", command.UseLine())
		}
		return nil
	}
}

// Plain keeps text from a database or a model from moving the cursor, or changing the terminal in any other way.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// OneLine is Plain, with each run of white space as one space.
func OneLine(text string) string { return Plain(strings.Join(strings.Fields(text), " ")) }

// IsYes reads the answer to a question whose default is no.
func IsYes(answer string) bool {
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
