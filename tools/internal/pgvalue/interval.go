package pgvalue

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

type interval struct{}

func (interval) Input() Schema {
	return Of("string").Described("An ISO 8601 duration. " + example("P1DT2H30M"))
}

func (interval) Output() Schema { return Of("string") }

// Fractions are for seconds alone: PostgreSQL rounds "P1.1Y" to whole months.
var (
	isoDuration  = regexp.MustCompile(`^P(-?\d+Y)?(-?\d+M)?(-?\d+W)?(-?\d+D)?(T(-?\d+H)?(-?\d+M)?(-?\d+(\.\d{1,6})?S)?)?$`)
	wordDuration = regexp.MustCompile(`^(?i)(-?\d+ ?(year|month|mon|week|day|hour|minute|min|second|sec)s? ?)*(-?\d+:[0-5]\d:[0-5]\d(\.\d{1,6})?)?$`)
)

func (interval) Decode(value []byte) (string, error) {
	text, err := rawjson.Unquote(value)
	text = strings.TrimSpace(text)
	isISO := isoDuration.MatchString(text) && !strings.HasSuffix(text, "P") && !strings.HasSuffix(text, "T")
	if err != nil || text == "" || !isISO && !wordDuration.MatchString(text) && strings.TrimPrefix(text, "-") != "infinity" {
		return "", errors.New("must be an ISO 8601 duration, like P1DT2H30M")
	}
	return text, nil
}

// Append converts the default IntervalStyle, as in "1 year -2 mons +3 days 04:05:06.5". Asking PostgreSQL
// for iso_8601 instead would also change what the DBA's own interval::text returns.
func (interval) Append(dst, text []byte) ([]byte, error) {
	if string(bytes.TrimPrefix(text, []byte("-"))) == "infinity" {
		return rawjson.AppendString(dst, text), nil
	}
	dst = append(dst, `"P`...)
	start := len(dst)
	for len(text) > 0 {
		var amount, unit []byte
		amount, text, _ = bytes.Cut(text, []byte(" "))
		amount = bytes.TrimPrefix(amount, []byte("+"))
		if len(bytes.Trim(amount, "-0123456789:.")) > 0 {
			return dst, ErrShape
		}
		if bytes.IndexByte(amount, ':') >= 0 {
			dst = appendClockDuration(dst, amount)
			continue
		}
		unit, text, _ = bytes.Cut(text, []byte(" "))
		if len(unit) == 0 || strings.IndexByte("ymd", unit[0]) < 0 {
			return dst, ErrShape
		}
		dst = append(append(dst, amount...), unit[0]-'a'+'A')
	}
	if len(dst) == start {
		dst = append(dst, "T0S"...)
	}
	return append(dst, '"'), nil
}

func appendClockDuration(dst, clock []byte) []byte {
	clock, negative := bytes.CutPrefix(clock, []byte("-"))
	start := len(dst)
	dst = append(dst, 'T')
	for _, unit := range []byte("HMS") {
		var amount []byte
		amount, clock, _ = bytes.Cut(clock, []byte(":"))
		if amount = bytes.TrimLeft(amount, "0"); len(amount) == 0 {
			continue
		}
		if negative {
			dst = append(dst, '-')
		}
		if amount[0] == '.' {
			dst = append(dst, '0')
		}
		dst = append(append(dst, amount...), unit)
	}
	if len(dst) == start+1 {
		return dst[:start]
	}
	return dst
}

func (interval) Accepts(oid uint32) bool { return oid == pgtype.IntervalOID }
