package review

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/manifest"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
)

// Release is what gen/ held at a git ref. It is empty when there was no gen/ yet.
type Release struct {
	Manifest manifest.Manifest
	// Migrations are the server's copies, by their path under gen/mcptools.
	Migrations map[string]string
}

// At reads a ref of the repository that holds the project in dir.
func At(ctx context.Context, dir, gen, ref string) (Release, error) {
	git := func(arguments ...string) (string, error) {
		output, err := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, arguments...)...).Output()
		if failed, ok := errors.AsType[*exec.ExitError](err); ok {
			err = errors.New(strings.TrimSpace(string(failed.Stderr)))
		}
		return string(output), err
	}
	release := Release{Migrations: map[string]string{}}
	commit, err := git("rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return release, fmt.Errorf("git cannot find %q (%w): name a commit or branch, and in CI fetch the whole history", ref, err)
	}
	commit = strings.TrimSpace(commit)
	names, err := git("ls-tree", "-rz", "--name-only", commit, "--", gen)
	if err != nil {
		return release, err
	}
	for name := range strings.SplitSeq(names, "\x00") {
		copyName, isManifest := strings.TrimPrefix(name, gen+"/mcptools/"), name == path.Join(gen, manifest.FileName)
		if !isManifest && path.Dir(copyName) != migrate.SchemaDir {
			continue
		}
		text, err := git("show", commit+":./"+name)
		if isManifest && err == nil {
			release.Manifest, err = manifest.Parse([]byte(text))
		} else {
			release.Migrations[copyName] = text
		}
		if err != nil {
			return release, fmt.Errorf("at %s: %w", ref, err)
		}
	}
	return release, nil
}

// Migrations names those that were edited or removed. White space and the name after the number may change.
func Migrations(before, after map[string]string) (problems []string) {
	byVersion := map[int64]string{}
	for name, text := range after {
		if version, _ := migrate.Version(path.Base(name)); path.Dir(name) == migrate.SchemaDir {
			byVersion[version] = text
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		version, _ := migrate.Version(path.Base(name))
		if text, kept := byVersion[version]; !kept {
			problems = append(problems, "the migration "+name+" was removed")
		} else if !slices.Equal(strings.Fields(text), strings.Fields(before[name])) {
			problems = append(problems, "the migration "+name+" was edited")
		}
	}
	return problems
}
