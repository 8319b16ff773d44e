package sqlc

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/mod/modfile"
)

const module = "github.com/sqlc-dev/sqlc"

// Program returns the path of the sqlc that the project's go.mod pins, building it if PATH does not have it.
func Program(ctx context.Context, projectDir string, progress io.Writer) (string, error) {
	if path, err := exec.LookPath("sqlc"); err == nil {
		version, _ := exec.CommandContext(ctx, path, "version").Output()
		if pinned := pinnedVersion(projectDir); pinned != "" && strings.TrimSpace(string(version)) == pinned {
			return filepath.Abs(path)
		}
	}
	notice := time.AfterFunc(3*time.Second, func() {
		_, _ = fmt.Fprintln(progress, "Building sqlc. This happens once, and takes about two minutes.")
	})
	defer notice.Stop()
	// The first run only fills Go's cache. After that, -n prints a path that lasts.
	var path []byte
	for range 2 {
		var failure strings.Builder
		command := exec.CommandContext(ctx, "go", "tool", "-n", "sqlc")
		command.Dir, command.Stderr = projectDir, &failure
		var err error
		if path, err = command.Output(); err != nil {
			return "", fmt.Errorf("building sqlc, which go.mod must have as a tool: %w\n%s", err, &failure)
		}
		if _, err := os.Stat(strings.TrimSpace(string(path))); err == nil {
			break
		}
	}
	return strings.TrimSpace(string(path)), nil
}

func pinnedVersion(projectDir string) string {
	text, _ := os.ReadFile(filepath.Join(projectDir, "go.mod"))
	if file, err := modfile.ParseLax("go.mod", text, nil); err == nil {
		for _, required := range file.Require {
			if required.Mod.Path == module {
				return required.Mod.Version
			}
		}
	}
	return ""
}
