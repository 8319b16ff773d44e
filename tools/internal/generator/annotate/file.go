// Package annotate reads queries and their annotations from a .sql file's text, and prompts from theirs.
package annotate

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/layout"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// Query is one query as the DBA wrote it. Later steps complete its Contract and add to its Report.
type Query struct {
	Source layout.Source
	// Name and Command are the two words of the header. Command is in lower case, without its colon.
	Name     diag.Span
	Command  string
	Contract contract.Query
	// Tags holds the text of each tag that was given, or the tag itself when it takes none.
	Tags     map[string]diag.Span
	Params   []Param
	Columns  []Note
	Callers  []Note
	SqlcTags []string
	Body     Body
	Report   diag.List
	// Skipped is set for a command that cannot be a tool.
	Skipped bool
}

// Note is a tag that says something about a name: a column's description, or a parameter's claim.
type Note struct {
	Name string
	At   diag.Span
	Text string
}

// Describable reports whether the SQL can go to PostgreSQL, which a mistake in a tag does not prevent.
func (q *Query) Describable() bool { return q.Contract.Kind != "" && q.Body.Pieces != nil }

// Usable reports whether later steps should go on with the query.
func (q *Query) Usable() bool { return !q.Skipped && q.Report.Errors() == 0 }

var (
	header = regexp.MustCompile(`(?i)^\s*name\s*:\s*([^\s:]+)\s*:\s*(\w+)\s*;?\s*$`)
	// nearHeader is a header with a part missing or misspelt, but not prose such as "name: as the customer gave it".
	nearHeader = regexp.MustCompile(`(?i)^\s*(name\s*:\s*\S+(\s+(one|many|exec\w*))?|.*\s:(one|many|exec|execrows|execresult)|name\s*:\s*\S+\s+:\w+\s.*)\s*$`)
	queryName  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

	kinds = map[string]contract.Kind{
		"one": contract.One, "many": contract.Many, "exec": contract.Exec, "execrows": contract.Exec, "execresult": contract.Exec,
	}
	skippedCommands = []string{"batchone", "batchmany", "batchexec", "copyfrom"}
)

// Parse returns a file's queries. Mistakes that belong to no query go to report.
func Parse(source layout.Source, report *diag.List) []*Query {
	if !report.RequireText(source.File) {
		return nil
	}
	tokens := sqltext.Lex(source.Text)
	lines := commentLines(source.File, tokens)
	var queries []*Query
	starts := []int{0}
	for i := range lines {
		if query := parseHeader(source, lines[i]); query != nil {
			lines[i].isHeader = true
			queries, starts = append(queries, query), append(starts, lines[i].start)
		}
	}
	sections := make([][]sqltext.Token, len(starts))
	for _, token := range sqltext.Code(tokens) {
		section, _ := slices.BinarySearch(starts[1:], token.Start)
		sections[section] = append(sections[section], token)
	}
	if statements := sqltext.Split(sections[0]); len(statements) > 0 {
		reportHeaderless(source.File, statements[0], report)
	}
	next := 0
	for i := range lines {
		if lines[i].isHeader {
			query := queries[next]
			next++
			query.annotate(touching(lines, i))
			query.readBody(sections[next])
		}
	}
	for _, line := range lines {
		if !line.used && !line.isHeader && startsWithKnownTag(line) {
			report.Add(line.trimmed().span(), "this tag does not touch a -- name: line, so it belongs to no query", "move it next to that line, with no blank line or SQL between them")
		}
	}
	return queries
}

func reportHeaderless(file *diag.File, statement []sqltext.Token, report *diag.List) {
	report.Add(file.Span(statement[0].Start, statement[0].End()), "this statement has no -- name: line of its own, so it would never run",
		"put a line like -- name: ListThings :many above it; for several steps in one tool, use a CTE or a function")
}

func parseHeader(source layout.Source, line commentLine) *Query {
	query := &Query{Source: source, Tags: map[string]diag.Span{}, Name: line.trimmed().span()}
	match := header.FindStringSubmatchIndex(line.text)
	if match == nil {
		if !nearHeader.MatchString(line.text) || !line.ownsLine || !line.beforeStatement {
			return nil
		}
		query.Report.Add(query.Name, "this looks like a query's header, but is not one", "write it like -- name: ListThings :many, and put anything else on another line")
		return query
	}
	query.Name = source.Span(line.start+match[2], line.start+match[3])
	command := source.Span(line.start+match[4], line.start+match[5])
	query.Command = strings.ToLower(command.Text())
	query.Contract = contract.Query{
		Name: snakeCase(query.Name.Text()), Kind: kinds[query.Command], Toolsets: []string{DefaultToolset(source.Name)},
	}
	switch {
	case !queryName.MatchString(query.Name.Text()):
		query.Report.Add(query.Name, "a query's name becomes a Go name and a tool's name", "use ASCII letters, digits and _, and start with a letter")
	case slices.Contains(skippedCommands, query.Command):
		query.Skipped = true
		query.Report.Warn(command, fmt.Sprintf("%s is skipped, because a :%s query cannot be a tool", query.Name.Text(), query.Command),
			"to take many rows in one call, pass arrays and unnest them")
	case query.Contract.Kind == "":
		query.Report.Add(command, fmt.Sprintf(":%s is not a kind of query", command.Text()),
			diag.Suggest(":"+query.Command, []string{":one", ":many", ":exec", ":execrows", ":execresult"}))
	}
	return query
}

var notInToolset = regexp.MustCompile(`[^\pL\pN_.-]+`)

// DefaultToolset is the toolset of a file's queries: its name, in characters that fit a URL's path and a list.
func DefaultToolset(name string) string { return notInToolset.ReplaceAllString(path.Base(name), "_") }

var (
	lowerThenUpper  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	acronymThenWord = regexp.MustCompile(`([A-Z])([A-Z](?:[a-rt-z]|s[a-z]))`)
)

// snakeCase keeps an acronym and its plural whole: GetUserIDs is get_user_ids.
func snakeCase(name string) string {
	return strings.ToLower(lowerThenUpper.ReplaceAllString(acronymThenWord.ReplaceAllString(name, "${1}_$2"), "${1}_$2"))
}
