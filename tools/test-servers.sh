#!/usr/bin/env bash
# Runs the tests of lazy tables on PostgreSQL and Spark, which it starts on loopback and stops:
#
#   bash tools/test-servers.sh [regex of test files]
#
# The first run installs both from conda-forge (1.5 GB) with micromamba, into PURGEFOLD_SERVERS.
# RPostgres and sparklyr come from CRAN; RPostgres needs libpq to build.
set -euo pipefail
cd "$(dirname "$0")/.."

# PostgreSQL does not run as root, and no other user can read root's home.
if [ "$(id -u)" -eq 0 ]; then
  cache=/var/cache
  as_server() { (cd / && runuser -u nobody -- "$@"); }
else
  cache=${XDG_CACHE_HOME:-$HOME/.cache}
  as_server() { "$@"; }
fi
servers=${PURGEFOLD_SERVERS:-$cache/purgefold-servers}

if [ ! -e "$servers/ready" ]; then
  micromamba create -q -y -p "$servers" -c conda-forge postgresql pyspark=3.5 openjdk=17
  touch "$servers/ready"
fi

work=$(mktemp -d)
stop() {
  if [ -e "$work/data/postmaster.pid" ]; then
    as_server "$servers/bin/pg_ctl" -s -D "$work/data" -m immediate stop
  fi
  rm -rf "$work"
}
trap stop EXIT

python="$servers/bin/python"
free_port() {
  "$python" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

PGPORT=$(free_port)
PGPASSWORD=$("$python" -c 'import secrets; print(secrets.token_hex())')
export PGPORT PGPASSWORD PGHOST=127.0.0.1 PGUSER=purgefold PGDATABASE=postgres
unset PGHOSTADDR PGSERVICE
echo "$PGPASSWORD" > "$work/password"
[ "$(id -u)" -ne 0 ] || chown -R nobody "$work"
as_server "$servers/bin/initdb" -D "$work/data" -U "$PGUSER" -A scram-sha-256 \
  --pwfile="$work/password" -E UTF8 --no-sync > /dev/null
as_server "$servers/bin/pg_ctl" -s -w -D "$work/data" -l "$work/log" start \
  -o "-p $PGPORT -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off" ||
  { cat "$work/log"; exit 1; }

# Spark is a child of the R process, and ends with it. Its settings are in helper-lazy.R.
SPARK_HOME=$("$python" -c 'import pyspark; print(pyspark.__path__[0])')
PURGEFOLD_SPARK_PORT=$(free_port)
export SPARK_HOME PURGEFOLD_SPARK_PORT JAVA_HOME="$servers/lib/jvm" SPARK_LOCAL_IP=127.0.0.1
export PURGEFOLD_ENGINES=${PURGEFOLD_ENGINES:-postgres,spark}

Rscript -e 'source("tools/setup.R")' \
  -e 'needs <- c("dbplyr", "RPostgres", "sparklyr", names(declared_packages("Config/Needs/tests")))' \
  -e 'install_purgefold(also = needs)' \
  -e 'quit(status = run_tests(commandArgs(TRUE)))' "${1:-^lazy}"
