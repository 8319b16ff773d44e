package generator_test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sqlcarte/sqlcarte/tools/internal/generator"
	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the reports in testdata")

func generate(t testing.TB, files map[string]string) (*generator.Output, error) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, testkit.NewProject(dir, files))
	return generator.Generate(t.Context(), dir, generator.Options{Progress: io.Discard})
}

// Each archive is a project, and its last file the report that generating it must give.
func TestDiagnostics(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			files, report := map[string]string{}, &archive.Files[len(archive.Files)-1]
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			out, err := generate(t, files)
			if out.Report.Errors() > 0 {
				require.ErrorIs(t, err, generator.ErrReported)
			} else {
				require.NoError(t, err)
			}
			if *update {
				report.Data = []byte(out.Report.Report())
				require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o600))
			}
			require.Equal(t, string(report.Data), out.Report.Report())
		})
	}
}

const (
	cleanSchema  = "-- +goose Up\nCREATE TABLE notes (id int PRIMARY KEY, title text NOT NULL);\nCOMMENT ON COLUMN notes.title IS 'Two\nlines.';\n\n-- +goose Down\nDROP TABLE notes;\n"
	cleanQueries = "-- name: GetNote :one\n-- One note.\n-- @param id (min 1) Its id,\n--   from a list.\nSELECT title FROM notes WHERE id = sqlc.arg(id);\n\n" +
		"-- name: CountNotes :one\n-- How many.\nSELECT count(*) AS n FROM notes;\n"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	manifest := func(t *testing.T, queryName string, save func(string) string) string {
		t.Helper()
		out, err := generate(t, map[string]string{"schema/1_notes.sql": save(cleanSchema), queryName: save(cleanQueries)})
		require.Empty(t, out.Report.Report())
		require.NoError(t, err)
		return string(out.Files["tools.json"])
	}
	same := func(text string) string { return text }
	want := manifest(t, "queries/notes.sql", same)
	require.Contains(t, want, "Its id, from a list.")
	for name, save := range map[string]func(string) string{
		"BOM and CRLF": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return text
		},
		"tabs and trailing spaces": strings.NewReplacer("-- ", "--\t", ";\n", "; \n", ":one\n", ":one  \n", "Up\n", "Up \n").Replace,
		"no semicolons at the end": strings.NewReplacer("notes;\n", "notes", "(id);", "(id)").Replace,
		"a banner": func(text string) string {
			return "-- ======\n-- Copyright: somebody\n-- ======\n\n/* More. */\n\n" + text
		},
		"letter case": strings.NewReplacer("name:", "Name:", ":one", ":ONE", "@param", "@Param", "goose Up", "Goose UP").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.Equal(t, want, manifest(t, "queries/notes.sql", save))
		})
	}
	require.Equal(t, want, manifest(t, "queries/in a/folder/notes.SQL", same))

	out, err := generate(t, map[string]string{"queries/latin1.sql": "-- name: A :one\n-- Caf\xe9\nSELECT 1 AS a;"})
	require.ErrorIs(t, err, generator.ErrReported)
	require.Contains(t, out.Report.Report(), "queries/latin1.sql:2:7: the file is not UTF-8 text")
}

func TestPrivileges(t *testing.T) {
	t.Parallel()
	out, err := generate(t, map[string]string{
		"schema/1.sql": `CREATE SCHEMA app; CREATE FUNCTION app.indexed(text) RETURNS int IMMUTABLE RETURN 1; CREATE FUNCTION app.checked(text) RETURNS bool RETURN true;
			CREATE DOMAIN app.word AS text CHECK (app.checked(VALUE));
			CREATE TABLE app.t (id serial PRIMARY KEY, a app.word, b text, c text); CREATE TABLE app.members (name text, secret text);
			CREATE INDEX ON app.t (app.indexed(c)); ALTER TABLE app.t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON app.t USING (a IN (SELECT name FROM app.members));
			CREATE FUNCTION app.opaque() RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';`,
		"queries/q.sql": "-- name: Put :one\n-- d\nINSERT INTO app.t (a) VALUES (app.opaque()) ON CONFLICT (id) DO UPDATE SET b = excluded.a RETURNING id;",
	})
	require.NoError(t, err, out.Report.Report())
	var grants []string
	for _, need := range out.Queries[0].Contract.Needs {
		if need.Unseen == "" {
			need.Unseen = need.Grant("r")
		}
		grants = append(grants, need.Unseen)
	}
	require.Equal(t, []string{
		"GRANT USAGE ON SCHEMA app TO r;", "GRANT SELECT (name) ON TABLE app.members TO r;", "GRANT INSERT (a) ON TABLE app.t TO r;",
		"GRANT SELECT (a, id) ON TABLE app.t TO r;", "GRANT UPDATE (b) ON TABLE app.t TO r;", "GRANT USAGE ON SEQUENCE app.t_id_seq TO r;",
		"GRANT EXECUTE ON ROUTINE app.checked(text) TO r;", "GRANT EXECUTE ON ROUTINE app.indexed(text) TO r;",
		"GRANT EXECUTE ON ROUTINE app.opaque() TO r;", "the body of app.opaque()",
	}, grants)
}

func BenchmarkGenerate(b *testing.B) {
	for _, queries := range []int{300, 3000} {
		b.Run(fmt.Sprint(queries), func(b *testing.B) {
			files := testkit.ManyQueries(queries)
			for b.Loop() {
				out, err := generate(b, files)
				require.NoError(b, err)
				require.Len(b, out.Manifest.Tools, queries)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(time.Second), "s")
		})
	}
}
