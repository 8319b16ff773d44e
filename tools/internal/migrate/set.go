// Package migrate applies a project's migrations with goose, and its seeds and roles beside them.
package migrate

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
)

// The folders of the copies that a server embeds.
const (
	SchemaDir = "schema"
	SeedDir   = "schema/seed"
	RolesDir  = "schema/roles"
)

// Migration is a script and its goose version.
type Migration struct {
	Script
	Version int64
}

// Set is a project's schema. Migrations are in the order of their versions.
type Set struct {
	Migrations []Migration
	Seeds      []Script
	Roles      []Script
}

// Version reads the number that starts a migration's file name.
func Version(name string) (int64, bool) {
	digits := name[:len(name)-len(strings.TrimLeft(name, "0123456789"))]
	version, err := strconv.ParseInt(digits, 10, 64)
	return version, err == nil
}

// Sort orders the migrations by number, so that 2 comes before 10.
func (s *Set) Sort() {
	slices.SortStableFunc(s.Migrations, func(a, b Migration) int { return cmp.Compare(a.Version, b.Version) })
}

// Load reads the copies that the generator made for the server.
func Load(files fs.FS) (*Set, error) {
	set := &Set{}
	if files == nil {
		return set, nil
	}
	var report diag.List
	err := fs.WalkDir(files, SchemaDir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, name)
		script := Parse(&diag.File{Path: name, Text: string(text)}, &report)
		switch path.Dir(name) {
		case SeedDir:
			set.Seeds = append(set.Seeds, script)
		case RolesDir:
			set.Roles = append(set.Roles, script)
		default:
			version, _ := Version(entry.Name())
			set.Migrations = append(set.Migrations, Migration{script, version})
		}
		return err
	})
	if report.Errors() > 0 {
		return nil, errors.New(report.Report())
	}
	set.Sort()
	return set, err
}
