INSERT INTO authors VALUES (1, 'Ann', NULL, 'small'), (2, 'Bo', 1, 'massive'), (9007199254740992, 'Even', 2, NULL), (9007199254740993, 'Odd', 2, NULL);
INSERT INTO books (author_id, title, price) VALUES (1, 'A', 10.50), (1, 'B', 20.00), (2, 'C', 5.25);
INSERT INTO "Склад"."Odd Names" VALUES ('t', 1, '名', 'm', '2024-02-29');
INSERT INTO secrets VALUES ('red', 'of red'), ('green', 'of green'), ('blue', 'of blue');
INSERT INTO counters VALUES (1, 0), (2, 0);
