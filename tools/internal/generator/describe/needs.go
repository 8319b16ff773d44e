package describe

import (
	"fmt"
	"slices"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/catalog"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/nodetree"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// action ties a privilege to its bit in requiredPerms, its field of columns, and its bit in pg_trigger.tgtype.
type action struct {
	name, columns     string
	permission, fires int
}

var actions = []action{{"SELECT", "selectedCols", 2, 0}, {"INSERT", "insertedCols", 1, 4}, {"UPDATE", "updatedCols", 4, 16}, {"DELETE", "", 8, 8}}

// needs collects the privileges that PostgreSQL will check when the statement runs.
type needs struct {
	*Describer
	found []contract.Privilege
	// anyColumn holds needs that any one column satisfies, such as that of count(*).
	anyColumn []contract.Privilege
	seen      map[string]bool
}

func (d *Describer) deriveNeeds(s *Statement) {
	n := &needs{Describer: d, seen: map[string]bool{}}
	n.scan(s.tree, nil, true)
	for _, procedure := range d.procedures(s) {
		n.routine(procedure, true)
	}
	// A type or an operator in another schema leaves no privilege in the tree.
	for i, piece := range s.Body.Pieces[1:] {
		if before := s.Body.Pieces[i]; piece.Is(".") && before.IsName() && slices.Contains(d.catalog.Schemas, before.Name()) {
			n.schema(before.Name())
		}
	}
	for _, need := range n.anyColumn {
		if !slices.ContainsFunc(n.found, func(other contract.Privilege) bool { return contract.CompareTargets(need, other) == 0 }) {
			n.found = append(n.found, need)
		}
	}
	s.Contract.Needs = contract.MergePrivileges(n.found)
}

func (n *needs) schema(name string) {
	n.found = append(n.found, contract.Privilege{Action: "USAGE", On: "SCHEMA", Object: sqltext.Identifier(name)})
}

func (n *needs) unseen(format string, values ...any) {
	n.found = append(n.found, contract.Privilege{Unseen: fmt.Sprintf(format, values...)})
}

func (n *needs) first(what string, object catalog.Object, detail any) bool {
	key := fmt.Sprint(what, object.Qualified(), detail)
	defer func() { n.seen[key] = true }()
	return !n.seen[key]
}

// scan reads a tree. Inside an ordinary view, asCaller is unset: its tables are read with the owner's rights,
// though its functions are still the caller's to execute.
func (n *needs) scan(tree *nodetree.Node, view *catalog.Relation, asCaller bool) {
	for node := range tree.All() {
		if node.Is("QUERY") && node.Int("commandType") != selectCommand {
			n.defaults(node)
		}
		if relation := n.catalog.Relations[node.OID("relid")]; relation != nil && relation != view && !relation.BuiltIn() {
			n.relation(relation, node, asCaller)
		}
		if node.Is("COERCETODOMAIN", "PARAM") {
			n.domain(max(node.OID("resulttype"), node.OID("paramtype")))
		}
		for _, field := range []string{"funcid", "opfuncid", "aggfnoid", "winfnoid"} {
			if routine := n.catalog.Routines[node.OID(field)]; routine != nil {
				n.routine(routine, tree.First().Is("QUERY") && view == nil)
				n.sequence(routine, node.Nth("args", 1))
			}
		}
	}
}

// domain scans the checks that making a value of a type runs.
func (n *needs) domain(oid uint32) {
	t := n.catalog.Types[oid]
	if t == nil || !t.Users() || !n.first("domain", t.Object, nil) {
		return
	}
	for _, check := range t.Checks {
		n.scan(n.parsed(check), nil, true)
	}
	n.domain(max(t.Base, t.Element))
	if composite := n.catalog.Relations[t.Relation]; composite != nil {
		for _, field := range composite.Columns {
			n.domain(field.Type)
		}
	}
}

func (n *needs) relation(relation *catalog.Relation, entry *nodetree.Node, asCaller bool) {
	for _, action := range actions {
		if entry.Int("requiredPerms")&action.permission == 0 {
			continue
		}
		if asCaller {
			n.schema(relation.Schema)
			n.columns(relation, action, entry.Ints(action.columns))
		}
		if action.fires != 0 && n.first("write", relation.Object, action.name) {
			n.write(relation, action)
		}
	}
	if relation.IsView() && n.first("view", relation.Object, nil) {
		n.scan(n.parsed(relation.Definition), relation, relation.SecurityInvoker)
	}
	if relation.RowSecurity && asCaller && n.first("policies", relation.Object, nil) {
		for _, policy := range relation.Policies {
			n.scan(n.parsed(policy), nil, true)
		}
	}
}

func (n *needs) columns(relation *catalog.Relation, action action, members []int) {
	// The set is offset so that system columns, whose numbers are negative, fit in it.
	const memberOffset = 7
	need := contract.Privilege{Action: action.name, On: "TABLE", Object: relation.Qualified()}
	if len(members) == 0 && action.columns != "" && len(relation.Columns) > 0 && !relation.Extension {
		harmless := max(0, slices.IndexFunc(relation.Columns, func(column *catalog.Column) bool { return column.InPrimary }))
		need.Columns = []string{sqltext.Identifier(relation.Columns[harmless].Name)}
		n.anyColumn = append(n.anyColumn, need)
		return
	}
	for _, member := range members {
		column := relation.Column(member - memberOffset)
		if column == nil {
			need.Columns = nil
			break
		}
		need.Columns = append(need.Columns, sqltext.Identifier(column.Name))
	}
	n.found = append(n.found, need)
}

func (n *needs) write(relation *catalog.Relation, action action) {
	for _, check := range relation.Checks {
		n.scan(n.parsed(check), nil, true)
	}
	for _, trigger := range relation.Triggers {
		if routine := n.catalog.Routines[trigger.Routine]; trigger.Events&action.fires != 0 && routine.Users() && !routine.SecurityDefiner {
			n.unseen("the trigger %s on %s", sqltext.Identifier(trigger.Name), relation.Qualified())
		}
	}
	if relation.IsView() {
		n.unseen("what a write to the view %s does to its tables", relation.Qualified())
	}
}

// defaults scans the defaults of the columns that a write leaves out, or sets to DEFAULT.
func (n *needs) defaults(query *nodetree.Node) {
	table := n.target(query)
	if table == nil {
		return
	}
	explicit := false
	for node := range query.All() {
		explicit = explicit || node.Is("SETTODEFAULT")
	}
	for _, column := range table.Columns {
		given := slices.ContainsFunc(query.List("targetList"), func(entry *nodetree.Node) bool { return entry.Int("resno") == column.Number })
		inserts := query.Int("commandType") == insertCommand || query.Get("mergeActionList") != nil
		if explicit || inserts && !given {
			n.scan(n.parsed(column.Default), nil, true)
		}
	}
}

// routine needs the schema only when the name is looked up at run time, as a stored expression's is not.
func (n *needs) routine(routine *catalog.Routine, byName bool) {
	if routine.BuiltIn() {
		return
	}
	if byName {
		n.schema(routine.Schema)
	}
	if routine.Extension || !n.first("routine", routine.Object, routine.Arguments) {
		return
	}
	signature := routine.Qualified() + "(" + routine.Arguments + ")"
	n.found = append(n.found, contract.Privilege{Action: "EXECUTE", On: "ROUTINE", Object: signature})
	switch {
	case routine.SecurityDefiner || routine.Language == "c" || routine.Language == "internal":
	case routine.Body != "":
		n.scan(n.parsed(routine.Body), nil, true)
	default:
		n.unseen("the body of %s", signature)
	}
}

func (n *needs) sequence(routine *catalog.Routine, argument *nodetree.Node) {
	action := map[string]string{"nextval": "USAGE", "currval": "USAGE", "setval": "UPDATE"}[routine.Name]
	if action == "" || !routine.BuiltIn() {
		return
	}
	if sequence := n.catalog.Relations[argument.Uint32()]; sequence != nil && argument.Is("CONST") {
		n.found = append(n.found, contract.Privilege{Action: action, On: "SEQUENCE", Object: sequence.Qualified()})
	} else {
		n.unseen("the sequence that is passed to %s", routine.Name)
	}
}
