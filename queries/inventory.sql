-- name: QueryProducts :many
-- The shop's products, in id order.
-- @param category Only this category, such as Electronics. Leave it out for all products.
SELECT id, name, category, price, stock FROM products
WHERE sqlc.narg(category)::text IS NULL OR lower(category) = lower(sqlc.narg(category))
ORDER BY id;

-- name: GetProduct :one
-- One product, by its id.
-- @empty There is no product with that id.
-- @resource inventory://products/{id}
SELECT id, name, category, price, stock FROM products WHERE id = sqlc.arg(id);

-- name: AddProduct :one
-- Add a product to the shop, and return it with its new id.
-- @param name (min 1, max 200) The product's name.
-- @param category (min 1, max 100) Its category, such as Electronics.
INSERT INTO products (name, category, price, stock)
VALUES (sqlc.arg(name), sqlc.arg(category), sqlc.arg(price), sqlc.arg(stock))
RETURNING id, name, category, price, stock;

-- name: DeleteProduct :execrows
-- Remove a product for good. The person is asked first.
-- @confirm Delete product {id} for good?
-- @empty There is no product with that id.
-- @maxchanges 1
DELETE FROM products WHERE id = sqlc.arg(id);
