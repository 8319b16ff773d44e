INSERT INTO cloud.products VALUES
    ('P_ECS_G8A_XLARGE', '通用型实例 ecs.g8a.xlarge', '{ecs,云服务器,g8a,amd}', 299.00, true),
    ('P_ECS_C7_8XLARGE', '计算型实例 ecs.c7.8xlarge', '{ecs,云服务器,c7}', 1299.00, true),
    ('P_GPU_GN7I', 'GPU 实例 gn7i', '{gpu,大模型,a10}', 3500.00, true),
    ('P_RDS_MYSQL_HA', 'RDS MySQL 高可用版', '{rds,mysql,数据库}', 599.00, true),
    ('P_ESSD_PL1', 'ESSD PL1 云盘', '{essd,云盘,块存储}', 50.00, false);

INSERT INTO cloud.campaigns VALUES
    ('P_ECS_G8A_XLARGE', 'A general-purpose server', '{AMD processors,Suits web applications}', 0.15, 'https://cloud.example.com/ecs-g8a'),
    ('P_ECS_C7_8XLARGE', 'A server for heavy computation', '{32 cores,Suits batch work}', 0.18, 'https://cloud.example.com/ecs-c7'),
    ('P_GPU_GN7I', 'A GPU for large models', '{An A10 GPU,Suits inference}', 0.25, 'https://cloud.example.com/gpu-gn7i'),
    ('P_RDS_MYSQL_HA', 'MySQL that stays up', '{Automatic failover,Daily backups}', 0.12, 'https://cloud.example.com/rds-mysql'),
    ('P_ALL_000', 'Everything in the cloud', '{Covers every product}', 0.10, 'https://cloud.example.com/all');

INSERT INTO cloud.orders VALUES
    ('ORD-1001', 'alice', '通用型实例 ecs.g8a.xlarge', 'subscription', 299.00, 'paid', '2025-01-05 09:00Z'),
    ('ORD-1002', 'alice', 'ESSD PL1 云盘', 'pay_as_you_go', 50.00, 'paid', '2025-01-20 09:00Z'),
    ('ORD-1003', 'alice', 'RDS MySQL 高可用版', 'subscription', 599.00, 'paid', '2025-02-03 09:00Z'),
    ('ORD-1004', 'alice', '计算型实例 ecs.c7.8xlarge', 'subscription', 1299.00, 'paid', '2025-02-17 09:00Z'),
    ('ORD-1005', 'alice', 'GPU 实例 gn7i', 'pay_as_you_go', 3500.00, 'refunded', '2025-03-01 09:00Z'),
    ('ORD-1006', 'alice', '通用型实例 ecs.g8a.xlarge', 'subscription', 299.00, 'paid', '2025-03-15 09:00Z'),
    ('ORD-1007', 'alice', '通用型实例 ecs.g8a.xlarge', 'pay_as_you_go', 299.00, 'unpaid', '2025-04-01 09:00Z'),
    ('ORD-2001', 'bob', '通用型实例 ecs.g8a.xlarge', 'subscription', 299.00, 'paid', '2025-02-10 09:00Z');

INSERT INTO cloud.instances VALUES
    ('i-idle', 'alice', 'ecs.g8a.xlarge', 'eu-central-1', 'running', '2025-01-05 09:05Z'),
    ('i-busy', 'alice', 'ecs.c7.8xlarge', 'eu-central-1', 'running', '2025-02-17 09:05Z'),
    ('i-edge', 'alice', 'ecs.g8a.xlarge', 'ap-southeast-1', 'running', '2025-03-15 09:05Z'),
    ('i-new', 'alice', 'ecs.g8a.xlarge', 'ap-southeast-1', 'starting', '2025-04-01 09:05Z'),
    ('i-bob', 'bob', 'ecs.g8a.xlarge', 'eu-central-1', 'running', '2025-02-10 09:05Z');

-- The three oldest days are all 99, so a window that is too wide shows.
INSERT INTO cloud.metrics
SELECT instance_id, current_date - age,
    CASE WHEN age > 6 THEN 99 ELSE cpu END, CASE WHEN age > 6 THEN 99 ELSE memory END, CASE WHEN age > 6 THEN 99 ELSE network - age END
FROM (VALUES ('i-idle', 5, 20, 8), ('i-busy', 75, 50, 80), ('i-edge', 10, 30, 20), ('i-bob', 40, 40, 30)) AS usual (instance_id, cpu, memory, network),
    generate_series(0, 9) AS age;
