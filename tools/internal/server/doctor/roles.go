package doctor

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

const roleQuery = `
SELECT pg_has_role(r.oid, 'MEMBER'), CASE
	WHEN rolsuper THEN 'is a superuser'
	WHEN rolbypassrls THEN 'has BYPASSRLS'
	ELSE coalesce('owns ' || (
		SELECT min(c.oid::regclass::text) FROM pg_class c
		WHERE relrowsecurity AND NOT relforcerowsecurity AND pg_has_role(r.oid, relowner, 'USAGE')), '')
	END
FROM pg_roles r WHERE rolname = $1`

// roles are those that tools run as.
func (e Exam) roles(ctx context.Context, conn *pgx.Conn) []string {
	if roles := e.Service.Settings.Roles; roles != nil {
		return roles
	}
	login := conn.Config().User
	_ = conn.QueryRow(ctx, "SELECT current_user").Scan(&login)
	return []string{login}
}

func (e Exam) checkRoles(ctx context.Context, conn *pgx.Conn, report reporter) {
	for _, role := range e.roles(ctx, conn) {
		var isMember bool
		var bypass string
		switch err := conn.QueryRow(ctx, roleQuery, role).Scan(&isMember, &bypass); {
		case err != nil:
			report(Finding{Fail, fmt.Sprintf("the role %s was not found: %v", role, err), "create it, or take it out of MCP_ROLES"})
		case !isMember:
			report(Finding{Fail, "the login role cannot become " + role, fmt.Sprintf("GRANT %s TO %s;", sqltext.Identifier(role), sqltext.Identifier(conn.Config().User))})
		case bypass != "":
			report(Finding{Warn, fmt.Sprintf("the role %s %s, so it bypasses row-level security policies", role, bypass), "connect as a role that has only what bin/server grants ROLE prints"})
		default:
			report(Finding{OK, "row policies apply to the role " + role, ""})
		}
	}
}
