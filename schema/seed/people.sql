INSERT INTO users (name, email) VALUES ('Ada', 'ada@example.com'), ('Ben', 'ben@example.com'), ('Cleo', 'cleo@example.com');
INSERT INTO objects (user_id, name) VALUES (1, 'desk'), (1, 'chair'), (1, 'cup'), (2, 'chair'), (2, 'phone');
