package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSchemaChangesUnderARunningServer(t *testing.T) {
	t.Parallel()
	db := demo.fresh(t)
	s := db.serve(t, "DATABASE_URL="+db.url+"&pool_max_conns=1")
	before := s.call(t, "get_product", `{"id":1}`)
	db.sql(t, "ALTER TABLE products ADD COLUMN colour text, ALTER name TYPE varchar(100), ALTER stock TYPE bigint")
	require.Equal(t, before, s.call(t, "get_product", `{"id":1}`))

	for _, change := range [][2]string{
		{"ALTER TABLE products RENAME stock TO units", "ALTER TABLE products RENAME units TO stock"},
		{"ALTER TABLE products ALTER category TYPE text[] USING ARRAY[category]", "ALTER TABLE products ALTER category TYPE text USING category[1]"},
		{"ALTER TABLE products ALTER name DROP NOT NULL; UPDATE products SET name = NULL", "UPDATE products SET name = 'Laptop Pro'"},
	} {
		db.sql(t, change[0])
		require.Regexp(t, "^internal: The database's schema", s.call(t, "get_product", `{"id":1}`), change[0])
		require.Contains(t, s.call(t, "list_users", ""), "Cleo")
		db.sql(t, change[1])
		require.Equal(t, before, s.call(t, "get_product", `{"id":1}`))
	}
}

func TestMigrations(t *testing.T) {
	t.Parallel()
	db := demo.empty(t)
	db.url = db.owner
	require.Equal(t, 5, strings.Count(db.run(t, "migrate", "status"), "pending"))
	db.serve(t).await(t, "001_inventory.sql is pending")
	require.Equal(t, "0", db.sql(t, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"), "only migrate and --migrate change a database")

	var replicas []*process
	for range 4 {
		replicas = append(replicas, start(t, db.command(t, "serve", "--http", "--migrate")))
	}
	for _, replica := range replicas {
		replica.await(t, "Serving")
	}
	require.Equal(t, "{0,1,2,3,4,5}", db.sql(t, "SELECT array_agg(version_id ORDER BY id) FROM goose_db_version"))
	require.Equal(t, 5, strings.Count(db.run(t, "migrate", "seed"), "seeded"))
	require.Equal(t, "No seed file is pending.\n", db.run(t, "migrate", "seed"))
	for range 5 {
		requirePrefix(t, "undone", db.run(t, "migrate", "down"))
	}
	require.Equal(t, 5, strings.Count(db.run(t, "migrate", "up"), "applied"))

	db.sql(t, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9, true)")
	db.serve(t).await(t, "the database is ahead of this binary")
	db.sql(t, "UPDATE sqlcarte_ledger SET checksum = 'of another text' WHERE name = 'migration 2'")
	require.Contains(t, db.runFailing(t, "migrate", "up"), "002_people.sql was edited after it was applied")
	db.serve(t).await(t, "002_people.sql was edited")
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	db := demo.fresh(t)
	require.NotContains(t, db.run(t, "doctor", "--toolsets", "inventory"), "fix:")
	require.Contains(t, db.run(t, "doctor"), "may need more privileges than could be checked, for cancel_booking, get_week_schedule\n")
	db.sql(t, "CREATE ROLE patient LOGIN;"+db.run(t, "grants", "patient")+"REVOKE SELECT (email) ON users FROM patient; ALTER TABLE products DROP stock")
	said := db.runFailing(t, "doctor", "DATABASE_URL="+db.as("patient"))
	require.Contains(t, said, "FAIL  list_users needs privileges that the role patient lacks\n      fix: GRANT SELECT (email) ON TABLE public.users TO patient;\n")
	require.Regexp(t, `FAIL  get_product does not fit the database: .*"stock" does not exist.*\n      fix: `, said)
	said = db.runFailing(t, "doctor", "DATABASE_URL="+db.as("nobody:hunter2"))
	require.Regexp(t, "FAIL  connection to the database: .*\n      fix: check DATABASE_URL", said)
	require.NotContains(t, said, "hunter2")
}
