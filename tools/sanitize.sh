#!/usr/bin/env bash
# Runs the tests under AddressSanitizer and UBSan, on Linux with GCC: bash tools/sanitize.sh
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
sanitizers="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
cat > "$work/Makevars" <<EOF
CXX17FLAGS = -O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS $sanitizers
LDFLAGS += $sanitizers
EOF

R_LIBS=$(Rscript -e 'source("tools/setup.R"); use_private_library(); cat(Sys.getenv("R_LIBS"))')
export R_LIBS="$work:$R_LIBS"
R_MAKEVARS_USER="$work/Makevars" MAKEFLAGS=-j2 \
  R CMD INSTALL --preclean --clean --no-test-load --library="$work" . > "$work/log" 2>&1 ||
  { cat "$work/log"; exit 1; }

# R itself is not instrumented, so the runtime is loaded ahead of it, with the libraries whose
# functions it wraps: exceptions, and the XDR that R reads its files with. R frees nothing at exit.
# The files left out test other packages' compiled code or other processes, or only repeat at length
# what the rest do in C++.
left_out='convert-(tidymodels|packages)|audit-(workflow|print)|weights-rset|utils-progress|report-'
left_out+='|.*(error-rates|workers|tools)|features-(catalogue|sources|cover)|lazy-(table|keys|methods|audit)'
compiler=$(R CMD config CXX17)
runtime="$($compiler -print-file-name=libasan.so) $($compiler -print-file-name=libstdc++.so) libtirpc.so.3"
LD_PRELOAD="$runtime" ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 Rscript -e \
  'source("tools/setup.R"); quit(status = run_tests(commandArgs(TRUE)))' "^(?!$left_out)"
