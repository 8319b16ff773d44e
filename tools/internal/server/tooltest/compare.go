package tooltest

import (
	"fmt"
	"slices"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/pgvalue"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// differences compares the fields that want names, at every depth. A list must match in length and order.
func differences(path string, want, got []byte) (found []string) {
	switch {
	case rawjson.Is(want, '{') && rawjson.Is(got, '{'):
		var names []string
		for name := range rawjson.Members(got) {
			names = append(names, string(name))
		}
		for name, wanted := range rawjson.Members(want) {
			inner := path + "." + string(name)
			if member := rawjson.Member(got, string(name)); member != nil {
				found = append(found, differences(inner, wanted, member)...)
			} else {
				found = append(found, fmt.Sprintf("%s: the result has no such field; %s", inner[1:], diag.Suggest(string(name), names)))
			}
		}
	case rawjson.Is(want, '[') && rawjson.Is(got, '['):
		wanted, items := slices.Collect(rawjson.Elements(want)), slices.Collect(rawjson.Elements(got))
		for i := range max(len(wanted), len(items)) {
			inner := fmt.Sprintf("%s[%d]", path, i)
			switch {
			case i >= len(items):
				found = append(found, fmt.Sprintf("%s: want %s, got nothing", inner[1:], wanted[i]))
			case i >= len(wanted):
				found = append(found, fmt.Sprintf("%s: want nothing, got %s", inner[1:], items[i]))
			default:
				found = append(found, differences(inner, wanted[i], items[i])...)
			}
		}
	case !same(want, got):
		found = append(found, fmt.Sprintf("%s: want %s, got %s", path[1:], want, got))
	}
	return found
}

// same takes 899.5 for 899.50, and a number for the string that a result has when the number is too long for JSON.
func same(want, got []byte) bool {
	if !rawjson.IsNumber(want) {
		return want[0] == got[0] && rawjson.Text(want) == rawjson.Text(got)
	}
	if asResult, _ := (pgvalue.Type{Name: "numeric"}).Codec().Append(nil, want); !rawjson.IsNumber(got) && !rawjson.Is(asResult, '"') {
		return false
	}
	wanted, _ := pgvalue.ParseDecimal(string(want))
	actual, isNumber := pgvalue.ParseDecimal(rawjson.Text(got))
	return isNumber && wanted.Compare(actual) == 0
}
