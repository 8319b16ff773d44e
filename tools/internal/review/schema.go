package review

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

type schema struct {
	Type                                                       json.RawMessage
	Enum                                                       []json.RawMessage
	Minimum, Maximum, MinLength, MaxLength, MinItems, MaxItems json.Number
	Pattern                                                    string
	Items                                                      *schema
	Properties                                                 map[string]schema
	Required                                                   []string
}

// parseSchema cannot fail on a manifest that was read as JSON and that sqlcarte wrote.
func parseSchema(text json.RawMessage) (parsed schema) {
	_ = json.Unmarshal(text, &parsed)
	return parsed
}

func (s schema) row(kind contract.Kind) schema {
	if rows := s.Properties["rows"].Items; kind == contract.Many && rows != nil {
		return *rows
	}
	return s
}

func (s schema) types() (names []string) {
	if rawjson.Is(s.Type, '"') {
		return []string{rawjson.Text(s.Type)}
	}
	_ = json.Unmarshal(s.Type, &names)
	return names
}

func (c *comparison) arguments(prefix string, old, current schema) {
	for _, name := range slices.Sorted(maps.Keys(old.Properties)) {
		after, kept := current.Properties[name]
		c.when(!kept, Breaking, "the argument %s was removed", prefix+name)
		c.when(kept && slices.Contains(current.Required, name) && !slices.Contains(old.Required, name), Breaking, "the argument %s is now required", prefix+name)
		if kept {
			c.argument(prefix+name, old.Properties[name], after)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(current.Properties)) {
		_, known := old.Properties[name]
		c.when(!known && slices.Contains(current.Required, name), Breaking, "a new required argument, %s", prefix+name)
		c.when(!known && !slices.Contains(current.Required, name), Compatible, "a new optional argument, %s", prefix+name)
	}
}

func (c *comparison) argument(name string, old, current schema) {
	if !slices.Equal(old.types(), current.types()) {
		c.when(true, Breaking, "the argument %s was retyped from JSON %s to %s", name, old.Type, current.Type)
		return
	}
	for _, bound := range []struct {
		name         string
		old, current json.Number
		tighter      int
	}{
		{"minimum", old.Minimum, current.Minimum, 1}, {"maximum", old.Maximum, current.Maximum, -1},
		{"minLength", old.MinLength, current.MinLength, 1}, {"maxLength", old.MaxLength, current.MaxLength, -1},
		{"minItems", old.MinItems, current.MinItems, 1}, {"maxItems", old.MaxItems, current.MaxItems, -1},
	} {
		before, wasBound := pgvalue.ParseDecimal(string(bound.old))
		after, isBound := pgvalue.ParseDecimal(string(bound.current))
		c.when(isBound && (!wasBound || after.Compare(before) == bound.tighter), Breaking, "the argument %s has tighter bounds: %s %s", name, bound.name, bound.current)
	}
	c.when(current.Pattern != "" && current.Pattern != old.Pattern, Breaking, "the argument %s must now match %s", name, current.Pattern)
	c.when(old.Enum == nil && current.Enum != nil, Breaking, "the argument %s now takes only listed values", name)
	for _, choice := range old.Enum {
		kept := current.Enum == nil || slices.ContainsFunc(current.Enum, func(other json.RawMessage) bool { return string(other) == string(choice) })
		c.when(!kept, Breaking, "the argument %s no longer takes %s", name, choice)
	}
	if old.Items != nil && current.Items != nil {
		c.argument(name+"[]", *old.Items, *current.Items)
	}
	c.arguments(name+".", old, current)
}

func (c *comparison) columns(prefix string, old, current schema) {
	for _, name := range slices.Sorted(maps.Keys(old.Properties)) {
		before := old.Properties[name]
		after, kept := current.Properties[name]
		if c.when(!kept, Breaking, "the column %s was removed", prefix+name); !kept {
			continue
		}
		c.when(before.Type != nil && !slices.Contains(before.types(), "null") && slices.Contains(after.types(), "null"), Breaking, "the column %s can now be null", prefix+name)
		if before.Items != nil && after.Items != nil {
			before, after = *before.Items, *after.Items
		}
		c.columns(prefix+name+".", before, after)
	}
	for _, name := range slices.Sorted(maps.Keys(current.Properties)) {
		_, known := old.Properties[name]
		c.when(!known, Compatible, "a new column, %s", prefix+name)
	}
}
