# Lints the R code, checks how its files depend on each other, and checks that the generated files
# are current: Rscript tools/lint.R

source("tools/setup.R")
install_purgefold(also = c("codetools", "lintr", "roxygen2"))

lints <- lintr::lint_dir(".")
print(lints)

source("tools/structure.R")
problems <- structure_problems()
writeLines(problems)

generated <- function(root) {
  files <- c(
    "NAMESPACE",
    "R/RcppExports.R",
    "src/RcppExports.cpp",
    "src/Makevars",
    file.path("man", dir(file.path(root, "man"), "[.]Rd$"))
  )
  stats::setNames(tools::md5sum(file.path(root, files)), files)
}

copy <- tempfile()
dir.create(copy)
invisible(file.copy(c("DESCRIPTION", "NAMESPACE", "R", "man", "src"), copy, recursive = TRUE))
Rcpp::compileAttributes(copy)
write_objects(copy)
roxygen2::roxygenise(copy, load_code = "installed")
is_current <- identical(generated(copy), generated("."))
if (!is_current) {
  message("Generated files are out of date. Run: Rscript tools/document.R")
}
quit(status = as.integer(length(lints) + length(problems) > 0 || !is_current))
