package describe

import (
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/generator/nodetree"
)

// Built-in functions, by what they promise about null. A function that is not listed proves nothing.
var (
	neverNull = regexp.MustCompile(`^(now|clock_timestamp|statement_timestamp|transaction_timestamp|gen_random_uuid|random|current_database|` +
		`concat|jsonb?_build_(object|array)|count|row_number|rank|dense_rank|percent_rank|cume_dist)$`)
	nullOnlyFromNull = regexp.MustCompile(`^((int[248]|int24|int42|int28|int82|int48|int84|float[48]|float48|float84|numeric_|text_?|bpchar|bool|date_|timestamp(tz)?_|uuid_)` +
		`(pl|mi|mul|div|mod|um|add|sub|eq|ne|lt|le|gt|ge)|date_(pl|mi)i|textcat|textlike|texticlike|` +
		`abs|ceil|floor|round|trunc|length|char_length|initcap|btrim|ltrim|rtrim|replace|left|right|md5|cardinality|to_jsonb?|date_trunc)$`)
	nullOnlyWithoutValues = regexp.MustCompile(`^(min|max|sum|avg|bool_and|bool_or|string_agg)$`)
	nullOnlyWithoutRows   = regexp.MustCompile(`^(array_agg|jsonb?_agg)$`)
)

// notNull reports whether an expression is proven never to be null. The proof reads the statement and the
// schema, never a plan, so it is the same on every version.
func (d *Describer) notNull(v value, params []bool) bool {
	const existsSublink, arraySublink, currentSchema = 0, 6, 14
	proven := func(v value) bool { return d.notNull(v, params) }
	all := func(values []value) bool {
		return len(values) > 0 && !slices.ContainsFunc(values, func(v value) bool { return !proven(v) })
	}
	switch expr := v.expr; {
	case expr.Is("VAR"):
		found := d.follow(v)
		isEnforced := found.column != nil && found.column.NotNull && found.relation.IsTable() && !found.relation.Inherited && !found.relation.HasRules
		return !found.padded && (isEnforced || all(found.values))
	case expr.Is("AGGREF"):
		return d.aggregateNotNull(v, proven)
	case v.scope.query.Get("groupingSets") != nil:
		// Any expression here may be a grouping key, and so null in the rows that sum up.
		return expr.Is("GROUPINGFUNC")
	case expr.Is("CONST"):
		return !expr.True("constisnull")
	case expr.Is("PARAM"):
		return expr.Int("paramkind") == 0 && params[expr.Int("paramid")-1]
	case expr.Is("NULLTEST", "BOOLEANTEST", "DISTINCTEXPR", "ROWEXPR", "ROW"):
		return true
	case expr.Is("ARRAYEXPR", "ARRAY"):
		return !expr.True("multidims")
	case expr.Is("SQLVALUEFUNCTION"):
		return expr.Int("op") < currentSchema
	case expr.Is("SUBLINK"):
		return expr.Int("subLinkType") == existsSublink || expr.Int("subLinkType") == arraySublink || d.aggregateSubqueryNotNull(v, proven)
	case expr.Is("COALESCEEXPR", "COALESCE", "MINMAXEXPR", "MINMAX"):
		return slices.ContainsFunc(v.children("args"), proven)
	case expr.Is("CASEEXPR", "CASE"):
		return all(caseResults(v))
	case expr.Is("BOOLEXPR"):
		return all(v.children("args"))
	case expr.Is("RELABELTYPE", "COERCETODOMAIN", "COERCEVIAIO", "ARRAYCOERCEEXPR", "COLLATEEXPR", "COLLATE"):
		return proven(v.child(expr.Get("arg")))
	case expr.Is("WINDOWFUNC"):
		return neverNull.MatchString(d.builtIn(expr.OID("winfnoid")))
	case expr.Is("FUNCEXPR", "OPEXPR"):
		return d.callNotNull(expr) || d.keepsNotNull(expr) && all(v.children("args"))
	}
	return false
}

// builtIn is the name of one of PostgreSQL's own functions, and empty for any other.
func (d *Describer) builtIn(oid uint32) string {
	if routine := d.catalog.Routines[oid]; routine != nil && routine.Schema == "pg_catalog" {
		return routine.Name
	}
	return ""
}

func (d *Describer) callNotNull(call *nodetree.Node) bool {
	return neverNull.MatchString(d.builtIn(call.OID("funcid"))) && !call.True("funcvariadic")
}

var plainTypes = []uint32{
	pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.NumericOID, pgtype.Float4OID, pgtype.Float8OID, pgtype.BoolOID,
	pgtype.TextOID, pgtype.VarcharOID, pgtype.BPCharOID, pgtype.NameOID, pgtype.DateOID, pgtype.TimestampOID, pgtype.TimestamptzOID,
}

func (d *Describer) keepsNotNull(call *nodetree.Node) bool {
	name := d.builtIn(max(call.OID("funcid"), call.OID("opfuncid")))
	switch {
	case name == "lower" || name == "upper":
		// The bound of an empty range is null.
		return call.OID("funcresulttype") == pgtype.TextOID && call.OID("inputcollid") != 0
	case isCast(call):
		// From version 18, jsonb's null casts to SQL's.
		return name != "" && slices.Contains(plainTypes, call.OID("funcresulttype")) && d.catalog.Routines[call.OID("funcid")].Arguments != "jsonb"
	}
	return nullOnlyFromNull.MatchString(name)
}

// aggregateNotNull relies on a group never being empty, which holds only under a plain GROUP BY.
func (d *Describer) aggregateNotNull(v value, proven func(value) bool) bool {
	name, query := d.builtIn(v.expr.OID("aggfnoid")), v.scope.query
	if name == "count" {
		return true
	}
	if query.Get("groupClause") == nil || query.Get("groupingSets") != nil || v.expr.Get("aggfilter") != nil || v.expr.Int("agglevelsup") != 0 {
		return false
	}
	return nullOnlyWithoutRows.MatchString(name) || nullOnlyWithoutValues.MatchString(name) && proven(v.child(v.expr.Nth("args", 1).Get("expr")))
}

// aggregateSubqueryNotNull covers (SELECT count(*) …), which always has its one row.
func (d *Describer) aggregateSubqueryNotNull(v value, proven func(value) bool) bool {
	const scalarSublink = 4
	query := v.expr.Get("subselect")
	for _, field := range []string{"groupClause", "groupingSets", "havingQual", "limitCount", "limitOffset", "setOperations"} {
		if query.Get(field) != nil {
			return false
		}
	}
	return v.expr.Int("subLinkType") == scalarSublink && query.True("hasAggs") && !query.True("hasTargetSRFs") && proven((&scope{query, v.scope}).result(1))
}

func caseResults(v value) []value {
	results := []value{v.child(v.expr.Get("defresult"))}
	for _, branch := range v.expr.List("args") {
		results = append(results, v.child(branch.Get("result")))
	}
	return results
}
