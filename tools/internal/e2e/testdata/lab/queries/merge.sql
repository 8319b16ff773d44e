-- name: Merge :execrows
-- MERGE, from PostgreSQL 15.
MERGE INTO books b USING (SELECT @title::text AS title) s ON b.title = s.title
WHEN MATCHED THEN UPDATE SET price = @price
WHEN NOT MATCHED THEN INSERT (author_id, title, price) VALUES (1, s.title, @price);
