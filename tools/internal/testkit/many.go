package testkit

import "fmt"

// ManyQueries is the files of a project with that many queries, a multiple of four: reads, a join and a write on each of its tables.
func ManyQueries(count int) map[string]string {
	files := map[string]string{}
	for i := range count / 4 {
		files["schema/1_tables.sql"] += fmt.Sprintf(
			"CREATE TABLE t%d (id bigint PRIMARY KEY, parent bigint, name text NOT NULL, total numeric(10,2), at timestamptz);\n", i)
		files[fmt.Sprintf("queries/part%d.sql", i/10)] += fmt.Sprintf(`-- name: Get%d :one
-- One row.
SELECT * FROM t%[1]d WHERE id = sqlc.arg(id);

-- name: Find%[1]d :many
-- Rows by name.
-- @param limit (default 10, max 100) How many.
SELECT id, name FROM t%[1]d WHERE sqlc.narg(name)::text IS NULL OR name = sqlc.narg(name) ORDER BY id LIMIT sqlc.arg('limit');

-- name: Sum%[1]d :many
-- Totals by parent.
SELECT p.name, count(c.id) AS children, sum(c.total) AS total FROM t%[1]d p LEFT JOIN t%[1]d c ON c.parent = p.id GROUP BY p.name;

-- name: Add%[1]d :one
-- A new row.
INSERT INTO t%[1]d (id, name) VALUES (sqlc.arg(id), sqlc.arg(name)) RETURNING id;

`, i)
	}
	return files
}
