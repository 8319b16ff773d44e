package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/service"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// checkTools prepares each statement, and runs none.
func (e Exam) checkTools(ctx context.Context, conn *pgx.Conn, report reporter) {
	roles, sound := e.roles(ctx, conn), 0
	var partlySeen []string
	for _, tool := range e.Service.Tools {
		if tool.IsGo() {
			continue
		}
		if slices.ContainsFunc(tool.Needs, func(need contract.Privilege) bool { return need.Unseen != "" }) {
			partlySeen = append(partlySeen, tool.Name)
		}
		var findings []Finding
		usable := false
		for _, role := range roles {
			finding := examineTool(ctx, conn, tool, role)
			if usable = usable || finding == nil; finding != nil {
				findings = append(findings, *finding)
			}
		}
		if usable {
			sound++
		}
		for _, finding := range findings {
			// With several roles, keeping one from a tool is usually the point.
			if usable {
				finding.Level = Warn
			}
			report(finding)
		}
	}
	if partlySeen != nil && !e.Service.Settings.IsEmbedded() {
		report(Finding{Warn, "a function, trigger or view may need more privileges than could be checked, for " + strings.Join(partlySeen, ", "),
			"read the comments that bin/server grants ROLE prints, and try each of these tools once"})
	}
	if sound > 0 {
		report(Finding{OK, diag.Count(sound, "statement") + " checked for columns and privileges", ""})
	}
}

func examineTool(ctx context.Context, conn *pgx.Conn, tool *service.Tool, role string) *Finding {
	var missing strings.Builder
	err := pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT set_config('role', $1, true), set_config('lock_timeout', '5s', true)", role); err != nil {
			return err
		}
		if err := describe(ctx, conn.PgConn(), tool); err != nil {
			return err
		}
		for _, need := range tool.Needs {
			lacking, err := lacks(ctx, tx, need)
			if err != nil {
				return err
			}
			if lacking != nil {
				missing.WriteString(" " + lacking.Grant(sqltext.Identifier(role)))
			}
		}
		return nil
	})
	refusal, _ := errors.AsType[*pgconn.PgError](err)
	switch {
	case refusal != nil && refusal.Code == insufficientPrivilege:
		return &Finding{Fail, fmt.Sprintf("%s: %s for the role %s", tool.Name, refusal.Message, role), "apply what bin/server grants " + role + " prints"}
	case err != nil:
		return &Finding{Fail, fmt.Sprintf("%s does not fit the database: %v", tool.Name, failure.From(err).Cause),
			"apply any pending migration; if the database was changed by hand, add that change as a migration and run make gen"}
	case missing.String() != "":
		return &Finding{Fail, fmt.Sprintf("%s needs privileges that the role %s lacks", tool.Name, role), missing.String()}
	}
	return nil
}

func describe(ctx context.Context, conn *pgconn.PgConn, tool *service.Tool) error {
	sql, err := contract.SQL(tool.Query)
	if err != nil {
		return err
	}
	description, err := conn.Prepare(ctx, "", sql, nil)
	if err != nil {
		return err
	}
	fields := make([]pgproto3.FieldDescription, len(description.Fields))
	for i, field := range description.Fields {
		fields[i] = pgproto3.FieldDescription{Name: []byte(field.Name), DataTypeOID: field.DataTypeOID}
	}
	return tool.Fits(fields)
}

var privilegeTests = map[string]string{
	"SCHEMA": "SELECT has_schema_privilege($1::regnamespace::oid, $2)", "TABLE": "SELECT has_table_privilege($1::text, $2)",
	"SEQUENCE": "SELECT has_sequence_privilege($1::text, $2)", "ROUTINE": "SELECT has_function_privilege($1::text, $2)",
}

// lacks returns the part of a need that the current role does not have.
func lacks(ctx context.Context, tx pgx.Tx, need contract.Privilege) (*contract.Privilege, error) {
	var held bool
	if need.Unseen != "" {
		return nil, nil
	}
	if err := tx.QueryRow(ctx, privilegeTests[need.On], need.Object, need.Action).Scan(&held); err != nil || held {
		return nil, err
	}
	if need.Columns == nil {
		return &need, nil
	}
	var err error
	need.Columns = slices.DeleteFunc(slices.Clone(need.Columns), func(column string) bool {
		err = errors.Join(err, tx.QueryRow(ctx, "SELECT has_column_privilege($1::text, (parse_ident($2))[1], $3)", need.Object, column, need.Action).Scan(&held))
		return held
	})
	if err != nil || len(need.Columns) == 0 {
		return nil, err
	}
	return &need, nil
}
