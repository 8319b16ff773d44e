// Package sqlc runs the real sqlc, and checks that each statement it compiled still means what the DBA wrote.
//
// sqlc is given a tidied copy of each query, never the DBA's file, because it drops or misreads several
// ordinary ways of writing SQL in silence. A query that it gets wrong even so is given again in a plainer form.
package sqlc

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/annotate"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/describe"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqlcconfig"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// Compiler holds what every run of sqlc needs.
type Compiler struct {
	Program     string
	Config      *sqlcconfig.Config
	Schema      string
	DatabaseURL string
	Describer   *describe.Describer
}

// Method is sqlc's Go method for one query.
type Method struct {
	*describe.Statement
	// GoName is the method's name, and File the stem of the file that holds it.
	GoName, File string
	// Fields are those of its parameter struct, in the order of the contract's Params.
	Fields       []string
	ReturnsValue bool

	form form
	// order maps sqlc's parameter numbers to the statement's, both from 0.
	order []int
}

// Compile returns the Go files for gen/db, and the methods of the statements that sqlc could compile.
func (c *Compiler) Compile(ctx context.Context, statements []*describe.Statement) (map[string][]byte, []*Method, error) {
	methods := newMethods(statements)
	for len(methods) > 0 {
		files, faults, err := c.attempt(ctx, methods)
		if err != nil {
			return nil, nil, err
		}
		if len(faults) == 0 {
			for _, method := range methods {
				method.adoptOrder()
			}
			return files, methods, nil
		}
		for method, cause := range faults {
			if method.form++; method.form == hopeless {
				method.refuse(cause)
			}
		}
		methods = slices.DeleteFunc(methods, func(method *Method) bool { return method.form == hopeless })
	}
	return nil, nil, nil
}

// attempt runs sqlc, and returns what is wrong with each method that needs a plainer form.
func (c *Compiler) attempt(ctx context.Context, methods []*Method) (map[string][]byte, map[*Method]string, error) {
	files, faults, unplaced, err := c.run(ctx, methods)
	if err != nil || len(faults) > 0 {
		return nil, faults, err
	}
	var compiled map[string]compiledMethod
	if unplaced == "" {
		compiled, unplaced = readOutput(files)
	}
	if unplaced != "" {
		faults, err = c.bisect(ctx, methods, unplaced)
		return nil, faults, err
	}
	for _, method := range methods {
		if !c.verify(ctx, method, compiled[method.GoName]) {
			faults[method] = "it changed the statement's meaning"
		}
	}
	return files, faults, nil
}

// bisect finds the queries behind a failure that names none: a crash, or Go that would not compile.
func (c *Compiler) bisect(ctx context.Context, methods []*Method, cause string) (map[*Method]string, error) {
	faults := map[*Method]string{}
	if len(methods) > 1 {
		for half := range slices.Chunk(methods, (len(methods)+1)/2) {
			_, found, err := c.attempt(ctx, half)
			if err != nil {
				return nil, err
			}
			maps.Copy(faults, found)
		}
	}
	if len(faults) == 0 {
		for _, method := range methods {
			faults[method] = cause
		}
	}
	return faults, nil
}

// verify compares sqlc's statement with the DBA's, token by token or else by PostgreSQL's analysis of both.
func (c *Compiler) verify(ctx context.Context, method *Method, compiled compiledMethod) bool {
	theirs := sqltext.Code(sqltext.Lex(compiled.sql))
	ours := sqltext.Code(sqltext.Lex(annotate.Render(method.Pieces)))
	order, ok := matchParameters(theirs, ours, len(method.Contract.Params))
	if !ok || len(compiled.fields) != len(order) {
		return false
	}
	method.order, method.Fields, method.ReturnsValue = order, compiled.fields, compiled.returnsValue
	var renumbered strings.Builder
	end := 0
	for i, token := range theirs {
		if token.Kind == sqltext.Parameter {
			theirs[i].Text = fmt.Sprintf("$%d", order[parameterIndex(token)]+1)
			renumbered.WriteString(compiled.sql[end:token.Start] + theirs[i].Text)
			end = token.End()
		}
	}
	return slices.EqualFunc(theirs, ours, func(a, b sqltext.Token) bool { return a.Text == b.Text }) && !method.spelledOut() ||
		c.Describer.Means(ctx, method.Statement, renumbered.String()+compiled.sql[end:])
}

// spelledOut reports whether the pieces differ from the body, which PostgreSQL must then confirm to be the same.
func (m *Method) spelledOut() bool { return annotate.Render(m.Pieces) != m.Body.SQL() }

func parameterIndex(token sqltext.Token) (index int) {
	_, _ = fmt.Sscanf(token.Text, "$%d", &index)
	return index - 1
}

// matchParameters pairs parameters by their places in the text, because sqlc numbers them in another order.
func matchParameters(theirs, ours []sqltext.Token, count int) (order []int, ok bool) {
	notParameter := func(token sqltext.Token) bool { return token.Kind != sqltext.Parameter }
	theirs, ours = slices.DeleteFunc(slices.Clone(theirs), notParameter), slices.DeleteFunc(slices.Clone(ours), notParameter)
	if len(theirs) != len(ours) {
		return nil, false
	}
	order = slices.Repeat([]int{-1}, count)
	for i := range theirs {
		their, our := parameterIndex(theirs[i]), parameterIndex(ours[i])
		if their < 0 || their >= count || order[their] != our && (order[their] >= 0 || slices.Contains(order, our)) {
			return nil, false
		}
		order[their] = our
	}
	return order, true
}

func (m *Method) adoptOrder() {
	var params []contract.Param
	for _, index := range m.order {
		params = append(params, m.Contract.Params[index])
	}
	m.Contract.Params = params
}

func (m *Method) refuse(cause string) {
	for i, piece := range m.Pieces {
		startsValue := i > 0 && m.Pieces[i-1].Is("select", "distinct", "returning", ",", ".", "(", "where", "=")
		switch {
		case piece.Is("*") && startsValue && !m.Pieces[i-1].Is("("):
			m.Report.Add(piece.At, "sqlc cannot expand this *", "list the columns instead")
		case piece.Is("table"):
			m.Report.Add(piece.At, "sqlc cannot read TABLE", "write SELECT * FROM")
		case piece.Is("@") && startsValue:
			m.Report.Add(piece.At, "sqlc takes this @ for a parameter", "write abs(…)")
		default:
			continue
		}
		return
	}
	m.Report.Add(m.Name, "PostgreSQL accepts this statement, but sqlc does not: "+cause, "move the SQL into a view or a function in a migration, and select from that")
}
