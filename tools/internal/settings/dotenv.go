package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/joho/godotenv"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/textfile"
)

// LoadDotenv copies the wanted part of the project's .env into the environment, where Go tools and OpenTelemetry also look.
// A variable that is already set keeps its value.
func LoadDotenv(projectDir string, wanted func(name string) bool) error {
	variables, err := ReadDotenv(projectDir)
	for name, value := range variables {
		if wanted(name) && os.Getenv(name) == "" {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}

var (
	assignment = regexp.MustCompile(`^\s*(?:export\s+)?([\w.]+)\s*[=:]\s*(.*)`)
	reference  = regexp.MustCompile(`(?:^|[^\\])\$\{?([A-Z0-9_]+)`)
)

// ReadDotenv returns the variables of the project's .env. No error quotes the file, which holds secrets.
func ReadDotenv(projectDir string) (map[string]string, error) {
	path := filepath.Join(projectDir, ".env")
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	lines := strings.Split(text, "\n")
	variables, err := godotenv.Unmarshal(text + "\n")
	if err != nil {
		line := len(lines)
		for ; line > 0 && err != nil; line-- {
			_, err = godotenv.Unmarshal(strings.Join(lines[:line-1], "\n") + "\n")
		}
		return nil, fmt.Errorf("%s:%d: this line is not NAME=value, or its quote is never closed", path, line+1)
	}
	var problems []error
	for i, line := range lines {
		if match := assignment.FindStringSubmatch(line); match != nil {
			if problem := checkAssignment(match[1], match[2], variables); problem != "" {
				problems = append(problems, fmt.Errorf("%s:%d: %s", path, i+1, problem))
			}
		}
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	return variables, nil
}

func checkAssignment(name, written string, variables map[string]string) string {
	var known []string
	for field := range reflect.TypeFor[Settings]().Fields() {
		if name := field.Tag.Get("env"); name != "" {
			known = append(known, name)
		}
	}
	// A misspelt MCP_BEARER_TOKEN would leave the server open.
	if upper := strings.ToUpper(name); !slices.Contains(known, name) && (strings.HasPrefix(upper, "MCP_") || slices.Contains(known, upper)) {
		return name + " is not a setting: " + diag.Suggest(name, known)
	}
	// A misspelt DATABASE_URL would send writes to the embedded database.
	const mostTypos = 2
	if nearest, _ := diag.Nearest(name, known); !slices.Contains(known, name) && variables[nearest] == "" && nearest != "" &&
		levenshtein.ComputeDistance(strings.ToUpper(name), nearest) <= mostTypos {
		return fmt.Sprintf("%s is not a setting: did you mean %q?", name, nearest)
	}
	// godotenv replaces a $NAME that the file does not define with nothing, which would cut a password short.
	written, _, _ = strings.Cut(written, " #")
	for _, match := range reference.FindAllStringSubmatch(written, -1) {
		if _, defined := variables[match[1]]; !defined && !strings.HasPrefix(written, "'") {
			return name + " has a $ that is read as a variable, and the file defines none of that name: put the value in single quotes"
		}
	}
	return ""
}
