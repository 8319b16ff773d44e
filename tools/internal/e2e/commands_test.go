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
