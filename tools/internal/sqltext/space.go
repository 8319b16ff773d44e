package sqltext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// OddSpace finds, in a word, a space that PostgreSQL takes for a letter. Text copied from a web page has them.
func (t Token) OddSpace() (start, end int, found bool) {
	at := strings.IndexFunc(t.Text, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' })
	if t.Kind != Word || at < 0 {
		return 0, 0, false
	}
	_, size := utf8.DecodeRuneInString(t.Text[at:])
	return t.Start + at, t.Start + at + size, true
}

// The cause and the fix of an OddSpace.
const (
	OddSpaceCause = "this looks like a space, but is another character, such as a no-break space"
	OddSpaceFix   = "type an ordinary space in its place"
)
