package describe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
)

// checkRules refuses a command or tag that does not fit what the statement turned out to do.
func checkRules(s *Statement) {
	checkCommand(s)
	checkChangeCount(s)
	query := &s.Contract
	for _, rule := range []struct {
		tag        string
		wrong      bool
		cause, fix string
	}{
		{"maxrows", query.Kind != contract.Many, "@maxrows applies to a :many query", "remove it; to limit a write, use @maxchanges"},
		{"maxbytes", query.Kind == contract.Exec, "@maxbytes applies to a query that returns rows", "remove it"},
		{"format", query.Kind == contract.Exec, "@format applies to a query that returns rows", "remove it"},
		{"resource", query.Writes, "a resource is read at will, so it must be a read-only query", "remove @resource"},
		{"resource", query.Confirm != "", "a resource is read without asking, so it cannot have @confirm", "remove one of them"},
		{"listen", query.Resource == "", "@listen tells a resource's subscribers, and this query is no resource", "add @resource"},
		{"confirm", query.Internal && query.Resource == "", "an @internal query is never called, so nobody is asked", "remove one of them"},
	} {
		if at, given := s.Tags[rule.tag]; given && rule.wrong {
			s.Report.Add(at, rule.cause, rule.fix)
		}
	}
	checkPlaceholders(s, "confirm", query.Confirm)
	checkResource(s)
}

func checkCommand(s *Statement) {
	returnsRows, at := len(s.description.Fields) > 0, s.Name
	isSelect := s.tree.Int("commandType") == selectCommand
	switch {
	case s.Contract.Kind != contract.Exec && !returnsRows:
		s.Report.Add(at, fmt.Sprintf("a :%s query returns rows, and this statement returns no column", s.Command), "add RETURNING, or make it :execrows")
	case s.Contract.Kind != contract.Exec:
	case !s.Contract.Writes:
		s.Report.Add(at, fmt.Sprintf("a :%s query returns no rows, and this statement changes nothing", s.Command), "make it :one or :many, or add @writes if it calls a function that writes")
	case isSelect && s.tree.True("hasModifyingCTE"):
		s.Report.Add(at, "rows_affected would count the rows of the SELECT, and not those that its CTE changes", "make it :one, and SELECT count(*) AS changed FROM the CTE")
	case s.Contract.Uncounted && s.Command == "execrows":
		s.Report.Add(at, "PostgreSQL does not count the rows that a function or procedure changes", "make it :exec, or have it return its own count to a :one query")
	case returnsRows && !isSelect:
		s.Report.Warn(at, fmt.Sprintf("a :%s query drops the columns that this statement returns", s.Command), "make it :one or :many, or remove RETURNING")
	}
}

func checkChangeCount(s *Statement) {
	counted := s.tree != nil && s.tree.Int("commandType") != selectCommand
	_, writesInFunction := s.Tags["writes"]
	if at, given := s.Tags["maxchanges"]; given && !s.Contract.Writes {
		s.Report.Add(at, "@maxchanges limits a write, and this query only reads", "remove it, or use @maxrows")
	} else if given && (!counted || s.tree.True("hasModifyingCTE") || writesInFunction) {
		s.Report.Add(at, "PostgreSQL does not count changes made in a CTE or a function, so @maxchanges could not hold",
			"write a plain INSERT, UPDATE, DELETE or MERGE, or check the count in the function")
	} else if !given && counted && s.Contract.Kind == contract.One {
		s.Contract.MaxChanges = 1
	}
	if at, given := s.Tags["empty"]; given && s.Contract.Uncounted {
		s.Report.Add(at, "PostgreSQL does not say whether a function or procedure changed anything", "RAISE EXCEPTION in it instead")
	}
}

// checkPlaceholders returns the arguments that a tag's text shows.
func checkPlaceholders(s *Statement, tag, text string) (shown []string) {
	var names []string
	for _, param := range s.Contract.Params {
		if param.Claim == "" {
			names = append(names, param.Name)
		}
	}
	for _, match := range contract.Placeholder.FindAllStringSubmatch(text, -1) {
		if shown = append(shown, match[1]); slices.Contains(names, match[1]) {
			continue
		}
		at := s.Tags[tag]
		if offset := strings.Index(at.Text(), match[0]); offset >= 0 {
			at = at.File.Span(at.Start+offset, at.Start+offset+len(match[0]))
		}
		s.Report.Add(at, fmt.Sprintf("@%s shows %s, but %s has no such argument", tag, match[0], s.Name.Text()), diag.Suggest(match[1], names))
	}
	return shown
}

// resourceURI allows RFC 6570's simple variables only, and never two of them side by side.
var resourceURI = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:([A-Za-z0-9._~:/?@!$&*+,;=-]+(\{\w+\})?)+$`)

func checkResource(s *Statement) {
	uri := s.Contract.Resource
	if uri == "" {
		return
	}
	if !resourceURI.MatchString(uri) {
		s.Report.Add(s.Tags["resource"], "this is not a resource's URI", "write it like shop://orders/{id}, in ASCII, with text between any two {arguments}")
		return
	}
	shown := checkPlaceholders(s, "resource", uri)
	if len(sortedSet(slices.Clone(shown))) < len(shown) {
		s.Report.Add(s.Tags["resource"], "this URI has the same argument twice", "keep one")
	}
	for _, param := range s.Contract.Params {
		if param.Claim == "" && !param.Optional && !slices.Contains(shown, param.Name) {
			s.Report.Add(s.Tags["resource"], fmt.Sprintf("this URI has no place for the required argument %q", param.Name), "add {"+param.Name+"} to it, or give the argument a default")
		}
	}
}
