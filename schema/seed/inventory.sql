INSERT INTO products (name, category, price, stock) VALUES
    ('Laptop Pro', 'Electronics', 1299.99, 50),
    ('Smartphone X', 'Electronics', 899.50, 120),
    ('Coffee Maker', 'Home Appliances', 49.99, 200),
    ('Desk Chair', 'Furniture', 150.00, 75),
    ('Python Programming Book', 'Books', 39.95, 300);
