package diag

import (
	"regexp"
	"strconv"
)

var (
	yamlPosition = regexp.MustCompile(`line (\d+): (.*)`)
	yamlUnknown  = regexp.MustCompile(`^field (.*) not found in type `)
	yamlMismatch = regexp.MustCompile(`^cannot unmarshal `)
)

// FromYAML places a YAML library's error in a file, whose YAML starts after linesBefore lines.
// For an unknown key it suggests the nearest of keys.
func FromYAML(file *File, linesBefore int, err error, keys ...string) Diagnostic {
	match := yamlPosition.FindStringSubmatch(err.Error())
	if match == nil {
		return Diagnostic{At: file.Line(linesBefore + 1), Cause: err.Error(), Fix: "correct the YAML"}
	}
	line, _ := strconv.Atoi(match[1])
	at := file.Line(linesBefore + line)
	if unknown := yamlUnknown.FindStringSubmatch(match[2]); unknown != nil {
		return Diagnostic{At: at, Cause: strconv.Quote(unknown[1]) + " is not a known key", Fix: Suggest(unknown[1], keys)}
	}
	if yamlMismatch.MatchString(match[2]) {
		return Diagnostic{At: at, Cause: "this is not the kind of value that belongs here", Fix: "check whether it should be text, a list or a set of keys"}
	}
	return Diagnostic{At: at, Cause: "this is not valid YAML: " + match[2], Fix: "indent with spaces, and quote any text that has a colon"}
}
