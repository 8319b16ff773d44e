package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// Account is who runs PostgreSQL, which refuses to run as root. It is nil for anyone but root.
func Account() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		if account, err := user.Lookup(name); err == nil {
			uid, _ := strconv.ParseInt(account.Uid, 10, 64)
			gid, _ := strconv.ParseInt(account.Gid, 10, 64)
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
		}
	}
	return nil, errors.New("PostgreSQL does not run as root, and there is no postgres or nobody account to run it as")
}

// privateDir makes a folder that only the account can enter, and refuses one that somebody else made.
func privateDir(path string, account *syscall.Credential) error {
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t).Uid
	if !info.IsDir() || int(owner) != os.Geteuid() && (account == nil || owner != account.Uid) {
		return fmt.Errorf("%s belongs to another user", path)
	}
	if err := os.Chmod(path, 0o700); err != nil || account == nil {
		return err
	}
	return os.Chown(path, int(account.Uid), int(account.Gid))
}

// asChildSeesIt is the path by which a child that inherits dir as descriptor 3 reaches it.
// Root's project is often under a folder, such as /root, that PostgreSQL's account cannot cross.
func asChildSeesIt(dir *os.File, account *syscall.Credential) string {
	if account != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3"
	}
	return dir.Name()
}
