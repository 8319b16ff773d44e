package tooltest

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// appendJSON converts by the text of each value, so that no digit is lost and a date stays as written.
// As an argument, a number goes as a client should send it: in quotes when it is too long for JSON.
func appendJSON(dst []byte, node *yaml.Node, asArgument bool) []byte {
	var parts []string
	switch node = resolve(node); {
	case node.Kind == yaml.MappingNode:
		var members map[string]yaml.Node
		_ = node.Decode(&members)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			parts = append(parts, string(appendJSON(append(rawjson.Quote(name), ':'), new(members[name]), asArgument)))
		}
		return append(dst, "{"+strings.Join(parts, ",")+"}"...)
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, string(appendJSON(nil, item, asArgument)))
		}
		return append(dst, "["+strings.Join(parts, ",")+"]"...)
	case node.ShortTag() == "!!null":
		return append(dst, "null"...)
	case node.ShortTag() == "!!bool":
		return append(dst, strings.ToLower(node.Value)...)
	}
	number, err := rawjson.Check([]byte(node.Value))
	if err != nil || !rawjson.IsNumber(number) || node.Style != 0 {
		return rawjson.AppendText(dst, node.Value)
	}
	if exact, err := (pgvalue.Type{Name: "numeric"}).Codec().Append(dst, number); asArgument && err == nil {
		return exact
	}
	return append(dst, number...)
}
