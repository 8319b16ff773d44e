-- +goose Up
CREATE TABLE users (
    id    integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name  text NOT NULL,
    email text NOT NULL
);
CREATE UNIQUE INDEX users_email_key ON users (lower(email));

CREATE TABLE objects (
    id      integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id integer NOT NULL CONSTRAINT objects_owner REFERENCES users,
    name    text NOT NULL
);
CREATE INDEX ON objects (user_id);

COMMENT ON INDEX users_email_key IS 'Another user already has this email address.';
COMMENT ON CONSTRAINT objects_owner ON objects IS 'There is no user with that id.';

-- +goose Down
DROP TABLE objects, users;
