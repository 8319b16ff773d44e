- name: the users
  call: list_users
  want:
    rows: [{name: Ada}, {name: Ben}, {name: Cleo}]

- name: an email is used once
  given: INSERT INTO users (name, email) VALUES ('Dan', 'dan@example.com')
  call: add_user
  with: {name: Daniel, email: dan@example.com}
  error: "conflict: Another user already has this email address."

- name: one statement stores a whole array
  call: give_objects
  with: {user_id: 3, names: [pen, 'lamp, "tall"']}
  want: {rows_affected: 2}

- name: objects need an owner
  call: give_objects
  with: {user_id: 99, names: [pen]}
  error: "conflict: There is no user with that id."

- name: a user with nothing is counted
  call: objects_per_user
  want:
    rows:
      - {name: Ada, object_count: 3}
      - {name: Ben, object_count: 2}
      - {name: Cleo, object_count: 0}

- name: the most widely owned object comes first
  call: users_per_object
  want:
    rows:
      - {name: chair, user_count: 2}
      - {name: cup, user_count: 1}
      - {name: desk, user_count: 1}
      - {name: phone, user_count: 1}
