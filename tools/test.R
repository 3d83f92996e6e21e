# Installs what is missing and runs the tests. From the repository's root:
#
#   Rscript tools/test.R [--all] [regex of test files]
#
# Tests of other suggested packages run where those are installed; --all installs them too.

source("tools/setup.R")
args <- commandArgs(trailingOnly = TRUE)
needs <- c("Config/Needs/tests", if ("--all" %in% args) "Suggests")
install_purgefold(also = names(declared_packages(needs)))
quit(status = run_tests(c(setdiff(args, "--all"), ".")[[1]]))
