version: "2"
sql:
  - engine: postgresql
    queries: queries
    schema: schema
    gen:
      go:
        package: db
        out: gen/db
        sql_package: pgx/v5
        query_parameter_limit: 0
        omit_unused_structs: true
