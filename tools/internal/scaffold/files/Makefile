
test: server postgres ## Run queries/*.test.yaml, and any Go tests
	@bin/server test
	@if find . -name '*_test.go' | grep -q .; then go test ./...; fi

lint: ## Vet the Go code
	go vet ./cmd/server ./gen/...

bench: postgres ## Run any Go benchmarks
	go test -run '^$$' -bench . ./cmd/server

dist: ## Build the server for Linux and macOS into dist/
	@for platform in $(or $(PLATFORMS),linux/amd64 linux/arm64 darwin/amd64 darwin/arm64); do \
		echo "dist/$$platform/server"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} CGO_ENABLED=0 go build -trimpath -o dist/$$platform/ ./cmd/server || exit; \
	done
