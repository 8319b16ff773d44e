package dev

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/sqlcarte/sqlcarte/tools/internal/sqlcconfig"
)

// settle lets an editor finish a save that takes several steps.
const settle = 100 * time.Millisecond

var (
	unwatchedFolders = []string{"gen", "bin", "dist", "third_party", "node_modules"}
	watchedEndings   = []string{".sql", ".md", ".go", ".env", "go.mod", "adopted.txt", sqlcconfig.Name}
)

// watch calls changed once, and again after each change to the project's files, until ctx ends.
func watch(ctx context.Context, dir string, changed func()) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	for quiet := time.NewTimer(0); ; {
		select {
		case <-ctx.Done():
			return nil
		case err := <-watcher.Errors:
			fmt.Fprintln(os.Stderr, "A save may have been missed:", err)
			quiet.Reset(settle)
		case event := <-watcher.Events:
			if matters(event) {
				quiet.Reset(settle)
			}
		case <-quiet.C:
			for _, folder := range folders(dir) {
				// A folder that has just gone is no loss.
				_ = watcher.Add(folder)
			}
			changed()
		}
	}
}

func isUnwatched(name string) bool {
	return name != ".env" && strings.HasPrefix(name, ".") || slices.Contains(unwatchedFolders, name)
}

// matters takes a name with no extension for a folder's.
func matters(event fsnotify.Event) bool {
	name := strings.ToLower(filepath.Base(event.Name))
	return event.Op != fsnotify.Chmod && !isUnwatched(name) &&
		(filepath.Ext(name) == "" && !event.Has(fsnotify.Write) || slices.ContainsFunc(watchedEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }))
}

// folders are the project's own, and those of any adopted queries and schema.
func folders(dir string) (found []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if path != dir && isUnwatched(entry.Name()) {
			return fs.SkipDir
		}
		found = append(found, path)
		return nil
	})
	if config, err := sqlcconfig.Read(dir); err == nil {
		for _, block := range config.SQL {
			for _, root := range append(block.Queries, block.Schema...) {
				if !filepath.IsAbs(root) {
					root = filepath.Join(dir, root)
				}
				if info, err := os.Stat(root); err != nil || !info.IsDir() {
					root = filepath.Dir(root)
				}
				found = append(found, root)
			}
		}
	}
	return found
}
