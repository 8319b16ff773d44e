package pgvalue

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// Decimal is an exact number: 0.digits × 10^point. Its size never depends on the exponent,
// so "1e999999999" costs nothing to refuse.
type Decimal struct {
	negative bool
	digits   string // no leading or trailing zeros; empty for zero
	point    int
}

// ParseDecimal reads a number as JSON or SQL writes it.
func ParseDecimal(text string) (Decimal, bool) {
	var d Decimal
	if text != "" && (text[0] == '-' || text[0] == '+') {
		d.negative, text = text[0] == '-', text[1:]
	}
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		exponent, err := strconv.ParseInt(text[e+1:], 10, 32)
		if err != nil {
			return d, false
		}
		d.point, text = int(exponent), text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits := whole + fraction
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return d, false
	}
	significant := strings.TrimLeft(digits, "0")
	if significant == "" {
		return Decimal{}, true
	}
	d.point += len(whole) - (len(digits) - len(significant))
	d.digits = strings.TrimRight(significant, "0")
	return d, true
}

// Compare returns -1, 0 or 1 as d is below, equal to or above other.
func (d Decimal) Compare(other Decimal) int {
	if order := cmp.Compare(d.sign(), other.sign()); order != 0 {
		return order
	}
	return d.sign() * cmp.Or(cmp.Compare(d.point, other.point), cmp.Compare(d.digits, other.digits))
}

// Places is how many digits follow the point. It is negative for a multiple of ten.
func (d Decimal) Places() int { return len(d.digits) - d.point }

func (d Decimal) sign() int {
	switch {
	case d.digits == "":
		return 0
	case d.negative:
		return -1
	}
	return 1
}

// firstUnsafeInteger is 2^53, from which a JavaScript number skips integers.
const firstUnsafeInteger = "9007199254740992"

var errMayBeRounded = errors.New("is an integer too large for a JSON number, which may have been rounded on the way: send it as a string, in quotes")

func (d Decimal) mayBeRounded() bool {
	d.negative = false
	return d.Places() <= 0 && d.Compare(Decimal{digits: firstUnsafeInteger, point: len(firstUnsafeInteger)}) >= 0
}

// numberText is a number's text, whether it was sent bare or in quotes.
func numberText(value []byte) string {
	if rawjson.IsNumber(value) {
		return string(value)
	}
	return strings.TrimSpace(rawjson.Text(value))
}

// special returns PostgreSQL's spelling of NaN and the infinities.
func special(text string) (string, bool) {
	switch strings.ToLower(text) {
	case "nan":
		return "NaN", true
	case "infinity", "+infinity":
		return "Infinity", true
	case "-infinity":
		return "-Infinity", true
	}
	return "", false
}

// appendExact writes an integer or numeric bare when every JSON parser keeps its value, and quoted otherwise.
func appendExact(dst, text []byte) ([]byte, error) {
	const doubleDigits, smallestNormalPoint = 15, -306
	if len(text) == 0 {
		return dst, ErrShape
	}
	if len(text) <= doubleDigits && isPlainNumber(text) {
		return append(dst, text...), nil
	}
	d, finite := ParseDecimal(string(text))
	if !finite || !isPlainNumber(text) {
		return appendSpecial(dst, text)
	}
	fits := d.Places() <= 0 || len(d.digits) <= doubleDigits && d.point >= smallestNormalPoint
	if fits && !d.mayBeRounded() {
		return append(dst, text...), nil
	}
	return rawjson.AppendString(dst, text), nil
}

func appendSpecial(dst, text []byte) ([]byte, error) {
	if _, ok := special(string(text)); !ok {
		return dst, ErrShape
	}
	return rawjson.AppendString(dst, text), nil
}

// isPlainNumber reports whether text is a JSON number without an exponent.
func isPlainNumber(text []byte) bool {
	if len(text) > 0 && text[0] == '-' {
		text = text[1:]
	}
	point := len(text)
	for i, c := range text {
		if c == '.' && point == len(text) {
			point = i
		} else if c < '0' || c > '9' {
			return false
		}
	}
	return point > 0 && point != len(text)-1 && (text[0] != '0' || point == 1)
}
