package pgvalue

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// checkContainer: whatever is accepted is valid JSON and, where every item is text, goes back to the same value.
func checkContainer(t *testing.T, ofText, mixed Type, literal string) {
	t.Helper()
	// PostgreSQL sends nothing else.
	if !utf8.ValidString(literal) || strings.Contains(literal, "\x00") {
		return
	}
	if value, err := mixed.Codec().Append(nil, []byte(literal)); err == nil {
		require.True(t, json.Valid(value), "%s", value)
	}
	codec := ofText.Codec()
	value, err := codec.Append(nil, []byte(literal))
	if err != nil {
		return
	}
	require.True(t, json.Valid(value), "%s", value)
	if again, err := codec.Decode(value); err == nil {
		same, err := codec.Append(nil, []byte(again))
		require.NoError(t, err)
		require.Equal(t, string(value), string(same))
	}
}

func fields(typeNames ...string) (list []Field) {
	for i, name := range typeNames {
		list = append(list, Field{Name: string(rune('a' + i)), Type: Type{Name: name}})
	}
	return list
}

func FuzzArray(f *testing.F) {
	for _, seed := range []string{`{}`, `{a,NULL,"NULL","b\"\\"}`, `{{1,2},{3,4}}`, `[0:1]={a,b}`, `{"(1.5,\"1 day -00:00:01\",\"{t,f}\")"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, literal string) {
		checkContainer(t, Type{Name: "text[]"}, Type{Name: "r[]", Fields: fields("numeric", "interval", "bool[]")}, literal)
	})
}

func FuzzComposite(f *testing.F) {
	for _, seed := range []string{`(,)`, `("","{""a\\""b"",NULL}")`, `(1e+20,"2024-02-29 01:02:03+00 BC","{""a"": 1}","\\x00ff")`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, literal string) {
		checkContainer(t, Type{Name: "r", Fields: fields("text", "text[]")}, Type{Name: "r", Fields: fields("float8", "timestamptz", "jsonb", "bytea")}, literal)
	})
}
