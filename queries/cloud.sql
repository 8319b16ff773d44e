-- name: GetPromotableProducts :many
-- The cloud products that a user can promote for a commission.
-- @toolset recommendation, promotion
SELECT product_id, product_name, price FROM cloud.products WHERE promotable ORDER BY price;

-- name: SearchProductCatalog :many
-- Find cloud products by a word in their name or keywords, in any letter case.
-- @param keyword (min 1, max 100) One word, such as ECS or 大模型.
-- @toolset recommendation, promotion
-- @empty No product matches. Recommend P_ALL_000, the campaign that covers every product.
SELECT product_id, product_name, price, promotable FROM cloud.products
WHERE EXISTS (SELECT FROM unnest(product_name || keywords) AS word WHERE strpos(lower(word), lower(sqlc.arg(keyword))) > 0)
ORDER BY price;

-- name: GetPromotionMaterials :one
-- What the user needs to promote a product, with their own referral link.
-- A product that is unknown or cannot be promoted gets the campaign P_ALL_000.
-- @param product_id The product's id, from search_product_catalog.
-- @caller user_id = sub
-- @toolset recommendation, promotion
SELECT title, selling_points, commission_rate,
    page || '?inviter=' || cloud.url_encode(sqlc.arg(user_id)) || '&pid=' || cloud.url_encode(product_id) AS link
FROM cloud.campaigns
WHERE product_id = coalesce(
    (SELECT p.product_id FROM cloud.products p WHERE p.product_id = sqlc.arg(product_id) AND p.promotable), 'P_ALL_000');

-- name: QueryUserOrders :many
-- The caller's most recent orders, newest first.
-- @param limit (default 5, min 1, max 100) How many orders to return.
-- @caller user_id = sub
-- @toolset billing
-- @empty This user has no orders yet.
SELECT order_id, product_name, billing_mode, amount, status, created_at FROM cloud.orders
WHERE user_id = sqlc.arg(user_id) ORDER BY created_at DESC LIMIT sqlc.arg('limit');

-- name: QueryUserInstances :many
-- The caller's server instances, newest first.
-- @param limit (default 5, min 1, max 100) How many instances to return.
-- @caller user_id = sub
-- @toolset billing, finops
-- @empty This user has no instances.
SELECT instance_id, instance_type, region, status, created_at FROM cloud.instances
WHERE user_id = sqlc.arg(user_id) ORDER BY created_at DESC LIMIT sqlc.arg('limit');

-- name: AnalyzeInstanceUsage :one
-- How busy one of the caller's instances was, over today and the six days before.
-- @param instance_id The instance's id, from query_user_instances.
-- @column cpu_percent The average CPU use.
-- @column memory_percent The average memory use.
-- @column network_out_mbps The peak outgoing traffic.
-- @caller user_id = sub
-- @toolset finops
-- @empty This user has no instance with that id.
SELECT i.instance_id, round(avg(m.cpu_percent), 2) AS cpu_percent, round(avg(m.memory_percent), 2) AS memory_percent,
    max(m.network_out_mbps) AS network_out_mbps,
    CASE
        WHEN count(m.day) = 0 THEN 'NO_DATA'
        WHEN avg(m.cpu_percent) < 10 AND avg(m.memory_percent) < 30 THEN 'RESOURCES_IDLE'
        WHEN avg(m.cpu_percent) > 70 OR avg(m.memory_percent) > 80 THEN 'RESOURCES_TIGHT'
        ELSE 'RESOURCES_NORMAL'
    END::cloud.diagnosis AS diagnosis
FROM cloud.instances i
LEFT JOIN cloud.metrics m ON m.instance_id = i.instance_id AND m.day BETWEEN current_date - 6 AND current_date
WHERE i.instance_id = sqlc.arg(instance_id) AND i.user_id = sqlc.arg(user_id)
GROUP BY i.instance_id;
