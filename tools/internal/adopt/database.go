// Package adopt starts a project from what a user already has: a database, or a sqlc project.
package adopt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sqlcarte/sqlcarte/tools/internal/cluster"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
	"github.com/sqlcarte/sqlcarte/tools/internal/scaffold"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// rolesQuery finds the roles that this database's grants and policies name.
const rolesQuery = `
SELECT DISTINCT rolname FROM pg_shdepend JOIN pg_roles ON pg_roles.oid = refobjid
WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
	AND (deptype <> 'o' OR classid = 'pg_default_acl'::regclass OR EXISTS (SELECT FROM pg_shdepend WHERE refobjid = pg_roles.oid AND deptype = 'a'))
	AND rolname !~ '^pg_' AND rolname <> 'postgres'
UNION
SELECT rolname FROM pg_roles WHERE oid = 10 AND rolname <> 'postgres'
ORDER BY 1`

// Database adds a baseline migration, the roles that it names, and a .env to a project. It only reads the database.
func Database(ctx context.Context, address string, project *scaffold.Project, warnings io.Writer) error {
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(parsed.Scheme, "postgres") {
		return errors.New("--from-database needs a URL like postgres://user:password@host:5432/database")
	}
	conn, err := migrate.Connect(ctx, address)
	// pgx lists every attempt, and the first is often only a server without TLS.
	if refusal, refused := errors.AsType[*pgconn.PgError](err); refused {
		return errors.New("the database refused the connection: " + refusal.Message)
	}
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var major int
	if err := conn.QueryRow(ctx, "SELECT current_setting('server_version_num')::int / 10000").Scan(&major); err != nil {
		return err
	}
	rows, _ := conn.Query(ctx, rolesQuery)
	roles, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	// Where goose has already been at work, the baseline takes its last number, and so counts as applied.
	version := int64(1)
	_ = conn.QueryRow(ctx, "SELECT greatest(1, max(version_id)) FROM goose_db_version WHERE is_applied").Scan(&version)

	dump, err := dumpSchema(ctx, *parsed, conn.Config().Password, major)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("schema/%03d_baseline.sql", version)
	if project.Files[name], err = baseline(name, dump, warnings); err != nil {
		return err
	}
	if len(roles) > 0 {
		var script strings.Builder
		script.WriteString("-- The roles that the baseline names, for throwaway and embedded databases only.\n")
		for _, role := range roles {
			script.WriteString("CREATE ROLE " + sqltext.Identifier(role) + ";\n")
		}
		project.Files[migrate.RolesDir+"/roles.sql"] = script.String()
	}
	project.Files[".env"] = "# Before an agent uses this, change to a role that has only what bin/server grants ROLE prints.\n" +
		"DATABASE_URL='" + strings.ReplaceAll(address, "'", "%27") + "'\n"
	return nil
}

func dumpSchema(ctx context.Context, address url.URL, password string, major int) (string, error) {
	installation, err := cluster.FindAtLeast(ctx, major)
	if err != nil {
		return "", fmt.Errorf("reading the schema needs pg_dump: %w", err)
	}
	// The password goes by the environment, which other users of this machine cannot read.
	options := address.Query()
	for name := range options {
		if name == "password" || strings.HasPrefix(name, "pool_") {
			options.Del(name)
		}
	}
	if address.RawQuery = strings.ReplaceAll(options.Encode(), "+", "%20"); address.User != nil {
		address.User = url.User(address.User.Username())
	}
	arguments := []string{
		"--schema-only", "--no-owner", "--no-tablespaces", "--no-publications", "--no-subscriptions", "--no-security-labels",
		"--no-password", "--encoding=UTF8", "--lock-wait-timeout=30s", "--dbname=" + address.String(),
	}
	for _, table := range migrate.Bookkeeping {
		arguments = append(arguments, "--exclude-table=*."+table, "--exclude-table=*."+table+"_id_seq")
	}
	var complaint strings.Builder
	command := exec.CommandContext(ctx, installation.Program("pg_dump"), arguments...)
	command.Env, command.Stderr = append(os.Environ(), "PGPASSWORD="+password), &complaint
	dump, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("pg_dump failed (%w); it needs a role that can read every table:\n%s", err, &complaint)
	}
	return string(dump), nil
}

var (
	// leftOut matches the settings that only some versions have, and the one statement that holds another server's password.
	leftOut = regexp.MustCompile(`^(SET (\w+_timeout|row_security|client_encoding) |CREATE USER MAPPING |COMMENT ON EXTENSION )`)
	// passwordInText matches a password in a connection string or URL, as dblink takes one.
	passwordInText = regexp.MustCompile(`(?i)(\b(?:host|hostaddr|dbname|user)=[^'\n]*\bpassword=|://[^\s:/@']+:)[^\s'@]+([@ '])`)
)

func baseline(name, dump string, warnings io.Writer) (string, error) {
	var report diag.List
	script := migrate.Parse(&diag.File{Path: name, Text: dump}, &report)
	if report.Errors() > 0 {
		return "", errors.New(report.Report())
	}
	var text strings.Builder
	text.WriteString(migrate.BaselineMark + "\n-- The schema of an existing database. bin/server migrate baseline records it as applied there.\n\n-- +goose Up\n")
	for _, statement := range slices.DeleteFunc(script.Up, func(statement diag.Span) bool { return leftOut.MatchString(statement.Text()) }) {
		sql := passwordInText.ReplaceAllString(statement.Text(), "${1}REMOVED$2")
		if sql != statement.Text() {
			firstLine, _, _ := strings.Cut(sql, "\n")
			_, _ = fmt.Fprintf(warnings, "%s: a password was replaced with REMOVED in: %.100s\n", name, firstLine)
		}
		if strings.Contains(sql, ";") {
			text.WriteString("-- +goose StatementBegin\n" + sql + ";\n-- +goose StatementEnd\n\n")
		} else {
			text.WriteString(sql + ";\n\n")
		}
	}
	return strings.TrimSuffix(text.String(), "\n"), nil
}
