// Package manifest is gen/tools.json: every tool's contract, for people to review and for CI to compare.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/sqlcarte/sqlcarte/tools/internal/contract"
)

// FileName is the manifest's name in gen/.
const FileName = "tools.json"

// Version is the format's version. Every later release must still read each earlier one.
const Version = 1

// Manifest is a project's whole contract.
type Manifest struct {
	Version      int      `json:"version"`
	Instructions string   `json:"instructions,omitempty"`
	Tools        []Entry  `json:"tools"`
	Resources    []Entry  `json:"resources,omitempty"`
	Prompts      []Prompt `json:"prompts,omitempty"`
}

// Entry is a tool. Under Resources, it is a resource that is no tool.
type Entry struct {
	Name        string   `json:"name"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Toolsets    []string `json:"toolsets"`
	Scope       string   `json:"scope,omitempty"`
	// Caller maps each hidden parameter to its claim.
	Caller      map[string]string `json:"caller,omitempty"`
	ReadOnly    bool              `json:"readOnly"`
	Destructive bool              `json:"destructive"`
	Confirm     string            `json:"confirm,omitempty"`
	Empty       string            `json:"empty,omitempty"`
	MaxRows     int               `json:"maxRows,omitempty"`
	MaxBytes    int               `json:"maxBytes,omitempty"`
	MaxChanges  int               `json:"maxChanges,omitempty"`
	Timeout     string            `json:"timeout,omitempty"`
	Format      string            `json:"format,omitempty"`
	Resource    string            `json:"resource,omitempty"`
	Listen      []string          `json:"listen,omitempty"`
	Primary     bool              `json:"primary,omitempty"`
	Result      contract.Kind     `json:"result"`
	// ArgumentTypes and ColumnTypes tell apart what the schemas cannot, such as a date and a uuid.
	ArgumentTypes map[string]string `json:"argumentTypes,omitempty"`
	ColumnTypes   map[string]string `json:"columnTypes,omitempty"`
	InputSchema   json.RawMessage   `json:"inputSchema"`
	OutputSchema  json.RawMessage   `json:"outputSchema"`
}

// Prompt is a prompt's contract.
type Prompt struct {
	Name        string           `json:"name"`
	Description string           `json:"description,omitempty"`
	Toolsets    []string         `json:"toolsets"`
	Scope       string           `json:"scope,omitempty"`
	Arguments   []PromptArgument `json:"arguments,omitempty"`
}

// PromptArgument is one argument of a prompt.
type PromptArgument struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Optional    bool     `json:"optional,omitempty"`
	Enum        []string `json:"enum,omitempty"`
}

// Of returns a project's manifest.
func Of(project *contract.Project) Manifest {
	manifest := Manifest{Version: Version, Instructions: project.Instructions, Tools: []Entry{}}
	for i := range project.Queries {
		if query := &project.Queries[i]; !query.Internal {
			manifest.Tools = append(manifest.Tools, EntryOf(query))
		} else if query.Resource != "" {
			manifest.Resources = append(manifest.Resources, EntryOf(query))
		}
	}
	for _, prompt := range project.Prompts {
		entry := Prompt{Name: prompt.Name, Description: prompt.Description, Toolsets: prompt.Toolsets, Scope: prompt.Scope}
		for _, argument := range prompt.Arguments {
			entry.Arguments = append(entry.Arguments, PromptArgument(argument))
		}
		manifest.Prompts = append(manifest.Prompts, entry)
	}
	byName := func(a, b Entry) int { return cmp.Compare(a.Name, b.Name) }
	slices.SortFunc(manifest.Tools, byName)
	slices.SortFunc(manifest.Resources, byName)
	return manifest
}

// EntryOf returns one tool's contract.
func EntryOf(query *contract.Query) Entry {
	entry := Entry{
		Name: query.Name, Title: query.Title, Description: query.Description, Toolsets: query.Toolsets, Scope: query.Scope,
		ReadOnly: !query.Writes, Destructive: query.Destructive, Confirm: query.Confirm, Empty: query.Empty,
		MaxRows: query.MaxRows, MaxBytes: query.MaxBytes, MaxChanges: query.MaxChanges,
		Resource: query.Resource, Listen: query.Listen, Primary: query.Primary, Result: query.Kind,
		Caller: map[string]string{}, ArgumentTypes: map[string]string{}, ColumnTypes: map[string]string{},
		InputSchema: contract.InputSchema(query.Params).JSON(), OutputSchema: contract.OutputSchema(query).JSON(),
	}
	if query.Timeout != 0 {
		entry.Timeout = query.Timeout.String()
	}
	if query.Markdown {
		entry.Format = "markdown"
	}
	for _, param := range query.Params {
		if param.Claim != "" {
			entry.Caller[param.Name] = param.Claim
		} else {
			entry.ArgumentTypes[param.Name] = param.Type.Name
		}
	}
	for _, column := range query.Columns {
		for _, inner := range column.Embedded {
			entry.ColumnTypes[column.Name+"."+inner.Name] = inner.Type.Name
		}
		if column.Embedded == nil {
			entry.ColumnTypes[column.Name] = column.Type.Name
		}
	}
	return entry
}

// JSON renders the file.
func (m Manifest) JSON() ([]byte, error) {
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(m)
	return file.Bytes(), err
}

// Parse reads the file as any release wrote it.
func Parse(file []byte) (Manifest, error) {
	var manifest Manifest
	if err := json.Unmarshal(file, &manifest); err != nil {
		return manifest, fmt.Errorf("%s is damaged: %w", FileName, err)
	}
	if manifest.Version < 1 || manifest.Version > Version {
		return manifest, fmt.Errorf("%s has format version %d, and this sqlcarte reads up to %d: upgrade sqlcarte", FileName, manifest.Version, Version)
	}
	return manifest, nil
}
