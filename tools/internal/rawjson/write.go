package rawjson

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// AppendString appends text, which must be UTF-8, as a JSON string.
// Every cell passes through here, so it tests eight bytes at a time.
func AppendString(dst, text []byte) []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	dst = append(dst, '"')
	for len(text) >= 8 {
		word := binary.LittleEndian.Uint64(text)
		quotes, backslashes := word^(ones*'"'), word^(ones*'\\')
		special := ((word - ones*' ') | (quotes - ones) | (backslashes - ones)) &^ word & highs
		// The whole word is copied, and then cut back to its first special byte.
		if dst = binary.LittleEndian.AppendUint64(dst, word); special == 0 {
			text = text[8:]
			continue
		}
		plain := bits.TrailingZeros64(special) / 8
		dst, text = appendEscape(dst[:len(dst)-8+plain], text[plain]), text[plain+1:]
	}
	for _, c := range text {
		if c >= ' ' && c != '"' && c != '\\' {
			dst = append(dst, c)
		} else {
			dst = appendEscape(dst, c)
		}
	}
	return append(dst, '"')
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

var backslashesBefore = [256]uint8{'"': 1, '\\': 1}

// AppendJSONText is AppendString for compact JSON. That has no control characters, and so many quotes
// that it is quicker to test for none.
func AppendJSONText(dst, compact []byte) []byte {
	dst = append(dst, '"')
	for part := range slices.Chunk(compact, 4<<10) {
		at := len(dst)
		dst = slices.Grow(dst, 2*len(part))[:at+2*len(part)]
		for _, c := range part {
			dst[at] = '\\'
			at += int(backslashesBefore[c])
			dst[at] = c
			at++
		}
		dst = dst[:at]
	}
	return append(dst, '"')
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
