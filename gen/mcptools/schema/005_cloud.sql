-- +goose Up
CREATE SCHEMA cloud;

CREATE TYPE cloud.billing_mode AS ENUM ('subscription', 'pay_as_you_go');
CREATE TYPE cloud.diagnosis AS ENUM ('RESOURCES_IDLE', 'RESOURCES_TIGHT', 'RESOURCES_NORMAL', 'NO_DATA');

CREATE TABLE cloud.products (
    product_id   text PRIMARY KEY,
    product_name text NOT NULL,
    keywords     text[] NOT NULL,
    price        numeric(10,2) NOT NULL,
    promotable   boolean NOT NULL
);

-- product_id is a product's, or P_ALL_000 for the campaign that covers them all.
CREATE TABLE cloud.campaigns (
    product_id      text PRIMARY KEY,
    title           text NOT NULL,
    selling_points  text[] NOT NULL,
    commission_rate numeric(3,2) NOT NULL,
    page            text NOT NULL
);

CREATE TABLE cloud.orders (
    order_id     text PRIMARY KEY,
    user_id      text NOT NULL,
    product_name text NOT NULL,
    billing_mode cloud.billing_mode NOT NULL,
    amount       numeric(10,2) NOT NULL,
    status       text NOT NULL,
    created_at   timestamptz NOT NULL
);
CREATE INDEX ON cloud.orders (user_id, created_at);

CREATE TABLE cloud.instances (
    instance_id   text PRIMARY KEY,
    user_id       text NOT NULL,
    instance_type text NOT NULL,
    region        text NOT NULL,
    status        text NOT NULL,
    created_at    timestamptz NOT NULL
);
CREATE INDEX ON cloud.instances (user_id, created_at);

CREATE TABLE cloud.metrics (
    instance_id      text REFERENCES cloud.instances,
    day              date,
    cpu_percent      numeric(5,2) NOT NULL,
    memory_percent   numeric(5,2) NOT NULL,
    network_out_mbps numeric(8,2) NOT NULL,
    PRIMARY KEY (instance_id, day)
);

COMMENT ON COLUMN cloud.campaigns.commission_rate IS 'The promoter''s share of a sale, from 0 to 1.';

CREATE FUNCTION cloud.caller() RETURNS text LANGUAGE sql STABLE
RETURN nullif(current_setting('request.jwt.claims', true), '')::jsonb ->> 'sub';

ALTER TABLE cloud.orders ENABLE ROW LEVEL SECURITY;
ALTER TABLE cloud.instances ENABLE ROW LEVEL SECURITY;
ALTER TABLE cloud.metrics ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON cloud.orders USING (user_id = (SELECT cloud.caller()));
CREATE POLICY own ON cloud.instances USING (user_id = (SELECT cloud.caller()));
CREATE POLICY own ON cloud.metrics USING (instance_id IN (SELECT instance_id FROM cloud.instances));

CREATE FUNCTION cloud.url_encode(value text) RETURNS text LANGUAGE sql STABLE STRICT
RETURN (
    SELECT string_agg(CASE WHEN part ~ '^[A-Za-z0-9._~-]$' THEN part
        ELSE regexp_replace(upper(encode(convert_to(part, 'UTF8'), 'hex')), '..', '%\&', 'g') END, '' ORDER BY n)
    FROM regexp_split_to_table(value, '') WITH ORDINALITY AS parts (part, n));

-- +goose Down
DROP SCHEMA cloud CASCADE;
