package arguments

import (
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// SetValues converts a parameter's Default, Example and Enum from the text that a person wrote to the JSON
// that its schema shows. What does not fit the type stays a string, for NewRule to refuse.
func SetValues(param *contract.Param, fallback, example *string, choices []string) {
	if fallback != nil {
		param.Optional, param.Default = true, asJSON(param.Type, *fallback, param.AsString)
	}
	if example != nil {
		param.Example = asJSON(param.Type, *example, param.AsString)
	}
	item := param.Type
	item.Name = strings.TrimSuffix(item.Name, "[]")
	for _, choice := range choices {
		param.Enum = append(param.Enum, asJSON(item, choice, param.AsString))
	}
}

func asJSON(valueType pgvalue.Type, text string, asString bool) string {
	codec, quoted := valueType.Codec(), rawjson.Quote(text)
	switch schema := codec.Input(); {
	case schema.Is("array") || schema.Is("object"):
		// Both PostgreSQL's '{a,b}' and JSON's '["a","b"]' will do.
		if converted, err := codec.Append(nil, []byte(text)); err == nil {
			return string(converted)
		}
		if value, err := rawjson.Check([]byte(text)); err == nil {
			return string(rawjson.AppendCompact(nil, value))
		}
	case !schema.Is("string") && !asString:
		if literal, err := codec.Decode(quoted); err == nil {
			if converted, err := codec.Append(nil, []byte(literal)); err == nil {
				return string(converted)
			}
		}
	}
	return string(quoted)
}
