package rawjson

import (
	"encoding/binary"
	"unsafe"
)

// AppendString appends text, which must be UTF-8, as a JSON string.
// Every cell and then the whole result pass through here, so it tests eight bytes at a time.
func AppendString(dst, text []byte) []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	dst = append(dst, '"')
	start := 0
	for at := 0; at < len(text); at++ {
		for at+8 <= len(text) {
			word := binary.LittleEndian.Uint64(text[at:])
			quotes, backslashes := word^(ones*'"'), word^(ones*'\\')
			if ((word-ones*' ')|(quotes-ones)|(backslashes-ones))&^word&highs != 0 {
				break
			}
			at += 8
		}
		for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
			at++
		}
		if at == len(text) {
			break
		}
		dst = appendEscape(append(dst, text[start:at]...), text[at])
		start = at + 1
	}
	return append(append(dst, text[start:]...), '"')
}

func appendEscape(dst []byte, c byte) []byte {
	const hex = "0123456789abcdef"
	switch c {
	case '"', '\\':
		return append(dst, '\\', c)
	case '\n':
		return append(dst, '\\', 'n')
	case '\r':
		return append(dst, '\\', 'r')
	case '\t':
		return append(dst, '\\', 't')
	}
	return append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
}

// AppendText is AppendString for a Go string.
func AppendText(dst []byte, text string) []byte {
	return AppendString(dst, unsafe.Slice(unsafe.StringData(text), len(text)))
}

// Quote is text as a JSON string.
func Quote(text string) []byte { return AppendText(nil, text) }

// AppendCompact appends valid JSON without the white space between its tokens.
func AppendCompact(dst, value []byte) []byte {
	for at := 0; at < len(value); at++ {
		switch c := value[at]; {
		case c == '"':
			end := stringEnd(value, at)
			dst = append(dst, value[at:end]...)
			at = end - 1
		case c > ' ':
			dst = append(dst, c)
		}
	}
	return dst
}
