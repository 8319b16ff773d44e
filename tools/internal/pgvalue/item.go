package pgvalue

import "sync"

// itemSyntax is what differs between an array's elements and a composite's fields.
type itemSyntax struct {
	delimiter, closer byte
	null              string
}

var unescaped = sync.Pool{New: func() any { return new([]byte) }}

// appendItem converts the element or field at the start of text, and returns what follows it.
func appendItem(dst, text []byte, codec Codec, syntax itemSyntax) (_, rest []byte, err error) {
	if len(text) == 0 || text[0] != '"' {
		end := 0
		for end < len(text) && text[end] != syntax.delimiter && text[end] != syntax.closer {
			end++
		}
		if string(text[:end]) == syntax.null {
			return append(dst, "null"...), text[end:], nil
		}
		dst, err = codec.Append(dst, text[:end])
		return dst, text[end:], err
	}
	item := unescaped.Get().(*[]byte)
	defer unescaped.Put(item)
	*item = (*item)[:0]
	for at := 1; at < len(text); at++ {
		c := text[at]
		// Arrays escape with a backslash, and composites by doubling.
		if at+1 < len(text) && (c == '\\' || c == '"' && text[at+1] == '"') {
			at++
		} else if c == '"' {
			dst, err = codec.Append(dst, *item)
			return dst, text[at+1:], err
		}
		*item = append(*item, text[at])
	}
	return dst, nil, ErrShape
}
