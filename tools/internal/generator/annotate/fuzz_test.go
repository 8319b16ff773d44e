package annotate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/layout"
)

func FuzzParse(f *testing.F) {
	examples, _ := filepath.Glob("../testdata/*.txtar")
	for _, path := range examples {
		text, _ := os.ReadFile(path)
		for part := range strings.SplitSeq(string(text), "\n\n") {
			f.Add(part[:min(len(part), 600)])
		}
	}
	f.Add("/* name: A :one\n * @param a (enum 'x'|y, default 'x')\n *\t more */ SELECT $q$\n--$q$, E'\\'', sqlc.embed(t), @a<@b")
	f.Fuzz(func(t *testing.T, text string) {
		var report diag.List
		source := layout.Source{File: &diag.File{Path: "q.sql", Text: text}, Name: "q"}
		for _, query := range Parse(source, &report) {
			if report = append(report, query.Report...); query.Usable() && (query.Body.SQL() == "" || !toolName.MatchString(query.Contract.Name)) {
				t.Fatalf("a query with no error has the name %q and the SQL %q", query.Contract.Name, query.Body.SQL())
			}
		}
		ParsePrompt(source, &report)
		if rendered := report.Report(); strings.Count(rendered, " | ") < 2*len(report) {
			t.Fatalf("a diagnostic has no source line or mark:\n%s", rendered)
		}
	})
}
