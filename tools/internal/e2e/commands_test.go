package e2e

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

var buildSqlcarte = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(workDir, "path", "sqlcarte")
	return binary, testkit.Build(context.Background(), testkit.Root(), binary, "./cmd/sqlcarte")
})

func sqlcarte(t testing.TB) string {
	t.Helper()
	binary, err := buildSqlcarte()
	require.NoError(t, err)
	return binary
}

func withSqlcarteOnPath(t testing.TB) string {
	return "PATH=" + filepath.Dir(sqlcarte(t)) + ":" + os.Getenv("PATH")
}

// Each script starts in a project that holds its files.
func TestCommands(t *testing.T) {
	t.Parallel()
	path := withSqlcarteOnPath(t)
	testscript.Run(t, testscript.Params{Dir: "testdata/scripts", RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		env.Vars = testkit.Environment(path, "WORK="+env.WorkDir, "GIT_CONFIG_GLOBAL=/dev/null",
			"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
		return testkit.NewProject(env.WorkDir, nil)
	}})
}

// The second run uses the PostgreSQL that the machine would choose, whichever one SQLCARTE_PG_BIN gives the first.
func TestGenIsTheSameOnEveryRun(t *testing.T) {
	t.Parallel()
	files, err := labFiles()
	require.NoError(t, err)
	delete(files, "queries/merge.sql")
	dir := t.TempDir()
	require.NoError(t, testkit.NewProject(dir, files))
	run(t, dir, sqlcarte(t), "generate")
	require.Equal(t, "gen/ is up to date.\n", run(t, dir, "SQLCARTE_PG_BIN=", "TZ=Pacific/Chatham", "LANG=tr_TR.UTF-8", sqlcarte(t), "check"))
}

func TestAClosedPipeEndsACommandQuietly(t *testing.T) {
	t.Parallel()
	made, err := demo.build()
	require.NoError(t, err)
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close()
	require.NoError(t, reader.Close())
	for _, words := range [][]string{{"list"}, {"list", "--json"}} {
		var stderr transcript
		c := command(t.Context(), t.TempDir(), append([]string{made.binary}, words...)...)
		c.Stdout, c.Stderr = writer, &stderr
		require.EqualError(t, c.Run(), "exit status 1", words)
		require.Empty(t, stderr.String(), words)
	}
}
