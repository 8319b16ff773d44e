package contract

import (
	"cmp"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// InputSchema is the schema of a tool's arguments.
func InputSchema(params []Param) pgvalue.Schema {
	schema := pgvalue.Of("object")
	for i := range params {
		param := &params[i]
		if param.Claim != "" {
			continue
		}
		schema.Properties = append(schema.Properties, pgvalue.Property{Name: param.Name, Schema: paramSchema(param)})
		if !param.Optional {
			schema.Required = append(schema.Required, param.Name)
		}
	}
	return schema
}

func paramSchema(param *Param) pgvalue.Schema {
	schema := param.Type.Codec().Input()
	bound := func(lower, upper *string) { *lower, *upper = cmp.Or(param.Min, *lower), cmp.Or(param.Max, *upper) }
	// The options that speak of a value apply to each item of an array.
	value := &schema
	switch {
	case schema.Is("array"):
		bound(&schema.MinItems, &schema.MaxItems)
		value = schema.Items
	case schema.Is("string"):
		bound(&schema.MinLength, &schema.MaxLength)
	default:
		bound(&schema.Minimum, &schema.Maximum)
	}
	if param.AsString {
		*value = pgvalue.Of("string").Described("An integer" + rangeInWords(*value) + ", written as a string.")
	}
	if param.Enum != nil {
		value.Enum = nil
		for _, choice := range param.Enum {
			value.Enum = append(value.Enum, []byte(choice))
		}
	}
	value.Pattern = param.Pattern
	schema.Default = []byte(param.Default)
	if param.Example != "" {
		hint, _, _ := strings.Cut(schema.Description, "Example: ")
		schema.Description = strings.TrimSpace(strings.TrimSpace(hint) + " Example: " + rawjson.Text([]byte(param.Example)))
	}
	return schema.Described(param.Description)
}

func rangeInWords(schema pgvalue.Schema) string {
	words := ""
	if schema.Minimum != "" {
		words += " from " + schema.Minimum
	}
	if schema.Maximum != "" {
		words += " up to " + schema.Maximum
	}
	return words
}

// OutputSchema is the schema that every result of the query satisfies.
func OutputSchema(query *Query) pgvalue.Schema {
	schema := pgvalue.Of("object")
	switch query.Kind {
	case One:
		return rowSchema(query.Columns)
	case Exec:
		count := pgvalue.Of("integer")
		if query.Uncounted {
			count.Description = "Says nothing about what changed: the database does not count this tool's changes."
		}
		schema.Properties = []pgvalue.Property{{Name: "rows_affected", Schema: count}}
		schema.Required = []string{"rows_affected"}
	case Many:
		rows, row := pgvalue.Of("array"), rowSchema(query.Columns)
		rows.Items = &row
		schema.Properties = []pgvalue.Property{
			{Name: "rows", Schema: rows},
			{Name: "row_count", Schema: pgvalue.Of("integer")},
			{Name: "truncated", Schema: pgvalue.Of("boolean")},
			{Name: "message", Schema: pgvalue.Of("string")},
		}
		schema.Required = []string{"rows", "row_count", "truncated"}
	}
	return schema
}

func rowSchema(columns []Column) pgvalue.Schema {
	row := pgvalue.Of("object")
	for _, column := range columns {
		var schema pgvalue.Schema
		switch {
		case column.Embedded != nil:
			schema = rowSchema(column.Embedded)
		case column.NotNull:
			schema = column.Type.Codec().Output()
		default:
			schema = column.Type.Codec().Output().OrNull()
		}
		row.Properties = append(row.Properties, pgvalue.Property{Name: column.Name, Schema: schema.Described(column.Description)})
		row.Required = append(row.Required, column.Name)
	}
	return row
}
