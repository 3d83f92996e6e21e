# Prints the tests' line coverage, and fails below 95% in R or in C++: Rscript tools/coverage.R

source("tools/setup.R")
use_private_library()
install_missing(c(
  "covr",
  names(declared_packages(c("Imports", "LinkingTo", "Config/Needs/tests")))
))

# gcov must be the compiler's own.
compiler <- system2(file.path(R.home("bin"), "R"), c("CMD", "config", "CC"), stdout = TRUE)
options(covr.gcov = Sys.which(sub("g?cc( .*)?$", "gcov", compiler)))
Sys.setenv(NOT_CRAN = "true", MAKEFLAGS = "-j2")
lines <- covr::tally_coverage(covr::package_coverage(pre_clean = TRUE))
lines <- lines[!grepl("RcppExports", lines$filename), ]

missed <- lines[lines$value == 0, ]
writeLines(paste(
  unique(missed$filename),
  tapply(missed$line, factor(missed$filename, unique(missed$filename)), toString)
))
coverage <- tapply(lines$value > 0, ifelse(startsWith(lines$filename, "R/"), "R", "C++"), mean)
print(round(100 * coverage, 1))
quit(status = as.integer(length(coverage) < 2 || any(coverage < 0.95)))
