-- +goose Up
CREATE TABLE authors (id bigint PRIMARY KEY, name varchar(20) NOT NULL, boss_id bigint REFERENCES authors, size size);
COMMENT ON COLUMN authors.name IS 'The pen name.';
CREATE TABLE books (
    id serial PRIMARY KEY, author_id bigint NOT NULL REFERENCES authors, title text NOT NULL UNIQUE,
    price numeric(6,2) NOT NULL, copies positive NOT NULL DEFAULT 1);
CREATE VIEW author_books AS SELECT a.name, b.title FROM authors a LEFT JOIN books b ON b.author_id = a.id;
CREATE FUNCTION books_over(floor numeric) RETURNS TABLE (title text, price numeric) LANGUAGE sql STABLE AS $$
    SELECT title, price FROM books WHERE price > floor ORDER BY id;
$$;
CREATE PROCEDURE reprice(book_id integer, new_price numeric, INOUT old_price numeric DEFAULT NULL) LANGUAGE plpgsql AS $$
BEGIN
    SELECT price INTO old_price FROM books WHERE id = book_id;
    UPDATE books SET price = new_price WHERE id = book_id;
END $$;

CREATE SCHEMA "Склад";
DO $$ BEGIN CREATE TABLE "Склад"."Odd Names" ("type" text NOT NULL, "func" integer, "名前" text, "Mixed ""Case""" text, "select" date); END $$
;
CREATE FUNCTION add_up(a integer, b integer) RETURNS integer LANGUAGE sql AS 'SELECT a + b'
