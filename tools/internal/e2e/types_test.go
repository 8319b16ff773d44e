package e2e

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// valueType makes random values in the JSON that a result should have.
type valueType struct {
	sql    string
	random func(*rand.Rand) string
	// likeToJSON is set where PostgreSQL's to_json should agree.
	likeToJSON bool
}

func quote(text string) string { return string(rawjson.Quote(text)) }

func oneOf(values ...string) func(*rand.Rand) string {
	return func(r *rand.Rand) string { return values[r.IntN(len(values))] }
}

func textOf(values ...string) func(*rand.Rand) string {
	return func(r *rand.Rand) string { return quote(oneOf(values...)(r)) }
}

func sometimes(special, usual func(*rand.Rand) string) func(*rand.Rand) string {
	return func(r *rand.Rand) string {
		if r.IntN(4) == 0 {
			return special(r)
		}
		return usual(r)
	}
}

func randomText(r *rand.Rand) string {
	var text strings.Builder
	for range r.IntN(5) {
		text.WriteString(oneOf(`"`, `\`, ",", "{", "}", "(", ")", "NULL", " ", "\n", "\t", "\x01", "'", ";", "é", "早", "😀", "\u2028", "a", "<", "--")(r))
	}
	return quote(text.String())
}

func randomInteger(bits int) func(*rand.Rand) string {
	return func(r *rand.Rand) string {
		n := int64(r.Uint64()) >> (64 - bits + r.IntN(bits))
		if n >= 1<<53 || n <= -1<<53 {
			return quote(strconv.FormatInt(n, 10))
		}
		return strconv.FormatInt(n, 10)
	}
}

var (
	randomNumeric = sometimes(
		oneOf(`"NaN"`, `"Infinity"`, `"-Infinity"`, `"3.3333333333333333"`, `"9007199254740992"`, "9007199254740991", "0.000", "899.50", "1.50000000000000000000"),
		func(r *rand.Rand) string { return fmt.Sprintf("%d.%04d", r.Int64N(2e10)-1e10, r.IntN(1e4)) })
	randomMood = textOf("sad", "NULL", `so "so", really`, "très`bien")
	randomJSON = oneOf(`{"a":[1,2.50,{"b":null}]}`, `{"n":12345678901234567890.123456789}`, `[]`, `[[1],"\"é"]`, "true", "1.10")
	// The test's database is in Asia/Kolkata, and its host in another zone.
	randomZoned = sometimes(textOf("infinity", "-infinity", "0044-03-15T12:00:00+05:53:28 BC"), randomMoment("2006-01-02T15:04:05.999999+05:30"))
)

func randomMoment(layout string) func(*rand.Rand) string {
	return func(r *rand.Rand) string {
		layout, zone, _ := strings.Cut(layout, "+")
		return quote(strings.TrimSuffix(time.UnixMicro(r.Int64N(4e15)).UTC().Format(layout)+"+"+zone, "+"))
	}
}

func randomBytes(r *rand.Rand) string {
	data := make([]byte, r.IntN(1000))
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return quote(base64.StdEncoding.EncodeToString(data))
}

func orNull(value func(*rand.Rand) string) func(*rand.Rand) string {
	return sometimes(oneOf("null"), value)
}

func arrayOf(element func(*rand.Rand) string, lengths ...int) func(*rand.Rand) string {
	if len(lengths) == 0 {
		return orNull(element)
	}
	return func(r *rand.Rand) string {
		items := make([]string, lengths[0])
		for i := range items {
			items[i] = arrayOf(element, lengths[1:]...)(r)
		}
		return "[" + strings.Join(items, ",") + "]"
	}
}

func randomPlace(r *rand.Rand) string {
	return fmt.Sprintf(`{"name":%s,"height":%s,"seen":%s,"mood":%s}`, orNull(randomText)(r), orNull(randomNumeric)(r), orNull(randomZoned)(r), orNull(randomMood)(r))
}

func randomFloat(r *rand.Rand) string {
	// PostgreSQL and Go agree on the shortest digits, and at this size on the exponent's form.
	return strconv.FormatFloat((r.Float64()+0.1)*math.Pow(10, float64((20+r.IntN(280))*(1-2*r.IntN(2)))), 'g', 15, 64)
}

var valueTypes = []valueType{
	{"bool", oneOf("true", "false"), true},
	{"int2", randomInteger(16), true},
	{"int4", randomInteger(32), true},
	{"int8", sometimes(textOf("9223372036854775807", "-9223372036854775808", "9007199254740993"), randomInteger(64)), false},
	{"numeric", randomNumeric, false},
	{"float4", oneOf("1.5", "-0", "3.4028235e+38", "1e-45", "0.1", `"NaN"`, `"-Infinity"`), true},
	{"float8", sometimes(oneOf("0.30000000000000004", "5e-324", "1.7976931348623157e+308", `"Infinity"`), randomFloat), true},
	{"text", randomText, true},
	{"varchar(20)", randomText, true},
	{"char(3)", textOf("abc", "a  "), true},
	{"name", randomText, true},
	{`"char"`, textOf("a", `"`), true},
	{"citext", randomText, true},
	{"uuid", func(r *rand.Rand) string {
		return quote(fmt.Sprintf("%08x-0000-4000-8000-%012x", r.Uint32(), r.Uint32()))
	}, true},
	{"date", sometimes(textOf("infinity", "-infinity", "0001-01-01 BC", "4713-11-24 BC", "12345-06-07", "2024-02-29"), randomMoment(time.DateOnly)), true},
	{"time", sometimes(textOf("24:00:00"), randomMoment("15:04:05.999999")), true},
	{"timetz", textOf("12:34:56.5+02", "00:00:00-09:30"), true},
	{"timestamp", sometimes(textOf("infinity", "0044-03-15T12:00:00.000004 BC"), randomMoment("2006-01-02T15:04:05.999999")), true},
	{"timestamptz", randomZoned, true},
	{"interval", textOf("P1M2DT3H", "PT0S", "P-1Y-2M3DT-4H-5M-6.000007S", "PT0.5S", "PT-0.5S", "PT2147483647H", "P178000000Y"), false},
	{"json", randomJSON, true},
	{"jsonb", randomJSON, true},
	{"bytea", randomBytes, false},
	{"inet", textOf("192.0.2.1", "2001:db8::1/64"), true},
	{"cidr", textOf("192.0.2.0/24"), true},
	{"macaddr", textOf("08:00:2b:01:02:03"), true},
	{"macaddr8", textOf("08:00:2b:01:02:03:04:05"), true},
	{"money", textOf("$1,234.50", "-$0.01"), true},
	{"bit(3)", textOf("101", "000"), true},
	{"varbit", textOf("", "1101"), true},
	{"point", textOf("(1.5,-2)"), true},
	{"box", textOf("(3,4),(1,2)"), true},
	{"line", textOf("{1,-1,0}"), true},
	{"lseg", textOf("[(1,2),(3,4)]"), true},
	{"path", textOf("[(1,2),(3,4)]"), true},
	{"polygon", textOf("((0,0),(1,1),(1,0))"), true},
	{"circle", textOf("<(1,2),3>"), true},
	{"int4range", textOf("[1,10)", "empty", "(,5)"), true},
	{"numrange", textOf("(1.50,2.5]"), true},
	{"daterange", textOf("[2024-02-29,2024-03-01)", "[2024-02-29,infinity)"), true},
	{"tstzrange", textOf(`["2024-02-29 10:00:00+05:30",)`), true},
	{"int8multirange", textOf("{[1,3),[9007199254740993,9007199254740995)}", "{}"), true},
	{"tsvector", textOf(`'a b':1 'it''s':2A`), true},
	{"tsquery", textOf(`'cat' & !'dog'`), true},
	{"jsonpath", textOf(`$."a"[*]`), true},
	{"xml", textOf(`<a b="c">&amp;</a>`), true},
	{"oid", textOf("4294967295"), true},
	{"xid", textOf("7"), true},
	{"xid8", textOf("7"), true},
	{"cid", textOf("7"), true},
	{"tid", textOf("(1,2)"), true},
	{"pg_lsn", textOf("16/B374D848"), true},
	{"regclass", textOf("books"), true},
	{"hstore", textOf(`"a"=>"b \"c\"", "d"=>NULL`), false},
	{"ltree", textOf("top.science"), true},
	{"mood", randomMood, true},
	{"positive", oneOf("1", "2147483647"), true},
	{"tags", arrayOf(randomText, 2), true},
	{"place", randomPlace, false},
	{"trip", func(r *rand.Rand) string {
		return fmt.Sprintf(`{"start":%s,"stops":%s,"photo":%s,"notes":%s}`, orNull(randomPlace)(r), arrayOf(randomPlace, r.IntN(3))(r), orNull(randomBytes)(r), orNull(randomJSON)(r))
	}, false},
}

func echoQueries() string {
	var sql strings.Builder
	for i, valueType := range valueTypes {
		for suffix, brackets := range []string{"", "[]"} {
			fmt.Fprintf(&sql, "-- name: Echo_%d_%d :one\n-- Echoes.\nSELECT sqlc.arg(value)::%s%s AS value, to_json(sqlc.arg(value)::%[3]s%[4]s) AS reference;\n\n", i, suffix, valueType.sql, brackets)
		}
	}
	return sql.String()
}

func TestEveryTypeComesBackUnchanged(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	for _, setting := range []string{"TimeZone = 'Asia/Kolkata'", "DateStyle = 'German, DMY'", "IntervalStyle = sql_standard", "bytea_output = escape", "extra_float_digits = -3"} {
		db.sql(t, "ALTER DATABASE "+db.name+" SET "+setting)
	}
	s := db.serve(t, "TZ=America/St_Johns", "MCP_MAX_BYTES=1000000", "MCP_LOG_LEVEL=warn")
	for i, valueType := range valueTypes {
		t.Run(valueType.sql, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, uint64(i)))
			for round := range 40 {
				value, shape := valueType.random(r), round%2
				if shape == 1 {
					lengths := [][]int{{0}, {1}, {4}, {2, 3}, {2, 1, 2}}[r.IntN(5)]
					// In an array of JSON values or of arrays, an inner array is an item.
					if strings.HasPrefix(valueType.sql, "json") || valueType.sql == "tags" {
						lengths = lengths[:1]
					}
					value = arrayOf(valueType.random, lengths...)(r)
				}
				result := response{body: []byte(s.call(t, fmt.Sprintf("echo_%d_%d", i, shape), `{"value":`+value+"}"))}
				requirePrefix(t, `{"value":`+value+`,"reference":`, string(result.body))
				if valueType.likeToJSON {
					require.Equal(t, result.get("reference"), result.get("value"))
				}
			}
		})
	}
}

