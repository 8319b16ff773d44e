package settings

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDotenv(t *testing.T) {
	read := func(text string) (map[string]string, error) {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(dir+"/.env", []byte(text), 0o600))
		return ReadDotenv(dir)
	}
	for _, text := range []string{
		"MCP_PORT=1\nMCP_SECRET='a$B#c'\n", "\uFEFF# A note\r\n\r\nexport MCP_PORT = 1 \r\n\tMCP_SECRET='a$B#c' # why",
	} {
		variables, err := read(text)
		require.NoError(t, err)
		require.Equal(t, map[string]string{"MCP_PORT": "1", "MCP_SECRET": "a$B#c"}, variables)
	}
	for text, want := range map[string]string{
		"MCP_BEARER_TOKN=hunter2":           `.env:1: MCP_BEARER_TOKN is not a setting: did you mean "MCP_BEARER_TOKEN"?`,
		"DATABSE_URL=hunter2":               `did you mean "DATABASE_URL"?`,
		"database_url=hunter2":              `did you mean "DATABASE_URL"?`,
		"\nMCP_SECRET=hunter2$MORE":         ".env:2: MCP_SECRET has a $",
		"MCP_PORT=1\nMCP_SECRET='hunter2\n": ".env:2: this line is not NAME=value",
	} {
		_, err := read(text)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
