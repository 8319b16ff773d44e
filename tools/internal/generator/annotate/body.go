package annotate

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// Body is a query's statement, without comments, and with sqlc's macros picked out.
type Body struct {
	Pieces []Piece
	// Parameters are $1, $2, … Named ones are numbered in the order in which they first appear.
	Parameters []Parameter
}

// Parameter is one parameter of a statement. Name is empty when the DBA wrote $1.
type Parameter struct {
	Name     string
	At       diag.Span
	Nullable bool
}

// Piece is a token, or a whole macro.
type Piece struct {
	sqltext.Token
	At diag.Span
	// Gap is the white space before it.
	Gap string
	// Parameter is its number, from 1, or 0 for any other piece.
	Parameter int
	// Embed is the table's name in sqlc.embed(…).
	Embed string
}

func (q *Query) readBody(tokens []sqltext.Token) {
	file := q.Source.File
	if last := len(tokens) - 1; last >= 0 && tokens[last].Kind == sqltext.Unclosed {
		q.Report.Add(file.Span(tokens[last].Start, tokens[last].Start+1), "this quote or comment is never closed", "close it")
		return
	}
	for _, token := range tokens {
		if start, end, found := token.OddSpace(); found {
			q.Report.Add(file.Span(start, end), sqltext.OddSpaceCause, sqltext.OddSpaceFix)
			return
		}
	}
	statements := sqltext.Split(tokens)
	if len(statements) == 0 {
		q.Report.Add(q.Name, "this query has no SQL", "write its statement below its comments")
		return
	}
	if len(statements) > 1 {
		reportHeaderless(file, statements[1], &q.Report)
	}
	tokens = statements[0]
	errorsBefore := q.Report.Errors()
	for i := 0; i < len(tokens); {
		piece := Piece{Token: tokens[i]}
		if i > 0 {
			piece.Gap = withoutComments(file.Text[tokens[i-1].End():tokens[i].Start])
		}
		length := macroLength(tokens, i)
		piece.At = file.Span(tokens[i].Start, tokens[i+length-1].End())
		q.readPiece(&piece, tokens[i:i+length])
		if isPrefixed := i > 0 && piece.Gap == "" && (tokens[i-1].Kind == sqltext.Word || tokens[i-1].Is("&")); !isPrefixed {
			protectFromSqlc(&piece)
		}
		q.Body.Pieces = append(q.Body.Pieces, piece)
		i += length
	}
	if q.checkNumbering(); q.Report.Errors() > errorsBefore {
		q.Body = Body{}
	}
}

func withoutComments(gap string) string {
	if strings.TrimSpace(gap) == "" && !strings.Contains(gap, "\n") {
		return gap
	}
	lastLine := strings.LastIndexByte(gap, '\n')
	if lastLine < 0 {
		return " "
	}
	rest := gap[lastLine+1:]
	return "\n" + rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
}

// macroLength counts the tokens of sqlc.x(name) or @name at i, and is 1 for anything else.
func macroLength(tokens []sqltext.Token, i int) int {
	rest := tokens[i:]
	if len(rest) >= 4 && rest[0].Is("sqlc") && rest[1].Is(".") && rest[3].Is("(") {
		return max(4, 1+slices.IndexFunc(rest, func(t sqltext.Token) bool { return t.Is(")") }))
	}
	endsOperator := i > 0 && tokens[i-1].End() == rest[0].Start && tokens[i-1].Is("<", "@", "^")
	if len(rest) >= 2 && rest[0].Is("@") && rest[1].IsName() && rest[1].Start == rest[0].End() && !endsOperator {
		return 2
	}
	return 1
}

func (q *Query) readPiece(piece *Piece, tokens []sqltext.Token) {
	const mostParameters = 65535
	switch {
	case piece.Kind == sqltext.Parameter:
		number, err := strconv.Atoi(piece.Text[1:])
		if err != nil || number < 1 || number > mostParameters {
			q.Report.Add(piece.At, "this is not a parameter's number", "count from $1, or write sqlc.arg(name)")
			return
		}
		piece.Parameter = number
		for len(q.Body.Parameters) < number {
			q.Body.Parameters = append(q.Body.Parameters, Parameter{})
		}
		if q.Body.Parameters[number-1].At.File == nil {
			q.Body.Parameters[number-1].At = piece.At
		}
	case len(tokens) == 2:
		q.namedParameter(piece, tokens[1], false)
	case len(tokens) == 1:
	case tokens[2].Is("slice"):
		q.Report.Add(piece.At, "sqlc.slice is for MySQL and SQLite", "write column = ANY(sqlc.arg(name)::bigint[]), with the column's type")
	case !tokens[2].Is("arg", "narg", "embed"):
		q.Report.Add(piece.At, "sqlc has no macro "+tokens[2].Text, diag.Suggest("sqlc."+tokens[2].Text, []string{"sqlc.arg", "sqlc.narg", "sqlc.embed"}))
	case len(tokens) != 6 || macroName(tokens[4]) == "":
		q.Report.Add(piece.At, "this macro takes one name", "write it like sqlc."+strings.ToLower(tokens[2].Text)+"(name)")
	case tokens[2].Is("embed"):
		if piece.Embed = macroName(tokens[4]); tokens[4].Kind == sqltext.Word {
			piece.Embed = tokens[4].Name()
		}
		piece.Kind, piece.Text = sqltext.QuotedName, sqltext.Identifier(piece.Embed)+".*"
	default:
		q.namedParameter(piece, tokens[4], tokens[2].Is("narg"))
	}
}

