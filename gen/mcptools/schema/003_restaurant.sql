-- +goose Up
CREATE TABLE restaurants (
    id   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE
);

CREATE TABLE time_slots (
    id            integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    restaurant_id integer NOT NULL REFERENCES restaurants,
    capacity      integer NOT NULL CHECK (capacity > 0),
    slot_start    timestamp NOT NULL,
    available     integer NOT NULL CHECK (available >= 0),
    UNIQUE (restaurant_id, capacity, slot_start)
);

CREATE TABLE bookings (
    id        integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    slot_id   integer NOT NULL REFERENCES time_slots,
    quantity  integer NOT NULL CHECK (quantity > 0),
    booked_at timestamptz NOT NULL DEFAULT now()
);

COMMENT ON COLUMN time_slots.capacity IS 'How many people one table seats.';
COMMENT ON COLUMN time_slots.slot_start IS 'When the slot starts, in the restaurant''s own time.';
COMMENT ON COLUMN time_slots.available IS 'How many such tables are still free.';

-- It runs with its owner's rights, so the agent's role can book without being able to write to these tables.
-- +goose StatementBegin
CREATE FUNCTION book_table(restaurant_name text, table_size integer, starts_at timestamp, tables integer,
    OUT booking_id integer, OUT available integer)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    slot time_slots;
BEGIN
    IF NOT EXISTS (SELECT FROM restaurants WHERE name = restaurant_name) THEN
        RAISE EXCEPTION 'There is no restaurant with that name. search_restaurants finds the exact one.';
    END IF;
    SELECT s.* INTO slot FROM time_slots s JOIN restaurants r ON r.id = s.restaurant_id
    WHERE r.name = restaurant_name AND s.capacity = table_size AND s.slot_start = starts_at
    FOR UPDATE OF s;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'That restaurant has no slot with that table size and start. list_time_slots shows its slots.';
    END IF;
    IF slot.available < tables THEN
        RAISE EXCEPTION 'Too few tables are left: % wanted, and only % available.', tables, slot.available;
    END IF;
    available := slot.available - tables;
    UPDATE time_slots SET available = book_table.available WHERE id = slot.id;
    INSERT INTO bookings (slot_id, quantity) VALUES (slot.id, tables) RETURNING id INTO booking_id;
END $$;
-- +goose StatementEnd
REVOKE EXECUTE ON FUNCTION book_table FROM PUBLIC;

-- +goose StatementBegin
CREATE FUNCTION notify_channel() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify(TG_ARGV[0], '');
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE ON restaurants FOR EACH ROW EXECUTE FUNCTION notify_channel('database_changed');
CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE ON time_slots FOR EACH ROW EXECUTE FUNCTION notify_channel('database_changed');
CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE ON bookings FOR EACH ROW EXECUTE FUNCTION notify_channel('database_changed');
CREATE TRIGGER created AFTER INSERT ON bookings FOR EACH ROW EXECUTE FUNCTION notify_channel('booking_created');

-- +goose Down
DROP TABLE bookings, time_slots, restaurants CASCADE;
DROP FUNCTION book_table, notify_channel;
