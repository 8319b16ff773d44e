package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/sqlcarte/sqlcarte/tools/internal/version"
)

// copyDir is where a project keeps a local copy of sqlcarte, so that it builds on any machine.
const copyDir = "third_party/sqlcarte"

// addModule writes go.mod. sqlcarte's own go.mod pins sqlc and everything else.
func (p *Project) addModule(modulePath, source string) error {
	goMod := fmt.Sprintf("module %s\n\ngo 1.26.0\n\ntool github.com/sqlc-dev/sqlc/cmd/sqlc\n\n", modulePath)
	p.Files["go.sum"] = ""
	if published := publishedVersion(); source == "" && published != "" {
		p.Files["go.mod"] = goMod + fmt.Sprintf("require %s %s\n", version.Module, published)
		return nil
	}
	if source == "" {
		source = nearbySource()
	}
	if source == "" {
		return errors.New("this sqlcarte was built from a checkout that cannot be found from here: name it with --source")
	}
	if !isSource(source) {
		if source = filepath.Join(source, "source"); !isSource(source) {
			return fmt.Errorf("--source: %s is neither a checkout of sqlcarte nor an unpacked release", filepath.Dir(source))
		}
	}
	p.Files["go.mod"] = goMod + fmt.Sprintf("require %s v0.0.0\n\nreplace %[1]s => ./%s\n", version.Module, copyDir)
	err := p.copySource(os.DirFS(source))
	p.Files["go.sum"] = p.Files[copyDir+"/go.sum"]
	return err
}

// publishedVersion is set when Go fetched sqlcarte as a module, which is when it has a checksum.
func publishedVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == version.Module && module.Sum != "" {
				return module.Version
			}
		}
	}
	return ""
}

// nearbySource looks beside the binary, as in a release, and then for the checkout that it was built from or is run in.
func nearbySource() string {
	binary, _ := os.Executable()
	binary, _ = filepath.EvalSymlinks(binary)
	working, _ := os.Getwd()
	_, builtFrom, _, _ := runtime.Caller(0)
	for _, dir := range []string{filepath.Dir(binary), builtFrom, working} {
		for ; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			for _, below := range []string{".", "source", copyDir} {
				if isSource(filepath.Join(dir, below)) {
					return filepath.Join(dir, below)
				}
			}
		}
	}
	return ""
}

func isSource(dir string) bool {
	goMod, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	return modfile.ModulePath(goMod) == version.Module
}

func (p *Project) copySource(source fs.FS) (err error) {
	for _, root := range []string{"go.mod", "go.sum", "LICENSE", "tools", "docs"} {
		err = errors.Join(err, fs.WalkDir(source, root, func(name string, entry fs.DirEntry, err error) error {
			switch base := path.Base(name); {
			case err != nil:
				return err
			case entry.IsDir() && (slices.Contains([]string{"testdata", "testkit", "e2e", "bench"}, base)):
				return fs.SkipDir
			case entry.IsDir() || strings.HasSuffix(base, "_test.go"):
				return nil
			}
			text, err := fs.ReadFile(source, name)
			p.Files[path.Join(copyDir, name)] = string(text)
			return err
		}))
	}
	return err
}
