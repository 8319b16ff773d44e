package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Privilege is something that a query needs to be granted.
type Privilege struct {
	// Action is SELECT, INSERT, UPDATE, DELETE, USAGE or EXECUTE.
	Action string
	// On is SCHEMA, TABLE, SEQUENCE or ROUTINE.
	On string
	// Object and Columns are quoted as SQL needs. No columns means the whole object.
	Object  string
	Columns []string
	// Unseen, in place of all the above, names code whose own needs could not be derived.
	Unseen string
}

var grantOrder = []string{"SCHEMA", "TABLE", "SEQUENCE", "ROUTINE", ""}

// CompareTargets orders privileges as a script of grants should, and is 0 for those that differ in columns only.
func CompareTargets(a, b Privilege) int {
	return cmp.Or(cmp.Compare(slices.Index(grantOrder, a.On), slices.Index(grantOrder, b.On)),
		cmp.Compare(a.Object, b.Object), cmp.Compare(a.Action, b.Action), cmp.Compare(a.Unseen, b.Unseen))
}

// MergePrivileges returns one privilege for each action on each object, in order.
func MergePrivileges(privileges []Privilege) (merged []Privilege) {
	for _, privilege := range slices.SortedFunc(slices.Values(privileges), CompareTargets) {
		if len(merged) == 0 || CompareTargets(merged[len(merged)-1], privilege) != 0 {
			merged = append(merged, privilege)
		}
		last := &merged[len(merged)-1]
		if last.Columns == nil || privilege.Columns == nil {
			last.Columns = nil
		} else {
			last.Columns = slices.Compact(slices.Sorted(slices.Values(slices.Concat(last.Columns, privilege.Columns))))
		}
	}
	return merged
}

// Grant is the statement that gives the privilege to a role, whose name is already quoted.
func (p Privilege) Grant(role string) string {
	action := p.Action
	if p.Columns != nil {
		action += " (" + strings.Join(p.Columns, ", ") + ")"
	}
	return fmt.Sprintf("GRANT %s ON %s %s TO %s;", action, p.On, p.Object, role)
}
