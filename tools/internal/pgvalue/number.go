package pgvalue

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

type integer struct{ bits int }

func (t integer) bounds() (lowest, highest int64) { return -1 << (t.bits - 1), 1<<(t.bits-1) - 1 }

func (t integer) Input() Schema {
	schema := Of("integer")
	// The bounds of int8 are left out: JavaScript clients would round them.
	if lowest, highest := t.bounds(); t.bits < 64 {
		schema.Minimum, schema.Maximum = itoa(lowest), itoa(highest)
	}
	return schema
}

func (t integer) Output() Schema {
	if t.bits < 64 {
		return Of("integer")
	}
	return Of("integer", "string")
}

func (t integer) Decode(value []byte) (string, error) {
	const int8Digits = 19
	d, ok := ParseDecimal(numberText(value))
	if !ok {
		return "", errors.New("must be an integer")
	}
	if d.Places() > 0 {
		return "", errors.New("must be an integer, with no fraction")
	}
	if d.point <= int8Digits {
		literal := d.digits + strings.Repeat("0", -d.Places())
		if d.negative {
			literal = "-" + literal
		} else if literal == "" {
			literal = "0"
		}
		if _, err := strconv.ParseInt(literal, 10, t.bits); err == nil {
			if rawjson.IsNumber(value) && d.mayBeRounded() {
				return "", errMayBeRounded
			}
			return literal, nil
		}
	}
	lowest, highest := t.bounds()
	return "", fmt.Errorf("must be an integer from %d to %d", lowest, highest)
}

func (t integer) Append(dst, text []byte) ([]byte, error) {
	start := len(dst)
	dst, err := appendExact(dst, text)
	if err == nil && (bytes.IndexByte(text, '.') >= 0 || t.bits < 64 && dst[start] == '"') {
		err = ErrShape
	}
	return dst, err
}

func (integer) Accepts(oid uint32) bool {
	return oid == pgtype.Int2OID || oid == pgtype.Int4OID || oid == pgtype.Int8OID
}

var errNotNumber = errors.New("must be a number, with a point before any decimals")

// numeric has a precision only when PostgreSQL would round the value to it.
type numeric struct{ precision, scale int }

func newNumeric(modifiers []int) numeric {
	if len(modifiers) < 2 {
		return numeric{}
	}
	return numeric{modifiers[0], modifiers[1]}
}

func (t numeric) Input() Schema {
	schema := Of("number")
	if t.precision > 0 {
		schema.Description = "It has " + t.digitsAllowed() + "."
	}
	return schema
}

func (t numeric) digitsAllowed() string {
	if t.scale < 0 {
		return fmt.Sprintf("at most %d digits, of which the last %d are zeros", t.precision-t.scale, -t.scale)
	}
	return fmt.Sprintf("at most %d digits before the point and %d after it", max(0, t.precision-t.scale), t.scale)
}

func (numeric) Output() Schema { return Of("number", "string") }

func (t numeric) Decode(value []byte) (string, error) {
	const mostWholeDigits, mostPlaces = 131072, 16383
	text := numberText(value)
	d, ok := ParseDecimal(text)
	switch {
	case !ok:
		if literal, isSpecial := special(text); isSpecial {
			return literal, nil
		}
		return "", errNotNumber
	case d.point > mostWholeDigits || d.Places() > mostPlaces:
		return "", errors.New("has more digits than a numeric can hold")
	case t.precision > 0 && d.digits != "" && (d.Places() > t.scale || d.point > t.precision-t.scale):
		return "", errors.New("must have " + t.digitsAllowed())
	case rawjson.IsNumber(value) && d.mayBeRounded():
		return "", errMayBeRounded
	}
	return text, nil
}

func (numeric) Append(dst, text []byte) ([]byte, error) { return appendExact(dst, text) }

func (numeric) Accepts(oid uint32) bool { return oid == pgtype.NumericOID || integer{}.Accepts(oid) }

type float struct{ bits int }

func (float) Input() Schema { return Of("number") }

func (float) Output() Schema { return Of("number", "string") }

func (t float) Decode(value []byte) (string, error) {
	text := numberText(value)
	d, ok := ParseDecimal(text)
	if !ok {
		if literal, isSpecial := special(text); isSpecial {
			return literal, nil
		}
		return "", errNotNumber
	}
	if nearest, err := strconv.ParseFloat(text, t.bits); err != nil || nearest == 0 && d.digits != "" {
		return "", fmt.Errorf("is out of range for a %d-bit floating-point number", t.bits)
	}
	return text, nil
}

func (float) Append(dst, text []byte) ([]byte, error) {
	if isPlainNumber(text) || rawjson.IsNumber(text) && jsontext.Value(text).IsValid() {
		return append(dst, text...), nil
	}
	return appendSpecial(dst, text)
}

func (float) Accepts(oid uint32) bool { return oid == pgtype.Float4OID || oid == pgtype.Float8OID }
