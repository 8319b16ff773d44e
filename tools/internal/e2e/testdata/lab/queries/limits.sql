-- name: Sleep :one
-- Takes its time.
SELECT pg_sleep(sqlc.arg(seconds))::text AS slept;

-- name: Hurry :one
-- Has little time.
-- @timeout 300ms
SELECT pg_sleep(sqlc.arg(seconds))::text AS slept;

-- name: AddEvent :one
-- A write, which can take its time.
-- @param seconds (default 0)
INSERT INTO events (key) SELECT sqlc.arg(key) FROM pg_sleep(sqlc.arg(seconds)) RETURNING key;

-- name: AddEvents :many
-- A write with a large result.
-- @maxrows 2
-- @maxbytes 300
INSERT INTO events (key) SELECT repeat('x', sqlc.arg(width)) FROM generate_series(1, sqlc.arg(count)::int) RETURNING key;

-- name: TakeSeat :one
-- A write that fails only at its commit.
INSERT INTO seats VALUES (sqlc.arg(seat)) RETURNING seat;

-- name: BumpBoth :exec
-- Two of these can deadlock.
-- @writes
SELECT bump_both(sqlc.arg(first), sqlc.arg(second));

-- name: Rows :many
-- A result of any size.
SELECT generate_series(1, sqlc.arg(count)::int) AS n, repeat('x', sqlc.arg(width)) AS text;

-- name: RowsInWrite :many
-- A result of any size that must be read to its end.
-- @writes
SELECT generate_series(1, sqlc.arg(count)::int) AS n, repeat('x', sqlc.arg(width)) AS text;

-- name: OnReplica :one
-- Where a read runs.
SELECT pg_is_in_recovery() AS replica;

-- name: OnPrimary :one
-- Where a read with @primary runs.
-- @primary
SELECT pg_is_in_recovery() AS replica;
