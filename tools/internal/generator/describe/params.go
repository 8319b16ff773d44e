package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sqlcarte/sqlcarte/tools/internal/arguments"
	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/annotate"
	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
)

var portableName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

func (d *Describer) deriveParams(ctx context.Context, s *Statement) {
	uses := d.findUses(s)
	d.nameNumbered(s, uses)
	for i, parameter := range s.Body.Parameters {
		oid, use := s.description.ParamOIDs[i], uses[i]
		param := contract.Param{Name: parameter.Name, Optional: parameter.Nullable, Description: d.catalog.TypeComment(oid)}
		var err error
		if param.Type, err = d.catalog.Type(oid, -1); err != nil {
			s.Report.Add(parameter.At, "this parameter is "+err.Error()+", whose fields are unknown", "cast it to a named type, or pass each field by itself")
			param.Type = pgvalue.Type{Name: "text"}
		}
		if narrow, err := d.catalog.Type(use.narrowTo, use.modifier); err == nil {
			param.Type = narrowed(param.Type, narrow)
		}
		if use.column != nil {
			param.Description = cmp.Or(d.catalog.Comment(use.column), param.Description)
		}
		d.applyTags(ctx, s, &param, i)
		if use.stored != nil && use.stored.NotNull && param.Optional && param.Default == "" && param.Claim == "" {
			s.Report.Warn(parameter.At, fmt.Sprintf("%q is optional, but the column %s is NOT NULL", param.Name, use.stored.Name),
				"write sqlc.arg, give it a default, or wrap it in COALESCE")
		}
		if param.Claim == "" && param.Name != "" && !portableName.MatchString(param.Name) {
			s.Report.Warn(parameter.At, fmt.Sprintf("some model APIs refuse an argument named %q", param.Name), "use at most 64 ASCII letters, digits, _ and -")
		}
		s.Contract.Params = append(s.Contract.Params, param)
	}
	d.checkTagNames(s)
}

// narrowed gives a parameter the length or precision of the type that it is cast to, if that is its own kind.
func narrowed(own, narrow pgvalue.Type) pgvalue.Type {
	element, isArray := strings.CutSuffix(own.Name, "[]")
	narrow.Name = strings.TrimSuffix(narrow.Name, "[]")
	if !strings.HasPrefix(narrow.Name, element+"(") && (!narrow.IsText() || element != "text" && element != "varchar") {
		return own
	}
	if own.Name = narrow.Name; isArray {
		own.Name += "[]"
	}
	return own
}

// nameNumbered names each $1 after its column, as sqlc does.
func (d *Describer) nameNumbered(s *Statement, uses []use) {
	d.nameCallArguments(s, uses)
	taken := map[string]int{}
	for i := range s.Body.Parameters {
		parameter, name := &s.Body.Parameters[i], uses[i].name
		if parameter.Name != "" {
			continue
		}
		if uses[i].column != nil {
			name = uses[i].column.Name
		}
		if name == "" {
			s.Report.Add(parameter.At, "nothing gives this parameter a name that a model could understand", "write sqlc.arg(name) for each parameter")
			continue
		}
		parameter.Name = name
		for taken[parameter.Name] > 0 {
			taken[name]++
			parameter.Name = name + "_" + strconv.Itoa(taken[name])
		}
		if taken[parameter.Name]++; parameter.Name != name {
			s.Report.Warn(parameter.At, fmt.Sprintf("this argument is named %q, because %q is taken", parameter.Name, name), "write sqlc.arg(name) to say what each one means")
		}
	}
}

// nameCallArguments names CALL's parameters after the procedure's, when each is a whole argument.
func (d *Describer) nameCallArguments(s *Statement, uses []use) {
	procedures := d.procedures(s)
	if len(procedures) != 1 {
		return
	}
	pieces, position, depth := s.Body.Pieces, 0, 0
	for i, piece := range pieces {
		depth += nesting(piece)
		if depth == 1 && piece.Is(",") {
			position++
		} else if depth == 1 && piece.Parameter > 0 && pieces[i-1].Is("(", ",") && position < len(procedures[0].Inputs) {
			uses[piece.Parameter-1].name = procedures[0].Inputs[position]
		}
	}
}

func refersTo(note annotate.Note, s *Statement, index int) bool {
	return note.Name == s.Body.Parameters[index].Name || note.Name == s.Body.Parameters[index].At.Text()
}

// checkTagNames also runs when PostgreSQL refused the statement, so that one run reports both mistakes.
func (d *Describer) checkTagNames(s *Statement) {
	var names []string
	for _, parameter := range s.Body.Parameters {
		if names = append(names, parameter.Name); parameter.Name == "" {
			return
		}
	}
	check := func(tag string, note annotate.Note) {
		for i := range names {
			if refersTo(note, s, i) {
				return
			}
		}
		s.Report.Add(note.At, fmt.Sprintf("%s names %q, but %s has no such parameter", tag, note.Name, s.Name.Text()), diag.Suggest(note.Name, names))
	}
	for _, param := range s.Params {
		check("@param", param.Note)
	}
	for _, note := range s.Callers {
		check("@caller", note)
	}
}

func (d *Describer) applyTags(ctx context.Context, s *Statement, param *contract.Param, index int) {
	if i := slices.IndexFunc(s.Callers, func(note annotate.Note) bool { return refersTo(note, s, index) }); i >= 0 {
		param.Claim, param.Optional, param.Description = s.Callers[i].Text, false, ""
	}
	i := slices.IndexFunc(s.Params, func(tag annotate.Param) bool { return refersTo(tag.Note, s, index) })
	if i < 0 {
		return
	}
	tag := s.Params[i]
	if param.Claim != "" {
		s.Report.Add(tag.At, fmt.Sprintf("%q comes from the caller, so the model never sees this @param", param.Name), "remove it")
		return
	}
	text := func(option string) string { return strings.Join(tag.Options[option].Values, "") }
	_, hasDefault := tag.Options["default"]
	_, param.AsString = tag.Options["string"]
	param.Description, param.Optional = cmp.Or(tag.Text, param.Description), param.Optional || hasDefault
	param.Min, param.Max, param.Pattern = text("min"), text("max"), text("pattern")
	arguments.SetValues(param, tag.Value("default"), tag.Value("example"), tag.Options["enum"].Values)
	rule, err := arguments.NewRule(param)
	if wrong, ok := errors.AsType[*arguments.OptionError](err); ok {
		s.Report.Add(tag.Options[wrong.Option].At, wrong.Error(), fmt.Sprintf("%q is of type %s", param.Name, param.Type.Name))
		return
	}
	// Only PostgreSQL knows a domain's checks, and the syntax of a range or an extension's type.
	if fallback := rule.Default(); fallback.Valid {
		err := d.conn.ExecParams(ctx, "SELECT $1", [][]byte{[]byte(fallback.String)}, s.description.ParamOIDs[index:index+1], nil, nil).Read().Err
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			s.Report.Add(tag.Options["default"].At, "PostgreSQL refuses this default: "+refusal.Message, "give a value that the parameter's type accepts")
		}
	}
}
