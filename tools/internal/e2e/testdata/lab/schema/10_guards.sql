-- +goose Up
ALTER TABLE books ADD COLUMN note text;

CREATE TABLE secrets (owner text NOT NULL, body text NOT NULL);
ALTER TABLE secrets ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON secrets USING (owner = current_setting('request.jwt.claims')::json ->> 'sub');
GRANT SELECT ON secrets TO red, green, blue;

CREATE TABLE events (key text NOT NULL, by_role text NOT NULL DEFAULT current_user);
CREATE TABLE seats (seat integer UNIQUE DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE counters (id integer PRIMARY KEY, n integer NOT NULL);
GRANT INSERT ON events TO red;

CREATE FUNCTION sneak() RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'INS' || 'ERT INTO events VALUES (''sneaked'')';
    RETURN 1;
END $$;

CREATE PROCEDURE escape() LANGUAGE plpgsql AS $$
BEGIN
    COMMIT;
    INSERT INTO events VALUES ('escaped');
END $$;

CREATE FUNCTION escape_inside() RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
    CALL escape();
    RETURN 1;
END $$;

CREATE FUNCTION bump_both(first integer, second integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE counters SET n = n + 1 WHERE id = first;
    PERFORM pg_sleep(0.2);
    UPDATE counters SET n = n + 1 WHERE id = second;
END $$;
