#!/usr/bin/env bash
# Checks the C++ with clang-format, the compiler's warnings and clang-tidy: bash tools/lint-cpp.sh
set -euo pipefail

sources() { find "$@" ! -name 'RcppExports.*' | sort; }
headers_of() {
  Rscript -e "source('tools/setup.R'); use_private_library(); cat(system.file('include', package = '$1'))"
}

clang-format --dry-run --Werror $(sources src \( -name '*.cpp' -o -name '*.h' \))

flags="-std=c++17 -Wall -Wextra -pedantic -Werror"
with_r="$(sed -n 's/^PKG_CPPFLAGS = //p' src/Makevars) -isystem $(Rscript -e 'cat(R.home("include"))')
  -isystem $(headers_of Rcpp) -isystem $(headers_of RcppArmadillo)"

# The engine and the ledger get no path to R's headers, which shows that they need none.
check() {
  case "$1" in src/engine/* | src/backtest/ledger.cpp) local all="$flags" ;; *) local all="$flags $with_r" ;; esac
  g++ $all -O2 -c "$1" -o /dev/null && clang-tidy --quiet "$1" -- $all
}
export -f check
export flags with_r
sources src -name '*.cpp' | xargs -P 2 -n 1 bash -c 'check "$0"'
