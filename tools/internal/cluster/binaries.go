package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

const (
	oldestMajor = 14
	newestMajor = 18
)

// BinSetting names the folder of the PostgreSQL programs to use.
const BinSetting = "SQLCARTE_PG_BIN"

const installAdvice = "run `make postgres`, or install it yourself (apt-get install postgresql, brew install postgresql@18, " +
	"conda install -c conda-forge postgresql), or set " + BinSetting + " to the folder that holds initdb"

// Installation is a folder of PostgreSQL's programs.
type Installation struct {
	Dir   string
	Major int
}

// Program is the path of one of them.
func (i Installation) Program(name string) string { return filepath.Join(i.Dir, name) }

// Find returns an installation of that major version, or for 0 the one on PATH or else the newest.
func Find(ctx context.Context, major int) (Installation, error) {
	var newest Installation
	onPath, elsewhere := candidates()
	for i, dir := range append(onPath, elsewhere...) {
		found := Installation{dir, majorOf(ctx, dir)}
		if found.Major < oldestMajor || major != 0 && found.Major != major {
			continue
		}
		if i < len(onPath) || found.Major == major {
			return found, nil
		}
		if newest.Dir == "" || found.Major > newest.Major && found.Major <= newestMajor {
			newest = found
		}
	}
	switch {
	case newest.Dir != "":
		return newest, nil
	case major != 0:
		return newest, fmt.Errorf("PostgreSQL %d is needed, and was not found: install it, or set %s to the folder that holds its initdb", major, BinSetting)
	case os.Getenv(BinSetting) != "":
		return newest, fmt.Errorf("%s: %s holds no PostgreSQL %d or later", BinSetting, os.Getenv(BinSetting), oldestMajor)
	}
	return newest, errors.New("no PostgreSQL 14 or later was found: " + installAdvice)
}

// candidates must stay in step with scripts/postgres.sh, which looks before it installs.
func candidates() (onPath, elsewhere []string) {
	if dir := os.Getenv(BinSetting); dir != "" {
		dir, _ = filepath.Abs(dir)
		return []string{dir}, nil
	}
	if initdb, err := exec.LookPath("initdb"); err == nil {
		if initdb, err = filepath.EvalSymlinks(initdb); err == nil {
			onPath = []string{filepath.Dir(initdb)}
		}
	}
	home, _ := os.UserHomeDir()
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin",
		"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin", "/Applications/Postgres.app/Contents/Versions/*/bin",
		"/opt/sqlcarte/postgresql/bin", filepath.Join(home, ".local/share/sqlcarte/postgresql/bin"),
	} {
		matches, _ := filepath.Glob(pattern)
		elsewhere = append(elsewhere, matches...)
	}
	return onPath, elsewhere
}

var versionNumber = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

func majorOf(ctx context.Context, dir string) int {
	output, _ := exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version").Output()
	match := versionNumber.FindSubmatch(output)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major
}

// FindAtLeast returns the oldest installation that is no older than that major version.
func FindAtLeast(ctx context.Context, major int) (Installation, error) {
	found, err := Find(ctx, major)
	for newer := major + 1; err != nil && newer <= newestMajor; newer++ {
		if other, missing := Find(ctx, newer); missing == nil {
			return other, nil
		}
	}
	return found, err
}
