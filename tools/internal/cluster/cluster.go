// Package cluster runs a private PostgreSQL from the machine's own programs.
//
// Any number of processes may share one. Three file locks and a pipe, all of which the kernel releases
// when a process dies, decide who starts it and who stops it:
//
//	turn.lock     held while a process joins or leaves
//	users.lock    shared by every user, so whoever can take it alone is the first or the last
//	running.lock  inherited by every PostgreSQL process, so it is free only when all are gone
//	users.fifo    held open by every user; at its end, a watchdog stops a server whose users were killed
package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
)

// Superuser owns everything in the cluster.
const Superuser = "postgres"

// Options are for a cluster that this process starts.
type Options struct {
	// Throwaway trades durability for speed, and removes the folder at the end.
	Throwaway bool
	// Port, when set, is a loopback port to listen on as well.
	Port int
}

// Cluster is one process's share in a running PostgreSQL.
type Cluster struct {
	dir, socketDir string
	options        Options
	account        *syscall.Credential
	users, fifo    *os.File
}

// Join starts the cluster in dir, creating it if need be, or shares it if it is already running.
func Join(ctx context.Context, dir string, options Options) (*Cluster, error) {
	c, err := prepare(dir, options)
	if err != nil {
		return nil, err
	}
	if err := c.inTurn(func() error { return c.enter(ctx) }); err != nil {
		return nil, errors.Join(err, c.Leave())
	}
	return c, nil
}

// Throwaway starts a new cluster in a temporary folder.
func Throwaway(ctx context.Context, port int) (*Cluster, error) {
	dir, err := os.MkdirTemp("", "sqlcarte-throwaway-")
	if err != nil {
		return nil, err
	}
	return Join(ctx, dir, Options{Throwaway: true, Port: port})
}

// Remove deletes the cluster in dir, unless it is in use. It leaves any other file there alone.
func Remove(dir string) error {
	c, err := prepare(dir, Options{})
	if err != nil {
		return err
	}
	return c.inTurn(func() error {
		if c.isLocked("users.lock") {
			return errors.New("the embedded database is in use: stop the servers that use it first")
		}
		if err := c.stop(syscall.SIGQUIT); err != nil {
			return err
		}
		return os.RemoveAll(c.path("cluster"))
	})
}

func prepare(dir string, options Options) (*Cluster, error) {
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	// A socket's path is limited to about 100 bytes, which rules out both dir and $TMPDIR.
	name := sha256.Sum256(fmt.Appendf(nil, "%d %s", os.Geteuid(), dir))
	c := &Cluster{dir: dir, socketDir: fmt.Sprintf("/tmp/sqlcarte-%x", name[:8]), options: options}
	c.account, err = Account()
	return c, err
}

func (c *Cluster) path(names ...string) string { return filepath.Join(c.dir, filepath.Join(names...)) }

func (c *Cluster) lock(name string, how int) (*os.File, error) {
	file, err := os.OpenFile(c.path(name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// unlock does not rely on Close, because a child forked by another goroutine shares the lock until its exec.
func unlock(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}

func (c *Cluster) isLocked(name string) bool {
	file, err := c.lock(name, syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		unlock(file)
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}

func (c *Cluster) inTurn(step func() error) error {
	turn, err := c.lock("turn.lock", syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer unlock(turn)
	return step()
}

func (c *Cluster) enter(ctx context.Context) (err error) {
	if !c.isLocked("users.lock") {
		// A server without users is being stopped by its watchdog, so it cannot be shared.
		if err := c.stop(syscall.SIGINT); err != nil {
			return err
		}
	}
	if c.users, err = c.lock("users.lock", syscall.LOCK_SH); err != nil {
		return err
	}
	if err := syscall.Mkfifo(c.path("users.fifo"), 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("creating a pipe in %s: %w", c.dir, err)
	}
	if c.fifo, err = os.OpenFile(c.path("users.fifo"), os.O_RDWR, 0); err != nil {
		return err
	}
	return c.ensureRunning(ctx)
}

// Revive starts the server again if it has died, and waits until it answers.
func (c *Cluster) Revive(ctx context.Context) error {
	return c.inTurn(func() error { return c.ensureRunning(ctx) })
}

// Leave gives up this process's share. The last one out stops the server, and waits for it.
func (c *Cluster) Leave() error {
	err := c.inTurn(func() (err error) {
		if c.users != nil {
			unlock(c.users)
		}
		if c.options.Throwaway {
			err = c.stop(syscall.SIGQUIT)
		} else if !c.isLocked("users.lock") {
			err = c.stop(syscall.SIGINT)
		}
		_ = c.fifo.Close()
		return err
	})
	if c.options.Throwaway {
		return errors.Join(err, os.RemoveAll(c.dir))
	}
	return err
}

// URL connects to a database through the cluster's private socket.
func (c *Cluster) URL(role, database string) string {
	return fmt.Sprintf("postgres://%s@/%s?host=%s&port=%d&sslmode=disable",
		url.PathEscape(role), url.PathEscape(database), c.socketDir, c.port())
}

func (c *Cluster) port() int {
	if c.options.Port != 0 {
		return c.options.Port
	}
	return 5432
}
