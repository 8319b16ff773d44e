-- +goose Up
-- The tables hold private data. Tools read only the three views in the schema schedule.
CREATE SCHEMA training;
CREATE SCHEMA schedule;

CREATE TABLE training.teachers (
    id          integer PRIMARY KEY,
    name        text NOT NULL,
    monthly_pay numeric(10,2) NOT NULL
);

CREATE TABLE training.students (
    id    integer PRIMARY KEY,
    name  text NOT NULL,
    email text NOT NULL,
    phone text
);

CREATE TABLE training.courses (
    id         integer PRIMARY KEY,
    name       text NOT NULL,
    kind       text NOT NULL,
    city       text NOT NULL,
    teacher_id integer REFERENCES training.teachers,
    room       text NOT NULL
);

CREATE TABLE training.classes (
    course_id integer REFERENCES training.courses,
    held_on   date,
    PRIMARY KEY (course_id, held_on)
);

CREATE TABLE training.enrolments (
    course_id  integer NOT NULL REFERENCES training.courses,
    student_id integer NOT NULL REFERENCES training.students,
    remote     boolean NOT NULL
);

CREATE VIEW schedule.courses AS
SELECT c.id, c.name, c.kind, c.city, t.name AS teacher, c.room
FROM training.courses c LEFT JOIN training.teachers t ON t.id = c.teacher_id;

CREATE VIEW schedule.enrolments AS SELECT course_id, student_id, remote FROM training.enrolments;

CREATE VIEW schedule.class_dates AS SELECT course_id, held_on FROM training.classes;

-- +goose StatementBegin
CREATE FUNCTION schedule.period(date_from date, date_to date, OUT first_day date, OUT last_day date)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    next_monday date := date_trunc('week', current_date)::date + 7;
BEGIN
    first_day := coalesce(date_from, date_to - 6, next_monday);
    last_day := coalesce(date_to, date_from + 6, next_monday + 4);
    IF last_day < first_day THEN
        RAISE EXCEPTION 'The dates are reversed: date_from must not be after date_to.';
    ELSIF NOT isfinite(first_day) OR NOT isfinite(last_day) OR last_day > first_day + 365 THEN
        RAISE EXCEPTION 'The period is too long: it may have at most 366 days.';
    END IF;
END $$;
-- +goose StatementEnd

-- +goose Down
DROP SCHEMA schedule, training CASCADE;
