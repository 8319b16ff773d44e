// Package pgvalue describes each PostgreSQL type once: its JSON schemas, how an argument becomes
// PostgreSQL's text, and how PostgreSQL's text becomes JSON. Values never pass through a Go number or time.
package pgvalue

import (
	"errors"
	"strconv"
	"strings"
)

// Type names a PostgreSQL type. A domain is described as its base type.
type Type struct {
	// Name is as in pg_type, with any modifier and "[]": "numeric(10,2)", "text[]", "public.mood".
	Name string
	// Labels are those of an enum, or of the enum that an array holds.
	Labels []string
	// Fields are those of a composite, or of the composite that an array holds.
	Fields []Field
	// Delimiter separates an array's elements when that is not a comma.
	Delimiter string
}

// Field is one field of a composite type.
type Field struct {
	Name        string
	Description string
	Type        Type
}

// Codec converts the values of one type.
type Codec interface {
	// Input is the schema of an argument.
	Input() Schema
	// Output is the schema of a result that is not null.
	Output() Schema
	// Decode turns a JSON argument into PostgreSQL's text. Its error completes "ARGUMENT …".
	Decode(value []byte) (string, error)
	// Append turns PostgreSQL's text into JSON.
	Append(dst, text []byte) ([]byte, error)
	// Accepts reports whether a column of this type OID still fits the Output schema.
	Accepts(oid uint32) bool
}

// ErrShape means that the database sent a value that the type it had at generation cannot hold.
var ErrShape = errors.New("a value does not have the type that the tool was generated for")

// Codec returns the type's converter. A type that has none of its own is PostgreSQL's text.
func (t Type) Codec() Codec {
	if element, ok := strings.CutSuffix(t.Name, "[]"); ok {
		t.Name = element
		return newArray(t.Codec(), t.Delimiter)
	}
	if t.Labels != nil {
		return enum{t.Labels}
	}
	if t.Fields != nil {
		return newComposite(t.Fields)
	}
	switch name, modifiers := t.split(); name {
	case "bool":
		return boolean{}
	case "int2", "int4", "int8":
		return integer{bits: 8 * int(name[3]-'0')}
	case "numeric":
		return newNumeric(modifiers)
	case "float4", "float8":
		return float{bits: 8 * int(name[5]-'0')}
	case "date", "time", "timetz", "timestamp", "timestamptz":
		return newMoment(name, modifiers)
	case "daterange", "tsrange", "tstzrange", "datemultirange", "tsmultirange", "tstzmultirange":
		return newMomentRange(name)
	case "interval":
		return interval{}
	case "json", "jsonb":
		return jsonValue{}
	case "bytea":
		return bytea{}
	default:
		return newText(name, modifiers)
	}
}

// IsText reports whether "null" is an ordinary value of the type.
func (t Type) IsText() bool {
	name, _ := t.split()
	return name == "text" || name == "varchar" || name == "bpchar" || name == "name" || strings.HasSuffix(name, ".citext")
}

// IsJSON reports whether the type is json or jsonb.
func (t Type) IsJSON() bool { return t.Name == "json" || t.Name == "jsonb" }

func (t Type) split() (name string, modifiers []int) {
	open := strings.LastIndexByte(t.Name, '(')
	if open < 0 || !strings.HasSuffix(t.Name, ")") {
		return t.Name, nil
	}
	for modifier := range strings.SplitSeq(t.Name[open+1:len(t.Name)-1], ",") {
		n, _ := strconv.Atoi(modifier)
		modifiers = append(modifiers, n)
	}
	return t.Name[:open], modifiers
}

// WithModifier returns a built-in type's name with its type modifier spelt out, as in "varchar(20)".
func WithModifier(name string, typmod int32) string {
	const header = 4
	if typmod < 0 {
		return name
	}
	switch name {
	case "varchar", "bpchar":
		return name + "(" + strconv.Itoa(int(typmod-header)) + ")"
	case "numeric":
		// The scale is eleven bits with a sign.
		precision, scale := (typmod-header)>>16, ((typmod-header)&0x7ff^1024)-1024
		return name + "(" + strconv.Itoa(int(precision)) + "," + strconv.Itoa(int(scale)) + ")"
	case "time", "timetz", "timestamp", "timestamptz", "bit", "varbit":
		return name + "(" + strconv.Itoa(int(typmod)) + ")"
	}
	return name
}
