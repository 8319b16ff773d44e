package layout

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sqlcarte/sqlcarte/tools/internal/diag"
	"github.com/sqlcarte/sqlcarte/tools/internal/migrate"
)

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// SafeName is a file's stem in the characters that Go accepts for source and embedded files.
func SafeName(stem string) string { return unsafeInFileName.ReplaceAllString(stem, "_") }

func (p *Project) readSchema(roots []string) error {
	var migrations []*diag.File
	undo := map[string]*diag.File{}
	for _, root := range roots {
		err := p.walk(root, func(name, below string) error {
			stem, isSQL := cutExtension(path.Base(name), ".sql")
			folder := strings.ToLower(path.Dir(below))
			if !isSQL {
				return nil
			}
			file, err := p.read(name)
			upName, isUndo := cutExtension(name, ".down.sql")
			switch {
			case folder == "seed":
				p.Schema.Seeds = append(p.Schema.Seeds, p.readScript(file, migrate.SeedDir, stem))
			case folder == "roles":
				p.Schema.Roles = append(p.Schema.Roles, p.readScript(file, migrate.RolesDir, stem))
			case folder != ".":
				p.report.Add(file.Span(0, 0), "a migration in a subfolder would never run", "move it up, or into seed/ or roles/")
			case isUndo:
				undo[upName] = file
			default:
				migrations = append(migrations, file)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	p.addMigrations(migrations, undo)
	return nil
}

func (p *Project) readScript(file *diag.File, dir, stem string) migrate.Script {
	p.keepCopy(file, path.Join(dir, SafeName(stem)), file.Text)
	return migrate.Parse(file, p.report)
}

func (p *Project) keepCopy(file *diag.File, stem, text string) {
	for taken := range p.Copies {
		if strings.EqualFold(taken, stem+".sql") {
			p.report.Add(file.Span(0, 0), "this file's name differs from another's only in case or in characters outside ASCII", "rename it")
		}
	}
	p.Copies[stem+".sql"] = text
}

func (p *Project) addMigrations(files []*diag.File, undo map[string]*diag.File) {
	// An adopted schema may be plain files. Then their order is the config's, as it is for sqlc.
	plain := false
	for _, file := range files {
		version, _ := migrate.Version(path.Base(file.Path))
		plain = plain || version == 0 && !filepath.IsLocal(file.Path)
	}
	byVersion := map[int64]*diag.File{}
	for i, file := range files {
		stem, _ := cutExtension(path.Base(file.Path), ".sql")
		version, _ := migrate.Version(stem)
		if plain {
			version, stem = int64(i+1), fmt.Sprintf("%03d_%s", i+1, stem)
		}
		if version == 0 {
			p.report.Add(file.Span(0, 0), "goose would skip this migration, because its name does not start with a number above 0", "name it like 001_"+strings.TrimLeft(stem, "0_")+".sql")
			continue
		}
		if other := byVersion[version]; other != nil {
			p.report.Add(file.Span(0, 0), fmt.Sprintf("%s also has the number %d", other.Path, version), "give each migration a number of its own")
			continue
		}
		byVersion[version] = file
		migration, text := migrate.Migration{Script: migrate.Parse(file, p.report), Version: version}, file.Text
		if upName, isPair := cutExtension(file.Path, ".up.sql"); isPair && undo[upName] != nil && !strings.Contains(text, "+goose") {
			migration.Down = migrate.Parse(undo[upName], p.report).Up
			text = "-- +goose Up\n" + text + "\n-- +goose Down\n" + undo[upName].Text
		}
		if !filepath.IsLocal(file.Path) {
			text += "\n" + migrate.AdoptedMark + "\n"
		}
		p.Schema.Migrations = append(p.Schema.Migrations, migration)
		p.keepCopy(file, path.Join(migrate.SchemaDir, SafeName(stem)), text)
	}
	p.Schema.Sort()
}
