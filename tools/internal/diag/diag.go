// Package diag reports mistakes in a user's files: position, source line, mark, cause and fix.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// File is a user's file. Path is relative to the project, with forward slashes.
type File struct {
	Path string
	Text string
}

// Span is a range of bytes in a file.
type Span struct {
	File       *File
	Start, End int
}

// Span returns the bytes from start to end.
func (f *File) Span(start, end int) Span { return Span{f, start, end} }

// Line returns the span of a line, counted from 1.
func (f *File) Line(number int) Span {
	start := 0
	for line := range strings.Lines(f.Text) {
		if number--; number <= 0 {
			return f.Span(start, start+len(strings.TrimRight(line, "\n")))
		}
		start += len(line)
	}
	return f.Span(start, start)
}

// Find returns the span of the first occurrence of text, or the start of the file.
func (f *File) Find(text string) Span {
	if at := strings.Index(f.Text, text); at >= 0 {
		return f.Span(at, at+len(text))
	}
	return f.Span(0, 0)
}

// Text returns the bytes that the span covers.
func (s Span) Text() string { return s.File.Text[s.Start:s.End] }

func (s Span) lineStart() int { return strings.LastIndexByte(s.File.Text[:s.Start], '\n') + 1 }

func (s Span) lineNumber() int { return strings.Count(s.File.Text[:s.Start], "\n") + 1 }

// String is "file:line:column", with the column counted in characters.
func (s Span) String() string {
	column := utf8.RuneCountInString(s.File.Text[s.lineStart():s.Start]) + 1
	return fmt.Sprintf("%s:%d:%d", s.File.Path, s.lineNumber(), column)
}

// Diagnostic is one mistake, or one warning.
type Diagnostic struct {
	At      Span
	Cause   string
	Fix     string
	Warning bool
}

// excerptRunes keeps a generated or minified line from flooding the terminal.
const excerptRunes = 100

// Error renders the diagnostic on three lines.
func (d Diagnostic) Error() string {
	text := d.At.File.Text
	before := []rune(text[d.At.lineStart():d.At.Start])
	rest, _, _ := strings.Cut(text[d.At.Start:], "\n")
	after := []rune(rest)
	marked := utf8.RuneCountInString(rest[:min(len(rest), d.At.End-d.At.Start)])
	if len(before) > excerptRunes {
		before = append([]rune("…"), before[len(before)-excerptRunes:]...)
	}
	if len(after) > excerptRunes {
		after = append(after[:excerptRunes], '…')
	}
	label := ""
	if d.Warning {
		label = "warning: "
	}
	number := strconv.Itoa(d.At.lineNumber())
	return fmt.Sprintf("%s: %s%s\n  %s | %s\n  %s | %s%s %s", d.At, label, d.Cause,
		number, strings.TrimRight(printable(before)+printable(after), " "),
		strings.Repeat(" ", len(number)), strings.Repeat(" ", cells(before)),
		strings.Repeat("^", max(1, cells(after[:min(marked, len(after))]))), d.Fix)
}

func printable(runes []rune) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return ' '
		}
		if unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}, string(runes))
}

// cells is the width of text in a terminal.
func cells(runes []rune) int {
	total := 0
	for _, r := range runes {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		case !unicode.Is(unicode.Mn, r):
			total++
		}
	}
	return total
}

// List collects every diagnostic of a run.
type List []Diagnostic

// Add records a mistake.
func (l *List) Add(at Span, cause, fix string) {
	*l = append(*l, Diagnostic{At: at, Cause: cause, Fix: fix})
}

// Warn records something that works but is probably not what was meant.
func (l *List) Warn(at Span, cause, fix string) {
	*l = append(*l, Diagnostic{At: at, Cause: cause, Fix: fix, Warning: true})
}

// Errors counts the diagnostics that are not warnings.
func (l *List) Errors() int {
	count := 0
	for _, d := range *l {
		if !d.Warning {
			count++
		}
	}
	return count
}

// Report renders the list in the order of files and positions.
func (l *List) Report() string {
	slices.SortStableFunc(*l, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.At.File.Path, b.At.File.Path), cmp.Compare(a.At.Start, b.At.Start))
	})
	var report strings.Builder
	for _, d := range *l {
		report.WriteString(d.Error() + "\n")
	}
	return report.String()
}

// RequireText reports bytes that neither PostgreSQL nor Go accepts as text.
func (l *List) RequireText(file *File) bool {
	for at, r := range file.Text {
		switch {
		case r == 0 || r == utf8.RuneError && !strings.HasPrefix(file.Text[at:], "\uFFFD"):
			l.Add(file.Span(at, at+1), "the file is not UTF-8 text", "save it as UTF-8")
			return false
		case r == '\uFEFF':
			l.Add(file.Span(at, at+len("\uFEFF")), "there is an invisible byte order mark inside the file", "delete it")
			return false
		}
	}
	return true
}
