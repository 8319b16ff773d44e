package catalog

import (
	"errors"
	"fmt"

	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
)

// ErrRecord means that a value is a row of no named type, whose fields PostgreSQL does not describe.
var ErrRecord = errors.New("an anonymous record")

// Type describes a type in the terms of package pgvalue, with each domain replaced by its base.
func (c *Catalog) Type(oid uint32, modifier int32) (pgvalue.Type, error) {
	t := c.Types[oid]
	switch {
	case t == nil:
		return pgvalue.Type{}, fmt.Errorf("the catalog has no type %d", oid)
	case t.Kind == "d":
		return c.Type(t.Base, t.Modifier)
	case t.Element != 0:
		array, err := c.Type(t.Element, modifier)
		if array.Name += "[]"; t.Delimiter != "," {
			array.Delimiter = t.Delimiter
		}
		return array, err
	case t.Kind == "p" && t.Name == "record":
		return pgvalue.Type{}, ErrRecord
	case t.Kind == "c":
		return c.composite(t)
	case t.Schema == "pg_catalog":
		return pgvalue.Type{Name: pgvalue.WithModifier(t.Name, modifier)}, nil
	}
	return pgvalue.Type{Name: t.Qualified(), Labels: t.Labels}, nil
}

func (c *Catalog) composite(t *Type) (pgvalue.Type, error) {
	described := pgvalue.Type{Name: t.Qualified()}
	for _, column := range c.Relations[t.Relation].Columns {
		field, err := c.Type(column.Type, column.Modifier)
		if err != nil {
			return described, err
		}
		described.Fields = append(described.Fields, pgvalue.Field{Name: column.Name, Description: c.Comment(column), Type: field})
	}
	return described, nil
}

// Comment is a column's comment, or else its type's.
func (c *Catalog) Comment(column *Column) string {
	if column.Comment != "" {
		return column.Comment
	}
	return c.TypeComment(column.Type)
}

// TypeComment is the comment on one of the user's own types.
func (c *Catalog) TypeComment(oid uint32) string {
	if t := c.Types[oid]; t != nil && t.Users() {
		return t.Comment
	}
	return ""
}
