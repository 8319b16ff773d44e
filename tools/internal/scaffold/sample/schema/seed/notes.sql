INSERT INTO notes (title, done) VALUES ('Make a project', true), ('Write a query', false);
