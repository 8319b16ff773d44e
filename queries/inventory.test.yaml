# bin/server test runs each case on a fresh, seeded database. want names only the fields that matter.
- name: all products come in id order
  call: query_products
  want:
    rows: [{id: 1}, {id: 2}, {id: 3}, {id: 4}, {id: 5}]
    truncated: false

- name: one category
  call: query_products
  with: {category: Electronics}
  want:
    rows:
      - {id: 1, name: Laptop Pro, price: 1299.99, stock: 50}
      - {id: 2, name: Smartphone X, price: 899.50, stock: 120}

- name: an unknown category is no error
  call: query_products
  with: {category: Toys}
  want: {rows: [], row_count: 0}

- name: SQL in an argument is only text
  call: query_products
  with: {category: "' OR 1=1 --"}
  want: {rows: []}

- name: one product
  call: get_product
  with: {id: 3}
  want: {id: 3, name: Coffee Maker, category: Home Appliances, price: 49.99, stock: 200}

- name: an unknown product
  call: get_product
  with: {id: 99}
  error: not_found

- name: a new product gets the next id
  call: add_product
  with: {name: Kettle, category: Home Appliances, price: 25.50, stock: 10}
  want: {id: 6, name: Kettle, price: 25.50}

- name: stock is required
  call: add_product
  with: {name: Kettle, category: Home Appliances, price: 25.50}
  error: 'invalid_arguments: "stock" is required'

- name: the constraint's comment explains a negative price
  call: add_product
  with: {name: Kettle, category: Home Appliances, price: -1, stock: 10}
  error: "rejected: A price cannot be negative."

- name: a confirmed delete
  call: delete_product
  with: {id: 5}
  want: {rows_affected: 1}
