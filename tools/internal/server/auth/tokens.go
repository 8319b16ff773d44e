package auth

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/sqlcarte/sqlcarte/tools/internal/rawjson"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/textfile"
)

// tokensVersion is the file's format. Every later release must still read each earlier one.
const tokensVersion = 1

type tokensFile struct {
	Version int     `json:"version"`
	Tokens  []Token `json:"tokens"`
}

// Token is an entry of the tokens file. With no Toolsets it may use all.
type Token struct {
	Name      string          `json:"name"`
	SHA256    string          `json:"sha256"`
	Toolsets  []string        `json:"toolsets,omitzero"`
	Claims    json.RawMessage `json:"claims,omitempty"`
	TrustHost bool            `json:"trustHost,omitempty"`
}

func readTokens(path string) (tokensFile, error) {
	file := tokensFile{Version: tokensVersion}
	text, err := textfile.Read(path)
	if err != nil || strings.TrimSpace(text) == "" {
		return file, err
	}
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return file, fmt.Errorf("%s is not a tokens file: %w", path, err)
	}
	if file.Version != tokensVersion {
		return file, fmt.Errorf("%s has format version %d, and this server reads version %d", path, file.Version, tokensVersion)
	}
	// A misspelt "toolsets" would grant every toolset.
	strict := json.NewDecoder(strings.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&tokensFile{}); err != nil {
		return file, fmt.Errorf("%s: %w", path, err)
	}
	for _, token := range file.Tokens {
		sum, err := hex.DecodeString(token.SHA256)
		if err != nil || len(sum) != sha256.Size || token.Name == "" || token.Claims != nil && !rawjson.Is(token.Claims, '{') {
			return file, fmt.Errorf("%s: the token %q needs a name, a sha256 of 64 hex digits, and claims that are an object", path, token.Name)
		}
	}
	return file, nil
}

// AddToken stores a new token's hash, and returns the token.
func AddToken(path string, token Token) (secret string, err error) {
	secret = "sqlcarte_" + strings.ToLower(rand.Text()+rand.Text())
	token.SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte(secret)))
	return secret, editTokens(path, func(tokens []Token) ([]Token, error) {
		if slices.ContainsFunc(tokens, func(other Token) bool { return other.Name == token.Name }) {
			return nil, fmt.Errorf("a token named %s exists: choose another name, or remove it first with --remove", token.Name)
		}
		return append(tokens, token), nil
	})
}

// RemoveToken revokes a token.
func RemoveToken(path, name string) error {
	return editTokens(path, func(tokens []Token) ([]Token, error) {
		kept := slices.DeleteFunc(slices.Clone(tokens), func(token Token) bool { return token.Name == name })
		if len(kept) == len(tokens) {
			return nil, fmt.Errorf("%s has no token named %s", path, name)
		}
		return kept, nil
	})
}

// editTokens replaces the file in one step, so a running server never reads half of it.
func editTokens(path string, edit func([]Token) ([]Token, error)) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	file, err := readTokens(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if file.Tokens, err = edit(file.Tokens); err != nil {
		return err
	}
	text, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	next, err := os.CreateTemp(folder.Name(), ".tokens-")
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	if before, err := os.Stat(path); err == nil {
		// The server may run as another user, who must still be able to read it.
		owner := before.Sys().(*syscall.Stat_t)
		_, _ = next.Chown(int(owner.Uid), int(owner.Gid)), next.Chmod(before.Mode())
	}
	_, err = next.Write(append(text, '\n'))
	if err := errors.Join(err, next.Sync(), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}

// namedTokens looks at the file on every request, so a removed token fails at once.
type namedTokens struct {
	path   string
	log    *slog.Logger
	loaded atomic.Pointer[loadedTokens]
}

type loadedTokens struct {
	info    fs.FileInfo
	callers map[digest]*caller.Caller
	entries map[digest][]byte
	err     error
}

func (n *namedTokens) current() *loadedTokens {
	info, _ := os.Stat(n.path)
	last := n.loaded.Load()
	if last != nil && (info == nil && last.info == nil ||
		os.SameFile(info, last.info) && info.ModTime().Equal(last.info.ModTime()) && info.Size() == last.info.Size() && info.Mode() == last.info.Mode()) {
		return last
	}
	next := &loadedTokens{info: info, callers: map[digest]*caller.Caller{}, entries: map[digest][]byte{}}
	file, err := readTokens(n.path)
	if err != nil {
		file.Tokens, next.err = nil, fmt.Errorf("MCP_TOKENS_FILE: %w (the token command creates it)", err)
		if last != nil {
			n.log.Error("no named token is accepted until the tokens file can be read", "error", err)
		}
	}
	for _, token := range file.Tokens {
		bytesOfSum, _ := hex.DecodeString(token.SHA256)
		sum := digest(bytesOfSum)
		entry, _ := json.Marshal(token)
		if token.Claims == nil {
			token.Claims = []byte(caller.Nobody)
		}
		holder := caller.New("token:"+token.Name, token.Claims, token.TrustHost)
		holder.StillValid = func() bool { return bytes.Equal(n.current().entries[sum], entry) }
		next.callers[sum], next.entries[sum] = holder.Within(token.Toolsets), entry
	}
	n.loaded.Store(next)
	return next
}
