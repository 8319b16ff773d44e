package describe

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/annotate"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

var rewrites = map[string]string{
	"truncate": "write DELETE FROM, or call a function that truncates and add @writes",
	"notify":   "write SELECT pg_notify('channel', 'payload') and add @writes",
	"show":     "write SELECT current_setting('name') AS value",
	"set":      "use set_config inside a function, or ALTER ROLE … SET",
}

func checkStatementKind(query *annotate.Query) bool {
	first := query.Body.Pieces[0]
	if first.Is("select", "with", "values", "table", "(", "insert", "update", "delete", "merge", "call") {
		return true
	}
	fix, ok := rewrites[first.Name()]
	if nearest, isTypo := diag.Nearest(first.Text, []string{"SELECT", "INSERT", "UPDATE", "DELETE"}); !ok && isTypo {
		fix = "did you mean " + nearest + "?"
	} else if !ok {
		fix = "put the work in a function (SECURITY DEFINER if it needs the owner's rights), SELECT that, and add @writes"
	}
	query.Report.Add(first.At, "a tool runs SELECT, INSERT, UPDATE, DELETE, MERGE or CALL, and not "+strings.ToUpper(first.Text), fix)
	return false
}

var parameterNumber = regexp.MustCompile(`\$(\d+)`)

// reportRefusal gives PostgreSQL's error a position in the file, and a fix.
func (d *Describer) reportRefusal(query *annotate.Query, refusal *pgconn.PgError) {
	const undefinedColumn, undefinedTable, undefinedFunction, syntaxError, indeterminateType, ambiguousParameter = "42703", "42P01", "42883", "42601", "42P18", "42P08"
	pieces := query.Body.Pieces
	first := query.Body.PieceAt(sqltext.Offset(query.Body.SQL(), int(refusal.Position)))
	last := first
	for last+2 < len(pieces) && pieces[last].IsName() && pieces[last+1].Is(".") && pieces[last+2].IsName() {
		last += 2
	}
	at := query.Source.Span(pieces[first].At.Start, pieces[last].At.End)
	cause, fix := refusal.Message, refusal.Hint
	if match := parameterNumber.FindStringSubmatch(cause); match != nil {
		if number, _ := strconv.Atoi(match[1]); number >= 1 && number <= len(query.Body.Parameters) {
			parameter := query.Body.Parameters[number-1].At
			if cause = strings.Replace(cause, match[0], parameter.Text(), 1); refusal.Code == indeterminateType || refusal.Code == ambiguousParameter {
				at, fix = parameter, fmt.Sprintf("give it a type where it first appears, as in %s::text", parameter.Text())
			}
		}
	}
	suggest := func(choices []string) {
		if _, ok := diag.Nearest(pieces[last].Name(), choices); ok || fix == "" && len(choices) > 0 {
			fix = diag.Suggest(pieces[last].Name(), choices)
		}
	}
	switch {
	case refusal.Code == undefinedColumn:
		suggest(d.columnNames(pieces))
	case refusal.Code == undefinedTable && fix == "":
		suggest(d.relationNames())
	case refusal.Code == undefinedFunction && pieces[last].IsName():
		if nearest, ok := diag.Nearest(pieces[last].Name(), d.routineNames()); ok && nearest != pieces[last].Name() {
			fix = fmt.Sprintf("did you mean %q?", nearest)
		}
	case refusal.Code == syntaxError:
		fix = syntaxFix(pieces[first], fix)
	}
	if fix == "" {
		fix = strings.TrimSpace(refusal.Detail + " correct the statement, or add a migration for what it needs")
	}
	query.Report.Add(at, cause, fix)
}

func syntaxFix(piece annotate.Piece, hint string) string {
	switch {
	case piece.Parameter > 0:
		return "a parameter stands for a value, never a name or a keyword; for an interval, write " + piece.At.Text() + "::interval"
	case piece.Is(":", "?"):
		return "write a parameter as sqlc.arg(name)"
	case piece.Is("merge"):
		return "MERGE needs PostgreSQL 15 or later"
	case hint != "":
		return hint
	}
	return "correct the SQL at or just before this place"
}

// columnNames lists the columns of the relations that the statement mentions.
func (d *Describer) columnNames(pieces []annotate.Piece) (names []string) {
	for _, relation := range d.catalog.Relations {
		if slices.ContainsFunc(pieces, func(piece annotate.Piece) bool { return piece.IsName() && piece.Name() == relation.Name }) {
			for _, column := range relation.Columns {
				names = append(names, column.Name)
			}
		}
	}
	return sortedSet(names)
}

func (d *Describer) relationNames() (names []string) {
	for _, relation := range d.catalog.Relations {
		if relation.IsQueryable() && relation.Schema == "public" {
			names = append(names, relation.Name)
		} else if relation.IsQueryable() {
			names = append(names, relation.Qualified())
		}
	}
	return sortedSet(names)
}

func (d *Describer) routineNames() (names []string) {
	for _, routine := range d.catalog.Routines {
		names = append(names, routine.Name)
	}
	return sortedSet(names)
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
