#!/bin/sh
# Installs PostgreSQL's programs when this machine has none. sqlcarte runs private clusters from them.
set -eu

# is_set NAME PATTERN: the setting has such a value, in the environment or else in .env.
is_set() {
	value=$(printenv "$1" || sed -n "s/^[^#]*$1 *= *//p" .env 2>/dev/null || true)
	printf '%s\n' "$value" | grep -q "$2"
}

if [ "${1:-}" = --if-embedded ]; then
	if is_set DATABASE_URL '[:=]'; then exit 0; fi
elif is_set SQLCARTE_SCRATCH_URL .; then
	exit 0
fi
if is_set SQLCARTE_PG_BIN .; then exit 0; fi

found() {
	for initdb in "$(command -v initdb || true)" /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb \
		/opt/homebrew/opt/postgresql*/bin/initdb /usr/local/opt/postgresql*/bin/initdb \
		/home/linuxbrew/.linuxbrew/opt/postgresql*/bin/initdb /Applications/Postgres.app/Contents/Versions/*/bin/initdb \
		/opt/sqlcarte/postgresql/bin/initdb "$HOME/.local/share/sqlcarte/postgresql/bin/initdb"; do
		if [ -x "$initdb" ] && "$initdb" --version | grep -Eq '\) (1[4-9]|[2-9][0-9])'; then return 0; fi
	done
	return 1
}
if found; then exit 0; fi

has() { command -v "$1" >/dev/null; }
announce() { echo "This machine has no PostgreSQL 14 or later. Installing it with $1." >&2; }

sudo=sudo prefix="$HOME/.local/share/sqlcarte/postgresql"
# PostgreSQL does not run as root, so root's copy must be where another account can reach it.
if [ "$(id -u)" = 0 ]; then sudo='' prefix=/opt/sqlcarte/postgresql; fi

if has apt-get && { [ -z "$sudo" ] || has sudo; }; then
	announce apt-get
	{ $sudo apt-get update -q && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qy postgresql; } >&2 || true
elif has brew; then
	announce Homebrew
	brew install postgresql@18 >&2 || true
fi
for conda in micromamba mamba conda; do
	if ! found && has $conda; then
		announce "$conda, into $prefix"
		$conda create -y -p "$prefix" --override-channels -c conda-forge 'postgresql>=14,<19' >&2 || true
	fi
done
if ! found; then
	echo 'PostgreSQL could not be installed. Install version 14 to 18, and put its initdb on PATH or its folder in SQLCARTE_PG_BIN.' >&2
	exit 1
fi
