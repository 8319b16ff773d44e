package describe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/annotate"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

func (d *Describer) deriveColumns(ctx context.Context, s *Statement) {
	pieces := s.Body.Pieces
	s.Pieces, s.Embedded = slices.Clone(pieces), map[int]string{}
	columns := make([]contract.Column, len(s.description.Fields))
	targets := d.measureTargets(ctx, s)
	if targets == nil {
		targets = slices.Repeat([]target{{first: 0, last: 0, width: 1}}, len(columns))
	}
	position := 0
	for _, t := range targets {
		at := s.Source.Span(pieces[t.first].At.Start, pieces[t.last].At.End)
		group := columns[position : position+t.width]
		for i := range group {
			group[i] = d.column(s, position+i, at)
		}
		position += t.width
		if t.isStar(pieces) {
			group = s.expandStar(t, group)
		}
		s.addColumns(group, at)
	}
	for i, piece := range pieces {
		if piece.Embed != "" && s.Embedded[i] == "" {
			s.Report.Add(piece.At, "sqlc.embed nests a table in the result, so it must be a whole item of the outermost list", "move it there, or list the columns")
		}
	}
	s.describeColumns()
}

func (d *Describer) column(s *Statement, index int, at diag.Span) contract.Column {
	field := s.description.Fields[index]
	column := contract.Column{Name: field.Name, Description: d.catalog.TypeComment(field.DataTypeOID)}
	var err error
	if column.Type, err = d.catalog.Type(field.DataTypeOID, -1); err != nil && s.Contract.Kind != contract.Exec {
		s.Report.Add(at, fmt.Sprintf("the column %q is %v, whose fields are unknown", field.Name, err),
			"select its fields one by one (SELECT * FROM a function), build it with jsonb_build_object, or cast it to a named type")
	}
	if s.tree == nil {
		return column
	}
	required := make([]bool, len(s.Contract.Params))
	for i, param := range s.Contract.Params {
		required[i] = !param.Optional || param.Default != ""
	}
	result := (&scope{s.tree, nil}).result(index + 1)
	column.NotNull = d.notNull(result, required)
	if origin := d.origin(result); origin != nil {
		column.Description = cmp.Or(d.catalog.Comment(origin), column.Description)
	}
	return column
}

// expandStar spells the columns out, so that a column added later changes nothing, and sqlc need not guess them.
func (s *Statement) expandStar(t target, group []contract.Column) []contract.Column {
	star := &s.Pieces[t.last]
	qualifier := strings.TrimSpace(annotate.Render(s.Pieces[t.first:t.last]))
	if star.Embed != "" {
		qualifier = sqltext.Identifier(star.Embed) + "."
	}
	names := make([]string, len(group))
	for i, column := range group {
		names[i] = qualifier + sqltext.Identifier(column.Name)
	}
	if star.Embed != "" {
		s.Embedded[t.last] = strings.Join(names, ", ")
		return []contract.Column{{Name: star.Embed, Embedded: group}}
	}
	// A qualifier that holds a parameter cannot be repeated as text.
	if !slices.ContainsFunc(s.Pieces[t.first:t.last], func(piece annotate.Piece) bool { return piece.Parameter > 0 }) {
		star.Kind, star.Text = sqltext.QuotedName, strings.TrimPrefix(strings.Join(names, ", "), qualifier)
	}
	return group
}

func (s *Statement) addColumns(group []contract.Column, at diag.Span) {
	if s.Contract.Kind == contract.Exec {
		return
	}
	for _, column := range group {
		switch {
		case column.Name == "?column?" || column.Name == "case" && !strings.Contains(strings.ToLower(at.Text()), " as "):
			s.Report.Add(at, "this column has no name", "add AS and a name")
		case slices.ContainsFunc(s.Contract.Columns, func(other contract.Column) bool { return other.Name == column.Name }):
			s.Report.Add(at, fmt.Sprintf("the result has two columns named %q", column.Name), "rename one with AS, or nest each table with sqlc.embed(t)")
		default:
			s.Contract.Columns = append(s.Contract.Columns, column)
		}
	}
}

func (s *Statement) describeColumns() {
	var names []string
	byName := map[string]*contract.Column{}
	add := func(name string, column *contract.Column) { names, byName[name] = append(names, name), column }
	for i := range s.Contract.Columns {
		column := &s.Contract.Columns[i]
		add(column.Name, column)
		for j := range column.Embedded {
			add(column.Name+"."+column.Embedded[j].Name, &column.Embedded[j])
		}
	}
	for _, note := range s.Columns {
		if column := byName[note.Name]; column != nil {
			column.Description = note.Text
		} else {
			s.Report.Add(note.At, fmt.Sprintf("@column names %q, but %s returns no such column", note.Name, s.Name.Text()), diag.Suggest(note.Name, names))
		}
	}
}
