package rawjson

import (
	"encoding/json"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{` {"a" : [1, {"b\"}": null}], "\u0061": "x"} `, `[ "]", 1e3 ,[]]`, "plain text, then \"\\\x01\x1f#]\x7fé and more"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if !utf8.Valid(text) {
			return
		}
		var unquoted string
		require.NoError(t, json.Unmarshal(AppendString(nil, text), &unquoted))
		require.Equal(t, string(text), unquoted)

		value, err := Check(text)
		if compact := AppendCompact(nil, value); err == nil {
			require.Equal(t, string(AppendString(nil, compact)), string(AppendJSONText(nil, compact)))
		}
		var members map[string]json.RawMessage
		var elements []json.RawMessage
		if err == nil && Is(value, '{') {
			require.NoError(t, json.Unmarshal(value, &members))
		} else if err == nil && Is(value, '[') {
			require.NoError(t, json.Unmarshal(value, &elements))
			require.Len(t, slices.Collect(Elements(value)), len(elements))
		}
		for name, member := range members {
			require.Equal(t, string(member), string(Member(value, name)))
		}
	})
}
