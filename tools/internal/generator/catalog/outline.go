package catalog

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/sqltext"
)

// Outline is the schema as plain CREATE statements, for sqlc to read in place of the migrations.
// sqlc orders migrations as text and cannot see inside DO blocks, and pg_dump's text varies by version.
func (c *Catalog) Outline() string {
	var schemas, types, tables []string
	for _, name := range c.Schemas {
		if name != "public" {
			schemas = append(schemas, "CREATE SCHEMA "+quoted(name)+";")
		}
	}
	for _, t := range c.Types {
		if isOutlinedEnum(t) {
			labels := make([]string, len(t.Labels))
			for i, label := range t.Labels {
				labels[i] = sqltext.Literal(label)
			}
			types = append(types, fmt.Sprintf("CREATE TYPE %s AS ENUM (%s);", quoted(t.Schema, t.Name), strings.Join(labels, ", ")))
		}
	}
	for _, relation := range c.Relations {
		if relation.IsQueryable() {
			tables = append(tables, c.outlineTable(relation))
		}
	}
	slices.Sort(types)
	slices.Sort(tables)
	return strings.Join(slices.Concat(schemas, types, tables, c.outlineFunctions()), "\n") + "\n"
}

func quoted(parts ...string) string {
	for i, part := range parts {
		parts[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
	}
	return strings.Join(parts, ".")
}

var (
	goSafeName  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	goSafeLabel = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9 _:/.-]*$`)
)

// sqlc writes an enum's labels into Go source without escaping them, so it is told of the harmless ones only.
func isOutlinedEnum(t *Type) bool {
	return t.Kind == "e" && t.Users() && len(t.Labels) > 0 && goSafeName.MatchString(t.Schema+t.Name) &&
		!slices.ContainsFunc(t.Labels, func(label string) bool { return !goSafeLabel.MatchString(label) })
}

func (c *Catalog) outlineTable(relation *Relation) string {
	columns := make([]string, len(relation.Columns))
	for i, column := range relation.Columns {
		if columns[i] = quoted(column.Name) + " " + c.outlineType(column.Type); column.NotNull {
			columns[i] += " NOT NULL"
		}
	}
	return fmt.Sprintf("CREATE TABLE %s (%s);", quoted(relation.Schema, relation.Name), strings.Join(columns, ", "))
}

func (c *Catalog) outlineType(oid uint32) string {
	switch t := c.Types[oid]; {
	case t.Kind == "d":
		return c.outlineType(t.Base)
	case t.Element != 0:
		return c.outlineType(t.Element) + "[]"
	case t.Schema == "pg_catalog":
		return sqltext.Identifier(t.Name)
	case isOutlinedEnum(t) && t.Schema == "public":
		return quoted(t.Name)
	case isOutlinedEnum(t):
		return quoted(t.Schema, t.Name)
	}
	return "text"
}

// outlineFunctions declares only result columns, which sqlc needs to expand a * over a function.
// It takes every type from the database.
func (c *Catalog) outlineFunctions() []string {
	statements := map[string]string{}
	for _, routine := range c.Routines {
		if !routine.Users() || routine.Procedure {
			continue
		}
		outputs := slices.Clone(routine.Outputs)
		if returned := c.Types[routine.Returns]; returned.Kind == "c" {
			outputs = nil
			for _, column := range c.Relations[returned.Relation].Columns {
				outputs = append(outputs, column.Name)
			}
		}
		signature := "() RETURNS text"
		if len(outputs) > 0 && !slices.Contains(outputs, "") {
			for i, output := range outputs {
				outputs[i] = "OUT " + quoted(output) + " text"
			}
			signature = "(" + strings.Join(outputs, ", ") + ")"
		}
		// Of several with one name, sqlc looks at the first alone. max makes the choice a stable one.
		name := quoted(routine.Schema, routine.Name)
		statements[name] = max(statements[name], "CREATE FUNCTION "+name+signature+" LANGUAGE sql AS '';")
	}
	return slices.Sorted(maps.Values(statements))
}
