package sqlc

import (
	"errors"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// compiledMethod is what sqlc's Go says about one query.
type compiledMethod struct {
	sql          string
	fields       []string
	returnsValue bool
}

type noImports struct{}

func (noImports) Import(path string) (*types.Package, error) {
	return nil, types.Error{Msg: path, Fset: token.NewFileSet()}
}

// readOutput type-checks sqlc's package without its imports, which is enough to find names that clash.
func readOutput(files map[string][]byte) (methods map[string]compiledMethod, problem string) {
	positions := token.NewFileSet()
	var parsed []*ast.File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := parser.ParseFile(positions, name, files[name], parser.SkipObjectResolution)
		if err != nil {
			return nil, "it wrote Go that does not parse"
		}
		parsed = append(parsed, file)
	}
	config := types.Config{Importer: noImports{}, IgnoreFuncBodies: true, Error: func(err error) {
		if found, _ := errors.AsType[types.Error](err); strings.Contains(found.Msg, "redeclared") || strings.Contains(found.Msg, "already declared") {
			problem = "it wrote Go in which " + found.Msg
		}
	}}
	pkg, _ := config.Check("db", positions, parsed, nil)
	if problem != "" {
		return nil, problem
	}
	methods = map[string]compiledMethod{}
	for method := range pkg.Scope().Lookup("Queries").Type().(*types.Named).Methods() {
		if compiled, ok := readMethod(pkg, method); ok {
			methods[method.Name()] = compiled
		}
	}
	return methods, ""
}

func readMethod(pkg *types.Package, method *types.Func) (compiled compiledMethod, ok bool) {
	name := method.Name()
	sql, ok := pkg.Scope().Lookup(strings.ToLower(name[:1]) + name[1:]).(*types.Const)
	if !ok {
		// With emit_exported_queries.
		if sql, ok = pkg.Scope().Lookup(name).(*types.Const); !ok {
			return compiled, false
		}
	}
	compiled = compiledMethod{sql: constant.StringVal(sql.Val()), returnsValue: method.Signature().Results().Len() > 1}
	if params := method.Signature().Params(); params.Len() > 1 {
		fields, isStruct := params.At(1).Type().Underlying().(*types.Struct)
		if !isStruct {
			return compiled, false
		}
		for field := range fields.Fields() {
			if compiled.fields = append(compiled.fields, field.Name()); !field.Exported() {
				return compiled, false
			}
		}
	}
	return compiled, true
}
