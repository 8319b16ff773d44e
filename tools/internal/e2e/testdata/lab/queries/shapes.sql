/* Queries as DBAs write them. */

-- name: LeftJoin :many
-- An outer join.
SELECT a.name, b.title FROM authors a LEFT JOIN books b ON b.author_id = a.id AND b.price > 15 WHERE a.id < 3 ORDER BY a.id;

-- name: JoinToSubquery :many
-- An outer join to a subquery.
SELECT a.name, s.n, s.one FROM authors a LEFT JOIN (SELECT author_id, count(*) AS n, 1 AS one FROM books GROUP BY 1) s ON s.author_id = a.id
WHERE a.name IN ('Bo', 'Odd') ORDER BY a.id;

-- name: Lateral :many
-- LATERAL.
SELECT a.name, best.title FROM authors a LEFT JOIN LATERAL (SELECT title FROM books WHERE author_id = a.id ORDER BY price DESC LIMIT 1) best ON true
ORDER BY a.id LIMIT 3;

-- name: NoRows :one
-- Aggregates over no rows.
SELECT count(*) AS n, sum(price) AS total, max(title) AS last, array_agg(id) AS ids, (SELECT name FROM authors WHERE false) AS nobody FROM books WHERE false;

-- name: Windows :many
-- Window functions.
SELECT title, lag(price) OVER w AS before, rank() OVER w AS place, avg(price) OVER () AS mean FROM books WINDOW w AS (ORDER BY id) ORDER BY id LIMIT 2;

-- name: Rollup :many
-- ROLLUP.
SELECT author_id, sum(price) AS total FROM books GROUP BY ROLLUP (author_id) ORDER BY 1;

-- name: Union :many
-- UNION.
SELECT name::text FROM authors WHERE id = 1 UNION ALL SELECT NULL;

-- name: Recursive :many
-- A recursive CTE.
WITH RECURSIVE chain AS (
    SELECT id, boss_id, name FROM authors WHERE id=@id
    UNION ALL SELECT a.id, a.boss_id, a.name FROM authors a JOIN chain c ON a.id = c.boss_id)
SELECT id, name FROM chain LIMIT @limit + 1;

-- name: WritingCTE :one
-- A CTE that writes.
WITH gone AS (DELETE FROM books WHERE title = ANY(sqlc.arg(titles)::text[]) RETURNING price) SELECT count(*) AS n, sum(price) AS total FROM gone;

-- name: Upsert :one
-- An upsert, with numbered parameters.
INSERT INTO books (author_id, title, price) VALUES ($1, $2, $3) ON CONFLICT (title) DO UPDATE SET price = excluded.price RETURNING *;

-- name: FromView :many
-- A view with an outer join.
SELECT * FROM author_books WHERE name = sqlc.arg(name);

-- name: TableFunction :many
-- A table function.
SELECT * FROM books_over($1);

-- name: Procedure :one
-- CALL.
CALL reprice(sqlc.arg(id), sqlc.arg(price), NULL);

-- name: Embedded :one
-- sqlc.embed, on both sides of an outer join.
SELECT sqlc.embed(a), sqlc.embed(b), 1 AS extra FROM authors a LEFT JOIN books b ON b.author_id = a.id WHERE a.id = sqlc.arg(id) ORDER BY b.id;

-- name: Type :one
-- Names that are quoted, not ASCII, or Go keywords. It has "quotes", `backticks` and */.
SELECT *, sqlc.arg(range)::int AS range FROM "Склад"."Odd Names" WHERE "type" = sqlc.arg(type) AND "func" = sqlc.arg(func);

-- name: Literal :one
-- A string with a line that looks like a comment.
SELECT 'a `b`
-- name: NotAQuery :one
c' AS text;

-- name: Rename :execrows
-- By an id that a float cannot hold.
UPDATE authors SET name = sqlc.arg(name) WHERE id = sqlc.arg(id);

-- name: BySize :many
-- An enum in a resource's URI.
-- @resource lab://authors/{size}
SELECT name FROM authors WHERE size = sqlc.arg(size);

-- name: Options :one
-- Every option of a parameter.
-- @title All the options
-- @param big (string, min 1) A large id.
-- @param order (enum asc|desc, default asc)
--   The direction.
-- @param code (pattern '^[A-Z]{2}$', example DE, default 'FR')
-- @param ids (min 1, max 3, default '{1}')
SELECT sqlc.arg(big)::bigint AS big, sqlc.arg('order')::text AS "order", sqlc.arg(code)::text AS code, sqlc.arg(ids)::int[] AS ids,
    sqlc.narg(day)::date AS day, sqlc.narg(flag)::bool AS flag, sqlc.narg(word)::text AS word, sqlc.narg(at)::timestamp AS at;

-- name: Restock :one
-- A domain's constraint.
UPDATE books SET copies = sqlc.arg(copies) WHERE author_id = sqlc.arg(author_id) RETURNING copies;

-- name: Discount :execrows
-- At most one row.
-- @maxchanges 1
UPDATE books SET price = price - 1 WHERE sqlc.narg(title)::text IS NULL OR title = sqlc.narg(title);

-- name: Table :many
-- Markdown.
-- @format markdown
SELECT sqlc.arg(text)::text AS "a|b", NULL::int AS nothing
;

-- name: NamedArguments :many
-- A function's arguments by name.
SELECT title FROM books_over(floor => sqlc.arg(at_least)) AS books WHERE add_up(b => sqlc.arg(b), a => 1) = 3
