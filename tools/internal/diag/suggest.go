package diag

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	longestComparedName = 200
	mostListedChoices   = 30
)

// Nearest returns the choice that name is most likely a misspelling of.
func Nearest(name string, choices []string) (string, bool) {
	if len(name) > longestComparedName {
		return "", false
	}
	best, bestDistance := "", min(len(name)-1, max(2, len(name)/3))+1
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(choice)); distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	return best, best != ""
}

// Suggest is the fix for an unknown name: the nearest choice, or else all of them.
func Suggest(name string, choices []string) string {
	if nearest, ok := Nearest(name, choices); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(choices) == 0 {
		return "there are none to choose from"
	}
	if len(choices) > mostListedChoices {
		return "the choices include " + strings.Join(choices[:mostListedChoices], ", ")
	}
	return "the choices are " + strings.Join(choices, ", ")
}

// Count is "1 error" or "2 errors".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
