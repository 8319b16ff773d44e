package describe

import (
	"slices"

	"github.com/sqlcarte/sqlcarte/tools/internal/generator/catalog"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/nodetree"
)

// Values of PostgreSQL's enums CmdType, RTEKind and JoinType, which are the same in versions 14 to 18.
const (
	selectCommand = 1
	insertCommand = 3

	relationEntry = 0
	subqueryEntry = 1
	joinEntry     = 2
	valuesEntry   = 5
	cteEntry      = 6
	groupEntry    = 9

	innerJoin = 0
	leftJoin  = 1
	rightJoin = 3
)

// scope is a query, inside the queries that its column references may reach.
type scope struct {
	query *nodetree.Node
	outer *scope
}

// value is an expression in its scope.
type value struct {
	expr  *nodetree.Node
	scope *scope
}

func (v value) child(expr *nodetree.Node) value { return value{expr, v.scope} }

func (v value) children(field string) []value {
	var children []value
	for _, expr := range v.expr.List(field) {
		children = append(children, v.child(expr))
	}
	return children
}

func (s *scope) up(levels int) *scope {
	for ; levels > 0 && s != nil; levels-- {
		s = s.outer
	}
	return s
}

// result is the column of the query's result at a position counted from 1.
func (s *scope) result(position int) value {
	list := "returningList"
	if s.query.Int("commandType") == selectCommand {
		list = "targetList"
	}
	return value{s.query.Nth(list, position).Get("expr"), s}
}

// source is what a column reference reads.
type source struct {
	// column is set for a table's or view's column.
	relation *catalog.Relation
	column   *catalog.Column
	// values are the expressions that can supply it: one for a subquery or view, several for VALUES or UNION.
	values []value
	// padded is set when an outer join or a grouping set can put a null in its place.
	padded bool
}

// follow takes one step from a VAR towards its data. It returns nothing for what it cannot follow.
func (d *Describer) follow(v value) source {
	s := v.scope.up(v.expr.Int("varlevelsup"))
	index, position := v.expr.Int("varno"), v.expr.Int("varattno")
	if s == nil || position < 1 {
		return source{}
	}
	entry := s.query.Nth("rtable", index)
	found := source{padded: s.pads(index) || v.expr.Int("varreturningtype") != 0}
	switch kind := entry.Int("rtekind"); {
	case s.query.Get("setOperations") != nil:
		for _, branch := range s.query.List("rtable") {
			if branch.Int("rtekind") == subqueryEntry {
				found.values = append(found.values, (&scope{branch.Get("subquery"), s}).result(position))
			}
		}
	case kind == relationEntry:
		if found.relation = d.catalog.Relations[entry.OID("relid")]; found.relation != nil && found.relation.Users() {
			found.column = found.relation.Column(position)
			// What a write to a view returns is up to its rules and triggers.
			if found.relation.IsView() && index != s.query.Int("resultRelation") {
				found.values = []value{(&scope{d.parsed(found.relation.Definition).First(), nil}).result(position)}
			}
		}
	case kind == subqueryEntry:
		found.values = []value{(&scope{entry.Get("subquery"), s}).result(position)}
	case kind == joinEntry:
		found.values = []value{{entry.Nth("joinaliasvars", position), s}}
	case kind == groupEntry:
		found.values = []value{{entry.Nth("groupexprs", position), s}}
	case kind == valuesEntry:
		for _, row := range entry.List("values_lists") {
			found.values = append(found.values, value{row.Items[position-1], s})
		}
	case kind == cteEntry && !entry.True("self_reference"):
		owner := s.up(entry.Int("ctelevelsup"))
		for _, cte := range owner.query.List("cteList") {
			if cte.Text("ctename") == entry.Text("ctename") {
				found.values = []value{(&scope{cte.Get("ctequery"), owner}).result(position)}
			}
		}
	}
	return found
}

// pads reports whether a range table entry's columns can be null without any data being so.
func (s *scope) pads(index int) bool {
	isMergeSource := s.query.Get("mergeActionList") != nil && index != s.query.Int("resultRelation")
	return s.query.Get("groupingSets") != nil || isMergeSource || onNullableSide(s.query.Get("jointree"), index, false)
}

func onNullableSide(node *nodetree.Node, index int, nullable bool) bool {
	if node.Is("FROMEXPR") {
		return slices.ContainsFunc(node.List("fromlist"), func(item *nodetree.Node) bool { return onNullableSide(item, index, nullable) })
	}
	if node.Int("rtindex") == index {
		return nullable
	}
	if !node.Is("JOINEXPR") {
		return false
	}
	kind := node.Int("jointype")
	return onNullableSide(node.Get("larg"), index, nullable || kind != innerJoin && kind != leftJoin) ||
		onNullableSide(node.Get("rarg"), index, nullable || kind != innerJoin && kind != rightJoin)
}

// isCast is set for a function call that was written, or implied, as a cast.
func isCast(expr *nodetree.Node) bool {
	const explicitCast, implicitCast = 1, 2
	return expr.Is("FUNCEXPR") && (expr.Int("funcformat") == explicitCast || expr.Int("funcformat") == implicitCast)
}

// uncast returns the expression inside any casts.
func (v value) uncast() value {
	switch {
	case v.expr.Is("RELABELTYPE", "COERCETODOMAIN", "COERCEVIAIO", "ARRAYCOERCEEXPR", "COLLATEEXPR", "COLLATE", "NAMEDARGEXPR"):
		return v.child(v.expr.Get("arg")).uncast()
	case isCast(v.expr):
		return v.child(v.expr.Nth("args", 1)).uncast()
	}
	return v
}

// origin is the column that an expression passes on, looking through views until one has a comment.
func (d *Describer) origin(v value) *catalog.Column {
	if v = v.uncast(); !v.expr.Is("VAR") {
		return nil
	}
	found := d.follow(v)
	if len(found.values) == 1 && (found.column == nil || found.column.Comment == "") {
		if deeper := d.origin(found.values[0]); found.column == nil || deeper != nil && deeper.Comment != "" {
			return deeper
		}
	}
	return found.column
}

// visit calls each for every typed node below node, with the scope that it is in.
func visit(node *nodetree.Node, s *scope, each func(value)) {
	if node == nil {
		return
	}
	if node.Is("QUERY") {
		s = &scope{node, s}
	}
	if node.Type != "" {
		each(value{node, s})
	}
	for _, item := range node.Items {
		visit(item, s, each)
	}
}
