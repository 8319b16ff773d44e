package annotate

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
)

// tag describes one annotation. One with no usage takes no text.
type tag struct {
	usage      string
	repeatable bool
	apply      func(q *Query, text phrase)
}

var tags = map[string]tag{
	"param":      {"@param limit (default 5) How many to return.", true, (*Query).param},
	"column":     {"@column total The price with tax.", true, (*Query).column},
	"caller":     {"@caller user_id = sub", true, (*Query).caller},
	"tool":       {"@tool list_orders", false, (*Query).tool},
	"title":      {"@title List orders", false, func(q *Query, text phrase) { q.Contract.Title = text.text }},
	"internal":   {"", false, func(q *Query, _ phrase) { q.Contract.Internal = true }},
	"toolset":    {"@toolset billing, support", false, (*Query).toolsets},
	"scope":      {"@scope orders:read", false, (*Query).scope},
	"writes":     {"", false, func(q *Query, _ phrase) { q.Contract.Writes = true }},
	"confirm":    {"@confirm Delete order {id}?", false, func(q *Query, text phrase) { q.Contract.Confirm = text.text }},
	"empty":      {"@empty No such order.", false, func(q *Query, text phrase) { q.Contract.Empty = text.text }},
	"maxrows":    {"@maxrows 100", false, func(q *Query, text phrase) { q.Contract.MaxRows = q.count(text) }},
	"maxbytes":   {"@maxbytes 200000", false, func(q *Query, text phrase) { q.Contract.MaxBytes = q.count(text) }},
	"maxchanges": {"@maxchanges 10", false, func(q *Query, text phrase) { q.Contract.MaxChanges = q.count(text) }},
	"timeout":    {"@timeout 5s", false, (*Query).timeout},
	"format":     {"@format markdown", false, (*Query).format},
	"resource":   {"@resource shop://orders/{id}", false, func(q *Query, text phrase) { q.Contract.Resource = text.text }},
	"listen":     {"@listen orders_changed", true, (*Query).listen},
	"primary":    {"", false, func(q *Query, _ phrase) { q.Contract.Primary = true }},
}

func startsWithKnownTag(line commentLine) bool {
	word, _ := line.trimmed().cut(":")
	name, isTag := strings.CutPrefix(strings.ToLower(word.text), "@")
	_, known := tags[name]
	return isTag && known
}

func (q *Query) annotate(lines []commentLine) {
	var prose []string
	for i := 0; i < len(lines); i++ {
		text, indent := lines[i].trimmed(), max(1, lines[i].indent())
		if !strings.HasPrefix(text.text, "@") {
			// A rule such as "======" is decoration.
			if text.text == "" || strings.IndexFunc(text.text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) >= 0 {
				prose = append(prose, text.text)
			}
			continue
		}
		for i+1 < len(lines) && lines[i+1].indent() > indent && lines[i+1].trimmed().text != "" && !strings.HasPrefix(lines[i+1].trimmed().text, "@") {
			i++
			text = text.join(lines[i].trimmed())
		}
		q.applyTag(text)
	}
	q.Contract.Description = strings.TrimSpace(strings.Join(prose, "\n"))
}

func (q *Query) applyTag(line phrase) {
	word, text := line.cut("")
	name := strings.ToLower(word.text[1:])
	tag, known := tags[name]
	_, repeated := q.Tags[name]
	switch {
	case strings.HasPrefix(name, "sqlc-"):
		q.SqlcTags = append(q.SqlcTags, line.text)
	case !known:
		names := slices.Sorted(maps.Keys(tags))
		for i := range names {
			names[i] = "@" + names[i]
		}
		q.Report.Add(word.span(), word.text+" is not a tag", diag.Suggest(word.text, names))
	case repeated && !tag.repeatable:
		q.Report.Add(word.span(), word.text+" is given twice", "keep one")
	case tag.usage == "" && text.text != "":
		q.Report.Add(text.span(), word.text+" takes no text", "remove it, or put it on a line of its own that is not indented")
	case tag.usage != "" && text.text == "":
		q.Report.Add(word.span(), word.text+" needs more after it", "write it like "+tag.usage)
	default:
		if q.Tags[name] = text.span(); text.text == "" {
			q.Tags[name] = word.span()
		}
		tag.apply(q, text)
	}
}

