package migrate

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// NOINHERIT lets the role become any of the project's roles without coming under their row policies by itself.
const toolRoleScript = `
DECLARE
	tool_role text := %[1]s;
	name text;
BEGIN
	IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = tool_role) THEN
		EXECUTE format('CREATE ROLE %%I NOINHERIT %[2]s', tool_role);
		EXECUTE format('GRANT %%I TO CURRENT_USER', tool_role);
	END IF;
	FOR name IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' LOOP
		EXECUTE format('GRANT USAGE ON SCHEMA %%1$I TO %%2$I;
			GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON ALL TABLES IN SCHEMA %%1$I TO %%2$I;
			GRANT ALL ON ALL SEQUENCES IN SCHEMA %%1$I TO %%2$I;
			GRANT EXECUTE ON ALL ROUTINES IN SCHEMA %%1$I TO %%2$I', name, tool_role);
	END LOOP;
	FOR name IN SELECT rolname FROM pg_roles WHERE %[3]t AND rolname !~ '^pg_' AND NOT rolsuper
		AND NOT pg_has_role(tool_role, oid, 'MEMBER') AND NOT pg_has_role(oid, tool_role, 'MEMBER') LOOP
		EXECUTE format('GRANT %%I TO %%I', name, tool_role);
	END LOOP;
END`

// GrantToolRole creates a role that can use every table and routine, but owns none, so row policies apply to it.
// On a private cluster it can log in, and can become any other ordinary role. Elsewhere it can do neither.
func GrantToolRole(ctx context.Context, url, role string, privateCluster bool) error {
	login := "NOLOGIN"
	if privateCluster {
		login = "LOGIN"
	}
	script := fmt.Sprintf(toolRoleScript, sqltext.Literal(role), login, privateCluster)
	return alone(ctx, url, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, "DO "+sqltext.Literal(script))
		return err
	})
}
