# gen, run, dev, check, build, reset, postgres and help are the same as in every project that sqlcarte init makes.
SCRIPTS := tools/internal/scaffold/files/scripts
include tools/internal/scaffold/common.mk

# The demo acts as alice, unless MCP_CALLER is set in the environment or in .env.
RUN_AS = [ -n "$$MCP_CALLER" ] || grep -qs '^[^\#]*MCP_CALLER' .env || export MCP_CALLER='{"sub":"alice"}';

GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: test-programs

test: server test-programs ## Run every test, installing what they need
	bin/server test
	. scripts/programs.env && go test -timeout 45m ./...

lint: ## Run golangci-lint, go vet and the type check of the console's script
	@sh scripts/programs.sh node clients
	$(GOLANGCI_LINT) run
	go vet ./...
	@. scripts/programs.env && tools/internal/e2e/clients/node_modules/.bin/tsc --allowJs --checkJs --strict --noEmit --target es2023 tools/internal/dev/console/console.js

bench: postgres ## Measure the server beside MCP Toolbox, DBHub and pgbench
	@sh scripts/programs.sh node peers
	@. scripts/programs.env && go run ./tools/internal/bench $(BENCH)

dist: ## Build release archives for Linux and macOS into dist/
	@sh scripts/dist.sh $(PLATFORMS)

test-programs: postgres
	@sh scripts/programs.sh node clients servers
