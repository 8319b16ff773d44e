-- +goose Up
CREATE EXTENSION citext;
CREATE EXTENSION hstore;
CREATE EXTENSION ltree;
CREATE TYPE mood AS ENUM ('sad', 'ok', 'NULL', 'so "so", really', 'très`bien');
CREATE TYPE size AS ENUM ('small', 'medium', 'massive');
CREATE DOMAIN positive AS integer CONSTRAINT is_positive CHECK (VALUE > 0);
COMMENT ON CONSTRAINT is_positive ON DOMAIN positive IS 'The count must be above zero.';
CREATE DOMAIN tags AS text[];
CREATE TYPE place AS (name text, height numeric, seen timestamptz, mood mood);
CREATE TYPE trip AS (start place, stops place[], photo bytea, notes jsonb);
