package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

func initProject(t *testing.T, dir string, options ...string) string {
	t.Helper()
	return run(t, filepath.Dir(dir), append([]string{sqlcarte(t), "init", dir, "--source", testkit.Root()}, options...)...)
}

func readFiles(t testing.TB, dir string, folders ...string) map[string]string {
	t.Helper()
	files, err := testkit.ReadFiles(dir, folders...)
	require.NoError(t, err)
	return files
}

func TestInitFromADatabase(t *testing.T) {
	t.Parallel()
	db, dir := lab.empty(t), filepath.Join(t.TempDir(), "adopted")
	db.sql(t, `CREATE ROLE "Sales Team" PASSWORD 'hunter2'; CREATE ROLE adopter LOGIN SUPERUSER; CREATE ROLE adopted_agent LOGIN;
		CREATE EXTENSION citext; CREATE EXTENSION postgres_fdw; CREATE SCHEMA shop;
		CREATE SERVER other FOREIGN DATA WRAPPER postgres_fdw; CREATE USER MAPPING FOR PUBLIC SERVER other OPTIONS (password 'hunter2');
		CREATE TABLE shop.customers (id serial PRIMARY KEY, email citext NOT NULL); INSERT INTO shop.customers (email) VALUES ('Ann@example.com');
		CREATE FUNCTION shop.link() RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN 'dbname=other password=hunter2'; END $$;
		GRANT SELECT ON shop.customers TO "Sales Team"; CREATE POLICY sales ON shop.customers TO "Sales Team" USING (true)`)
	require.Regexp(t, `(?m)^the database refused the connection: role "adoptr" does not exist\n$`, runFailing(t, filepath.Dir(dir), sqlcarte(t), "init", dir, "--source", testkit.Root(), "--from-database", db.as("adoptr")))
	const relations = "SELECT count(*) FROM pg_class"
	before := db.sql(t, relations)
	require.Contains(t, initProject(t, dir, "--from-database", db.as("adopter:hunter2")), "Generated 0 tools")
	require.Equal(t, before, db.sql(t, relations))
	run(t, dir, "git", "init", "-q")
	run(t, dir, "git", "add", ".")
	require.Empty(t, runFailing(t, dir, "git", "grep", "hunter2"))

	require.NoError(t, testkit.WriteFiles(dir, map[string]string{
		"queries/shop.sql":     "-- name: FindCustomer :one\n-- By email.\nSELECT id, email, phone FROM shop.customers WHERE email = sqlc.arg(email);\n",
		"schema/002_phone.sql": "ALTER TABLE shop.customers ADD phone text",
	}))
	run(t, dir, "make", "gen", "server")
	require.Equal(t, "baseline  schema/001_baseline.sql\n", run(t, dir, "bin/server", "migrate", "baseline"))
	db.sql(t, "UPDATE sqlcarte_ledger SET checksum = 'of an earlier reading'")
	require.Equal(t, "baseline  schema/001_baseline.sql\n", run(t, dir, "bin/server", "migrate", "baseline"))
	require.Contains(t, runFailing(t, dir, "bin/server", "migrate", "down"), "never migrated down")
	require.Equal(t, "applied   schema/002_phone.sql\n", run(t, dir, "bin/server", "migrate", "up"))
	db.sql(t, run(t, dir, "bin/server", "grants", "adopted_agent"))
	require.Equal(t, `{"id":1,"email":"Ann@example.com","phone":null}`+"\n",
		run(t, dir, "DATABASE_URL="+db.as("adopted_agent"), "bin/server", "call", "find_customer", "email=ANN@example.com"))

	// A scratch server stands in for the throwaway cluster, and is left as it was.
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "bin")))
	run(t, dir, "SQLCARTE_SCRATCH_URL="+db.owner, "SQLCARTE_PG_BIN=/nowhere", "make", "check")
}

func TestInitFromASqlcProject(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	require.NoError(t, testkit.WriteFiles(parent, map[string]string{
		"app/sqlc.json":               `{"version": "1", "packages": [{"path": "db", "engine": "postgresql", "schema": "migrations", "queries": "query.sql"}]}`,
		"app/migrations/2_a.up.sql":   "CREATE TABLE accounts (id int PRIMARY KEY, name text);",
		"app/migrations/2_a.down.sql": "DROP TABLE accounts;",
		"app/migrations/10_b.up.sql":  "ALTER TABLE accounts ADD password_hash text;",
		"app/query.sql": "-- name: GetAccount :one\nSELECT * FROM accounts WHERE id = $1;\n-- name: CountAccounts :one\nSELECT count(*) FROM accounts;\n" +
			"-- name: DeleteAccount :exec\nDELETE FROM accounts WHERE id = $1;\n-- name: Load :copyfrom\nINSERT INTO accounts (id) VALUES ($1);\n-- name: Wipe :exec\nTRUNCATE accounts;\n",
	}))
	before, dir := readFiles(t, parent, "app"), filepath.Join(parent, "tools")
	require.Contains(t, initProject(t, dir, "--from-sqlc", "app/sqlc.json"), "3 can be tools, 1 skipped, 1 refused. adopted.txt lists them all.\nGenerated 0 tools.")
	list := readFiles(t, dir, "adopted.txt")["adopted.txt"]
	require.Regexp(t, `# GetAccount +# reads; SECRET\? returns password_hash\n# CountAccounts +# reads\n# DeleteAccount +# WRITES\n## Load is skipped.*\n## Wipe cannot be a tool: .*TRUNCATE`, list)

	require.NoError(t, testkit.WriteFiles(dir, map[string]string{"adopted.txt": strings.Replace(list, "# CountAccounts", "CountAccounts How many there are.", 1)}))
	run(t, dir, "make", "gen", "server")
	require.Regexp(t, `^TOOL.*\ncount_accounts\(\) +reads +query +How many there are\n$`, run(t, dir, "bin/server", "list"))
	require.Equal(t, "{\"count\":0}\n", run(t, dir, "bin/server", "call", "count_accounts"))
	theirs := lab.empty(t)
	theirs.sql(t, "CREATE TABLE accounts (id int PRIMARY KEY, name text, password_hash text)")
	require.Contains(t, run(t, dir, "DATABASE_URL="+theirs.owner, "bin/server", "doctor"), "ok    migrations are left to the project")
	require.Contains(t, initProject(t, dir+"-all", "--from-sqlc", "app/sqlc.json", "--all"), "Generated 3 tools.")
	require.Equal(t, before, readFiles(t, parent, "app"))
	require.Contains(t, runFailing(t, parent, sqlcarte(t), "init", "app"), "is not empty")
}
