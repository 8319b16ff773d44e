package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func rows(items ...string) string {
	return fmt.Sprintf(`{"rows":[%s],"row_count":%d,"truncated":false}`, strings.Join(items, ","), len(items))
}

type example struct{ tool, arguments, want string }

func (s *server) expect(t *testing.T, examples ...example) {
	t.Helper()
	for _, e := range examples {
		assert.Equal(t, e.want, s.call(t, e.tool, e.arguments), "%s %s", e.tool, e.arguments)
	}
}

func TestQueriesAsDBAsWriteThem(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	s := db.serve(t)
	s.expect(t,
		example{"left_join", "", rows(`{"name":"Ann","title":"B"}`, `{"name":"Bo","title":null}`)},
		example{"join_to_subquery", "", rows(`{"name":"Bo","n":1,"one":1}`, `{"name":"Odd","n":null,"one":null}`)},
		example{"lateral", "", rows(`{"name":"Ann","title":"B"}`, `{"name":"Bo","title":"C"}`, `{"name":"Even","title":null}`)},
		example{"no_rows", "", `{"n":0,"total":null,"last":null,"ids":null,"nobody":null}`},
		example{"windows", "", rows(`{"title":"A","before":null,"place":1,"mean":"11.9166666666666667"}`, `{"title":"B","before":10.50,"place":2,"mean":"11.9166666666666667"}`)},
		example{"rollup", "", rows(`{"author_id":1,"total":30.50}`, `{"author_id":2,"total":5.25}`, `{"author_id":null,"total":35.75}`)},
		example{"union", "", rows(`{"name":"Ann"}`, `{"name":null}`)},
		example{"recursive", `{"id":"9007199254740993","limit":1}`, rows(`{"id":"9007199254740993","name":"Odd"}`, `{"id":2,"name":"Bo"}`)},
		example{"from_view", `{"name":"Odd"}`, rows(`{"name":"Odd","title":null}`)},
		example{"table_function", `{"floor":15}`, rows(`{"title":"B","price":20.00}`)},
		example{"named_arguments", `{"at_least":15,"b":2}`, rows(`{"title":"B"}`)},
		example{"embedded", `{"id":"9007199254740993"}`, `{"a":{"id":"9007199254740993","name":"Odd","boss_id":2,"size":null},` +
			`"b":{"id":null,"author_id":null,"title":null,"price":null,"copies":null,"note":null},"extra":1}`},
		example{"type", `{"type":"t","func":1,"range":7}`, `{"type":"t","func":1,"名前":"名","Mixed \"Case\"":"m","select":"2024-02-29","range":7}`},
		example{"literal", "", "{\"text\":\"a `b`\\n-- name: NotAQuery :one\\nc\"}"},
		example{"table", `{"text":"x|y\n<b>*z*"}`, "| a\\|b | nothing |\n| --- | --- |\n| x\\|y<br>\\<b>\\*z\\* | NULL |"},
		example{"upsert", `{"author_id":1,"title":"A","price":11}`, `{"id":1,"author_id":1,"title":"A","price":11.00,"copies":1,"note":null}`},
		example{"procedure", `{"id":1,"price":12}`, `{"old_price":11.00}`},
		example{"writing_cte", `{"titles":["A","B"]}`, `{"n":2,"total":32.00}`},
		example{"rename", `{"id":"9007199254740993","name":"Renamed"}`, `{"rows_affected":1}`},
	)
	require.Equal(t, "Even\nRenamed", db.sql(t, "SELECT name FROM authors WHERE id > 2 ORDER BY id"))
	if installation.Major >= 15 {
		s.expect(t, example{"merge", `{"title":"C","price":1}`, `{"rows_affected":1}`}, example{"merge", `{"title":"D","price":2}`, `{"rows_affected":1}`})
		require.Equal(t, "C|1.00\nD|2.00", db.sql(t, "SELECT title, price FROM books ORDER BY title"))
	}
}

func TestArguments(t *testing.T) {
	t.Parallel()
	lab.fresh(t).serve(t).expect(t,
		example{"options", `{"big":"5","toolCallId":"x"}`, `{"big":5,"order":"asc","code":"FR","ids":[1],"day":null,"flag":null,"word":null,"at":null}`},
		example{"options", `{"big":1e3,"order":"","ids":"[5.0,\"6\"]","day":"null","flag":"true","word":"null","at":"2024-02-29 01:02"}`,
			`{"big":1000,"order":"asc","code":"FR","ids":[5,6],"day":null,"flag":true,"word":"null","at":"2024-02-29T01:02:00"}`},
		example{"options", `{"bgi":1,"order":"up","code":"fr","ids":[1,2,3,4],"day":"03/04/2025","word":"\u0000","at":"2024-02-29T01:02:03Z"}`,
			`invalid_arguments: "bgi" is not an argument: did you mean "big"? "big" is required: send an integer. "order" must be one of "asc", "desc". ` +
				`"code" must match the pattern ^[A-Z]{2}$. "ids" must have from 1 to 3 items. "day" must be written in ISO 8601, like 2025-03-31. ` +
				`"word" must not contain a NUL character. "at" has no time zone, so it must have no offset: write it like 2025-03-31T14:30:00.`},
		example{"rename", `{"id":9007199254740993,"name":"x"}`,
			`invalid_arguments: "id" is an integer too large for a JSON number, which may have been rounded on the way: send it as a string, in quotes.`},
		example{"rename", `{"id":1.5,"name":"twenty-one characters"}`, `invalid_arguments: "name" must have at most 20 characters. "id" must be an integer, with no fraction.`},
		example{"upsert", `{"author_id":1e999,"title":"A","price":1.005}`, `invalid_arguments: "author_id" must be an integer from -9223372036854775808 to 9223372036854775807. ` +
			`"price" must have at most 4 digits before the point and 2 after it.`},
		// In a write, an empty filter stays a filter.
		example{"discount", `{"title":""}`, `{"rows_affected":0}`},
	)
}

