# The demo on PostgreSQL. Set MCP_BEARER_TOKEN, POSTGRES_PASSWORD and AGENT_PASSWORD, in characters that are safe in a URL.
services:
  db:
    image: postgres:18
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - data:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1]
      interval: 2s
      retries: 30

  migrate: &as-owner
    build: .
    command: [migrate, up]
    environment:
      DATABASE_URL: postgres://postgres:${POSTGRES_PASSWORD}@db/postgres
    depends_on:
      db: {condition: service_healthy}

  seed:
    <<: *as-owner
    command: [migrate, seed]
    depends_on:
      migrate: {condition: service_completed_successfully}

  # Row policies do not apply to the owner, so the server gets a role with only what grants prints.
  grant:
    build:
      context: .
      target: grant
    environment:
      PGHOST: db
      PGUSER: postgres
      PGPASSWORD: ${POSTGRES_PASSWORD}
      AGENT_PASSWORD: ${AGENT_PASSWORD:?}
    depends_on:
      seed: {condition: service_completed_successfully}

  server:
    build: .
    environment:
      DATABASE_URL: postgres://agent:${AGENT_PASSWORD}@db/postgres
      MCP_BEARER_TOKEN: ${MCP_BEARER_TOKEN:?}
      MCP_CALLER: '{"sub":"alice"}'
    ports:
      - 127.0.0.1:8083:8083
    read_only: true
    restart: unless-stopped
    stop_grace_period: 45s
    depends_on:
      grant: {condition: service_completed_successfully}

volumes:
  data:
