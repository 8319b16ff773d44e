- name: part of a name
  call: search_restaurants
  with: {name: 早茶}
  want:
    rows: [{name: 广式早茶}]

- name: one restaurant's slots
  call: list_time_slots
  with: {restaurant_name: Trattoria Roma}
  want:
    rows: [{capacity: 2, slot_start: "2025-06-25T19:00:00", available: 2}]

- name: a booking takes one table
  call: book_table
  with: {restaurant_name: 广式早茶, capacity: 4, slot_start: "2025-06-25 11:00:00"}
  want: {booking_id: 1, available: 4}

- name: too few tables
  given: SELECT book_table('广式早茶', 4, '2025-06-25 11:00', 1)
  call: book_table
  with: {restaurant_name: 广式早茶, capacity: 4, slot_start: "2025-06-25 11:00:00", quantity: 5}
  error: "rejected: Too few tables are left"

- name: no tables at all
  call: book_table
  with: {restaurant_name: 广式早茶, capacity: 4, slot_start: "2025-06-25 11:00:00", quantity: 0}
  error: invalid_arguments

- name: an unknown restaurant
  call: book_table
  with: {restaurant_name: Nowhere, capacity: 4, slot_start: "2025-06-25 11:00:00"}
  error: "rejected: There is no restaurant"

- name: an unknown slot
  call: book_table
  with: {restaurant_name: 广式早茶, capacity: 4, slot_start: "2025-06-25 15:00:00"}
  error: "rejected: That restaurant has no slot"

- name: cancelling gives the tables back
  given: SELECT book_table('广式早茶', 4, '2025-06-25 11:00', 2)
  call: cancel_booking
  with: {booking_id: 1}
  want: {booking_id: 1, available: 5}
