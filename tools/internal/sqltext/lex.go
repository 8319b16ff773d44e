// Package sqltext cuts SQL into tokens and statements by PostgreSQL's lexical rules.
// It knows no grammar: PostgreSQL itself is the only parser that sqlcarte trusts.
package sqltext

import (
	"strings"
)

// Kind classifies a token.
type Kind uint8

// The kinds of token. White space yields none.
const (
	Word Kind = iota
	QuotedName
	String
	Number
	Parameter // $1
	Symbol    // one character of punctuation or of an operator
	LineComment
	BlockComment
	Unclosed // a string, name or comment that runs to the end of the text
)

// Token is a piece of SQL and its place in the text.
type Token struct {
	Kind  Kind
	Text  string
	Start int
}

// End is the offset just past the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// Is reports whether the token is one of these keywords or symbols, in any letter case.
func (t Token) Is(words ...string) bool {
	if t.Kind != Word && t.Kind != Symbol {
		return false
	}
	for _, word := range words {
		if strings.EqualFold(t.Text, word) {
			return true
		}
	}
	return false
}

// IsComment reports whether the token is a comment of either style.
func (t Token) IsComment() bool { return t.Kind == LineComment || t.Kind == BlockComment }

// IsName reports whether the token can name a table or column.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == QuotedName }

// Name is the identifier as PostgreSQL reads it: unquoted, or folded to lower case.
func (t Token) Name() string {
	if t.Kind == QuotedName {
		return strings.ReplaceAll(t.Text[1:len(t.Text)-1], `""`, `"`)
	}
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, t.Text)
}

// Lex returns every token of text, comments included.
func Lex(text string) []Token {
	var tokens []Token
	for at := 0; at < len(text); {
		if strings.IndexByte(" \t\n\r\f\v", text[at]) >= 0 {
			at++
			continue
		}
		kind, length := scan(text[at:])
		if length < 0 {
			kind, length = Unclosed, len(text)-at
		}
		tokens = append(tokens, Token{kind, text[at : at+length], at})
		at += length
	}
	return tokens
}

// Code returns the tokens that are not comments.
func Code(tokens []Token) []Token {
	code := make([]Token, 0, len(tokens))
	for _, token := range tokens {
		if !token.IsComment() {
			code = append(code, token)
		}
	}
	return code
}

// scan measures the token at the start of s. The length is negative when it is never closed.
func scan(s string) (Kind, int) {
	switch c := s[0]; {
	case strings.HasPrefix(s, "--"):
		line, _, _ := strings.Cut(s, "\n")
		return LineComment, len(line)
	case strings.HasPrefix(s, "/*"):
		return BlockComment, blockComment(s)
	case c == '\'':
		return String, quoted(s, 0, false)
	case c == '"':
		return QuotedName, quoted(s, 0, false)
	case (c == 'e' || c == 'E') && strings.HasPrefix(s[1:], "'"):
		return String, quoted(s, 1, true)
	case c == '$':
		return dollar(s)
	case isDigit(c):
		return Number, run(s, 0, func(c byte) bool { return isDigit(c) || c == '.' || c == '_' })
	case isLetter(c):
		return Word, run(s, 0, func(c byte) bool { return isLetter(c) || isDigit(c) || c == '$' })
	}
	return Symbol, 1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return c == '_' || c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z' }

func run(s string, from int, belongs func(byte) bool) int {
	for from < len(s) && belongs(s[from]) {
		from++
	}
	return from
}

func quoted(s string, open int, backslashes bool) int {
	quote := s[open]
	for at := open + 1; at < len(s); at++ {
		switch {
		case backslashes && s[at] == '\\':
			at++
		case s[at] == quote && at+1 < len(s) && s[at+1] == quote:
			at++
		case s[at] == quote:
			return at + 1
		}
	}
	return -1
}

func blockComment(s string) int {
	depth := 0
	for at := 0; at+1 < len(s); at++ {
		switch s[at : at+2] {
		case "/*":
			depth++
			at++
		case "*/":
			at++
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return -1
}

func dollar(s string) (Kind, int) {
	if end := run(s, 1, isDigit); end > 1 {
		return Parameter, end
	}
	end := run(s, 1, func(c byte) bool { return isLetter(c) || isDigit(c) })
	if end == len(s) || s[end] != '$' {
		return Symbol, 1
	}
	tag := s[:end+1]
	body := strings.Index(s[len(tag):], tag)
	if body < 0 {
		return String, -1
	}
	return String, body + 2*len(tag)
}
