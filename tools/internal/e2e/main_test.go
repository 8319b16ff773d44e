// Package e2e tests the built programs, with real PostgreSQL and real clients.
package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/cluster"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/scratch"
	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

var (
	workDir      string
	installation cluster.Installation
	postgres     *scratch.Server
	postgresLock sync.Mutex

	// demo is the repository's own five services, and lab is testdata/lab. Each is built at its first use.
	demo = &project{build: sync.OnceValues(buildDemo)}
	lab  = &project{build: sync.OnceValues(buildLab)}
)

func TestMain(m *testing.M) {
	code, err := withPostgres(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func withPostgres(m *testing.M) (code int, err error) {
	ctx := context.Background()
	// These tests create roles and crash servers, which is not for a server of the developer's.
	_ = os.Unsetenv(scratch.Setting)
	if workDir, err = os.MkdirTemp("", "sqlcarte-e2e-"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(workDir)
	if installation, err = cluster.Find(ctx, 0); err != nil {
		return 0, err
	}
	if postgres, err = scratch.Open(ctx); err != nil {
		return 0, err
	}
	return m.Run(), postgres.Close(ctx)
}

type project struct{ build func() (built, error) }

type built struct {
	binary   string
	schema   *migrate.Set
	template scratch.Database
}

func buildDemo() (built, error) {
	binary := filepath.Join(workDir, "demo", "server")
	if err := testkit.Build(context.Background(), testkit.Root(), binary, "./cmd/server"); err != nil {
		return built{}, err
	}
	return seed(binary, testkit.Root())
}

func labFiles() (map[string]string, error) {
	files, err := testkit.ReadFiles("testdata/lab", "schema", "queries", "cmd")
	if files["queries/echo.sql"] = echoQueries(); installation.Major < 15 {
		delete(files, "queries/merge.sql")
	}
	return files, err
}

func buildLab() (built, error) {
	dir := filepath.Join(workDir, "lab")
	files, err := labFiles()
	if err = errors.Join(err, testkit.NewProject(dir, files)); err != nil {
		return built{}, err
	}
	binary, err := testkit.BuildProject(context.Background(), dir)
	if err != nil {
		return built{}, err
	}
	return seed(binary, dir)
}

func seed(binary, dir string) (b built, err error) {
	if b.schema, err = migrate.Load(os.DirFS(filepath.Join(dir, "gen", "mcptools"))); err != nil {
		return b, err
	}
	postgresLock.Lock()
	defer postgresLock.Unlock()
	b.binary = binary
	b.template, err = postgres.Seeded(context.Background(), b.schema)
	return b, err
}

func (p *project) built(t testing.TB) built {
	t.Helper()
	b, err := p.build()
	require.NoError(t, err)
	return b
}

// database is a test's own. url is that of a role which owns nothing.
type database struct {
	project    *project
	name       string
	url, owner string
}

func (p *project) fresh(t testing.TB) *database { return p.copyOf(t, p.built(t).template.Name) }

func (p *project) empty(t testing.TB) *database { return p.copyOf(t, "template0") }

func (p *project) copyOf(t testing.TB, template string) *database {
	t.Helper()
	p.built(t)
	postgresLock.Lock()
	defer postgresLock.Unlock()
	made, err := postgres.Create(t.Context(), template)
	require.NoError(t, err)
	t.Cleanup(func() { _ = postgres.Drop(context.Background(), made.Name) })
	return &database{p, made.Name, postgres.ToolURL(made), made.URL}
}

// ownCluster is for a test that stops or crashes its PostgreSQL.
func (p *project) ownCluster(t testing.TB) (*database, *cluster.Cluster) {
	t.Helper()
	own, err := cluster.Throwaway(t.Context(), testkit.FreePort())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, own.Leave()) })
	db, schema := &database{p, "postgres", own.URL("app", "postgres"), own.URL(cluster.Superuser, "postgres")}, p.built(t).schema
	require.NoError(t, schema.CreateRoles(t.Context(), db.owner))
	_, upErr := schema.Up(t.Context(), db.owner)
	_, seedErr := schema.Seed(t.Context(), db.owner)
	require.NoError(t, cmp.Or(upErr, seedErr, migrate.GrantToolRole(t.Context(), db.owner, "app", true)))
	return db, own
}

// as is the URL of another role.
func (d *database) as(role string) string {
	return "postgres://" + role + d.owner[strings.IndexByte(d.owner, '@'):]
}

// sql runs a script as the owner, and returns the rows of its last statement as psql -At would.
func (d *database) sql(t testing.TB, script string) string {
	t.Helper()
	text, err := d.try(t.Context(), script)
	require.NoError(t, err)
	return text
}

func (d *database) try(ctx context.Context, script string) (string, error) {
	conn, err := migrate.Connect(ctx, d.owner)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, script).ReadAll()
	if err != nil {
		return "", err
	}
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, string(cell))
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, "\n"), nil
}

// awaitSleepers waits until that many statements are inside pg_sleep.
func (d *database) awaitSleepers(t testing.TB, count int) {
	t.Helper()
	eventually(t, fmt.Sprint(count, " sleeping statements"), func() bool {
		return d.sql(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'") == fmt.Sprint(count)
	})
}
