package annotate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// commentLine is one line of a comment, without the comment's marks.
type commentLine struct {
	file  *diag.File
	text  string
	start int
	// touchesPrevious is set when neither a blank line nor SQL parts it from the comment line before.
	touchesPrevious bool
	// ownsLine is unset for a comment that follows SQL on the same line.
	ownsLine bool
	// beforeStatement is set when the comment comes where a header could: not inside a statement, nor below a header.
	beforeStatement bool
	isHeader, used  bool
}

func commentLines(file *diag.File, tokens []sqltext.Token) []commentLine {
	var lines []commentLine
	betweenStatements := true
	for i, token := range tokens {
		if !token.IsComment() {
			betweenStatements = token.Is(";")
			continue
		}
		line := commentLine{file: file, start: token.Start + len("--"), ownsLine: true}
		if i > 0 {
			newlines := strings.Count(file.Text[tokens[i-1].End():token.Start], "\n")
			line.ownsLine = newlines > 0
			line.touchesPrevious = tokens[i-1].IsComment() && newlines <= 1
		}
		text := token.Text[len("--"):]
		if token.Kind == sqltext.BlockComment {
			text = strings.TrimSuffix(text, "*/")
		}
		for whole := range strings.SplitSeq(text, "\n") {
			part := line
			part.text = withoutMargin(whole, token.Kind)
			part.start += len(whole) - len(part.text)
			part.beforeStatement = betweenStatements
			betweenStatements = betweenStatements && !header.MatchString(part.text)
			lines = append(lines, part)
			line.start, line.touchesPrevious = line.start+len(whole)+1, true
		}
	}
	return lines
}

// withoutMargin drops the third dash of "---" and the " *" down the side of a block comment.
func withoutMargin(line string, kind sqltext.Kind) string {
	if kind == sqltext.LineComment {
		return strings.TrimLeft(line, "-")
	}
	if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), "*"); ok {
		return rest
	}
	return line
}

// touching returns the comment lines above and below a header, and marks them as used.
func touching(lines []commentLine, header int) []commentLine {
	first, last := header, header
	for first > 0 && lines[first].touchesPrevious && lines[first-1].ownsLine && !lines[first-1].isHeader && !lines[first-1].used {
		first--
	}
	for last+1 < len(lines) && lines[last+1].touchesPrevious && !lines[last+1].isHeader {
		last++
	}
	var found []commentLine
	for i := first; i <= last; i++ {
		if lines[i].used = true; i != header {
			found = append(found, lines[i])
		}
	}
	return found
}

// indent counts a tab as more than the usual one space.
func (l commentLine) indent() int {
	margin := l.text[:len(l.text)-len(strings.TrimLeft(l.text, " \t"))]
	return len(margin) + 3*strings.Count(margin, "\t")
}

func (l commentLine) trimmed() phrase {
	whole := phrase{file: l.file, text: l.text, offsets: make([]int, len(l.text)+1)}
	for i := range whole.offsets {
		whole.offsets[i] = l.start + i
	}
	return whole.trim()
}

// phrase is text that may have been joined from several lines, and knows where each byte came from.
type phrase struct {
	file *diag.File
	text string
	// offsets has one more entry than text has bytes, for its end.
	offsets []int
}

func (p phrase) slice(from, to int) phrase {
	return phrase{p.file, p.text[from:to], p.offsets[from : to+1]}
}

func (p phrase) from(at int) phrase { return p.slice(at, len(p.text)) }

func (p phrase) trim() phrase {
	end := len(strings.TrimRightFunc(p.text, unicode.IsSpace))
	return p.slice(end-len(strings.TrimLeftFunc(p.text[:end], unicode.IsSpace)), end)
}

func (p phrase) span() diag.Span { return p.file.Span(p.offsets[0], p.offsets[len(p.text)]) }

func (p phrase) join(next phrase) phrase {
	return phrase{p.file, p.text + " " + next.text, append(slices.Clip(p.offsets), next.offsets...)}
}

// index finds the first of these characters that is outside quotes.
func (p phrase) index(characters string) int {
	var quote byte
	for at := range len(p.text) {
		switch c := p.text[at]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case strings.IndexByte(characters, c) >= 0:
			return at
		case c == '\'' || c == '"':
			quote = c
		}
	}
	return len(p.text)
}

// cut returns the phrase up to a space or one of these characters, and the rest.
func (p phrase) cut(characters string) (word, rest phrase) {
	end := p.index(" \t" + characters)
	return p.slice(0, end), p.from(end).trim()
}

func (p phrase) split(separator string) []phrase {
	var parts []phrase
	for {
		end := p.index(separator)
		if parts = append(parts, p.slice(0, end).trim()); end == len(p.text) {
			return parts
		}
		p = p.from(end + 1)
	}
}

// unquoted is the text without the quotes that SQL would put round it.
func (p phrase) unquoted() string {
	tokens := sqltext.Lex(p.text)
	switch {
	case len(tokens) != 1:
		return p.text
	case tokens[0].Kind == sqltext.QuotedName:
		return tokens[0].Name()
	case tokens[0].Kind == sqltext.String && strings.IndexByte("'$", p.text[0]) >= 0:
		return sqltext.Unquote(p.text)
	}
	return p.text
}
