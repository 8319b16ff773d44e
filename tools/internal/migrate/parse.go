package migrate

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// BaselineMark is the comment that marks a migration as the record of a database that already existed.
const BaselineMark = "-- sqlcarte:baseline"

// AdoptedMark ends the server's copy of a migration that belongs to another project.
const AdoptedMark = "-- sqlcarte:adopted"

// Script is a file's statements.
//
// goose's own reader fails on "$$" bodies and on a missing last semicolon, and gives no positions,
// so statements are cut here and handed to goose as functions.
type Script struct {
	File          *diag.File
	Up, Down      []diag.Span
	NoTransaction bool
	Baseline      bool
	Adopted       bool
}

var (
	gooseAnnotation = regexp.MustCompile(`(?i)^--\s*\+goose\b\s*(.*?)\s*$`)
	annotations     = []string{"Up", "Down", "StatementBegin", "StatementEnd", "NO TRANSACTION"}
	// pg_dump writes these for psql. They guard nothing when no psql reads the file.
	psqlGuard = regexp.MustCompile(`^\\(un)?restrict\b`)
)

// Parse reads a migration, seed or roles file. A file with no goose annotation is all Up.
func Parse(file *diag.File, report *diag.List) Script {
	script := Script{File: file}
	if !report.RequireText(file) {
		return script
	}
	var pending []sqltext.Token
	var section *[]diag.Span
	skipTo := 0
	for _, token := range sqltext.Lex(file.Text) {
		at := file.Span(token.Start, token.End())
		match := gooseAnnotation.FindStringSubmatch(token.Text)
		switch {
		case token.Start < skipTo:
		case token.Kind == sqltext.Unclosed:
			report.Add(file.Span(token.Start, token.Start+1), "this quote or comment is never closed", "close it")
		case token.Is(`\`):
			line, _, _ := strings.Cut(file.Text[token.Start:], "\n")
			if skipTo = token.Start + len(line); !psqlGuard.MatchString(line) {
				report.Add(file.Span(token.Start, skipTo), "this is psql's syntax, not SQL", "write plain SQL; for rows, use pg_dump --inserts")
				return script
			}
		case token.Kind == sqltext.LineComment && strings.TrimSpace(token.Text) == BaselineMark:
			script.Baseline = true
		case token.Kind == sqltext.LineComment && token.Text == AdoptedMark:
			script.Adopted = true
		case token.Kind != sqltext.LineComment || match == nil:
			pending = append(pending, token)
		default:
			if next := script.annotate(match[1], at, section, report); next != section {
				script.flush(section, pending, report)
				section, pending = next, nil
			}
		}
	}
	if section == nil {
		section = &script.Up
	}
	script.flush(section, pending, report)
	return script
}

// annotate returns the section that follows the annotation.
func (s *Script) annotate(name string, at diag.Span, section *[]diag.Span, report *diag.List) *[]diag.Span {
	switch name = strings.Join(strings.Fields(strings.ToLower(name)), " "); {
	case name == "up" && section == nil:
		return &s.Up
	case name == "down" && section == &s.Up:
		return &s.Down
	case name == "up" || name == "down":
		report.Add(at, "this goose section is out of place", "write one -- +goose Up, and after it at most one -- +goose Down")
	case name == "no transaction":
		s.NoTransaction = true
	case strings.HasPrefix(name, "envsub"):
		report.Add(at, "a migration cannot read the environment, because gen/ must be the same on every machine", "write the value into the file")
	case name != "statementbegin" && name != "statementend":
		report.Add(at, "goose has no such annotation", diag.Suggest(name, annotations))
	}
	return section
}

func (s *Script) flush(section *[]diag.Span, tokens []sqltext.Token, report *diag.List) {
	for _, statement := range sqltext.Split(tokens) {
		at := s.File.Span(statement[0].Start, statement[len(statement)-1].End())
		if section == nil {
			report.Add(at, "this statement comes before -- +goose Up, so it would never run", "move it below that line")
			return
		}
		*section = append(*section, at)
		if statement[0].Is("begin", "commit") || slices.ContainsFunc(statement[:min(4, len(statement))], func(t sqltext.Token) bool { return t.Is("concurrently") }) {
			s.NoTransaction = true
		}
	}
}

// Checksum covers the Up statements' tokens, so comments and layout may change after a migration has run.
// Databases store it, so it must never change for the same file.
func (s *Script) Checksum() string {
	hash := sha256.New()
	for _, statement := range s.Up {
		for _, token := range sqltext.Code(sqltext.Lex(statement.Text())) {
			hash.Write([]byte(token.Text + "\x00"))
		}
		hash.Write([]byte(";"))
	}
	return hex.EncodeToString(hash.Sum(nil))
}
