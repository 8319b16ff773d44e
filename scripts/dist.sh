#!/bin/sh
# Builds release archives: dist.sh [OS/ARCH...]. Each holds the sqlcarte command and the source that init copies.
set -eu

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo devel)}
out=${DIST:-dist}
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"

for platform in "$@"; do
	name="sqlcarte-$version-${platform%/*}-${platform#*/}"
	echo "Building $out/$name.tar.gz"
	mkdir -p "$work/$name/source"
	GOOS=${platform%/*} GOARCH=${platform#*/} CGO_ENABLED=0 go build -trimpath -o "$work/$name/" \
		-ldflags "-s -X github.com/sqlcarte/sqlcarte/tools/internal/version.release=$version" ./cmd/sqlcarte
	tar -cf - --exclude '*_test.go' --exclude testdata --exclude testkit --exclude e2e --exclude bench go.mod go.sum LICENSE docs tools | tar -xf - -C "$work/$name/source"
	cp LICENSE README.md "$work/$name/"
	ln -s source/docs "$work/$name/docs"
	tar -czf "$out/$name.tar.gz" -C "$work" "$name"
done

cd "$out"
if command -v sha256sum >/dev/null; then sha256sum ./*.tar.gz; else shasum -a 256 ./*.tar.gz; fi >SHA256SUMS
