version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - modernize
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    errcheck:
      # Closing what was only read, and removing what is temporary, cannot lose anything.
      exclude-functions:
        - (io.Closer).Close
        - (*os.File).Close
        - (*database/sql.DB).Close
        - (*database/sql.Conn).Close
        - (*database/sql.Rows).Close
        - (*github.com/jackc/pgx/v5.Conn).Close
        - (*github.com/fsnotify/fsnotify.Watcher).Close
        - (net.Conn).Close
        - (net.Listener).Close
        - (*net.TCPListener).Close
        - (*net/http.Server).Close
        - os.Remove
        - os.RemoveAll
    depguard:
      rules:
        tools-never-import-gen:
          files: ["**/tools/**"]
          deny:
            - {pkg: github.com/sqlcarte/sqlcarte/gen, desc: the generator must build when gen/ is missing or broken}
        sqlc-is-a-subprocess:
          deny:
            - {pkg: github.com/sqlc-dev/sqlc, desc: sqlc calls os.Exit}
        only-chat-talks-to-models:
          files: ["$all", "!**/tools/internal/chat/**"]
          deny:
            - {pkg: github.com/anthropics, desc: the server links no model SDK}
            - {pkg: github.com/openai, desc: the server links no model SDK}
        the-server-stands-alone:
          files: ["**/tools/internal/server/**", "**/tools/tools.go", "**/tools/generated.go", "**/cmd/server/**"]
          deny:
            - {pkg: github.com/sqlcarte/sqlcarte/tools/internal/generator, desc: the server links no generator}
            - {pkg: github.com/sqlcarte/sqlcarte/tools/cli, desc: the server links no generator}
            - {pkg: github.com/sqlcarte/sqlcarte/tools/internal/chat, desc: the server links no model SDK}
            - {pkg: github.com/sqlcarte/sqlcarte/tools/chat, desc: the server links no model SDK}
        the-generator-stands-alone:
          files: ["**/tools/internal/generator/**"]
          deny:
            - {pkg: github.com/sqlcarte/sqlcarte/tools/internal/server, desc: what both use belongs beside them}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
