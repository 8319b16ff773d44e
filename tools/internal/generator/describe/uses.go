package describe

import (
	"slices"

	"github.com/sqlcarte/sqlcarte/tools/internal/generator/catalog"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/nodetree"
)

// use is what the statement reveals about one parameter.
type use struct {
	// column is the one that the value is stored in or compared with.
	column *catalog.Column
	// stored is that column when the value goes into it as it is, null included.
	stored *catalog.Column
	// name suits a parameter that was written as $1.
	name string
	// narrowTo and modifier are the type, such as varchar(20), to which PostgreSQL cuts or rounds the value.
	narrowTo uint32
	modifier int32
}

// useFinder fills in a use for each parameter. The first column and name that it meets are kept.
type useFinder struct {
	*Describer
	uses []use
}

func (d *Describer) findUses(s *Statement) []use {
	f := useFinder{d, make([]use, len(s.description.ParamOIDs))}
	visit(s.tree, nil, f.inspect)
	return f.uses
}

func (f useFinder) inspect(v value) {
	switch expr := v.expr; {
	case expr.Is("QUERY"):
		f.eachAssignment(v.scope, func(assigned value, column *catalog.Column) {
			f.link(assigned, column)
			if i := parameterIndex(assigned.uncast().expr); i >= 0 {
				f.uses[i].stored = column
			}
		})
		f.name(expr.Get("limitCount"), "limit")
		f.name(expr.Get("limitOffset"), "offset")
	case expr.Is("OPEXPR", "SCALARARRAYOPEXPR", "DISTINCTEXPR") && len(expr.List("args")) == 2:
		sides := v.children("args")
		for side := range sides {
			if column := f.origin(sides[side]); column != nil {
				f.name(sides[1-side].expr, column.Name)
				if isComparison := !expr.Is("OPEXPR") || f.catalog.Types[expr.OID("opresulttype")].Name == "bool"; isComparison {
					f.link(sides[1-side], column)
				}
			}
		}
	case expr.Is("FUNCEXPR") && !isCast(expr):
		for i, input := range f.catalog.Routines[expr.OID("funcid")].Inputs {
			f.name(expr.Nth("args", i+1), input)
		}
	}
	if narrowTo, modifier := f.narrowing(v.expr); narrowTo != 0 {
		for _, i := range f.carried(v) {
			f.uses[i].narrowTo, f.uses[i].modifier = narrowTo, modifier
		}
	}
}

func (f useFinder) link(v value, column *catalog.Column) {
	for _, i := range f.carried(v) {
		if f.uses[i].column == nil {
			f.uses[i].column = column
		}
	}
}

func (f useFinder) name(expr *nodetree.Node, name string) {
	for node := range expr.All() {
		if i := parameterIndex(node); i >= 0 && f.uses[i].name == "" {
			f.uses[i].name = name
		}
	}
}

func parameterIndex(expr *nodetree.Node) int {
	if expr.Is("PARAM") && expr.Int("paramkind") == 0 {
		return expr.Int("paramid") - 1
	}
	return -1
}

// eachAssignment visits what an INSERT, UPDATE, upsert or MERGE puts into each column.
func (d *Describer) eachAssignment(s *scope, each func(value, *catalog.Column)) {
	target := d.target(s.query)
	if target == nil {
		return
	}
	entries := slices.Concat(s.query.List("targetList"), s.query.Get("onConflict").List("onConflictSet"))
	for _, action := range s.query.List("mergeActionList") {
		entries = append(entries, action.List("targetList")...)
	}
	for _, entry := range entries {
		if column := target.Column(entry.Int("resno")); column != nil && !entry.True("resjunk") {
			each(value{entry.Get("expr"), s}, column)
		}
	}
}

// target is the relation that a query writes to, or nil.
func (d *Describer) target(query *nodetree.Node) *catalog.Relation {
	return d.catalog.Relations[query.Nth("rtable", query.Int("resultRelation")).OID("relid")]
}

// carried returns the parameters whose value can come out of an expression unchanged.
func (d *Describer) carried(v value) (indexes []int) {
	var inner []value
	switch v = v.uncast(); {
	case parameterIndex(v.expr) >= 0:
		return []int{parameterIndex(v.expr)}
	case v.expr.Is("VAR"):
		if found := d.follow(v); found.relation == nil {
			inner = found.values
		}
	case v.expr.Is("COALESCEEXPR", "COALESCE", "NULLIFEXPR"), v.expr.Is("FUNCEXPR") && d.builtIn(v.expr.OID("funcid")) == "unnest":
		inner = v.children("args")
	case v.expr.Is("CASEEXPR", "CASE"):
		inner = caseResults(v)
	}
	for _, v := range inner {
		indexes = append(indexes, d.carried(v)...)
	}
	return indexes
}

// narrowing recognises the casts that apply a type modifier.
func (d *Describer) narrowing(expr *nodetree.Node) (narrowTo uint32, modifier int32) {
	switch {
	case isCast(expr) && expr.Nth("args", 2).Is("CONST"):
		return expr.OID("funcresulttype"), int32(expr.Nth("args", 2).Uint32())
	case expr.Is("ARRAYCOERCEEXPR") && expr.Int("resulttypmod") >= 0:
		return expr.OID("resulttype"), int32(expr.Int("resulttypmod"))
	}
	return 0, 0
}
