package annotate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
)

// Param is a @param tag.
type Param struct {
	Note
	Options map[string]Option
}

// Option is one option of a @param. Only enum has more than one value, and "default null" has none.
type Option struct {
	At     diag.Span
	Values []string
}

// Value returns an option's only value, or nil.
func (p Param) Value(option string) *string {
	if values := p.Options[option].Values; len(values) == 1 {
		return &values[0]
	}
	return nil
}

var optionNames = []string{"default", "min", "max", "enum", "pattern", "example", "string"}

func (q *Query) param(text phrase) {
	name, rest := text.cut("(")
	param := Param{Note{Name: name.unquoted(), At: name.span()}, map[string]Option{}}
	if strings.HasPrefix(rest.text, "(") {
		end := rest.index(")")
		if end == len(rest.text) {
			q.Report.Add(rest.span(), "these options are never closed", "close each quote, and end with )")
			return
		}
		if inside := rest.slice(1, end).trim(); inside.text != "" {
			for _, option := range inside.split(",") {
				q.option(&param, option)
			}
		}
		rest = rest.from(end + 1).trim()
	}
	param.Text = rest.text
	if slices.ContainsFunc(q.Params, func(other Param) bool { return other.Name == param.Name }) {
		q.Report.Add(param.At, fmt.Sprintf("@param names %q twice", param.Name), "keep one")
		return
	}
	q.Params = append(q.Params, param)
}

func (q *Query) option(param *Param, text phrase) {
	word, value := text.cut("=:")
	name := strings.ToLower(word.text)
	_, repeated := param.Options[name]
	option := Option{At: text.span()}
	switch {
	case name == "optional" || name == "required":
		q.Report.Add(word.span(), fmt.Sprintf("%q is not an option of @param", word.text), "an argument is optional when it is sqlc.narg(…) or has a default")
	case !slices.Contains(optionNames, name):
		q.Report.Add(word.span(), fmt.Sprintf("%q is not an option of @param", word.text), diag.Suggest(name, optionNames))
	case repeated:
		q.Report.Add(word.span(), "the option "+name+" is given twice", "keep one")
	case name == "string" && value.text != "":
		q.Report.Add(value.span(), "the option string takes no value", "put a comma before the next option")
	case name == "string", name == "default" && strings.EqualFold(value.text, "null"):
		param.Options[name] = option
	default:
		values := []phrase{value}
		if name == "enum" {
			values = value.split("|")
		}
		for _, value := range values {
			if bare := value.unquoted() == value.text; bare && (value.text == "" || strings.ContainsAny(value.text, " \t'\"(") || strings.ContainsAny(value.text[:1], "=:")) {
				q.Report.Add(text.span(), "the option "+name+" needs a plain value after it",
					"write a number, a word or 'quoted text', with commas between options; SQL such as now() belongs in the query")
				return
			}
			option.Values = append(option.Values, value.unquoted())
		}
		param.Options[name] = option
	}
}
