package sqltext

import (
	"regexp"
	"slices"
	"strings"
)

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// reserved holds the keywords that no supported PostgreSQL accepts as a bare column or table name.
// quote_ident would do, but its answer differs between versions and gen/ must not.
var reserved = strings.Fields(`all analyse analyze and any array as asc asymmetric authorization binary both case
	cast check collate collation column concurrently constraint create cross current_catalog current_date
	current_role current_schema current_time current_timestamp current_user default deferrable desc distinct do
	else end except false fetch for foreign freeze from full grant group having ilike in initially inner intersect
	into is isnull join lateral leading left like limit localtime localtimestamp natural not notnull null offset on
	only or order outer overlaps placing primary references returning right select session_user similar some
	symmetric system_user table tablesample then to trailing true union unique user using variadic verbose when
	where window with`)

// Identifier joins the parts of a name with dots, and quotes those that need it.
func Identifier(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = part
		if !plainName.MatchString(part) || slices.Contains(reserved, part) {
			quoted[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
		}
	}
	return strings.Join(quoted, ".")
}

var escapes = strings.NewReplacer(`\`, `\\`, `'`, `''`, "\n", `\n`, "\r", `\r`, "\uFEFF", `\uFEFF`)

// Literal is text as a string constant on one line.
func Literal(text string) string {
	if strings.ContainsAny(text, "\\\n\r\uFEFF") {
		return "E'" + escapes.Replace(text) + "'"
	}
	return "'" + escapes.Replace(text) + "'"
}

// Unquote returns the text of a plain or dollar-quoted string constant.
func Unquote(constant string) string {
	if constant[0] == '$' {
		tag := strings.IndexByte(constant[1:], '$') + 2
		return constant[tag : len(constant)-tag]
	}
	return strings.ReplaceAll(constant[1:len(constant)-1], "''", "'")
}
