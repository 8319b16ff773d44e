INSERT INTO training.teachers VALUES (1, 'Ivanova', 5200), (2, 'Petrov', 4800);

INSERT INTO training.students
SELECT n, 'Student ' || n, 's' || n || '@example.com', '+1 202 555 010' || n FROM generate_series(1, 4) AS n;

INSERT INTO training.courses VALUES
    (1, 'PostgreSQL Administration', 'course', 'Berlin', 1, '101'),
    (2, 'Linux Basics', 'course', 'Riga', 2, '202'),
    (3, 'Сети | Networks', 'workshop', 'Berlin', NULL, '101'),
    (4, 'Security Review', 'seminar', 'Oslo', 1, '303'),
    (5, 'Go for Operators', 'course', 'Oslo', 2, '303'),
    (6, 'Weekend Lab', 'workshop', 'Oslo', 2, '303');

INSERT INTO training.classes VALUES
    (1, '2025-02-10'), (1, '2025-02-24'), (1, '2025-03-03'), (1, '2025-03-10'),
    (2, '2025-03-04'), (2, '2025-03-05'),
    (3, '2025-03-08'),
    -- Next week's Friday and Saturday.
    (5, date_trunc('week', current_date)::date + 11),
    (6, date_trunc('week', current_date)::date + 12);

INSERT INTO training.enrolments VALUES
    (1, 1, false), (1, 2, false), (1, 3, true), (1, 1, false),
    (2, 2, true), (4, 4, false), (5, 4, true);
