package sqlc

import (
	"fmt"
	"go/build"
	"go/token"
	"go/types"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/generator/annotate"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/describe"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/layout"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// form is how plainly a query is put to sqlc. The plainer it is, the less readable sqlc's Go.
type form int

const (
	// named keeps sqlc's macros.
	named form = iota
	// numbered has $1 and spelt-out embeds, so sqlc has nothing to rewrite.
	numbered
	// rowless is numbered and :exec, so sqlc writes no row struct. No call ever scans into one.
	rowless
	// cast is rowless, and gives each parameter its type. sqlc cannot find one for an argument such as a => $1.
	cast
	hopeless
)

// takenInGo are the names that sqlc's own code uses, which its constant for a query must not hide.
var takenInGo = strings.Fields("arg context ctx err i items net netip pgconn pgtype pgx q queries result row rows sql time withTx db init main")

func newMethods(statements []*describe.Statement) []*Method {
	methods := make([]*Method, len(statements))
	files, takenFiles, takenNames := map[string]string{}, map[string]bool{}, map[string]bool{}
	for i, statement := range statements {
		path := statement.Source.Path
		if files[path] == "" {
			files[path] = unique(fileStem(statement.Source.Name), takenFiles)
		}
		methods[i] = &Method{Statement: statement, File: files[path], GoName: unique(methodName(statement.Name.Text()), takenNames)}
		// sqlc does not look for parameters inside MERGE.
		if slices.ContainsFunc(statement.Pieces, func(piece annotate.Piece) bool { return piece.Is("merge") }) {
			methods[i].form = numbered
		}
	}
	return methods
}

// unique ignores case and underscores, as file systems and sqlc's Go names do.
func unique(name string, taken map[string]bool) string {
	key := func(name string) string { return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name)) }
	candidate := name
	for n := 2; taken[key(candidate)]; n++ {
		candidate = fmt.Sprint(name, n)
	}
	taken[key(candidate)] = true
	return candidate
}

// Exported turns snake_case into the name of an exported Go identifier.
func Exported(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == '-' })
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

func methodName(queryName string) string {
	name := Exported(queryName)
	constant := strings.ToLower(name[:1]) + name[1:]
	if token.IsKeyword(constant) || types.Universe.Lookup(constant) != nil || slices.Contains(takenInGo, constant) {
		return name + "Query"
	}
	return name
}

var startsWithLetter = regexp.MustCompile(`^[A-Za-z]`)

// fileStem avoids the names that Go leaves out of a build, such as _draft and about_windows.
func fileStem(sourceName string) string {
	stem := layout.SafeName(sourceName)
	if !startsWithLetter.MatchString(stem) {
		stem = strings.TrimRight("queries_"+strings.Trim(stem, "_"), "_")
	}
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	if everywhere, _ := nowhere.MatchFile("", stem+".sql.go"); !everywhere {
		return stem + "_queries"
	}
	return stem
}

var goSafeParameter = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// text is the query as sqlc is to read it.
func (m *Method) text(describer *describe.Describer) string {
	taken, names := map[string]bool{}, make([]string, len(m.Body.Parameters))
	for i, parameter := range m.Body.Parameters {
		if names[i] = "arg"; goSafeParameter.MatchString(parameter.Name) {
			names[i] = parameter.Name
		}
		names[i] = unique(names[i], taken)
	}
	pieces := slices.Clone(m.Pieces)
	for i := range pieces {
		switch piece := &pieces[i]; {
		case piece.Parameter > 0 && m.form == named:
			macro := "arg"
			if param := m.Contract.Params[piece.Parameter-1]; param.Optional && param.Default == "" {
				macro = "narg"
			}
			piece.Text = fmt.Sprintf("sqlc.%s('%s')", macro, names[piece.Parameter-1])
		case piece.Parameter > 0 && m.form == cast:
			piece.Text = "(" + piece.Text + "::" + describer.ParamType(m.Statement, piece.Parameter) + ")"
		case piece.Embed != "" && m.form == named:
			piece.Text = "sqlc.embed(" + sqltext.Identifier(piece.Embed) + ")"
		case piece.Embed != "":
			piece.Text = m.Embedded[i]
		case m.form > named && isWholeRow(pieces, i):
			// sqlc refuses a * that it has nothing to expand to, as in to_json(t.*), which means to_json(t).
			pieces[i-1].Text, piece.Text = "", ""
		}
	}
	command := m.Command
	if m.form >= rowless {
		command = "exec"
	}
	header := append([]string{"name: " + m.GoName + " :" + command}, m.SqlcTags...)
	return "-- " + strings.Join(header, "\n-- ") + "\n" + annotate.Render(pieces) + ";\n\n"
}

func isWholeRow(pieces []annotate.Piece, i int) bool {
	return i >= 3 && i+1 < len(pieces) && pieces[i].Is("*") && pieces[i-1].Is(".") && pieces[i-3].Is("(", ",") && pieces[i+1].Is(")", ",", "order")
}
