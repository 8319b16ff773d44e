// Package sqlcconfig reads sqlc.yaml, which marks a project's folder and names its other folders.
package sqlcconfig

import (
	"fmt"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/textfile"
)

// Name is the config's file name.
const Name = "sqlc.yaml"

// Config is the part of sqlc's config that sqlcarte reads. JSON is YAML too.
type Config struct {
	File    *diag.File `yaml:"-"`
	Version string     `yaml:"version"`
	SQL     []Block    `yaml:"sql"`
	// Packages is version 1's name for SQL.
	Packages  []Block   `yaml:"packages"`
	Overrides yaml.Node `yaml:"overrides"`
}

// Block is one set of queries and their schema.
type Block struct {
	Engine  string `yaml:"engine"`
	Queries Paths  `yaml:"queries"`
	Schema  Paths  `yaml:"schema"`
	Gen     struct {
		Go map[string]yaml.Node `yaml:"go"`
	} `yaml:"gen"`
}

// Paths is one path or a list of them.
type Paths []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (p *Paths) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*p = Paths{node.Value}
		return nil
	}
	return node.Decode((*[]string)(p))
}

// FixedGoOptions are the options of gen.go that the wrappers depend on.
var FixedGoOptions = []struct{ Name, Value string }{
	{"package", "db"},
	{"sql_package", "pgx/v5"},
	{"query_parameter_limit", "0"},
	{"emit_methods_with_db_argument", "false"},
	{"emit_params_struct_pointers", "false"},
	{"omit_unused_structs", "true"},
}

// Read loads the config of the project in dir.
func Read(dir string) (*Config, error) { return ReadFile(filepath.Join(dir, Name)) }

// ReadFile loads any sqlc config.
func ReadFile(path string) (*Config, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	config := &Config{File: &diag.File{Path: filepath.Base(path), Text: text}}
	if err := yaml.Unmarshal([]byte(text), config); err != nil {
		return nil, diag.FromYAML(config.File, 0, err)
	}
	return config, nil
}

// FindProject returns the nearest folder at or above dir that has a config.
func FindProject(dir string) (string, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for dir = start; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, Name)); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("there is no %s in %s or above it: go to a project, or make one with sqlcarte init DIR", Name, start)
		}
	}
}
