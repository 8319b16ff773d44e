// Package review compares a project's contract and migrations with those of an earlier commit.
package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/manifest"
)

// Class is what a change means for callers.
type Class string

// A breaking change can fail a caller who worked before. A widening one lets callers do or see more.
const (
	Breaking   Class = "breaking"
	Widening   Class = "widening"
	Compatible Class = "compatible"
)

// Change is one difference in a tool, resource or prompt.
type Change struct {
	Class      Class
	Name, What string
}

type comparison struct {
	name    string
	changes []Change
}

func (c *comparison) when(changed bool, class Class, format string, values ...any) {
	if changed {
		c.changes = append(c.changes, Change{class, c.name, fmt.Sprintf(format, values...)})
	}
}

// Contracts lists every change.
func Contracts(before, after manifest.Manifest) []Change {
	c := &comparison{name: "instructions"}
	c.when(before.Instructions != after.Instructions, Compatible, "the text changed")
	entryName := func(entry manifest.Entry) string { return entry.Name }
	pairUp(c, "tool", before.Tools, after.Tools, entryName, c.entry)
	// A resource that has also become a tool is still there.
	promoted := slices.DeleteFunc(slices.Clone(after.Tools), func(tool manifest.Entry) bool {
		return !slices.ContainsFunc(before.Resources, func(resource manifest.Entry) bool { return resource.Name == tool.Name })
	})
	pairUp(c, "resource", before.Resources, append(promoted, after.Resources...), entryName, c.entry)
	pairUp(c, "prompt", before.Prompts, after.Prompts, func(prompt manifest.Prompt) string { return prompt.Name }, c.prompt)
	return c.changes
}

func pairUp[T any](c *comparison, kind string, before, after []T, nameOf func(T) string, compare func(before, after T)) {
	added := map[string]T{}
	for _, item := range after {
		added[nameOf(item)] = item
	}
	for _, old := range before {
		c.name = nameOf(old)
		current, kept := added[c.name]
		if c.when(!kept, Breaking, "the %s was removed", kind); !kept {
			continue
		}
		delete(added, c.name)
		count := len(c.changes)
		compare(old, current)
		oldText, _ := json.Marshal(old)
		currentText, _ := json.Marshal(current)
		c.when(len(c.changes) == count && string(oldText) != string(currentText), Compatible, "its wording, defaults or limits changed")
	}
	for _, c.name = range slices.Sorted(maps.Keys(added)) {
		c.when(true, Compatible, "a new %s", kind)
	}
}

func (c *comparison) entry(old, current manifest.Entry) {
	c.when(old.ReadOnly && !current.ReadOnly, Widening, "it now writes")
	c.when(!old.ReadOnly && !old.Destructive && current.Destructive, Widening, "it can now change or remove rows, and not only add them")
	c.when(old.Confirm != "" && current.Confirm == "", Widening, "it lost its @confirm")
	c.when(old.Confirm == "" && current.Confirm != "", Breaking, "it gained a @confirm, which not every client can ask")
	c.when(old.MaxChanges > 0 && !current.ReadOnly && (current.MaxChanges == 0 || current.MaxChanges > old.MaxChanges), Widening, "it may change more rows than %d", old.MaxChanges)
	c.when(!old.ReadOnly && current.MaxChanges > 0 && (old.MaxChanges == 0 || current.MaxChanges < old.MaxChanges), Breaking, "it may now change at most %d rows", current.MaxChanges)
	c.access(old.Scope, current.Scope, old.Toolsets, current.Toolsets)
	for _, param := range slices.Sorted(maps.Keys(old.Caller)) {
		_, nowArgument := current.ArgumentTypes[param]
		claim := old.Caller[param]
		renamed := current.Caller[param] == "" && !nowArgument && len(current.Caller) >= len(old.Caller) && slices.Contains(slices.Collect(maps.Values(current.Caller)), claim)
		c.when(current.Caller[param] != claim && !renamed, Widening, "it lost its @caller %s = %s", param, claim)
	}
	for _, claim := range slices.Compact(slices.Sorted(maps.Values(current.Caller))) {
		c.when(!slices.Contains(slices.Collect(maps.Values(old.Caller)), claim), Breaking, "it now needs the caller's %s claim", claim)
	}
	c.when(old.Resource != "" && old.Resource != current.Resource, Breaking, "it is no longer the resource %s", old.Resource)
	for _, channel := range old.Listen {
		c.when(!slices.Contains(current.Listen, channel), Breaking, "its subscribers no longer hear of %s", channel)
	}
	c.when(old.Result == "exec" && old.Empty == "" && current.Empty != "", Breaking, "changing no row is now not_found")
	c.arguments("", parseSchema(old.InputSchema), parseSchema(current.InputSchema))
	c.types("argument", old.ArgumentTypes, current.ArgumentTypes)
	if c.when(old.Result != current.Result, Breaking, "its result was :%s, and is now :%s", old.Result, current.Result); old.Result == current.Result {
		c.columns("", parseSchema(old.OutputSchema).row(old.Result), parseSchema(current.OutputSchema).row(old.Result))
		c.types("column", old.ColumnTypes, current.ColumnTypes)
	}
}

func (c *comparison) access(oldScope, scope string, oldToolsets, toolsets []string) {
	c.when(oldScope != "" && scope != oldScope, Widening, "it lost its @scope %s", oldScope)
	c.when(scope != "" && scope != oldScope, Breaking, "it now needs the scope %s", scope)
	for _, name := range oldToolsets {
		c.when(!slices.Contains(toolsets, name), Breaking, "it left the toolset %s", name)
	}
	for _, name := range toolsets {
		c.when(!slices.Contains(oldToolsets, name), Compatible, "it joined the toolset %s", name)
	}
}

func (c *comparison) prompt(old, current manifest.Prompt) {
	c.access(old.Scope, current.Scope, old.Toolsets, current.Toolsets)
	asSchema := func(prompt manifest.Prompt) schema {
		object := schema{Properties: map[string]schema{}}
		for _, argument := range prompt.Arguments {
			var choices []json.RawMessage
			for _, choice := range argument.Enum {
				choices = append(choices, json.RawMessage(choice))
			}
			if object.Properties[argument.Name] = (schema{Enum: choices}); !argument.Optional {
				object.Required = append(object.Required, argument.Name)
			}
		}
		return object
	}
	c.arguments("", asSchema(old), asSchema(current))
}

// types finds what the schemas do not show, such as a date that became a uuid, or a numeric with fewer digits.
func (c *comparison) types(kind string, old, current map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(old)) {
		before, after := old[name], cmp.Or(current[name], old[name])
		oldBase, oldDigits, oldPlaces := splitType(before)
		base, digits, places := splitType(after)
		c.when(oldBase != base, Breaking, "the %s %s was retyped from %s to %s", kind, name, before, after)
		c.when(oldBase == base && !strings.HasPrefix(base, "text") && (digits < oldDigits || places < oldPlaces), Breaking, "the %s %s has tighter bounds: %s, where it was %s", kind, name, after, before)
	}
}

// splitType counts varchar as text, since the schema shows its length.
func splitType(name string) (base string, digits, places int) {
	const unlimited = 1 << 20
	element, isArray := strings.CutSuffix(name, "[]")
	base, modifiers, _ := strings.Cut(element, "(")
	if base == "varchar" {
		base = "text"
	}
	if isArray {
		base += "[]"
	}
	if count, _ := fmt.Sscanf(modifiers, "%d,%d", &digits, &places); count == 0 {
		return base, unlimited, unlimited
	}
	return base, digits - places, places
}
