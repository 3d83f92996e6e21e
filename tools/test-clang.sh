#!/usr/bin/env bash
# Builds the package as macOS on Apple's chips does, and runs the tests of its numerical work: with
# clang, on libc++, and where `long double` is a plain double. For Linux: bash tools/test-clang.sh
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ "$(uname -m)" != x86_64 ] || short=-mlong-double-64
compiler="$(PATH=/usr/bin command -v clang++) -stdlib=libc++"
cat > "$work/Makevars" <<EOF
CXX = $compiler -std=gnu++17
CXX17 = $compiler
CPPFLAGS =
CXXFLAGS = -O0
CXX17FLAGS = -O2 -Wall -pedantic ${short:-}
LDFLAGS = -L$(R RHOME)/lib
SHLIB_CXXLD = $compiler
SHLIB_CXX17LD = $compiler
EOF

R_LIBS=$(Rscript -e 'source("tools/setup.R"); use_private_library(); cat(Sys.getenv("R_LIBS"))')
export R_LIBS="$work:$R_LIBS" R_MAKEVARS_USER="$work/Makevars" MAKEFLAGS=-j2

# Rcpp passes C++ strings to the packages that link to it, so it needs the same standard library.
{
  Rscript -e 'source("tools/setup.R"); install.packages("Rcpp", commandArgs(TRUE), cran_mirror())' "$work"
  test -d "$work/Rcpp"
  R CMD INSTALL --preclean --clean --library="$work" .
} > "$work/log" 2>&1 || { cat "$work/log"; exit 1; }
if grep 'warning:' "$work/log" | grep -v '/include/' | grep -E '^(engine/|backtest/|[a-z_]+_glue)'; then
  exit 1
fi

numerical='time-|split-(kfold|walk|scheme)|label-series|folds-censoring|path-(trading|returns|metrics)'
numerical+='|score-(sharpe|overfitting|compare$)|placebo-data|weights-uniqueness'
Rscript -e 'source("tools/setup.R"); quit(status = run_tests(commandArgs(TRUE)))' "^($numerical)"
