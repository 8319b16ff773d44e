package describe

import (
	"regexp"
	"slices"

	"github.com/sqlcarte/sqlcarte/tools/internal/generator/nodetree"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// These are statements that PostgreSQL accepts, and that do not do what their writer meant.

var (
	macroInText  = regexp.MustCompile(`(?i)sqlc\.n?arg\(|%(\$\d+|@\w+)%`)
	numberInText = regexp.MustCompile(`^'\s*(\$\d+|@\w+) `)
)

func checkQuotedParameters(s *Statement) {
	for i, piece := range s.Body.Pieces {
		switch {
		case piece.Kind != sqltext.String:
		case i > 0 && s.Body.Pieces[i-1].Is("interval") && (numberInText.MatchString(piece.Text) || macroInText.MatchString(piece.Text)):
			s.Report.Add(piece.At, "inside quotes, a parameter is only text", "write make_interval(days => sqlc.arg(name)), or sqlc.arg(name)::interval")
		case macroInText.MatchString(piece.Text):
			s.Report.Warn(piece.At, "inside quotes, a parameter is only text", "join it to the text instead, as in '%' || sqlc.arg(name) || '%'")
		}
	}
}

func checkSortKeys(s *Statement) {
	for query := range s.tree.All() {
		for _, key := range query.List("sortClause") {
			isKey := func(entry *nodetree.Node) bool {
				return entry.Int("ressortgroupref") == key.Int("tleSortGroupRef") && entry.True("resjunk")
			}
			entry := query.Nth("targetList", 1+slices.IndexFunc(query.List("targetList"), isKey))
			if i := parameterIndex(value{expr: entry.Get("expr")}.uncast().expr); i >= 0 {
				s.Report.Add(s.Body.Parameters[i].At, "a parameter is a value and not a column's name, so ordering by it does nothing",
					"offer the choices as an enum, and write ORDER BY CASE WHEN sqlc.arg(sort)::text = 'name' THEN name END")
			}
		}
	}
}
