package pgvalue

import (
	"slices"
	"strconv"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// Schema is the part of JSON Schema that every MCP client accepts. Fields of type []byte hold JSON.
type Schema struct {
	Types       []string
	Description string
	Enum        [][]byte
	Default     []byte
	Minimum     string
	Maximum     string
	MinLength   string
	MaxLength   string
	MinItems    string
	MaxItems    string
	Pattern     string
	Items       *Schema
	AnyOf       []Schema
	Properties  []Property
	Required    []string
}

// Property is one member of an object's schema.
type Property struct {
	Name   string
	Schema Schema
}

// Of is the schema of a value with one of these JSON types.
func Of(types ...string) Schema { return Schema{Types: types} }

// Is reports whether the schema admits that JSON type.
func (s Schema) Is(jsonType string) bool { return slices.Contains(s.Types, jsonType) }

// OrNull returns the schema with null admitted.
func (s Schema) OrNull() Schema {
	if len(s.Types) > 0 {
		s.Types = append(slices.Clone(s.Types), "null")
	}
	if s.Enum != nil {
		s.Enum = append(slices.Clone(s.Enum), []byte("null"))
	}
	return s
}

// Described returns the schema with a sentence put before its description.
func (s Schema) Described(sentence string) Schema {
	if sentence != "" && s.Description != "" {
		sentence += " "
	}
	s.Description = sentence + s.Description
	return s
}

// JSON renders the schema with its properties in order, which a map would lose.
func (s Schema) JSON() []byte { return s.appendTo(make([]byte, 0, 256)) }

func (s Schema) appendTo(dst []byte) []byte {
	dst = append(dst, '{')
	key := func(name string) {
		if dst[len(dst)-1] != '{' {
			dst = append(dst, ',')
		}
		dst = append(rawjson.AppendText(dst, name), ':')
	}
	if len(s.Types) == 1 {
		key("type")
		dst = rawjson.AppendText(dst, s.Types[0])
	} else if len(s.Types) > 1 {
		key("type")
		dst = appendList(dst, s.Types, rawjson.AppendText)
	}
	for _, text := range [...][2]string{{"description", s.Description}, {"pattern", s.Pattern}} {
		if text[1] != "" {
			key(text[0])
			dst = rawjson.AppendText(dst, text[1])
		}
	}
	if s.Enum != nil {
		key("enum")
		dst = appendList(dst, s.Enum, func(dst, value []byte) []byte { return append(dst, value...) })
	}
	for _, value := range [...][2]string{
		{"default", string(s.Default)}, {"minimum", s.Minimum}, {"maximum", s.Maximum},
		{"minLength", s.MinLength}, {"maxLength", s.MaxLength}, {"minItems", s.MinItems}, {"maxItems", s.MaxItems},
	} {
		if value[1] != "" {
			key(value[0])
			dst = append(dst, value[1]...)
		}
	}
	if s.Items != nil {
		key("items")
		dst = s.Items.appendTo(dst)
	}
	if s.AnyOf != nil {
		key("anyOf")
		dst = appendList(dst, s.AnyOf, func(dst []byte, choice Schema) []byte { return choice.appendTo(dst) })
	}
	if s.Is("object") {
		key("properties")
		dst = append(dst, '{')
		for _, property := range s.Properties {
			key(property.Name)
			dst = property.Schema.appendTo(dst)
		}
		dst = append(dst, '}')
	}
	if len(s.Required) > 0 {
		key("required")
		dst = appendList(dst, s.Required, rawjson.AppendText)
	}
	return append(dst, '}')
}

func appendList[T any](dst []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(dst, item)
	}
	return append(dst, ']')
}

func example(value string) string { return "Example: " + value }

func itoa(n int64) string { return strconv.FormatInt(n, 10) }
