// Package scratch makes databases to throw away, for generation and for tests. It never reads DATABASE_URL.
package scratch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/cluster"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
)

// Setting names a server to use in place of a throwaway cluster.
const Setting = "SQLCARTE_SCRATCH_URL"

// Server is a throwaway cluster, or the user's scratch server.
type Server struct {
	url       url.URL
	cluster   *cluster.Cluster
	databases []string
	role      string
}

// Database is one database on a Server.
type Database struct {
	Name string
	// URL connects as the owner.
	URL string
}

// Open starts a throwaway cluster, unless the user has named a scratch server.
func Open(ctx context.Context) (*Server, error) {
	address, server := os.Getenv(Setting), &Server{}
	if address == "" {
		var err error
		if server.cluster, err = cluster.Throwaway(ctx, 0); err != nil {
			return nil, err
		}
		address = server.cluster.URL(cluster.Superuser, "postgres")
	}
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(parsed.Scheme, "postgres") {
		return nil, errors.New(Setting + " must be a URL like postgres://user:password@host:5432/postgres")
	}
	server.url = *parsed
	return server, nil
}

func uniqueName() string { return "sqlcarte_scratch_" + strings.ToLower(rand.Text()[:12]) }

func (s *Server) execute(ctx context.Context, statement string) error {
	err := migrate.Exec(ctx, s.url.String(), statement)
	if err != nil && s.cluster == nil {
		return fmt.Errorf("%s: %w", Setting, err)
	}
	return err
}

// Create makes a database as a copy of another, which is template0 for an empty one.
func (s *Server) Create(ctx context.Context, template string) (Database, error) {
	name := uniqueName()
	if err := s.execute(ctx, "CREATE DATABASE "+name+" ENCODING 'UTF8' TEMPLATE "+template); err != nil {
		return Database{}, err
	}
	s.databases = append(s.databases, name)
	address, query := s.url, s.url.Query()
	query.Del("dbname")
	address.Path, address.RawQuery = "/"+name, strings.ReplaceAll(query.Encode(), "+", "%20")
	return Database{name, address.String()}, nil
}

// Drop removes a database before the end, to keep the disk free.
func (s *Server) Drop(ctx context.Context, name string) error {
	return s.execute(ctx, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
}

// Migrated makes a database with the project's schema.
func (s *Server) Migrated(ctx context.Context, schema *migrate.Set) (Database, error) {
	database, err := s.Create(ctx, "template0")
	if err == nil && s.cluster != nil {
		err = schema.CreateRoles(ctx, database.URL)
	}
	if err == nil {
		_, err = schema.Up(ctx, database.URL)
	}
	return database, err
}

// Seeded makes a database with the project's schema and seeds. The role behind ToolURL can use it, and its copies.
func (s *Server) Seeded(ctx context.Context, schema *migrate.Set) (Database, error) {
	database, err := s.Migrated(ctx, schema)
	if err == nil {
		_, err = schema.Seed(ctx, database.URL)
	}
	if err != nil {
		return database, err
	}
	if s.role == "" {
		s.role = uniqueName()
	}
	return database, migrate.GrantToolRole(ctx, database.URL, s.role, s.cluster != nil)
}

// ToolURL connects as a role that is neither owner nor superuser.
func (s *Server) ToolURL(database Database) string {
	if s.cluster != nil {
		return s.cluster.URL(s.role, database.Name)
	}
	separator := "?"
	if strings.Contains(database.URL, "?") {
		separator = "&"
	}
	return database.URL + separator + "role=" + s.role
}

// Close removes everything that the server made.
func (s *Server) Close(ctx context.Context) error {
	if s.cluster != nil {
		return s.cluster.Leave()
	}
	ctx = context.WithoutCancel(ctx)
	var errs []error
	for _, name := range s.databases {
		errs = append(errs, s.Drop(ctx, name))
	}
	if s.role != "" {
		errs = append(errs, s.execute(ctx, "DROP ROLE IF EXISTS "+s.role))
	}
	return errors.Join(errs...)
}
