-- name: WhoAmI :one
-- The role, claims and rows that a call sees. It has no WHERE clause, and fails when told to divide by 0.
-- @param divisor (default 1)
-- @param pause (default 0)
SELECT current_user::text AS role, current_setting('request.jwt.claims', true) AS claims, (SELECT array_agg(body) FROM secrets) AS secrets,
    1 / sqlc.arg(divisor)::int AS one, pg_sleep(sqlc.arg(pause))::text AS slept;

-- name: Payroll :one
-- Needs a scope.
-- @scope payroll:read
-- @toolset payroll
-- @resource lab://payroll/{size}
-- @listen payroll_changed
SELECT sqlc.arg(size)::size AS size;

-- name: Sneak :one
-- A read that writes.
SELECT sneak() AS done;

-- name: Escape :exec
-- A procedure that commits.
CALL escape();

-- name: EscapeInside :one
-- A read that calls it.
SELECT escape_inside() AS done;

-- name: Login :one
-- Takes a secret.
SELECT length(sqlc.arg(password)::text) AS length, sqlc.arg(user_name)::text AS user_name;
