package arguments

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// Rule checks one argument against its type and its @param options.
type Rule struct {
	param *contract.Param
	codec pgvalue.Codec
	// item is the codec of an array's items, and the same as codec otherwise.
	item     pgvalue.Codec
	jsonType string
	choices  []string
	pattern  *regexp.Regexp
	fallback pgtype.Text
}

// NewRule fails when the options do not fit the type or each other.
func NewRule(param *contract.Param) (*Rule, error) {
	itemType := param.Type
	itemType.Name = strings.TrimSuffix(itemType.Name, "[]")
	rule := &Rule{param: param, codec: param.Type.Codec(), item: itemType.Codec()}
	rule.jsonType = rule.codec.Input().Types[0]
	for _, check := range []func() error{rule.prepareBounds, rule.prepareChoices, rule.preparePattern, rule.prepareValues} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return rule, nil
}

// OptionError says which option of a @param is wrong.
type OptionError struct {
	Option string
	Reason string
}

func (e *OptionError) Error() string { return e.Option + " " + e.Reason }

func (r *Rule) prepareBounds() error {
	var bounds []pgvalue.Decimal
	for _, option := range [][2]string{{"min", r.param.Min}, {"max", r.param.Max}} {
		if option[1] == "" {
			continue
		}
		bound, isNumber := pgvalue.ParseDecimal(option[1])
		if _, err := rawjson.Check([]byte(option[1])); !isNumber || err != nil {
			return &OptionError{option[0], "must be a number, like 0.5 or 100"}
		}
		switch {
		case r.jsonType == "integer" || r.jsonType == "number":
			if _, err := r.codec.Decode(rawjson.Quote(option[1])); err != nil {
				return &OptionError{option[0], err.Error()}
			}
		case r.jsonType == "array" || r.param.Type.IsText():
			size, err := strconv.ParseUint(option[1], 10, 31)
			if err != nil {
				return &OptionError{option[0], "is a length here, so it must be a whole number"}
			}
			if longest, err := strconv.ParseUint(r.codec.Input().MaxLength, 10, 31); err == nil && size > longest {
				return &OptionError{option[0], fmt.Sprintf("is more than the %d characters that the type holds", longest)}
			}
		default:
			return &OptionError{option[0], "applies to numbers, text and arrays, not to " + r.param.Type.Name}
		}
		bounds = append(bounds, bound)
	}
	if len(bounds) == 2 && bounds[0].Compare(bounds[1]) > 0 {
		return &OptionError{"min", "is more than max"}
	}
	return nil
}

func (r *Rule) prepareChoices() error {
	for _, choice := range r.param.Enum {
		literal, err := r.item.Decode(exactly(choice))
		if err != nil {
			return &OptionError{"enum", "value " + choice + " " + err.Error()}
		}
		r.choices = append(r.choices, literal)
	}
	if r.param.AsString && !r.item.Input().Is("integer") {
		return &OptionError{"string", "applies to integers, not to " + r.param.Type.Name}
	}
	return nil
}

func (r *Rule) preparePattern() (err error) {
	if r.param.Pattern == "" {
		return nil
	}
	if !r.item.Input().Is("string") {
		return &OptionError{"pattern", "applies to text, not to " + r.param.Type.Name}
	}
	if r.pattern, err = regexp.Compile(r.param.Pattern); err != nil {
		return &OptionError{"pattern", "is not a regular expression (" + strings.TrimPrefix(err.Error(), "error parsing regexp: ") + ")"}
	}
	return nil
}

func (r *Rule) prepareValues() error {
	if r.param.Example != "" {
		if _, err := r.Decode(exactly(r.param.Example)); err != nil {
			return &OptionError{"example", err.Error()}
		}
	}
	if r.param.Default != "" {
		literal, err := r.Decode(exactly(r.param.Default))
		if err != nil {
			return &OptionError{"default", err.Error()}
		}
		r.fallback = pgtype.Text{String: literal, Valid: true}
	}
	return nil
}

// exactly quotes a number that the DBA wrote, which no host can have rounded.
func exactly(value string) []byte {
	if rawjson.IsNumber([]byte(value)) {
		return rawjson.Quote(value)
	}
	return []byte(value)
}

// Default is the value of an optional argument that was left out.
func (r *Rule) Default() pgtype.Text { return r.fallback }

// Decode returns the value as PostgreSQL's text. Its error completes "ARGUMENT …".
func (r *Rule) Decode(value []byte) (string, error) {
	literal, err := r.codec.Decode(value)
	if err != nil {
		return "", err
	}
	if r.jsonType == "array" {
		items, _ := pgvalue.Container(value, '[')
		count, err := r.checkItems(items)
		if err != nil {
			return "", err
		}
		return literal, r.checkBounds(strconv.Itoa(count), "must have", " items")
	}
	if err := r.checkValue(value, literal); err != nil || r.param.Min == "" && r.param.Max == "" {
		return literal, err
	}
	if r.jsonType == "string" {
		return literal, r.checkBounds(strconv.Itoa(utf8.RuneCountInString(literal)), "must have", " characters")
	}
	return literal, r.checkBounds(literal, "must be", "")
}

// checkItems counts the items at every depth, so that nesting is no way round max.
func (r *Rule) checkItems(items []byte) (count int, err error) {
	for item := range rawjson.Elements(items) {
		inner := 1
		if rawjson.Is(item, '[') && !strings.HasPrefix(r.param.Type.Name, "json") {
			inner, err = r.checkItems(item)
		} else if r.choices != nil || r.pattern != nil {
			literal, _ := r.item.Decode(item)
			if err = r.checkValue(item, literal); err != nil {
				err = fmt.Errorf("has an item that %w", err)
			}
		}
		if err != nil {
			return 0, err
		}
		count += inner
	}
	return count, nil
}

func (r *Rule) checkValue(value []byte, literal string) error {
	if r.choices != nil && !slices.ContainsFunc(r.choices, func(choice string) bool { return r.same(choice, literal) }) {
		return fmt.Errorf("must be one of %s", strings.Join(r.param.Enum, ", "))
	}
	if r.pattern != nil && (rawjson.Is(value, 'n') || !r.pattern.MatchString(rawjson.Text(value))) {
		return fmt.Errorf("must match the pattern %s", r.param.Pattern)
	}
	return nil
}

func (r *Rule) same(choice, literal string) bool {
	if choice == literal || r.jsonType != "number" {
		return choice == literal
	}
	a, aIsFinite := pgvalue.ParseDecimal(choice)
	b, bIsFinite := pgvalue.ParseDecimal(literal)
	return aIsFinite && bIsFinite && a.Compare(b) == 0
}

func (r *Rule) checkBounds(measure, verb, unit string) error {
	actual, finite := pgvalue.ParseDecimal(measure)
	lowest, hasMin := pgvalue.ParseDecimal(r.param.Min)
	highest, hasMax := pgvalue.ParseDecimal(r.param.Max)
	if finite && (!hasMin || actual.Compare(lowest) >= 0) && (!hasMax || actual.Compare(highest) <= 0) {
		return nil
	}
	switch {
	case !hasMax:
		return fmt.Errorf("%s at least %s%s", verb, r.param.Min, unit)
	case !hasMin:
		return fmt.Errorf("%s at most %s%s", verb, r.param.Max, unit)
	}
	return fmt.Errorf("%s from %s to %s%s", verb, r.param.Min, r.param.Max, unit)
}

func (r *Rule) expected() string {
	if strings.ContainsAny(r.jsonType[:1], "aio") {
		return "an " + r.jsonType
	}
	return "a " + r.jsonType
}
