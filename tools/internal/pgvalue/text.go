package pgvalue

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

var errNotUnicode = errors.New("is not valid Unicode")

func decodeString(value []byte) (string, error) {
	if !rawjson.Is(value, '"') {
		// An integer's digits are the same in quotes. Any other number may have been respelt by the host.
		if d, ok := ParseDecimal(string(value)); ok && !d.mayBeRounded() && !strings.ContainsAny(string(value), ".eE") {
			return string(value), nil
		}
		return "", errors.New("must be a string, in quotes")
	}
	text, err := rawjson.Unquote(value)
	if err != nil {
		return "", errNotUnicode
	}
	if strings.IndexByte(text, 0) >= 0 {
		return "", errors.New("must not contain a NUL character")
	}
	return text, nil
}

// text is every type that travels as PostgreSQL's own text.
type text struct {
	sample   string
	maxChars int
	// maxBytes is set where PostgreSQL would cut the value without a word.
	maxBytes int
	form     *regexp.Regexp
}

var samples = map[string]string{
	"uuid": "123e4567-e89b-12d3-a456-426614174000", "inet": "192.0.2.1", "cidr": "192.0.2.0/24",
	"macaddr": "08:00:2b:01:02:03", "macaddr8": "08:00:2b:01:02:03:04:05", "money": "12.34",
	"bit": "101", "varbit": "101", "point": "(1,2)", "tsquery": "cat & dog", "jsonpath": "$.key",
	"int4range": "[1,10)", "int8range": "[1,10)", "numrange": "[1.5,10)",
	"int4multirange": "{[1,10),[20,30)}", "int8multirange": "{[1,10),[20,30)}", "nummultirange": "{[1.5,10)}",
}

var forms = map[string]*regexp.Regexp{
	"uuid": regexp.MustCompile(`^\{?([0-9a-fA-F]{4}-?){8}\}?$`),
	// PostgreSQL rounds a third decimal away, and reads "" as zero.
	"money": regexp.MustCompile(`^[^.]*\d[^.]*(\.\d{0,2}0*\D*)?$`),
}

func newText(name string, modifiers []int) text {
	const longestName = 63
	t := text{sample: samples[name], form: forms[name]}
	switch {
	case len(modifiers) > 0:
		t.maxChars = modifiers[0]
	case name == "name":
		t.maxBytes = longestName
	case name == "char":
		t.maxBytes = 1
	}
	return t
}

func (t text) Input() Schema {
	schema := Of("string")
	if t.sample != "" {
		schema.Description = example(t.sample)
	}
	if longest := max(t.maxChars, t.maxBytes); longest > 0 {
		schema.MaxLength = strconv.Itoa(longest)
	}
	return schema
}

func (text) Output() Schema { return Of("string") }

func (t text) Decode(value []byte) (string, error) {
	literal, err := decodeString(value)
	switch {
	case err != nil:
		return "", err
	case t.maxChars > 0 && utf8.RuneCountInString(literal) > t.maxChars:
		return "", fmt.Errorf("must have at most %d characters", t.maxChars)
	case t.maxBytes > 0 && len(literal) > t.maxBytes:
		return "", fmt.Errorf("must have at most %d bytes", t.maxBytes)
	case t.form != nil && !t.form.MatchString(literal):
		return "", fmt.Errorf("must be written like %s", t.sample)
	}
	return literal, nil
}

func (text) Append(dst, text []byte) ([]byte, error) { return rawjson.AppendString(dst, text), nil }

// Accepts admits every type that is also sent as its text, so varchar may become text, or an enum.
func (text) Accepts(oid uint32) bool {
	for _, other := range []Codec{boolean{}, numeric{}, float{}, interval{}, jsonValue{}, bytea{}} {
		if other.Accepts(oid) {
			return false
		}
	}
	return oid != pgtype.DateOID && oid != pgtype.TimestampOID && oid != pgtype.TimestamptzOID && !isBuiltInArray(oid)
}

type enum struct{ labels []string }

func (t enum) Input() Schema {
	schema := Of("string")
	for _, label := range t.labels {
		schema.Enum = append(schema.Enum, rawjson.Quote(label))
	}
	return schema
}

func (t enum) Output() Schema { return t.Input() }

func (t enum) Decode(value []byte) (string, error) {
	label, err := decodeString(value)
	if err != nil || !slices.Contains(t.labels, label) {
		return "", OneOf(t.Input().Enum)
	}
	return label, nil
}

// OneOf is the error for a value outside a list of JSON values.
func OneOf(choices [][]byte) error {
	listed := make([]string, len(choices))
	for i, choice := range choices {
		listed[i] = string(choice)
	}
	return errors.New("must be one of " + strings.Join(listed, ", "))
}

func (t enum) Append(dst, text []byte) ([]byte, error) {
	if !slices.ContainsFunc(t.labels, func(label string) bool { return label == string(text) }) {
		return dst, ErrShape
	}
	return rawjson.AppendString(dst, text), nil
}

func (enum) Accepts(oid uint32) bool { return text{}.Accepts(oid) }
