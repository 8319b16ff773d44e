INSERT INTO restaurants (name) VALUES ('广式早茶'), ('Trattoria Roma');
INSERT INTO time_slots (restaurant_id, capacity, slot_start, available) VALUES
    (1, 4, '2025-06-25 11:00', 5),
    (1, 8, '2025-06-25 11:00', 1),
    (1, 4, '2025-06-25 12:00', 3),
    (2, 2, '2025-06-25 19:00', 2);
