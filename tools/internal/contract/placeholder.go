package contract

import (
	"regexp"
	"strings"
)

// The placeholders of @confirm and @resource, and those of prompts. The first group is the name.
var (
	Placeholder       = regexp.MustCompile(`\{([^{}]*)\}`)
	PromptPlaceholder = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)
)

// Fill replaces each placeholder in one pass, so a value that looks like a placeholder stays text.
func Fill(pattern *regexp.Regexp, text string, value func(name string) string) string {
	return pattern.ReplaceAllStringFunc(text, func(placeholder string) string {
		return value(strings.TrimSpace(strings.Trim(placeholder, "{}")))
	})
}

// URIPattern matches the URIs of a resource template, with one group for each of names.
func URIPattern(template string) (pattern *regexp.Regexp, names []string) {
	literals := Placeholder.Split(template, -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	for _, match := range Placeholder.FindAllStringSubmatch(template, -1) {
		names = append(names, match[1])
	}
	return regexp.MustCompile("^" + strings.Join(literals, "([^/?#&]+)") + "$"), names
}

// TemplatesOverlap reports whether some URI matches both resource templates.
func TemplatesOverlap(a, b string) bool {
	// A placeholder stands for one character, and then any number more.
	const one, more = "\x01", '\x02'
	a, b = Placeholder.ReplaceAllString(a, one+string(more)), Placeholder.ReplaceAllString(b, one+string(more))
	fits := func(wildcard, other byte) bool { return wildcard <= more && !strings.ContainsRune("/?#&", rune(other)) }
	visited := map[[2]int]bool{}
	var reaches func(i, j int) bool
	reaches = func(i, j int) bool {
		if visited[[2]int{i, j}] {
			return false
		}
		visited[[2]int{i, j}] = true
		if i < len(a) && a[i] == more && reaches(i+1, j) || j < len(b) && b[j] == more && reaches(i, j+1) {
			return true
		}
		if i == len(a) || j == len(b) {
			return i == len(a) && j == len(b)
		}
		next := func(text string, at int) int {
			if text[at] == more {
				return at
			}
			return at + 1
		}
		return (a[i] == b[j] || fits(a[i], b[j]) || fits(b[j], a[i])) && reaches(next(a, i), next(b, j))
	}
	return reaches(0, 0)
}
