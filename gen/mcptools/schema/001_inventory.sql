-- +goose Up
CREATE TABLE products (
    id       integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name     text NOT NULL,
    category text NOT NULL,
    price    numeric(10,2) NOT NULL CONSTRAINT price_not_negative CHECK (price >= 0 AND price <> 'NaN'),
    stock    integer NOT NULL CONSTRAINT stock_not_negative CHECK (stock >= 0)
);

COMMENT ON COLUMN products.id IS 'The product''s id.';
COMMENT ON COLUMN products.price IS 'The price of one.';
COMMENT ON COLUMN products.stock IS 'How many are in stock.';
COMMENT ON CONSTRAINT price_not_negative ON products IS 'A price cannot be negative.';
COMMENT ON CONSTRAINT stock_not_negative ON products IS 'The number in stock cannot be negative.';

-- +goose Down
DROP TABLE products;
