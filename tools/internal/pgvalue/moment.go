package pgvalue

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// moment is a date, a time of day, or both, with or without an offset.
type moment struct {
	oid                       uint32
	hasDate, hasTime, hasZone bool
	sample                    string
	places                    int
}

var moments = map[string]moment{
	"date":        {pgtype.DateOID, true, false, false, "2025-03-31", 0},
	"time":        {pgtype.TimeOID, false, true, false, "14:30:00", 6},
	"timetz":      {pgtype.TimetzOID, false, true, true, "14:30:00+02:00", 6},
	"timestamp":   {pgtype.TimestampOID, true, true, false, "2025-03-31T14:30:00", 6},
	"timestamptz": {pgtype.TimestamptzOID, true, true, true, "2025-03-31T14:30:00Z", 6},
}

func newMoment(name string, modifiers []int) *moment {
	t := moments[name]
	if len(modifiers) > 0 {
		t.places = modifiers[0]
	}
	return &t
}

func (t *moment) Input() Schema { return Of("string").Described("ISO 8601. " + example(t.sample)) }

func (*moment) Output() Schema { return Of("string") }

var (
	isoDate = regexp.MustCompile(`^(\d{4,7})-(\d\d)-(\d\d)(?:[Tt ](.+?))??( BC)?$`)
	isoTime = regexp.MustCompile(`^(\d\d):([0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?( ?(?:[Zz]|[+-](?:0\d|1[0-5])(?::?[0-5]\d(?::[0-5]\d)?)?))?$`)
)

func (t *moment) Decode(value []byte) (string, error) {
	text, err := rawjson.Unquote(value)
	if err != nil {
		return "", t.malformed()
	}
	return t.parse(strings.TrimSpace(text))
}

func (t *moment) malformed() error {
	return fmt.Errorf("must be written in ISO 8601, like %s", t.sample)
}

// parse admits only spellings that mean the same under every DateStyle, and that PostgreSQL keeps whole.
func (t *moment) parse(text string) (string, error) {
	if !t.hasDate {
		return t.parseClock(text)
	}
	if lower := strings.ToLower(text); lower == "infinity" || lower == "-infinity" {
		return lower, nil
	}
	parts := isoDate.FindStringSubmatch(text)
	if parts == nil {
		return "", t.malformed()
	}
	date, clock, era := parts[1]+"-"+parts[2]+"-"+parts[3], parts[4], parts[5]
	if !isOnCalendar(number(parts[1]), number(parts[2]), number(parts[3]), era != "") {
		return "", fmt.Errorf("is not a day of the calendar; write year, month and day, like %s", t.sample)
	}
	if clock == "" {
		return date + era, nil
	}
	if !t.hasTime {
		if strings.Trim(clock, "0:.") != "" {
			return "", fmt.Errorf("must be a date with no time of day, like %s", t.sample)
		}
		return date + era, nil
	}
	clock, err := t.parseClock(clock)
	return date + " " + clock + era, err
}

func (t *moment) parseClock(text string) (string, error) {
	parts := isoTime.FindStringSubmatch(text)
	if parts == nil {
		return "", t.malformed()
	}
	hour, fraction, zone := number(parts[1]), strings.TrimRight(parts[4], "0"), strings.ToUpper(strings.TrimSpace(parts[5]))
	switch {
	case hour > 24 || hour == 24 && (number(parts[2]+parts[3]) != 0 || fraction != ""):
		return "", t.malformed()
	case zone != "" && !t.hasZone:
		return "", fmt.Errorf("has no time zone, so it must have no offset: write it like %s", t.sample)
	case len(fraction) > t.places:
		return "", fmt.Errorf("must have at most %d decimals in its seconds", t.places)
	}
	clock := parts[1] + ":" + parts[2]
	if parts[3] != "" {
		clock += ":" + parts[3]
	}
	if fraction != "" {
		clock += "." + fraction
	}
	return clock + zone, nil
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func isOnCalendar(year, month, day int, beforeChrist bool) bool {
	if year == 0 {
		return false
	}
	if beforeChrist {
		year = 1 - year
	}
	_, sameMonth, sameDay := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Date()
	return int(sameMonth) == month && sameDay == day
}

// Append turns the ISO DateStyle into what to_json writes: a T before the time, and minutes in the offset.
func (t *moment) Append(dst, text []byte) ([]byte, error) {
	start := len(dst) + 1
	dst = rawjson.AppendString(dst, text)
	if !t.hasDate || !t.hasTime {
		return dst, nil
	}
	written := dst[start : len(dst)-1]
	space := bytes.IndexByte(written, ' ')
	if space < 0 {
		return dst, nil
	}
	written[space] = 'T'
	written, beforeChrist := bytes.CutSuffix(written, []byte(" BC"))
	if sign := len(written) - len("+00"); t.hasZone && sign > space && (written[sign] == '+' || written[sign] == '-') {
		dst = append(dst[:start+len(written)], ":00"...)
		if beforeChrist {
			dst = append(dst, " BC"...)
		}
		dst = append(dst, '"')
	}
	return dst, nil
}

func (t *moment) Accepts(oid uint32) bool { return oid == t.oid }

// momentRange is PostgreSQL's text, with each bound held to the rules of its type.
type momentRange struct {
	text
	bound *moment
}

func newMomentRange(name string) momentRange {
	subtype, isMultirange := strings.CutSuffix(strings.TrimSuffix(name, "range"), "multi")
	bound := newMoment(map[string]string{"date": "date", "ts": "timestamp", "tstz": "timestamptz"}[subtype], nil)
	sample := "[" + bound.sample + ",)"
	if isMultirange {
		sample = "{" + sample + "}"
	}
	return momentRange{text{sample: sample}, bound}
}

func (t momentRange) Decode(value []byte) (string, error) {
	literal, err := t.text.Decode(value)
	if err != nil {
		return "", err
	}
	for bound := range strings.FieldsFuncSeq(literal, func(r rune) bool { return strings.ContainsRune(`[](){},"`, r) }) {
		if bound = strings.TrimSpace(bound); bound == "" || strings.EqualFold(bound, "empty") {
			continue
		}
		if _, err := t.bound.parse(bound); err != nil {
			return "", errors.New("has a bound that " + err.Error())
		}
	}
	return literal, nil
}
