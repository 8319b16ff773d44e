package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

// makesAProject uses an installed sqlcarte as a new user would.
func makesAProject(t *testing.T, binary string, settings ...string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my shop")
	run(t, filepath.Dir(dir), append(settings, binary, "init", "my shop")...)
	require.Contains(t, run(t, dir, "make", "gen", "check", "test", "lint"), "1 passed, 0 failed")
	s := serving(t, command(t.Context(), dir, "MCP_PORT=0", "make", "run"))
	require.Contains(t, s.call(t, "list_notes", ""), "Write a query")
	postmaster := postmasterOf(t, filepath.Join(dir, ".sqlcarte"))
	s.stop(t, syscall.SIGINT)
	eventually(t, "PostgreSQL to stop", func() bool { return !isRunning(postmaster) })

	require.Empty(t, run(t, dir, "make", "-s", "server"))
	require.NoError(t, testkit.WriteFiles(dir, map[string]string{"queries/more.sql": "-- name: One :one\nSELECT 1 AS n;\n"}))
	require.Contains(t, run(t, dir, "make", "server"), "queries/more.sql has changed since make gen last ran")
}

func TestInstallFromAnArchive(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, testkit.Root(), "DIST="+dir, "VERSION=v9.9.9", "make", "dist", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	name := fmt.Sprintf("sqlcarte-v9.9.9-%s-%s", runtime.GOOS, runtime.GOARCH)
	run(t, dir, "tar", "-xzf", name+".tar.gz")
	binary := filepath.Join(dir, name, "sqlcarte")
	require.Equal(t, "sqlcarte version v9.9.9\n", run(t, dir, binary, "--version"))
	require.Contains(t, run(t, dir, binary, "completion", "bash"), "bash completion")
	makesAProject(t, binary)
}

func TestGoInstallFromAGitURL(t *testing.T) {
	t.Parallel()
	repository, bin := t.TempDir(), t.TempDir()
	run(t, testkit.Root(), "sh", "-c", `tar -cf - --exclude e2e go.mod go.sum LICENSE cmd/sqlcarte tools | tar -xf - -C "$0"`, repository)
	run(t, repository, "sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm release")
	commit := strings.TrimSpace(run(t, repository, "git", "rev-parse", "HEAD"))
	settings := []string{"GOPRIVATE=github.com/sqlcarte", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/sqlcarte/sqlcarte"}
	run(t, bin, append(settings, "GOBIN="+bin, "go", "install", "github.com/sqlcarte/sqlcarte/cmd/sqlcarte@"+commit)...)
	require.NoError(t, os.RemoveAll(filepath.Join(repository, "tools")))
	makesAProject(t, filepath.Join(bin, "sqlcarte"), settings...)
}

// The page's sh blocks run as one script, and each line of its text blocks must be in what that prints.
func TestTheTutorial(t *testing.T) {
	t.Parallel()
	db, _ := lab.ownCluster(t)
	db.sql(t, "CREATE DATABASE shop")
	script := "set -eo pipefail\nexec 2>&1\n" + strings.Join(codeBlocks(t, "docs/tutorial.md", "sh"), "")
	said := run(t, t.TempDir(), withSqlcarteOnPath(t)+":"+installation.Dir,
		"OWNER_URL="+strings.Replace(db.owner, "/postgres?", "/shop?", 1), "AGENT_URL="+strings.Replace(db.as("agent"), "/postgres?", "/shop?", 1),
		"GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.com",
		"bash", "-c", script)
	for line := range strings.Lines(strings.Join(codeBlocks(t, "docs/tutorial.md", "text"), "")) {
		require.Contains(t, said, line)
	}
}

// The page's first SQL block is the schema, and the others are queries.
func TestTheRecipes(t *testing.T) {
	t.Parallel()
	blocks, dir := codeBlocks(t, "docs/recipes.md", "sql"), t.TempDir()
	require.NoError(t, testkit.NewProject(dir, map[string]string{
		"schema/1.sql": blocks[0], "queries/recipes.sql": strings.Join(blocks[1:], "\n"),
		"queries/recipes.test.yaml": strings.Join(codeBlocks(t, "docs/recipes.md", "yaml"), ""),
	}))
	binary, err := testkit.BuildProject(t.Context(), dir)
	require.NoError(t, err)
	require.Contains(t, run(t, dir, binary, "test"), " passed, 0 failed")
}
