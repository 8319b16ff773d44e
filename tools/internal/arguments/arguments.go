// Package arguments turns a call's JSON arguments into PostgreSQL's text, or says all that is wrong with them.
package arguments

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// hostArgument is added to every call by some hosts.
const hostArgument = "toolCallId"

const mostUnknownNamed = 20

// Decoder decodes the arguments of one tool.
type Decoder struct {
	rules    []*Rule
	offered  []string
	readOnly bool
}

// NewDecoder prepares the checks of these parameters.
func NewDecoder(params []contract.Param, readOnly bool) (*Decoder, error) {
	decoder := &Decoder{readOnly: readOnly}
	for i := range params {
		rule, err := NewRule(&params[i])
		if err != nil {
			return nil, fmt.Errorf("argument %s: %w", params[i].Name, err)
		}
		decoder.rules = append(decoder.rules, rule)
		if rule.param.Claim == "" {
			decoder.offered = append(decoder.offered, rule.param.Name)
		}
	}
	return decoder, nil
}

// Decode returns one value for each parameter. Those with a Claim come from claims and from nowhere else.
func (d *Decoder) Decode(arguments, claims []byte) ([]pgtype.Text, error) {
	literals := make([]pgtype.Text, len(d.rules))
	if err := d.fillFromClaims(literals, claims); err != nil {
		return nil, err
	}
	if len(arguments) > 0 && !rawjson.Is(arguments, '{') && !rawjson.Is(arguments, 'n') {
		var isObject bool
		if arguments, isObject = pgvalue.Container(arguments, '{'); !isObject {
			return nil, failure.New(failure.InvalidArguments, "The arguments must be an object.")
		}
	}
	var few [8][]byte
	values := append(few[:0], make([][]byte, len(d.rules))...)
	problems := d.collect(values, arguments)
	for i, rule := range d.rules {
		if rule.param.Claim != "" {
			continue
		}
		var err error
		if literals[i], err = d.decodeOne(rule, values[i]); err != nil {
			problems = append(problems, fmt.Sprintf("%q %v", rule.param.Name, err))
		}
	}
	if problems != nil {
		return nil, failure.New(failure.InvalidArguments, sentences(problems))
	}
	return literals, nil
}

func (d *Decoder) fillFromClaims(literals []pgtype.Text, claims []byte) error {
	for i, rule := range d.rules {
		name := rule.param.Claim
		if name == "" {
			continue
		}
		claim := Claim(claims, name)
		if claim == nil {
			return failure.Newf(failure.Forbidden, "This tool acts for a known user, and the caller has no %q claim.", name)
		}
		if rawjson.IsNumber(claim) {
			// No JavaScript host stands between a credential and its claims, so a large id is exact.
			claim = rawjson.Quote(string(claim))
		}
		literal, err := rule.Decode(claim)
		if err != nil {
			return failure.Newf(failure.Forbidden, "The caller's %q claim %v.", name, err)
		}
		literals[i] = pgtype.Text{String: literal, Valid: true}
	}
	return nil
}

// Claim returns a claim's JSON, or nil when it is missing, null or empty.
// A name with dots that is no claim by itself is a path into nested claims.
func Claim(claims []byte, name string) []byte {
	value := rawjson.Member(claims, name)
	if value == nil && strings.Contains(name, ".") {
		value = claims
		for step := range strings.SplitSeq(name, ".") {
			value = rawjson.Member(value, step)
		}
	}
	if rawjson.Is(value, 'n') || string(value) == `""` {
		return nil
	}
	return value
}

// collect puts each argument at its parameter's place, and reports those that have none.
func (d *Decoder) collect(values [][]byte, arguments []byte) (problems []string) {
	for name, value := range rawjson.Members(arguments) {
		i := slices.IndexFunc(d.rules, func(rule *Rule) bool { return rule.param.Name == string(name) && rule.param.Claim == "" })
		switch {
		case i >= 0 && values[i] == nil:
			values[i] = value
		case i < 0 && string(name) == hostArgument, len(problems) >= mostUnknownNamed:
		case i >= 0:
			problems = append(problems, fmt.Sprintf("%q was sent twice", name))
		case len(d.offered) == 0:
			problems = append(problems, fmt.Sprintf("%.64q is not an argument: this tool takes none", name))
		default:
			problems = append(problems, fmt.Sprintf("%.64q is not an argument: %s", name, diag.Suggest(string(name), d.offered)))
		}
	}
	return problems
}

func (d *Decoder) decodeOne(rule *Rule, value []byte) (pgtype.Text, error) {
	param := rule.param
	switch {
	case param.Optional && d.meansAbsent(param, value):
		return rule.fallback, nil
	case value == nil || rawjson.Is(value, 'n') && !param.Type.IsJSON():
		return pgtype.Text{}, errors.New("is required: send " + rule.expected())
	}
	literal, err := rule.Decode(value)
	return pgtype.Text{String: literal, Valid: true}, err
}

// meansAbsent forgives the ways in which models leave an argument out, except in a write, where a lost filter does harm.
func (d *Decoder) meansAbsent(param *contract.Param, value []byte) bool {
	switch string(value) {
	case "", "null":
		return true
	case `""`:
		return d.readOnly
	case `"null"`:
		return d.readOnly && !param.Type.IsText() && !slices.Contains(param.Type.Labels, "null")
	}
	return false
}

func sentences(problems []string) string {
	for i, problem := range problems {
		if !strings.HasSuffix(problem, "?") {
			problems[i] += "."
		}
	}
	return strings.Join(problems, " ")
}
