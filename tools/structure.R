# The rules of CONTRIBUTING.md on how the files in R/ may depend on each other.

# For each file, the names that it defines and the outside names that its definitions use.
read_definitions <- function(files) {
  lapply(stats::setNames(files, basename(files)), function(file) {
    assignments <- Filter(function(x) rlang::is_call(x, "<-"), as.list(parse(file)))
    uses <- lapply(assignments, function(x) {
      codetools::findGlobals(rlang::new_function(NULL, x[[3]]))
    })
    list(defines = vapply(assignments, function(x) as.character(x[[2]]), ""), uses = unlist(uses))
  })
}

structure_problems <- function(files = setdiff(dir("R", full.names = TRUE), "R/RcppExports.R")) {
  code <- read_definitions(files)
  uses <- function(a, b) a != b && any(code[[a]]$uses %in% code[[b]]$defines)
  direct <- outer(names(code), names(code), Vectorize(uses))
  reaches <- direct
  for (via in seq_along(code)) {
    reaches <- reaches | outer(reaches[, via], reaches[via, ], `&`)
  }
  circular <- which(direct & t(reaches), arr.ind = TRUE)
  callers <- names(Filter(function(file) any(grepl("^cpp_", file$uses)), code))
  defined <- unlist(lapply(code, `[[`, "defines"))
  c(
    sprintf("In a circle: %s calls %s", names(code)[circular[, 1]], names(code)[circular[, 2]]),
    sprintf("Calls cpp_*: %s", callers[!startsWith(callers, "engine-")]),
    if (length(callers) > 5) "More than five files call cpp_*",
    sprintf("Defined twice: %s", defined[duplicated(defined)])
  )
}
