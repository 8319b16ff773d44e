package pgvalue

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

type boolean struct{}

func (boolean) Input() Schema { return Of("boolean") }

func (boolean) Output() Schema { return Of("boolean") }

func (boolean) Decode(value []byte) (string, error) {
	switch strings.ToLower(rawjson.Text(value)) {
	case "true":
		return "t", nil
	case "false":
		return "f", nil
	}
	return "", errors.New("must be true or false")
}

func (boolean) Append(dst, text []byte) ([]byte, error) {
	switch string(text) {
	case "t":
		return append(dst, "true"...), nil
	case "f":
		return append(dst, "false"...), nil
	}
	return dst, ErrShape
}

func (boolean) Accepts(oid uint32) bool { return oid == pgtype.BoolOID }

type jsonValue struct{}

func (jsonValue) Input() Schema {
	return Of("string").Described("JSON text. " + example(`{"key": "value"}`))
}

func (jsonValue) Output() Schema { return Schema{Description: "Any JSON value."} }

func (jsonValue) Decode(value []byte) (string, error) {
	if !utf8.Valid(value) {
		return "", errNotUnicode
	}
	if !rawjson.Is(value, '"') {
		return string(value), nil
	}
	text, err := decodeString(value)
	if err != nil {
		return "", err
	}
	if _, err := rawjson.Check([]byte(text)); err != nil {
		return "", errors.New("is " + err.Error() + `: a string is read as JSON text, so a JSON string needs quotes of its own, as in "\"word\""`)
	}
	return text, nil
}

var asStored = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func (jsonValue) Append(dst, text []byte) ([]byte, error) {
	// A composite's field can change its type unseen, so even this is checked.
	if !jsontext.Value(text).IsValid(asStored...) {
		return dst, ErrShape
	}
	return rawjson.AppendCompact(dst, text), nil
}

func (jsonValue) Accepts(oid uint32) bool { return oid == pgtype.JSONOID || oid == pgtype.JSONBOID }

type bytea struct{}

func (bytea) Input() Schema { return Of("string").Described("Base64. " + example("aGVsbG8=")) }

func (bytea) Output() Schema { return Of("string").Described("Base64.") }

func (bytea) Decode(value []byte) (string, error) {
	text, err := rawjson.Unquote(value)
	if err == nil {
		var data []byte
		if data, err = base64.StdEncoding.Strict().DecodeString(text); err == nil {
			return `\x` + hex.EncodeToString(data), nil
		}
	}
	return "", errors.New("must be base64, as in aGVsbG8=")
}

func (bytea) Append(dst, text []byte) ([]byte, error) {
	digits, isHex := bytes.CutPrefix(text, []byte(`\x`))
	if !isHex {
		return dst, ErrShape
	}
	dst = append(dst, '"')
	// A multiple of three bytes encodes without padding, so the pieces join up.
	var piece [384]byte
	for len(digits) > 0 {
		n, err := hex.Decode(piece[:], digits[:min(len(digits), 2*len(piece))])
		if err != nil {
			return dst, ErrShape
		}
		dst, digits = base64.StdEncoding.AppendEncode(dst, piece[:n]), digits[2*n:]
	}
	return append(dst, '"'), nil
}

func (bytea) Accepts(oid uint32) bool { return oid == pgtype.ByteaOID }
