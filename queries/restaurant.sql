-- name: SearchRestaurants :many
-- Find restaurants by name.
-- @param name Any part of the name, in any letter case. Leave it out for all restaurants.
-- @resource restaurant://restaurants
-- @listen database_changed
SELECT id, name FROM restaurants
WHERE strpos(lower(name), lower(coalesce(sqlc.narg(name)::text, ''))) > 0
ORDER BY id;

-- name: ListTimeSlots :many
-- The time slots that restaurants offer, and how many tables are free in each.
-- @param restaurant_name Only this restaurant, by its exact name.
-- @empty There are no time slots for that name. search_restaurants finds the exact one.
-- @resource restaurant://time_slots
-- @listen database_changed
SELECT r.name AS restaurant_name, s.capacity, s.slot_start, s.available
FROM time_slots s JOIN restaurants r ON r.id = s.restaurant_id
WHERE sqlc.narg(restaurant_name)::text IS NULL OR r.name = sqlc.narg(restaurant_name)
ORDER BY r.id, s.slot_start, s.capacity;

-- name: ListBookings :many
-- The bookings, newest first.
-- @internal
-- @resource restaurant://bookings
-- @listen database_changed, booking_created
SELECT b.id AS booking_id, r.name AS restaurant_name, s.capacity, s.slot_start, b.quantity, b.booked_at
FROM bookings b JOIN time_slots s ON s.id = b.slot_id JOIN restaurants r ON r.id = s.restaurant_id
ORDER BY b.id DESC;

-- name: BookTable :one
-- Book tables in a slot from list_time_slots.
-- @param restaurant_name The restaurant's exact name.
-- @param capacity (min 1) How many people one table seats.
-- @param slot_start When the slot starts.
-- @param quantity (default 1, min 1) How many tables to book.
-- @column available How many such tables are left.
-- @writes
SELECT booking_id, available
FROM book_table(sqlc.arg(restaurant_name), sqlc.arg(capacity), sqlc.arg(slot_start), sqlc.arg(quantity));

-- name: CancelBooking :one
-- Cancel a booking, and give its tables back.
-- @param booking_id The id that book_table returned.
-- @empty There is no such booking. It may have been cancelled already.
WITH cancelled AS (DELETE FROM bookings WHERE id = sqlc.arg(booking_id) RETURNING id, slot_id, quantity)
UPDATE time_slots s SET available = s.available + c.quantity
FROM cancelled c WHERE s.id = c.slot_id
RETURNING c.id AS booking_id, s.available;
