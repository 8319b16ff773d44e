package generator

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

func (out *Output) genDir() string { return filepath.Join(out.Source.Dir, out.Source.Gen) }

func (out *Output) onDisk() (map[string][]byte, error) {
	files, root := map[string][]byte{}, os.DirFS(out.genDir())
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != ".DS_Store" {
			files[name], err = fs.ReadFile(root, name)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && len(files) == 0 {
		return files, nil
	}
	return files, err
}

// Diff is the change that Write would make, or empty when gen/ is up to date.
func (out *Output) Diff() (string, error) {
	existing, err := out.onDisk()
	if err != nil {
		return "", err
	}
	all := maps.Clone(existing)
	maps.Copy(all, out.Files)
	var diff strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		before, exists := existing[name]
		after, wanted := out.Files[name]
		label := path.Join(out.Source.Gen, name)
		switch {
		case !exists:
			diff.WriteString(label + " is missing\n")
		case !wanted:
			diff.WriteString(label + " does not belong there\n")
		}
		diff.WriteString(udiff.Unified(label+" (on disk)", label+" (generated)", string(before), string(after)))
	}
	return diff.String(), nil
}

// Write replaces gen/ as a whole, so that a full disk or an interruption cannot leave half of each.
func (out *Output) Write() error {
	if existing, err := out.onDisk(); err != nil || maps.EqualFunc(existing, out.Files, bytes.Equal) {
		return err
	}
	gen := out.genDir()
	if err := os.MkdirAll(filepath.Dir(gen), 0o777); err != nil {
		return err
	}
	// Go ignores a folder whose name starts with a dot.
	work, err := os.MkdirTemp(filepath.Dir(gen), ".gen-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	for name, content := range out.Files {
		file := filepath.Join(work, "new", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, content, 0o666)); err != nil {
			return err
		}
	}
	if err := os.Rename(gen, filepath.Join(work, "old")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(filepath.Join(work, "new"), gen)
}
