-- name: ListUsers :many
-- Every user, in id order.
SELECT id, name, email FROM users ORDER BY id;

-- name: AddUser :one
-- Add a user, and return them with their new id.
-- @param name (min 1, max 200) The user's name.
-- @param email (max 254, pattern '^[^@\s]+@[^@\s]+$') Their email address, which no other user may have.
INSERT INTO users (name, email) VALUES (sqlc.arg(name), sqlc.arg(email)) RETURNING id, name, email;

-- name: GiveObjects :execrows
-- Give a user several objects at once.
-- @param user_id The user's id, from list_users.
-- @param names (min 1, max 100) The objects' names.
INSERT INTO objects (user_id, name) SELECT sqlc.arg(user_id), unnest(sqlc.arg(names)::text[]);

-- name: ObjectsPerUser :many
-- How many objects each user owns, most first. Users who own nothing are included.
SELECT u.name, count(o.id) AS object_count
FROM users u LEFT JOIN objects o ON o.user_id = u.id
GROUP BY u.id ORDER BY object_count DESC, u.name;

-- name: UsersPerObject :many
-- How many users own each kind of object, most first.
SELECT name, count(DISTINCT user_id) AS user_count FROM objects GROUP BY name ORDER BY user_count DESC, name;
