-- +goose Up
CREATE TABLE notes (
    id    integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    title text NOT NULL,
    done  boolean NOT NULL DEFAULT false
);

-- +goose Down
DROP TABLE notes;
