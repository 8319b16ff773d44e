package command

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/auth"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/terminal"
)

// The length is checked apart, since a counted repeat of these classes takes milliseconds to compile at every start.
var tokenName = regexp.MustCompile(`^[\pL\pN_.@-]+$`)

const longestTokenName = 100

func (a *app) tokenCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "token NAME", Short: "Add a named token to MCP_TOKENS_FILE, and print it once", Args: terminal.Needs(1, 1),
		Example: `  bin/server token reports --toolsets billing --claim sub=alice --claim scope=orders:read
  bin/server token reports --remove`,
	}
	flags := command.Flags()
	a.toolsetsFlag(command, "let it use only these `toolsets`")
	claims := flags.StringArray("claim", nil, "a claim, as `name=text` or name:=JSON; repeat it for more")
	trustHost := flags.Bool("trust-host", false, "let its holder send the claims of its own users")
	remove := flags.Bool("remove", false, "revoke the token; running servers refuse it at once")
	command.RunE = a.run(func(_ context.Context, command *cobra.Command, arguments []string) (err error) {
		path, token := a.Settings.TokensFile, auth.Token{Name: arguments[0], Toolsets: a.Toolsets, TrustHost: *trustHost}
		switch {
		case path == "":
			return errors.New("set MCP_TOKENS_FILE, in .env or the environment, to the file that is to hold the tokens' hashes, such as tokens.json")
		case *remove:
			return auth.RemoveToken(path, token.Name)
		case !tokenName.MatchString(token.Name) || utf8.RuneCountInString(token.Name) > longestTokenName:
			return fmt.Errorf("%q cannot name a token: use at most %d letters, digits and _ . @ -", token.Name, longestTokenName)
		}
		if _, err := service.New(a.Options); err != nil {
			return err
		}
		if token.Claims, err = objectOf(*claims); err != nil {
			return fmt.Errorf("--claim: %w", err)
		}
		secret, err := auth.AddToken(path, token)
		if err != nil {
			return err
		}
		command.PrintErrf("Added %s to %s. Only its hash is kept, so copy it now:\n", token.Name, path)
		command.Println(secret)
		return nil
	})
	return command
}
