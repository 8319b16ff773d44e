package generator

import (
	"fmt"
	"slices"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/annotate"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/layout"
)

const (
	longestToolName = 64
	// roomyToolName leaves room for the prefix that many clients add.
	roomyToolName = 40
)

// checkNames holds the rules that span queries.
func checkNames(queries []*annotate.Query) {
	byName := map[string]*annotate.Query{}
	var resources []*annotate.Query
	for _, query := range queries {
		if query.Contract.Kind == "" {
			continue
		}
		name, at := query.Contract.Name, query.Name
		if given, ok := query.Tags["tool"]; ok {
			at = given
		}
		switch other := byName[name]; {
		case other != nil:
			query.Report.Add(at, fmt.Sprintf("the name %s is also used at %s", name, other.Name), "rename one of the queries, or give one a @tool")
		case query.Contract.Internal:
		case len(name) > longestToolName:
			query.Report.Add(at, fmt.Sprintf("the tool's name has %d characters, and the limit is %d", len(name), longestToolName), "give it a shorter one with @tool")
		case len(name) > roomyToolName:
			query.Report.Warn(at, fmt.Sprintf("the tool's name has %d characters, and clients add a prefix to it", len(name)), "keep it to 40, with @tool if need be")
		}
		if query.Contract.Description == "" && !query.Contract.Internal {
			fix := "add a comment line directly below this one"
			if query.Source.Adopted {
				fix = "write one after its name in " + layout.PicksFile
			}
			query.Report.Warn(query.Name, name+" has no description, so a model cannot tell when to use it", fix)
		}
		if byName[name] = query; query.Contract.Resource != "" {
			checkOverlap(query, resources)
			resources = append(resources, query)
		}
	}
}

// checkOverlap refuses two templates that could match one URI. A fixed URI is tried before any template, so it may.
func checkOverlap(query *annotate.Query, others []*annotate.Query) {
	uri := query.Contract.Resource
	for _, other := range others {
		theirs := other.Contract.Resource
		if uri == theirs || contract.Placeholder.MatchString(uri) && contract.Placeholder.MatchString(theirs) && contract.TemplatesOverlap(uri, theirs) {
			query.Report.Add(query.Tags["resource"], fmt.Sprintf("a URI could mean both this resource and the one at %s", other.Tags["resource"]), "give them different fixed parts")
			return
		}
	}
}

func readPrompts(files []layout.Source, queries []*annotate.Query, report *diag.List) (prompts []contract.Prompt) {
	var toolsets []string
	for _, query := range queries {
		toolsets = append(toolsets, query.Contract.Toolsets...)
	}
	for _, file := range files {
		prompt := annotate.ParsePrompt(file, report)
		if slices.ContainsFunc(prompts, func(other contract.Prompt) bool { return other.Name == prompt.Name }) {
			report.Add(file.Span(0, 0), "another prompt is also named "+prompt.Name, "rename one of the files")
		}
		for _, toolset := range prompt.Toolsets {
			if nearest, ok := diag.Nearest(toolset, toolsets); ok && nearest != toolset && toolset != prompt.Name {
				report.Warn(file.Find(toolset), fmt.Sprintf("no query is in the toolset %q", toolset), fmt.Sprintf("did you mean %q?", nearest))
			}
		}
		prompts = append(prompts, prompt)
	}
	return prompts
}