func TestSchemasSuitEveryClient(t *testing.T) {
	t.Parallel()
	tools := lab.fresh(t).serve(t).tools(t)
	for _, tool := range tools {
		require.NotRegexp(t, `"type":\[|"(anyOf|oneOf|allOf|\$ref|\$schema|format|additionalProperties)":`, string(tool.InputSchema), tool.Name)
		require.Contains(t, string(tool.InputSchema), `"properties":{`)
		require.NotRegexp(t, `"(\$ref|\$schema|format)":|"items":(true|false)`, string(tool.OutputSchema), tool.Name)
	}
	require.JSONEq(t, `{"type":"object","required":["name","id"],"properties":{
		"name":{"type":"string","description":"The pen name.","maxLength":20},"id":{"type":"integer"}}}`, string(tools["rename"].InputSchema))
	require.JSONEq(t, `{"type":"object","required":["n","total","last","ids","nobody"],"properties":{
		"n":{"type":["integer","string"]},"total":{"type":["number","string","null"]},"last":{"type":["string","null"]},
		"ids":{"type":["array","null"],"items":{"type":["integer","null","array"]}},"nobody":{"type":["string","null"]}}}`, string(tools["no_rows"].OutputSchema))
	require.Contains(t, string(tools["by_size"].InputSchema), `"enum":["small","medium","massive"]`)
	for name, want := range map[string][2]bool{"left_join": {true, false}, "add_event": {false, false}, "upsert": {false, true}, "writing_cte": {false, true}} {
		require.Equal(t, want, [2]bool{tools[name].Annotations.ReadOnlyHint, tools[name].Annotations.DestructiveHint}, name)
	}
}
