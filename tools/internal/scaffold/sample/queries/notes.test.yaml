- name: only the open notes
  call: list_notes
  with: {done: false}
  want:
    rows:
      - {id: 2, title: Write a query}