func (q *Query) note(notes *[]Note, tag string, name phrase, text string) {
	if slices.ContainsFunc(*notes, func(other Note) bool { return other.Name == name.unquoted() }) {
		q.Report.Add(name.span(), fmt.Sprintf("%s names %q twice", tag, name.unquoted()), "keep one")
		return
	}
	*notes = append(*notes, Note{name.unquoted(), name.span(), text})
}

func (q *Query) column(text phrase) {
	name, description := text.cut("")
	if description.text == "" {
		q.Report.Add(name.span(), "@column needs a description after the name", "write it like @column total The price with tax.")
		return
	}
	q.note(&q.Columns, "@column", name, description.text)
}

func (q *Query) caller(text phrase) {
	sides := text.split("=")
	if len(sides) == 2 && sides[0].text != "" {
		if claim, rest := sides[1].cut(""); claim.unquoted() != "" && rest.text == "" {
			q.note(&q.Callers, "@caller", sides[0], claim.unquoted())
			return
		}
	}
	q.Report.Add(text.span(), "@caller needs a parameter, an equals sign and a claim", "write it like @caller user_id = sub")
}

var toolName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func (q *Query) tool(text phrase) {
	if q.Contract.Name = text.text; !toolName.MatchString(text.text) {
		q.Report.Add(text.span(), "clients would refuse this tool name", "use only ASCII letters, digits, _ and -")
	}
}

func (q *Query) toolsets(text phrase) {
	q.Contract.Toolsets = nil
	for _, name := range text.split(",") {
		if name.text == "" || notInToolset.MatchString(name.text) {
			q.Report.Add(name.span(), "this is not a toolset's name", "use letters, digits, _ and -, with commas between names")
		} else if !slices.Contains(q.Contract.Toolsets, name.text) {
			q.Contract.Toolsets = append(q.Contract.Toolsets, name.text)
		}
	}
}

// scopeName is RFC 6749's scope-token, less the comma that would hide a list.
var scopeName = regexp.MustCompile(`^[!#-+\--\[\]-~]+$`)

func (q *Query) scope(text phrase) {
	if q.Contract.Scope = text.text; !scopeName.MatchString(text.text) {
		q.Report.Add(text.span(), "@scope takes one OAuth scope", "write it like @scope orders:read")
	}
}

func (q *Query) count(text phrase) int {
	n, err := strconv.ParseUint(text.text, 10, 31)
	if err != nil || n == 0 {
		q.Report.Add(text.span(), fmt.Sprintf("this must be a whole number from 1 to %d", math.MaxInt32), "write digits only, like 1000")
	}
	return int(n)
}

func (q *Query) timeout(text phrase) {
	var err error
	q.Contract.Timeout, err = time.ParseDuration(text.text)
	if err != nil || q.Contract.Timeout < time.Millisecond || q.Contract.Timeout > 24*time.Hour {
		q.Report.Add(text.span(), "@timeout needs a duration from 1ms to 24h", "write it with its unit, like 500ms, 5s or 2m")
	}
}

func (q *Query) format(text phrase) {
	if q.Contract.Markdown = strings.EqualFold(text.text, "markdown"); !q.Contract.Markdown {
		q.Report.Add(text.span(), fmt.Sprintf("%q is not a format", text.text), diag.Suggest(text.text, []string{"markdown"}))
	}
}

var channelName = regexp.MustCompile(`^([a-z_][a-z0-9_$]*|"[^"]+")$`)

func (q *Query) listen(text phrase) {
	const longestChannel = 63
	q.Contract.Primary = true
	for _, channel := range text.split(",") {
		if !channelName.MatchString(channel.text) || len(channel.unquoted()) > longestChannel {
			q.Report.Add(channel.span(), "this is not a channel's name as PostgreSQL keeps it", "write it in lower case, or in double quotes, in at most 63 bytes")
		} else if !slices.Contains(q.Contract.Listen, channel.unquoted()) {
			q.Contract.Listen = append(q.Contract.Listen, channel.unquoted())
		}
	}
}
