#!/bin/sh
# Creates the role agent, with the password in AGENT_PASSWORD and only what the tools need: grant.sh SERVER
set -eu
psql -q -v ON_ERROR_STOP=1 -v password="$AGENT_PASSWORD" <<'SQL'
SELECT 'CREATE ROLE agent LOGIN' WHERE to_regrole('agent') IS NULL \gexec
ALTER ROLE agent PASSWORD :'password';
SQL
grants=$("$1" grants agent)
printf '%s\n' "$grants" | psql -q -v ON_ERROR_STOP=1
