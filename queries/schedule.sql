-- name: DatabaseStatus :one
-- The role and database that the tools use, and the database's clock.
SELECT current_user::text AS role, current_database()::text AS database, now() AS database_time;

-- name: TrainingSummary :many
-- For each kind of training, how many courses there are and how many different students attend.
SELECT c.kind, count(DISTINCT c.id) AS courses, count(DISTINCT e.student_id) AS students
FROM schedule.courses c LEFT JOIN schedule.enrolments e ON e.course_id = c.id
GROUP BY c.kind ORDER BY c.kind;

-- name: DataQualitySummary :one
-- Gaps and repeats in the training centre's records.
-- @column duplicate_enrolments Enrolments beyond a student's first in a course.
SELECT count(*) FILTER (WHERE c.teacher IS NULL) AS courses_without_teacher,
    count(*) FILTER (WHERE c.id NOT IN (SELECT course_id FROM schedule.class_dates)) AS courses_without_dates,
    count(*) FILTER (WHERE c.id NOT IN (SELECT course_id FROM schedule.enrolments)) AS courses_without_students,
    (SELECT count(*) - count(DISTINCT (course_id, student_id)) FROM schedule.enrolments) AS duplicate_enrolments
FROM schedule.courses c;

-- name: SearchSchedule :many
-- Find courses, one row each. Text matches any part, in any letter case.
-- @param course Part of the course's name.
-- @param city Part of the city's name.
-- @param teacher Part of the teacher's name.
-- @param date_from Only courses with a class on or after this day.
-- @param date_to Only courses with a class on or before this day.
-- @param limit (default 50, min 1, max 200) How many courses to return.
-- @empty No course matches.
SELECT c.name AS course, c.kind, c.city, c.teacher, c.room, min(d.held_on) AS starts_on, max(d.held_on) AS ends_on
FROM schedule.courses c LEFT JOIN schedule.class_dates d ON d.course_id = c.id
WHERE (sqlc.narg(course)::text IS NULL OR strpos(lower(c.name), lower(sqlc.narg(course))) > 0)
    AND (sqlc.narg(city)::text IS NULL OR strpos(lower(c.city), lower(sqlc.narg(city))) > 0)
    AND (sqlc.narg(teacher)::text IS NULL OR strpos(lower(c.teacher), lower(sqlc.narg(teacher))) > 0)
GROUP BY c.id, c.name, c.kind, c.city, c.teacher, c.room
HAVING bool_or((sqlc.narg(date_from)::date IS NULL OR d.held_on >= sqlc.narg(date_from))
    AND (sqlc.narg(date_to)::date IS NULL OR d.held_on <= sqlc.narg(date_to)))
ORDER BY starts_on, c.name
LIMIT sqlc.arg('limit');

-- name: GetWeekSchedule :many
-- The courses that have a class in a period, by their first class in it.
-- With no dates, the period is Monday to Friday of next week. With one, it is seven days. It has at most 366 days.
-- days, starts_on and ends_on describe the whole course, and not only its part in the period.
-- @param date_from The period's first day.
-- @param date_to The period's last day, which is included.
-- @column days How many class days the whole course has.
-- @column in_person How many students attend in person.
-- @column remote How many students attend remotely.
-- @format markdown
-- @empty No course has a class in this period.
SELECT c.name AS course, d.days, d.starts_on, d.ends_on, e.in_person, e.remote, c.teacher, c.room
FROM schedule.period(sqlc.narg(date_from), sqlc.narg(date_to)) p
CROSS JOIN schedule.courses c
CROSS JOIN LATERAL (
    SELECT count(*) AS days, min(held_on) AS starts_on, max(held_on) AS ends_on,
        min(held_on) FILTER (WHERE held_on BETWEEN p.first_day AND p.last_day) AS first_in_period
    FROM schedule.class_dates WHERE course_id = c.id) d
CROSS JOIN LATERAL (
    SELECT count(*) FILTER (WHERE NOT only_remote) AS in_person, count(*) FILTER (WHERE only_remote) AS remote
    FROM (SELECT bool_and(remote) AS only_remote FROM schedule.enrolments WHERE course_id = c.id GROUP BY student_id) students) e
WHERE d.first_in_period IS NOT NULL
ORDER BY d.first_in_period, c.name;
