name: CI
on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, edited]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: gen/ is up to date
        run: make check
      # To pass a change that is meant, put a line like "Accept: list_orders get_order" in the pull request's description.
      - name: No tool breaks its callers or widens access
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          DESCRIPTION: ${{ github.event.pull_request.body }}
        run: |
          accept=$(printf '%s\n' "$DESCRIPTION" | sed -n 's/^Accept://p' | tr -cs 'A-Za-z0-9_-' ',' | sed 's/^,//; s/,$//')
          go run ./cmd/sqlcarte check --against "$BASE" --accept="$accept"
      - run: make test
