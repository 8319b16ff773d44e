package describe

import (
	"fmt"
	"slices"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/catalog"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/nodetree"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// deriveEffects finds whether the statement writes, and whether it can change or remove what is stored.
func (d *Describer) deriveEffects(s *Statement) {
	declared := s.Contract.Writes
	s.Contract.Destructive = declared
	if s.tree == nil {
		s.Contract.Writes, s.Contract.Destructive, s.Contract.Uncounted = true, true, true
		d.warnOfCommits(s)
		return
	}
	d.scanEffects(s, s.tree, map[*catalog.Relation]bool{})
	s.Contract.Uncounted = s.Contract.Writes && s.tree.Int("commandType") == selectCommand && s.Contract.Kind == contract.Exec
	if !s.Contract.Writes {
		d.warnOfHiddenWrites(s)
	}
}

func (d *Describer) scanEffects(s *Statement, tree *nodetree.Node, seen map[*catalog.Relation]bool) {
	const doUpdate = 2
	for node := range tree.All() {
		if node.Is("QUERY") {
			command := node.Int("commandType")
			s.Contract.Writes = s.Contract.Writes || command != selectCommand || node.Get("rowMarks") != nil
			onlyAdds := command == insertCommand && node.Get("onConflict").Int("action") != doUpdate
			s.Contract.Destructive = s.Contract.Destructive || command != selectCommand && !onlyAdds
			if command == insertCommand {
				d.checkInsert(s, node)
			}
		}
		if view := d.catalog.Relations[node.OID("relid")]; view != nil && view.Definition != "" && !seen[view] {
			seen[view] = true
			d.warnOfBypass(s, view)
			if view.IsView() {
				d.scanEffects(s, d.parsed(view.Definition), seen)
			}
		}
	}
}

// mention is where the statement names something, or else the query's name.
func (s *Statement) mention(name string) diag.Span {
	for _, piece := range s.Body.Pieces {
		if piece.IsName() && piece.Name() == name {
			return piece.At
		}
	}
	return s.Name
}

func (d *Describer) warnOfBypass(s *Statement, view *catalog.Relation) {
	if view.SecurityInvoker || d.warned[view] {
		return
	}
	for node := range d.parsed(view.Definition).All() {
		if table := d.catalog.Relations[node.OID("relid")]; table != nil && table.RowSecurity {
			fix := "create it WITH (security_invoker = true), from PostgreSQL 15, or filter by the caller yourself"
			if !view.IsView() {
				fix = "filter by the caller in the query"
			}
			d.warned[view] = true
			s.Report.Warn(s.mention(view.Name), fmt.Sprintf("the view %s reads %s as its owner, which bypasses that table's row policies", view.Name, table.Name), fix)
			return
		}
	}
}

// checkInsert finds a statement that PostgreSQL accepts, and that then fails for every row.
func (d *Describer) checkInsert(s *Statement, query *nodetree.Node) {
	table := d.target(query)
	if table == nil || table.Kind != "r" || len(table.Triggers) > 0 || table.HasRules {
		return
	}
	for _, column := range table.Columns {
		given := slices.ContainsFunc(query.List("targetList"), func(entry *nodetree.Node) bool { return entry.Int("resno") == column.Number })
		if column.NotNull && !given && column.Default == "" && !column.Identity && !d.catalog.Types[column.Type].HasDefault {
			s.Report.Add(s.mention(table.Name), fmt.Sprintf("this INSERT leaves out %s, which is NOT NULL and has no default", column.Name), "add that column, or give it a default in a migration")
		}
	}
}

// warnOfHiddenWrites reads function bodies as words, so it only warns. The read-only transaction is the real guard.
func (d *Describer) warnOfHiddenWrites(s *Statement) {
	for node := range s.tree.All() {
		routine := d.catalog.Routines[node.OID("funcid")]
		if routine != nil && d.seemsToWrite(routine, map[*catalog.Routine]bool{}) {
			s.Report.Warn(s.mention(routine.Name), routine.Name+" seems to write, but this tool is read-only, so such calls will be forbidden", "add @writes")
			return
		}
	}
}

func (d *Describer) seemsToWrite(routine *catalog.Routine, seen map[*catalog.Routine]bool) bool {
	if routine.BuiltIn() {
		return slices.Contains([]string{"nextval", "setval", "lo_create", "lo_unlink", "lo_from_bytea", "lo_put"}, routine.Name)
	}
	if !routine.Volatile || seen[routine] {
		return false
	}
	seen[routine] = true
	for node := range d.parsed(routine.Body).All() {
		called := d.catalog.Routines[node.OID("funcid")]
		if node.Is("QUERY") && node.Int("commandType") != selectCommand || called != nil && d.seemsToWrite(called, seen) {
			return true
		}
	}
	return mentions(routine, "insert", "update", "delete", "merge", "truncate", "nextval", "refresh")
}

func mentions(routine *catalog.Routine, words ...string) bool {
	return (routine.Language == "sql" || routine.Language == "plpgsql") &&
		slices.ContainsFunc(sqltext.Lex(routine.Source), func(token sqltext.Token) bool { return token.Is(words...) })
}

// procedures returns those that a CALL may mean, which is one unless the name is overloaded.
func (d *Describer) procedures(s *Statement) (found []*catalog.Routine) {
	pieces := s.Body.Pieces
	if s.tree != nil || len(pieces) < 4 {
		return nil
	}
	schema, name := "", pieces[1].Name()
	if pieces[2].Is(".") {
		schema, name = name, pieces[3].Name()
	}
	for _, routine := range d.catalog.Routines {
		if routine.Procedure && routine.Name == name && (schema == "" || routine.Schema == schema) {
			found = append(found, routine)
		}
	}
	return found
}

func (d *Describer) warnOfCommits(s *Statement) {
	if slices.ContainsFunc(d.procedures(s), func(routine *catalog.Routine) bool { return mentions(routine, "commit", "rollback") }) {
		s.Report.Warn(s.Body.Pieces[1].At, "this procedure seems to end its transaction, and a call that does so fails and changes nothing",
			"take COMMIT and ROLLBACK out of it: each call is one transaction")
	}
}
