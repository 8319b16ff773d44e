// Package describe has PostgreSQL analyse each statement, and completes the query's contract from its answers.
package describe

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sqlcarte/sqlcarte/tools/internal/generator/annotate"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/catalog"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/nodetree"
)

// Describer asks one migrated database.
type Describer struct {
	conn    *pgconn.PgConn
	catalog *catalog.Catalog
	trees   map[string]*nodetree.Node
	probes  int
	// warned holds the views that have been reported, so that each is reported once.
	warned map[*catalog.Relation]bool
}

// Statement is a query that PostgreSQL has accepted.
type Statement struct {
	*annotate.Query
	// Pieces are the body's, with each * in the result replaced by the columns that it stands for.
	Pieces []annotate.Piece
	// Embedded holds the column list of each sqlc.embed, by the index of its piece.
	Embedded map[int]string

	description *pgconn.StatementDescription
	treeText    string
	// tree is nil for CALL, which PostgreSQL does not analyse ahead of time.
	tree *nodetree.Node
}

// New reads the database's catalog.
func New(ctx context.Context, conn *pgx.Conn) (*Describer, *catalog.Catalog, error) {
	_, err := conn.Exec(ctx, `SET plan_cache_mode = force_generic_plan; SET jit = off; SET DateStyle = 'ISO'; SET request.jwt.claims = '{}'`)
	if err != nil {
		return nil, nil, err
	}
	known, err := catalog.Read(ctx, conn)
	return &Describer{conn.PgConn(), known, map[string]*nodetree.Node{}, 0, map[*catalog.Relation]bool{}}, known, err
}

// Describe completes query.Contract, or adds to query.Report. Its error is for a broken connection only.
func (d *Describer) Describe(ctx context.Context, query *annotate.Query) (*Statement, error) {
	statement := &Statement{Query: query}
	if !checkStatementKind(query) {
		return statement, nil
	}
	if err := d.analyse(ctx, statement); err != nil {
		refusal, ok := errors.AsType[*pgconn.PgError](err)
		if !ok {
			return nil, err
		}
		d.reportRefusal(query, refusal)
		d.checkTagNames(statement)
		return statement, nil
	}
	d.deriveEffects(statement)
	d.deriveParams(ctx, statement)
	d.deriveColumns(ctx, statement)
	d.deriveNeeds(statement)
	checkRules(statement)
	checkQuotedParameters(statement)
	checkSortKeys(statement)
	return statement, nil
}

func (d *Describer) analyse(ctx context.Context, s *Statement) (err error) {
	sql := s.Body.SQL()
	if s.description, err = d.conn.Prepare(ctx, "", sql, nil); err != nil || s.Body.Pieces[0].Is("call") {
		return err
	}
	if s.treeText, err = d.treeOf(ctx, sql, s.description.ParamOIDs); err != nil {
		return err
	}
	s.tree = nodetree.Parse(s.treeText).First()
	return d.plan(ctx, sql, s.description.ParamOIDs)
}

func (d *Describer) typeList(oids []uint32) string {
	names := make([]string, len(oids))
	for i, oid := range oids {
		names[i] = d.catalog.Types[oid].Qualified()
	}
	return strings.Join(names, ", ")
}

// ParamType is the qualified name of a parameter's type, by its number.
func (d *Describer) ParamType(s *Statement, number int) string {
	return d.typeList(s.description.ParamOIDs[number-1 : number])
}

// treeOf gets the analysed statement by making it the body of a function, which is never run.
func (d *Describer) treeOf(ctx context.Context, sql string, params []uint32) (string, error) {
	d.probes++
	name := fmt.Sprintf("sqlcarte_probe_%d", d.probes)
	results, err := d.conn.Exec(ctx, fmt.Sprintf(
		"CREATE FUNCTION pg_temp.%s(%s) RETURNS void BEGIN ATOMIC %s\n; END; SELECT prosqlbody FROM pg_proc WHERE proname = '%[1]s'; DROP FUNCTION pg_temp.%[1]s",
		name, d.typeList(params), sql)).ReadAll()
	if err != nil {
		return "", withoutPosition(err)
	}
	return string(results[1].Rows[0][0]), nil
}

// plan finds the mistakes that only the planner sees, such as an ON CONFLICT that matches no constraint.
func (d *Describer) plan(ctx context.Context, sql string, params []uint32) error {
	types, nulls := "", ""
	if len(params) > 0 {
		types, nulls = "("+d.typeList(params)+")", "(NULL"+strings.Repeat(", NULL", len(params)-1)+")"
	}
	_, err := d.conn.Exec(ctx, "DEALLOCATE ALL; PREPARE sqlcarte_probe "+types+" AS "+sql+"\n; EXPLAIN EXECUTE sqlcarte_probe "+nulls).ReadAll()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The planner also tries out functions and settings, and those may only work for a real caller.
		const undefinedObject = "42704"
		if class := refusal.Code[:2]; refusal.Where != "" || refusal.Code == undefinedObject || class != "42" && class != "0A" {
			return nil
		}
	}
	return withoutPosition(err)
}

// withoutPosition drops a position that counts from the start of a probe, and not of the statement.
func withoutPosition(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		refusal.Position = 0
	}
	return err
}

// Means reports whether sql, with the same parameters, is the same statement to PostgreSQL.
func (d *Describer) Means(ctx context.Context, s *Statement, sql string) bool {
	if s.tree == nil {
		return false
	}
	tree, err := d.treeOf(ctx, sql, s.description.ParamOIDs)
	return err == nil && nodetree.Same(tree, s.treeText)
}

// parsed returns a tree from the catalog, which many queries may need.
func (d *Describer) parsed(text string) *nodetree.Node {
	tree, ok := d.trees[text]
	if !ok {
		tree = nodetree.Parse(text)
		d.trees[text] = tree
	}
	return tree
}
