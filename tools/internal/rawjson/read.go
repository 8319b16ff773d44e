// Package rawjson takes JSON apart and puts it together without decoding it, so that no digit is lost
// and a call allocates almost nothing. Its readers expect text that Check has accepted.
package rawjson

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply a request may nest.
const MaxDepth = 64

// The reasons why Check refuses a text.
var (
	ErrTooDeep = fmt.Errorf("JSON nested more than %d levels deep", MaxDepth)
	ErrSyntax  = errors.New("not valid JSON")
)

// Repeated names and broken characters are left for Unquote and its callers, who can name the argument.
var tolerant = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Check accepts one JSON value of at most MaxDepth levels, and returns it without surrounding space.
func Check(text []byte) ([]byte, error) {
	depth := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = stringEnd(text, at) - 1
		case '{', '[':
			if depth++; depth > MaxDepth {
				return nil, ErrTooDeep
			}
		case '}', ']':
			depth--
		}
	}
	if !jsontext.Value(text).IsValid(tolerant...) {
		return nil, ErrSyntax
	}
	return bytes.TrimSpace(text), nil
}

// Is reports whether the value starts with that byte: '{', '[', '"' or, for null, 'n'.
func Is(value []byte, first byte) bool { return len(value) > 0 && value[0] == first }

// IsNumber reports whether the value is a number.
func IsNumber(value []byte) bool {
	return len(value) > 0 && (value[0] == '-' || '0' <= value[0] && value[0] <= '9')
}

// Members yields each name and value of an object, and nothing for any other value.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		if !Is(object, '{') {
			return
		}
		for at := skipGap(object, 1); object[at] != '}'; {
			nameEnd := stringEnd(object, at)
			name := object[at+1 : nameEnd-1]
			if bytes.IndexByte(name, '\\') >= 0 {
				// A broken escape becomes U+FFFD, which matches no name that is looked for.
				name, _ = jsontext.AppendUnquote(nil, object[at:nameEnd])
			}
			start := skipGap(object, nameEnd)
			end := valueEnd(object, start)
			if !yield(name, object[start:end]) {
				return
			}
			at = skipGap(object, end)
		}
	}
}

// Member returns the last value of that name in an object, or nil.
func Member(object []byte, name string) []byte {
	var found []byte
	for key, value := range Members(object) {
		if string(key) == name {
			found = value
		}
	}
	return found
}

// Elements yields each element of an array, and nothing for any other value.
func Elements(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !Is(array, '[') {
			return
		}
		for at := skipGap(array, 1); array[at] != ']'; {
			end := valueEnd(array, at)
			if !yield(array[at:end]) {
				return
			}
			at = skipGap(array, end)
		}
	}
}

// Unquote decodes a string. It fails on anything else, and on text that is not valid Unicode.
func Unquote(value []byte) (string, error) {
	var small [64]byte
	text, err := jsontext.AppendUnquote(small[:0], value)
	return string(text), err
}

// Text is a string's text, and any other value's JSON.
func Text(value []byte) string {
	if text, err := Unquote(value); err == nil {
		return text
	}
	return string(value)
}

func skipGap(text []byte, at int) int {
	for text[at] <= ' ' || text[at] == ',' || text[at] == ':' {
		at++
	}
	return at
}

func stringEnd(text []byte, open int) int {
	for at := open + 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(text)
}

func valueEnd(text []byte, at int) int {
	for depth := 0; ; at++ {
		switch c := text[at]; {
		case c == '"':
			at = stringEnd(text, at) - 1
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth < 0 {
				return at
			}
		case depth == 0 && (c == ',' || c <= ' '):
			return at
		}
	}
}
