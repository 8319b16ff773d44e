package arguments

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

func FuzzDecode(f *testing.F) {
	params := []contract.Param{
		{Name: "user", Type: pgvalue.Type{Name: "text"}, Claim: "sub"},
		{Name: "bounded", Type: pgvalue.Type{Name: "text[]"}, Optional: true, Max: "3", Pattern: "^a"},
		{Name: "row", Type: pgvalue.Type{Name: "r[]", Fields: []pgvalue.Field{{Name: "a", Type: pgvalue.Type{Name: "json[]"}}}}, Optional: true},
	}
	for name, value := range map[string]string{
		"bool": `"true"`, "int2": "5.0", "int8": `"-9223372036854775808"`, "numeric(4,2)": "1e1", "float4": `"NaN"`, "varchar(3)": `"\ud83d\ude00"`,
		"date": `"0044-03-15 BC"`, "timetz": `"24:00:00+02"`, "timestamptz": `"2024-02-29T01:02:03.5Z"`, "interval": `"P1DT2.5S"`, "jsonb": `"{\"a\":1}"`,
		"bytea": `"aGk="`, "int4[]": `"[[1,null],[2,3]]"`, "tstzrange": `"[2024-01-01,)"`, "uuid": "null", "money": `"1.50"`,
	} {
		params = append(params, contract.Param{Name: name, Type: pgvalue.Type{Name: name}, Optional: true})
		f.Add([]byte(fmt.Sprintf(`{%q:%s}`, name, value)))
	}
	f.Add([]byte(`{"user":"bob","bounded":["a",["b"]],"row":[{"a":[{"b":"\\"}]},null]}`))
	decoder, err := NewDecoder(params, true)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text []byte) {
		arguments, err := rawjson.Check(text)
		if err != nil {
			return
		}
		values, err := decoder.Decode(arguments, []byte(`{"sub":"alice"}`))
		if err != nil {
			require.Equal(t, failure.InvalidArguments, failure.From(err).Code)
			require.True(t, utf8.ValidString(err.Error()), "%q", err)
			return
		}
		require.Equal(t, "alice", values[0].String)
		for _, value := range values {
			require.True(t, utf8.ValidString(value.String) && !strings.Contains(value.String, "\x00"), "%q", value.String)
		}
	})
}