func macroName(token sqltext.Token) string {
	switch {
	case token.Kind == sqltext.Word:
		return token.Text
	case token.Kind == sqltext.QuotedName:
		return token.Name()
	case token.Kind == sqltext.String && token.Text[0] == '\'':
		return sqltext.Unquote(token.Text)
	}
	return ""
}

func (q *Query) namedParameter(piece *Piece, token sqltext.Token, nullable bool) {
	name := macroName(token)
	i := slices.IndexFunc(q.Body.Parameters, func(p Parameter) bool {
		return p.Name == name || token.Kind == sqltext.Word && strings.EqualFold(p.Name, name)
	})
	if i < 0 {
		i, q.Body.Parameters = len(q.Body.Parameters), append(q.Body.Parameters, Parameter{Name: name, At: piece.At})
	}
	q.Body.Parameters[i].Nullable = q.Body.Parameters[i].Nullable || nullable
	piece.Parameter, piece.Kind, piece.Text = i+1, sqltext.Parameter, "$"+strconv.Itoa(i+1)
}

func (q *Query) checkNumbering() {
	numbered := slices.IndexFunc(q.Body.Pieces, func(p Piece) bool { return p.Parameter > 0 && p.At.Text()[0] == '$' })
	if numbered < 0 {
		return
	}
	at := q.Body.Pieces[numbered].At
	if slices.ContainsFunc(q.Body.Pieces, func(p Piece) bool { return p.Parameter > 0 && p.At.Text()[0] != '$' }) {
		q.Report.Add(at, "this query mixes numbered and named parameters", "write sqlc.arg(name) for all of them")
	} else if unused := slices.IndexFunc(q.Body.Parameters, func(p Parameter) bool { return p.At.File == nil }); unused >= 0 {
		q.Report.Add(at, fmt.Sprintf("this query never uses $%d", unused+1), "number its parameters without gaps, or write sqlc.arg(name)")
	}
}

// sqlc deletes every line that starts like a comment in any of its dialects, even inside a string.
var (
	deletedBySqlc   = regexp.MustCompile(`\n(--|#|/\*)`)
	escapeOrNewline = regexp.MustCompile(`(?s)\\.|\n`)
)

func protectFromSqlc(piece *Piece) {
	if piece.Gap == "\n" && piece.Is("#") {
		piece.Gap += " "
	}
	if piece.Kind != sqltext.String || !deletedBySqlc.MatchString(piece.Text) {
		return
	}
	if piece.Text[0] == '\'' || piece.Text[0] == '$' {
		piece.Text = sqltext.Literal(sqltext.Unquote(piece.Text))
		return
	}
	piece.Text = escapeOrNewline.ReplaceAllStringFunc(piece.Text, func(match string) string {
		if strings.HasSuffix(match, "\n") {
			return `\n`
		}
		return match
	})
}

// SQL renders the statement as PostgreSQL takes it, with $1 for each parameter.
func (b Body) SQL() string { return Render(b.Pieces) }

// Render joins pieces.
func Render(pieces []Piece) string {
	var sql strings.Builder
	for i, piece := range pieces {
		sql.WriteString(gapBefore(pieces, i) + piece.Text)
	}
	return sql.String()
}

// gapBefore parts a parameter from a word that touched its macro, as in LIMIT@n or sqlc.arg(a)AND.
func gapBefore(pieces []Piece, i int) string {
	if i > 0 && pieces[i].Gap == "" && (pieces[i].Parameter > 0 && pieces[i-1].Kind == sqltext.Word || pieces[i-1].Parameter > 0 && pieces[i].Kind == sqltext.Word) {
		return " "
	}
	return pieces[i].Gap
}

// PieceAt returns the index of the piece at a byte offset in SQL's text, or of the last one.
func (b Body) PieceAt(offset int) int {
	for i, piece := range b.Pieces {
		if offset -= len(gapBefore(b.Pieces, i)) + len(piece.Text); offset < 0 {
			return i
		}
	}
	return len(b.Pieces) - 1
}
