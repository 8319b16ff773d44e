-- name: ListNotes :many
-- The notes, oldest first.
-- @param done Only the notes that are done, or only those that are not.
SELECT id, title, done FROM notes
WHERE sqlc.narg(done)::boolean IS NULL OR done = sqlc.narg(done)
ORDER BY id;
