#!/bin/sh
# Installs what the tests and benchmarks need, and this machine lacks: programs.sh node clients servers peers
set -eu
. scripts/programs.env

has() { command -v "$1" >/dev/null; }
fail() { echo "$*" >&2; exit 1; }

system_install() {
	echo "Installing $*." >&2
	if has apt-get; then
		sudo=sudo
		[ "$(id -u)" != 0 ] || sudo=''
		$sudo apt-get update -q
		$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
	elif has brew; then
		brew install "$@"
	else
		fail "Install $* with this machine's package manager."
	fi
}

# conda_install FOLDER PACKAGE
conda_install() {
	for conda in micromamba mamba conda; do
		if has $conda; then
			echo "Installing $2 from conda-forge into $PROGRAMS/$1." >&2
			$conda create -qy -p "$PROGRAMS/$1" --override-channels -c conda-forge "$2"
			return
		fi
	done
	return 1
}

node_is_new() { has node && node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)'; }

node_22() {
	if node_is_new || conda_install node nodejs=22; then return; fi
	has npm || system_install npm
	# Debian's Node.js is older than the conformance suite needs.
	npm install --no-audit --no-fund --prefix "$PROGRAMS/node" node@22
	ln -sfn node_modules/node/bin "$PROGRAMS/node/bin"
}

packages() {
	if ! cmp -s "$1/package-lock.json" "$1/node_modules/.installed"; then
		npm ci --no-audit --no-fund --ignore-scripts --prefix "$1"
		cp "$1/package-lock.json" "$1/node_modules/.installed"
	fi
}

servers() {
	missing=''
	has nginx || missing="$missing nginx"
	has pgbouncer || missing="$missing pgbouncer"
	has chromium || has google-chrome || missing="$missing chromium"
	# shellcheck disable=SC2086
	[ -z "$missing" ] || system_install $missing
}

for what in "$@"; do
	case $what in
	node) node_22; hash -r ;;
	clients) packages tools/internal/e2e/clients ;;
	peers) packages bench ;;
	servers) servers ;;
	postgresql-*)
		[ -x "$PROGRAMS/$what/bin/initdb" ] || conda_install "$what" "postgresql=${what#*-}" || fail "$what needs micromamba, mamba or conda."
		;;
	*) fail "usage: programs.sh node|clients|servers|peers|postgresql-N..." ;;
	esac
done
