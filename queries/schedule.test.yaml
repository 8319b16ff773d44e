- name: the database answers
  call: database_status

- name: students are counted once for each kind
  call: training_summary
  want:
    rows:
      - {kind: course, courses: 3, students: 4}
      - {kind: seminar, courses: 1, students: 1}
      - {kind: workshop, courses: 2, students: 0}

- name: gaps and repeats
  call: data_quality_summary
  want: {courses_without_teacher: 1, courses_without_dates: 1, courses_without_students: 2, duplicate_enrolments: 1}

- name: a city in any letter case
  call: search_schedule
  with: {city: berlin}
  want:
    rows: [{course: PostgreSQL Administration}, {course: Сети | Networks, teacher: null}]

- name: letter case in another alphabet
  call: search_schedule
  with: {course: сети}
  want: {row_count: 1}

- name: a course with no dates is found
  call: search_schedule
  want: {row_count: 6}

- name: a percent sign is a plain character
  call: search_schedule
  with: {course: "%"}
  want: {rows: []}

- name: the limit has a limit
  call: search_schedule
  with: {limit: 201}
  error: invalid_arguments

- name: a period shows whole courses
  call: get_week_schedule
  with: {date_from: 2025-03-03, date_to: 2025-03-07}
  want:
    rows:
      - {course: PostgreSQL Administration, days: 4, starts_on: 2025-02-10, ends_on: 2025-03-10, in_person: 2, remote: 1}
      - {course: Linux Basics, days: 2, starts_on: 2025-03-04, ends_on: 2025-03-05, in_person: 0, remote: 1}

- name: seven days from a date
  call: get_week_schedule
  with: {date_from: 2025-03-03}
  want:
    rows: [{course: PostgreSQL Administration}, {course: Linux Basics}, {course: Сети | Networks}]

- name: seven days up to a date
  call: get_week_schedule
  with: {date_to: 2025-03-11}
  want:
    rows: [{course: Linux Basics}, {course: Сети | Networks}, {course: PostgreSQL Administration}]

- name: next week leaves the weekend out
  call: get_week_schedule
  want:
    rows: [{course: Go for Operators}]

- name: an empty period
  call: get_week_schedule
  with: {date_from: 2020-01-01, date_to: 2020-01-31}
  want: {rows: [], message: No course has a class in this period.}

- name: a date that could be either of two days
  call: get_week_schedule
  with: {date_from: 03/04/2025}
  error: 'invalid_arguments: "date_from" must be written in ISO 8601, like 2025-03-31'

- name: reversed dates
  call: get_week_schedule
  with: {date_from: 2025-03-07, date_to: 2025-03-03}
  error: "rejected: The dates are reversed"

- name: 366 days
  call: get_week_schedule
  with: {date_from: 2024-01-01, date_to: 2024-12-31}
  want: {rows: []}

- name: 367 days
  call: get_week_schedule
  with: {date_from: 2024-01-01, date_to: 2025-01-01}
  error: "rejected: The period is too long"
