package generator

import (
	"fmt"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/annotate"
)

// pick is a line of adopted.txt: a query's name, and then any description for it.
type pick struct {
	at          diag.Span
	description string
	found       bool
}

type picks struct {
	byName  map[string]*pick
	offered []string
}

func readPicks(file *diag.File) *picks {
	p := &picks{byName: map[string]*pick{}}
	if file == nil {
		return p
	}
	offset := 0
	for line := range strings.Lines(file.Text) {
		text, _, _ := strings.Cut(line, "#")
		if words := strings.Fields(text); len(words) > 0 {
			start := offset + strings.Index(line, words[0])
			p.byName[strings.ToLower(words[0])] = &pick{at: file.Span(start, start+len(words[0])), description: strings.Join(words[1:], " ")}
		}
		offset += len(line)
	}
	return p
}

// take reports whether a query is served: always for the project's own, and only when picked for an adopted one.
func (p *picks) take(query *annotate.Query) bool {
	if !query.Source.Adopted {
		return true
	}
	p.offered = append(p.offered, query.Name.Text())
	picked := p.byName[strings.ToLower(query.Name.Text())]
	if picked == nil {
		return false
	}
	if picked.found = true; picked.description != "" {
		query.Contract.Description = picked.description
	}
	return true
}

func (p *picks) reportUnknown(report *diag.List) {
	for _, picked := range p.byName {
		if !picked.found {
			report.Add(picked.at, fmt.Sprintf("no adopted file has a query named %q", picked.at.Text()), diag.Suggest(picked.at.Text(), p.offered))
		}
	}
}
