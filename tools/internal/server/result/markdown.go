package result

import (
	"regexp"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
)

// Markdown renders a finished result as a table, followed by any message.
func Markdown(query *contract.Query, json []byte) []byte {
	table := []byte("|")
	for _, column := range query.Columns {
		table = appendCell(table, column.Name)
	}
	table = append(table, "\n|"+strings.Repeat(" --- |", len(query.Columns))...)
	appendRow := func(row []byte) {
		table = append(table, "\n|"...)
		for _, value := range rawjson.Members(row) {
			if rawjson.Is(value, 'n') {
				table = appendCell(table, "NULL")
			} else {
				table = appendCell(table, rawjson.Text(value))
			}
		}
	}
	if query.Kind == contract.One {
		appendRow(json)
		return table
	}
	for row := range rawjson.Elements(rawjson.Member(json, "rows")) {
		appendRow(row)
	}
	if message := rawjson.Member(json, "message"); message != nil {
		table = append(table, "\n\n"+rawjson.Text(message)...)
	}
	return table
}

var (
	markup = strings.NewReplacer(`\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "~", `\~`, "[", `\[`, "<", `\<`, "&", `\&`, "\r\n", "<br>", "\n", "<br>", "\r", "<br>")
	// Inside a word, as in starts_on, an underscore is no markup.
	emphasis = regexp.MustCompile(`(^|[^\pL\pN_])_+|_+($|[^\pL\pN_])`)
)

func appendCell(table []byte, text string) []byte {
	text = markup.Replace(text)
	if strings.Contains(text, "_") {
		text = emphasis.ReplaceAllStringFunc(text, func(edge string) string { return strings.ReplaceAll(edge, "_", `\_`) })
	}
	return append(table, " "+text+" |"...)
}
