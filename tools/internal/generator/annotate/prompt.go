package annotate

import (
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/generator/layout"
	"github.com/sqlcarte/sqlcarte/tools/internal/sqlcconfig"
)

type frontMatter struct {
	Description string `yaml:"description"`
	Arguments   []struct {
		Name        string   `yaml:"name"`
		Description string   `yaml:"description"`
		Required    *bool    `yaml:"required"`
		Enum        []string `yaml:"enum"`
	} `yaml:"arguments"`
	Toolsets sqlcconfig.Paths `yaml:"toolsets"`
	Scope    string           `yaml:"scope"`
}

var frontMatterFence = regexp.MustCompile(`(?s)^(\s*---[ \t]*\n)(.*?\n)??---[ \t]*(?:\n|$)`)

// ParsePrompt reads a NAME.prompt.md file.
func ParsePrompt(source layout.Source, report *diag.List) contract.Prompt {
	prompt := contract.Prompt{Name: path.Base(source.Name), Toolsets: []string{DefaultToolset(source.Name)}}
	if !report.RequireText(source.File) {
		return prompt
	}
	if !toolName.MatchString(prompt.Name) {
		report.Add(source.Span(0, 0), "clients would refuse this prompt's name, which is its file's", "use only ASCII letters, digits, _ and -")
	}
	fence := frontMatterFence.FindStringSubmatch(source.Text)
	if fence == nil {
		report.Add(source.Line(1), "a prompt starts with front matter between two --- lines", "give it at least a description: line there")
		return prompt
	}
	var front frontMatter
	decoder := yaml.NewDecoder(strings.NewReader(fence[2]))
	decoder.KnownFields(true)
	if err := decoder.Decode(&front); err != nil && !errors.Is(err, io.EOF) {
		*report = append(*report, diag.FromYAML(source.File, strings.Count(fence[1], "\n"), err,
			"description", "arguments", "toolsets", "scope", "name", "required", "enum"))
		return prompt
	}
	applyFrontMatter(&prompt, front, source.File, report)
	if prompt.Text = strings.TrimSpace(source.Text[len(fence[0]):]); prompt.Text == "" {
		report.Add(source.Line(1), "this prompt has no text", "write it below the second --- line")
	}
	checkPlaceholders(prompt, source.File, len(fence[0]), report)
	return prompt
}

func applyFrontMatter(prompt *contract.Prompt, front frontMatter, file *diag.File, report *diag.List) {
	if prompt.Description = strings.TrimSpace(front.Description); prompt.Description == "" {
		report.Warn(file.Line(1), "this prompt has no description", "add a description: line, which people choose it by")
	}
	if front.Toolsets != nil {
		prompt.Toolsets = strings.FieldsFunc(strings.Join(front.Toolsets, ","), func(r rune) bool { return r == ',' || r == ' ' })
	}
	if len(prompt.Toolsets) == 0 || slices.ContainsFunc(prompt.Toolsets, notInToolset.MatchString) {
		report.Add(file.Find("toolsets"), "these are not toolsets' names", "use letters, digits, _ and -")
	}
	if prompt.Scope = front.Scope; front.Scope != "" && !scopeName.MatchString(front.Scope) {
		report.Add(file.Find(front.Scope), "scope takes one OAuth scope", "write it like scope: orders:read")
	}
	for _, argument := range front.Arguments {
		repeated := slices.ContainsFunc(prompt.Arguments, func(other contract.PromptArgument) bool { return other.Name == argument.Name })
		if repeated || !toolName.MatchString(argument.Name) {
			report.Add(file.Find("arguments"), "each argument needs a name of its own", "write - name: user_name, in ASCII letters, digits, _ and -")
			continue
		}
		prompt.Arguments = append(prompt.Arguments, contract.PromptArgument{
			Name: argument.Name, Description: strings.TrimSpace(argument.Description), Enum: argument.Enum,
			Optional: argument.Required != nil && !*argument.Required,
		})
	}
}

func checkPlaceholders(prompt contract.Prompt, file *diag.File, textStart int, report *diag.List) {
	var names []string
	for _, argument := range prompt.Arguments {
		names = append(names, argument.Name)
	}
	unused := slices.Clone(names)
	for _, match := range contract.PromptPlaceholder.FindAllStringSubmatchIndex(file.Text[textStart:], -1) {
		at := file.Span(textStart+match[2], textStart+match[3])
		if !slices.Contains(names, at.Text()) {
			report.Add(at, fmt.Sprintf("the prompt %s has no argument %q", prompt.Name, at.Text()), diag.Suggest(at.Text(), names))
		}
		unused = slices.DeleteFunc(unused, func(name string) bool { return name == at.Text() })
	}
	for _, name := range unused {
		report.Warn(file.Find(name), fmt.Sprintf("the text never uses the argument %q", name), "write {{"+name+"}} where it belongs, or remove it")
	}
}

// ParseInstructions reads instructions.md.
func ParseInstructions(file *diag.File, report *diag.List) string {
	if file == nil || !report.RequireText(file) {
		return ""
	}
	if match := contract.PromptPlaceholder.FindStringIndex(file.Text); match != nil {
		report.Add(file.Span(match[0], match[1]), "instructions take no arguments, so nothing would fill this in", "write the text itself, or make it a NAME.prompt.md")
	}
	return strings.TrimSpace(file.Text)
}
