kind: source
name: bench
type: postgres
host: 127.0.0.1
port: ${BENCH_PORT}
database: postgres
user: bench
password: unused
queryParams:
  pool_max_conns: "8"
  sslmode: disable
---
kind: tool
name: get_order
type: postgres-sql
source: bench
description: One order, by id.
statement: SELECT id, customer, note, total, placed_at, paid FROM orders WHERE id = $1
parameters:
  - {name: id, type: integer, description: The id.}
---
kind: tool
name: list_orders
type: postgres-sql
source: bench
description: A page of orders.
statement: SELECT id, customer, note, total, placed_at, paid FROM orders WHERE id > $1 ORDER BY id LIMIT $2
parameters:
  - {name: after, type: integer, description: The last id seen.}
  - {name: size, type: integer, description: How many.}
---
kind: tool
name: add_order
type: postgres-sql
source: bench
description: Record an order.
statement: INSERT INTO orders (customer, total, placed_at, paid) VALUES ($1, $2, now(), false) RETURNING id
parameters:
  - {name: customer, type: string, description: The customer.}
  - {name: total, type: float, description: The total.}
