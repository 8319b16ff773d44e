package service

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
)

// Question is what the person is asked.
type Question struct {
	Text string
	// Call identifies the caller, the tool and the decoded arguments.
	Call []byte
}

// ErrAsked is how Request.Confirm says that the question has gone to the client, who will call again.
var ErrAsked = errors.New("the person has been asked")

func question(tool *Tool, who *caller.Caller, role string, values []pgtype.Text) Question {
	call := sha256.New()
	_, _ = fmt.Fprintf(call, "%q %q %q %q", who.Credential, who.Delegated(), role, tool.Name)
	for _, value := range values {
		_, _ = fmt.Fprintf(call, " %t %q", value.Valid, value.String)
	}
	text := contract.Fill(contract.Placeholder, tool.Confirm, func(name string) string {
		i := slices.IndexFunc(tool.Params, func(param contract.Param) bool { return param.Name == name })
		return shown(tool.Params[i], values[i])
	})
	return Question{text, call.Sum(nil)}
}

// shown quotes free text, so that the model cannot write the rest of the question, or hide part of a value.
func shown(param contract.Param, value pgtype.Text) string {
	const longest = 500
	if !value.Valid {
		return "(not given)"
	}
	text, codec := value.String, param.Type.Codec()
	if !codec.Input().Is("string") {
		if json, err := codec.Append(nil, []byte(text)); err == nil {
			text = rawjson.Text(json)
		}
	}
	more := ""
	if runes := []rune(text); len(runes) > longest {
		text, more = string(runes[:longest]), fmt.Sprintf(" (and %d more characters)", len(runes)-longest)
	}
	isOneWord := text != "" && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '"' })
	if param.Type.IsText() && !isOneWord || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		text = strconv.Quote(text)
	}
	return text + more
}
