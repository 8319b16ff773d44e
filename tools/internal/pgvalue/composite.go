package pgvalue

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

type composite struct {
	fields []Field
	names  []string
	codecs []Codec
}

func newComposite(fields []Field) *composite {
	t := &composite{fields: fields}
	for _, field := range fields {
		t.names = append(t.names, field.Name)
		t.codecs = append(t.codecs, field.Type.Codec())
	}
	return t
}

func (t *composite) schema(of func(Codec) Schema) Schema {
	schema := Of("object")
	for i, field := range t.fields {
		schema.Properties = append(schema.Properties, Property{field.Name, of(t.codecs[i]).Described(field.Description)})
	}
	return schema
}

func (t *composite) Input() Schema { return t.schema(Codec.Input) }

func (t *composite) Output() Schema {
	schema := t.schema(func(codec Codec) Schema { return codec.Output().OrNull() })
	schema.Required = t.names
	return schema
}

func (t *composite) Decode(value []byte) (string, error) {
	object, ok := Container(value, '{')
	if !ok {
		return "", errors.New("must be an object with the fields " + strings.Join(t.names, ", "))
	}
	values := make([][]byte, len(t.fields))
	for name, value := range rawjson.Members(object) {
		i := slices.Index(t.names, string(name))
		if i < 0 {
			return "", fmt.Errorf("has no field %.64q: %s", name, diag.Suggest(string(name), t.names))
		}
		if values[i] != nil {
			return "", fmt.Errorf("has the field %q twice", name)
		}
		values[i] = value
	}
	var literal strings.Builder
	literal.WriteByte('(')
	for i, value := range values {
		if i > 0 {
			literal.WriteByte(',')
		}
		if value == nil || rawjson.Is(value, 'n') {
			continue
		}
		if err := writeQuoted(&literal, t.codecs[i], value); err != nil {
			return "", fmt.Errorf("field %q %w", t.names[i], err)
		}
	}
	return literal.String() + ")", nil
}

func (t *composite) Append(dst, text []byte) (_ []byte, err error) {
	if len(t.fields) == 0 && string(text) == "()" {
		return append(dst, "{}"...), nil
	}
	expected, opener := byte('('), byte('{')
	for i, name := range t.names {
		if len(text) == 0 || text[0] != expected {
			return dst, ErrShape
		}
		dst = append(rawjson.AppendText(append(dst, opener), name), ':')
		if dst, text, err = appendItem(dst, text[1:], t.codecs[i], itemSyntax{',', ')', ""}); err != nil {
			return dst, err
		}
		expected, opener = ',', ','
	}
	if string(text) != ")" || len(t.fields) == 0 {
		return dst, ErrShape
	}
	return append(dst, '}'), nil
}

// Accepts lets the text of each value decide, as the row types of catalogs have built-in OIDs too.
func (*composite) Accepts(oid uint32) bool {
	_, known := builtInTypes().TypeForOID(oid)
	return !known
}
