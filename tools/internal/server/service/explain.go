package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/failure"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/database"
)

// explain turns any error into one that the caller may see. PostgreSQL's own messages name tables and quote
// other rows, so the only ones passed on are those that the DBA raised.
func (s *Service) explain(err error, tool *Tool) *failure.Error {
	var explained *failure.Error
	refusal, refused := errors.AsType[*database.Refusal](err)
	switch {
	case refused:
		explained = s.explainRefusal(refusal, tool).Because(refusal)
	case errors.Is(err, ErrAsked):
		explained = failure.New(failure.NotConfirmed, "The person has not answered yet.")
	case errors.Is(err, context.Canceled):
		explained = failure.New(failure.Timeout, "The call was cancelled.")
	default:
		explained = failure.From(err)
	}
	if explained.Code != failure.Internal {
		return explained
	}
	id := strings.ToLower(rand.Text()[:10])
	return &failure.Error{Code: failure.Internal, Sentence: explained.Sentence + " The server's log has the detail, under id " + id + ".", Cause: explained.Cause, ID: id}
}

// sentences explain a SQLSTATE, or a class of them, when the DBA has given no sentence.
var sentences = map[string]*failure.Error{
	"23505": failure.New(failure.Conflict, "A record with the same unique value already exists."),
	"23P01": failure.New(failure.Conflict, "This overlaps a record that already exists."),
	"23503": failure.New(failure.Conflict, "This refers to a record that does not exist, or other records still refer to this one."),
	"23001": failure.New(failure.Conflict, "Other records still refer to this one."),
	"23502": failure.New(failure.Rejected, "A required value is missing."),
	"23":    failure.New(failure.Rejected, "A value breaks one of the database's rules."),
	"44":    failure.New(failure.Rejected, "A value breaks one of the database's rules."),
	"22001": failure.New(failure.InvalidArguments, "A value is too long."),
	"22003": failure.New(failure.InvalidArguments, "A number is out of range."),
	"22008": failure.New(failure.InvalidArguments, "A date or time is out of range."),
	"22012": failure.New(failure.InvalidArguments, "These arguments lead to a division by zero."),
	"2201B": failure.New(failure.InvalidArguments, "A regular expression is malformed."),
	"2201W": failure.New(failure.InvalidArguments, "A limit must not be negative."),
	"2201X": failure.New(failure.InvalidArguments, "An offset must not be negative."),
	"22":    failure.New(failure.InvalidArguments, "The database finds a value malformed or out of range."),
	"21000": failure.New(failure.Rejected, "The request matches the same record more than once, or more records than expected."),
	"P0002": failure.New(failure.NotFound, "No row matches."),
	"42501": failure.New(failure.Forbidden, "The caller is not allowed to do this."),
	"25006": failure.New(failure.Forbidden, "This would change the database, which is not allowed here."),
	"2D000": failure.New(failure.Forbidden, "The procedure tried to end its transaction, which a tool may not do. Nothing was changed."),
	"57014": database.ErrTimeout,
	"55P03": failure.New(failure.Busy, "Another transaction holds a lock that this call needs. Nothing was changed; try again."),
	"53":    failure.New(failure.Unavailable, "The database is short of resources. Nothing was changed; try again later."),
	"42":    failure.New(failure.Internal, "The database's schema is not the one that this tool was generated for. Nothing was changed."),
}

// boundParameter finds "$2" in the context of an error about a parameter's value, in any language.
var boundParameter = regexp.MustCompile(`(?m)^[^$\n]*\$(\d+)`)

func (s *Service) explainRefusal(refusal *database.Refusal, tool *Tool) *failure.Error {
	if refusal.Routine == "exec_stmt_raise" {
		return failure.New(failure.Rejected, strings.ToValidUTF8(refusal.Message, ""))
	}
	known := cmp.Or(sentences[refusal.Code], sentences[refusal.Code[:2]], failure.From(refusal))
	if sentence := s.constraintSentence(refusal); sentence != "" {
		return failure.New(known.Code, sentence)
	}
	if match := boundParameter.FindStringSubmatch(refusal.Where); match != nil && refusal.Binding && known.Code != failure.Forbidden && known.Code != failure.Timeout {
		if number, _ := strconv.Atoi(match[1]); number >= 1 && number <= len(tool.Params) {
			return explainValue(&tool.Params[number-1], refusal.Code)
		}
	}
	offersArguments := slices.ContainsFunc(tool.Params, func(param contract.Param) bool { return param.Claim == "" })
	switch {
	case refusal.Code == "42601" && strings.HasPrefix(refusal.File, "ts"):
		return failure.New(failure.InvalidArguments, "A search expression is malformed.")
	case refusal.Routine == "call_string_check_hook":
		return failure.New(failure.Forbidden, "The caller's role cannot be used.")
	case known.Code == failure.InvalidArguments && !offersArguments:
		return failure.From(refusal)
	}
	return known
}

func explainValue(param *contract.Param, code string) *failure.Error {
	switch {
	case param.Claim != "":
		return failure.Newf(failure.Forbidden, "The caller's %q claim is not a value that the database accepts.", param.Claim)
	case strings.HasPrefix(code, "23"):
		return failure.Newf(failure.Rejected, "%q breaks one of the database's rules for its value.", param.Name)
	}
	sentence := fmt.Sprintf("%q is malformed or out of range for its type, %s. %s", param.Name, param.Type.Name, param.Type.Codec().Input().Description)
	return failure.New(failure.InvalidArguments, strings.TrimSpace(sentence))
}

// constraintSentence falls back on the name alone, for a partition that was made after generation.
func (s *Service) constraintSentence(refusal *database.Refusal) string {
	var byName []string
	for _, constraint := range s.Project.Constraints {
		if constraint.Name != refusal.ConstraintName {
			continue
		}
		owner := cmp.Or(refusal.TableName, refusal.DataTypeName)
		if constraint.Schema == refusal.SchemaName && constraint.Table == owner {
			return constraint.Sentence
		}
		if strings.HasPrefix(owner, constraint.Table+"_") || refusal.DataTypeName != "" {
			byName = append(byName, constraint.Sentence)
		}
	}
	if byName = slices.Compact(byName); len(byName) == 1 {
		return byName[0]
	}
	return ""
}
