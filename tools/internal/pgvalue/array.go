package pgvalue

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

const mostDimensions = 6

type array struct {
	element   Codec
	delimiter byte
}

func newArray(element Codec, delimiter string) array {
	return array{element, (delimiter + ",")[0]}
}

func (t array) Input() Schema {
	schema, items := Of("array"), t.element.Input()
	schema.Items = &items
	return schema
}

// Output admits nested arrays and null elements, because PostgreSQL enforces neither dimensions nor NOT NULL there.
func (t array) Output() Schema {
	schema, items := Of("array"), t.element.Output().OrNull()
	switch {
	case items.Enum != nil || items.Is("array"):
		items = Schema{AnyOf: []Schema{items, Of("array")}}
	case len(items.Types) > 0:
		items.Types = append(items.Types, "array")
	}
	schema.Items = &items
	return schema
}

// Container returns the array or object that was sent, either as itself or as JSON text in a string.
func Container(value []byte, open byte) ([]byte, bool) {
	if text, err := rawjson.Unquote(value); err == nil {
		if value, err = rawjson.Check([]byte(text)); err != nil {
			return nil, false
		}
	}
	return value, rawjson.Is(value, open)
}

func (t array) Decode(value []byte) (string, error) {
	elements, ok := Container(value, '[')
	if !ok {
		return "", errors.New("must be a JSON array, in square brackets")
	}
	var literal strings.Builder
	shape, err := t.decodeLevel(&literal, elements)
	if err == nil && len(shape) > mostDimensions {
		err = fmt.Errorf("must have at most %d dimensions", mostDimensions)
	}
	return literal.String(), err
}

// holdsArrays reports whether an inner array is an element, and not another dimension.
func (t array) holdsArrays() bool {
	switch t.element.(type) {
	case array, jsonValue:
		return true
	}
	return false
}

// decodeLevel writes one pair of braces, and returns the length of each dimension inside it.
func (t array) decodeLevel(literal *strings.Builder, elements []byte) ([]int, error) {
	var first []int
	count := 0
	literal.WriteByte('{')
	for element := range rawjson.Elements(elements) {
		if count++; count > 1 {
			literal.WriteByte(t.delimiter)
		}
		var shape []int
		var err error
		switch {
		case rawjson.Is(element, 'n'):
			literal.WriteString("NULL")
		case rawjson.Is(element, '[') && !t.holdsArrays():
			shape, err = t.decodeLevel(literal, element)
		default:
			err = writeQuoted(literal, t.element, element)
		}
		if err != nil {
			return nil, fmt.Errorf("item %d %w", count, err)
		}
		if count == 1 {
			first = shape
		}
		if !slices.Equal(shape, first) || slices.Contains(shape, 0) {
			return nil, errors.New("must have inner arrays that are all of one length, and not empty")
		}
	}
	literal.WriteByte('}')
	return append([]int{count}, first...), nil
}

// Each level of nesting doubles the backslashes, so a small request could otherwise grow without bound.
const longestLiteral = 32 << 20

var literalEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func writeQuoted(literal *strings.Builder, codec Codec, value []byte) error {
	text, err := codec.Decode(value)
	if err != nil {
		return err
	}
	if literal.Len()+len(text) > longestLiteral {
		return errors.New("is too large")
	}
	literal.WriteString(`"` + literalEscapes.Replace(text) + `"`)
	return nil
}

func (t array) Append(dst, text []byte) ([]byte, error) {
	// Lower bounds other than 1 come first, as in "[0:1]={a,b}". JSON has no place for them.
	if len(text) > 0 && text[0] == '[' {
		_, text, _ = bytes.Cut(text, []byte("="))
	}
	dst, rest, err := t.appendLevel(dst, text, mostDimensions)
	if err == nil && len(rest) > 0 {
		err = ErrShape
	}
	return dst, err
}

func (t array) appendLevel(dst, text []byte, dimensionsLeft int) (_, rest []byte, err error) {
	if len(text) < 2 || text[0] != '{' || dimensionsLeft == 0 {
		return dst, nil, ErrShape
	}
	if text[1] == '}' {
		return append(dst, "[]"...), text[2:], nil
	}
	dst = append(dst, '[')
	for text = text[1:]; ; text = text[1:] {
		if len(text) > 0 && text[0] == '{' {
			dst, text, err = t.appendLevel(dst, text, dimensionsLeft-1)
		} else {
			dst, text, err = appendItem(dst, text, t.element, itemSyntax{t.delimiter, '}', "NULL"})
		}
		if err != nil || len(text) == 0 || text[0] != '}' && text[0] != t.delimiter {
			return dst, nil, ErrShape
		}
		if text[0] == '}' {
			return append(dst, ']'), text[1:], nil
		}
		dst = append(dst, ',')
	}
}

var builtInTypes = sync.OnceValue(pgtype.NewMap)

func builtInElement(oid uint32) (element uint32, isArray bool) {
	if known, ok := builtInTypes().TypeForOID(oid); ok {
		if codec, ok := known.Codec.(*pgtype.ArrayCodec); ok {
			return codec.ElementType.OID, true
		}
	}
	return 0, false
}

func isBuiltInArray(oid uint32) bool {
	_, isArray := builtInElement(oid)
	return isArray
}

// Accepts lets the text of each value decide for a type that pgx does not know.
func (t array) Accepts(oid uint32) bool {
	if element, isArray := builtInElement(oid); isArray {
		return t.element.Accepts(element)
	}
	_, known := builtInTypes().TypeForOID(oid)
	return !known
}