func TestFailedWritesChangeNothing(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	db.serve(t).expect(t,
		example{"discount", "", "rejected: This would change 3 rows, and the tool may change at most 1 row. Nothing was changed; be more specific."},
		example{"restock", `{"author_id":1,"copies":5}`, "rejected: This would change 2 rows, and the tool may change at most 1 row. Nothing was changed; be more specific."},
		example{"restock", `{"author_id":2,"copies":0}`, "rejected: The count must be above zero."},
		example{"restock", `{"author_id":7,"copies":1}`, "not_found: No row matches."},
		example{"upsert", `{"author_id":7,"title":"Z","price":1}`, "conflict: This refers to a record that does not exist, or other records still refer to this one."},
		example{"add_events", `{"count":1,"width":400}`, "too_large: The first row alone is larger than this tool's limit of 300 bytes. Nothing was changed."},
		example{"take_seat", `{"seat":1}`, `{"seat":1}`},
		example{"take_seat", `{"seat":1}`, "conflict: A record with the same unique value already exists."},
	)
	require.Equal(t, "35.75|3|0|1", db.sql(t, "SELECT sum(price), sum(copies), (SELECT count(*) FROM events), (SELECT count(*) FROM seats) FROM books"))
}

func TestCaps(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	s := db.serve(t)
	result := func(arguments string) response { return response{body: []byte(s.call(t, "rows", arguments))} }
	whole, byRows, byBytes := result(`{"count":500,"width":1}`), result(`{"count":2000000000,"width":1}`), result(`{"count":500,"width":1000}`)
	require.Equal(t, "500 false", whole.get("row_count")+" "+whole.get("truncated"))
	require.Equal(t, "500 true", byRows.get("row_count")+" "+byRows.get("truncated"))
	require.Equal(t, "64 true", byBytes.get("row_count")+" "+byBytes.get("truncated"))
	require.LessOrEqual(t, len(byBytes.body), 65536)
	requirePrefix(t, "too_large", s.call(t, "rows", `{"count":1,"width":20000000}`))
	s.expect(t, example{"add_events", `{"count":5,"width":1}`,
		`{"rows":[{"key":"x"},{"key":"x"}],"row_count":2,"truncated":true,"message":"The change was made in full. Only the first of its rows are shown."}`})
	require.Equal(t, "5", db.sql(t, "SELECT count(*) FROM events"))
}

func TestGoToolsTakeTheSamePath(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	s := db.serve(t, `MCP_CALLER={"sub":"red"}`)
	s.expect(t,
		example{"by_hand", `{"do":"read","count":"9007199254740993","tags":["a"]}`, `{"user":"red","count":"9007199254740993","tags":["a"],"secrets":["of red"]}`},
		example{"by_hand", `{"do":"read","count":0,"user":"blue"}`, `invalid_arguments: "user" is not an argument: the choices are do, count, tags. "count" must be at least 1.`},
	)
	for do, code := range map[string]string{"write": "forbidden", "panic": "internal", "leak": "internal", "hang": "timeout"} {
		text := s.call(t, "by_hand", `{"do":"`+do+`"}`)
		requirePrefix(t, code, text)
		require.NotContains(t, text, "hunter2")
		if code == "internal" {
			s.await(t, "id="+strings.TrimSuffix(text[strings.LastIndexByte(text, ' ')+1:], ".")+" .*hunter2")
		}
	}
	requirePrefix(t, "forbidden", db.serve(t).call(t, "by_hand", `{"do":"read"}`))
}

func TestAMissingPrivilegeIsNoBadArgument(t *testing.T) {
	t.Parallel()
	db := lab.fresh(t)
	db.sql(t, `CREATE FUNCTION allowed(int) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN true; END'; REVOKE ALL ON FUNCTION allowed FROM PUBLIC;
		ALTER DOMAIN positive ADD CHECK (allowed(VALUE))`)
	requirePrefix(t, "forbidden", db.serve(t).call(t, "restock", `{"author_id":2,"copies":5}`))
}
