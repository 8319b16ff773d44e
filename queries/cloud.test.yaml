- name: the promotable products
  call: get_promotable_products
  want: {row_count: 4}

- name: a keyword in any letter case
  call: search_product_catalog
  with: {keyword: ECS}
  want: {row_count: 2}

- name: a keyword that is in no name
  call: search_product_catalog
  with: {keyword: 大模型}
  want:
    rows: [{product_id: P_GPU_GN7I}]

- name: no match recommends the general campaign
  call: search_product_catalog
  with: {keyword: tractor}
  want: {rows: [], message: "No product matches. Recommend P_ALL_000, the campaign that covers every product."}

- name: the link encodes the caller
  caller: {sub: a&b 李}
  call: get_promotion_materials
  with: {product_id: P_GPU_GN7I}
  want: {commission_rate: 0.25, link: "https://cloud.example.com/gpu-gn7i?inviter=a%26b%20%E6%9D%8E&pid=P_GPU_GN7I"}

- name: a product that cannot be promoted
  caller: &alice {sub: alice}
  call: get_promotion_materials
  with: {product_id: P_ESSD_PL1}
  want: {link: "https://cloud.example.com/all?inviter=alice&pid=P_ALL_000"}

- name: an unknown product
  caller: *alice
  call: get_promotion_materials
  with: {product_id: P_NONE}
  want: {link: "https://cloud.example.com/all?inviter=alice&pid=P_ALL_000"}

- name: five orders, newest first
  caller: *alice
  call: query_user_orders
  want:
    rows: [{order_id: ORD-1007}, {order_id: ORD-1006}, {order_id: ORD-1005}, {order_id: ORD-1004}, {order_id: ORD-1003}]

- name: another caller sees their own
  caller: {sub: bob}
  call: query_user_orders
  want:
    rows: [{order_id: ORD-2001}]

- name: a caller with no orders
  caller: {sub: carol}
  call: query_user_orders
  want: {rows: [], message: This user has no orders yet.}

- name: the model cannot name a user
  caller: *alice
  call: query_user_orders
  with: {user_id: bob}
  error: invalid_arguments

- name: no caller
  call: query_user_orders
  error: forbidden

- name: the caller's instances
  caller: *alice
  call: query_user_instances
  want:
    rows: [{instance_id: i-new}, {instance_id: i-edge}, {instance_id: i-busy}, {instance_id: i-idle}]

- name: an idle instance
  caller: *alice
  call: analyze_instance_usage
  with: {instance_id: i-idle}
  want: {cpu_percent: 5, memory_percent: 20, network_out_mbps: 8, diagnosis: RESOURCES_IDLE}

- name: a busy instance
  caller: *alice
  call: analyze_instance_usage
  with: {instance_id: i-busy}
  want: {diagnosis: RESOURCES_TIGHT}

- name: an instance on the thresholds
  caller: *alice
  call: analyze_instance_usage
  with: {instance_id: i-edge}
  want: {diagnosis: RESOURCES_NORMAL}

- name: an instance with no metrics
  caller: *alice
  call: analyze_instance_usage
  with: {instance_id: i-new}
  want: {cpu_percent: null, diagnosis: NO_DATA}

- name: another user's instance
  caller: *alice
  call: analyze_instance_usage
  with: {instance_id: i-bob}
  error: &no_instance "not_found: This user has no instance with that id."

- name: an instance that does not exist
  caller: *alice
  call: analyze_instance_usage
  with: {instance_id: i-none}
  error: *no_instance
