.PHONY: help gen run build server check test lint dev bench dist reset postgres
.DEFAULT_GOAL := help
.NOTPARALLEL:

SCRIPTS ?= scripts
SQLCARTE := go run ./cmd/sqlcarte
# Git sets no useful times on gen/, so this file's says when make gen last ran.
GENERATED := bin/.generated

help: ## List these targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /:/' | awk -F: '{ printf "  make %-9s %s\n", $$1, $$2 }'

gen: postgres ## Write gen/ from the queries and migrations
	@go generate ./cmd/server
	@mkdir -p bin && touch $(GENERATED)

run: server ## Serve the tools over HTTP
	@sh $(SCRIPTS)/postgres.sh --if-embedded
	@$(RUN_AS) exec bin/server serve --http

dev: postgres ## Regenerate and restart on save, with a web console at /ui
	@go build -o bin/ ./cmd/sqlcarte
	@$(RUN_AS) exec bin/sqlcarte dev

check: postgres ## Fail if gen/ is stale; with AGAINST=ref, also if a change breaks callers
	@$(SQLCARTE) check $(if $(AGAINST),--against '$(AGAINST)') $(if $(ACCEPT),--accept $(ACCEPT))

build: ## Build the server, the generator and the chat client into bin/
	go build -o bin/ ./cmd/...

reset: server postgres ## Replace the embedded database with a fresh one
	@bin/server reset

postgres: ## Install PostgreSQL, if this machine has none
	@sh $(SCRIPTS)/postgres.sh

server:
	@find queries schema \( -iname '*.sql' -o -iname '*.md' \) -newer $(GENERATED) 2>/dev/null | sed -n '1s/$$/ has changed since make gen last ran, and the server is built from gen\/./p'
	@test -x bin/server || echo 'Building the server. The first build takes a minute or two.'
	@go build -o bin/ ./cmd/server
