# The rules of CONTRIBUTING.md on how the files in R/ may depend on each other.

# A file's name starts with its subject. It may call files of its own layer or an earlier one.
layers <- list(
  c("purgefold", "utils", "engine"),
  c("time", "label"),
  c("folds", "read"),
  c("split", "convert"),
  c("audit", "lazy", "features"),
  c("path", "weights", "score", "placebo", "report")
)

layer_of <- function(files) {
  rep(seq_along(layers), lengths(layers))[match(sub("-.*", "", files), unlist(layers))]
}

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
  files <- names(code)
  used <- function(a, b) if (a != b) intersect(code[[a]]$uses, code[[b]]$defines)
  direct <- outer(files, files, Vectorize(function(a, b) length(used(a, b)) > 0))
  reaches <- direct
  for (via in seq_along(code)) {
    reaches <- reaches | outer(reaches[, via], reaches[via, ], `&`)
  }
  calls <- function(problem, holds) {
    pairs <- which(direct & holds, arr.ind = TRUE)
    describe <- function(a, b) sprintf("%s: %s calls %s (%s)", problem, a, b, toString(used(a, b)))
    as.character(Map(describe, files[pairs[, 1]], files[pairs[, 2]]))
  }
  layer <- layer_of(files)
  callers <- names(Filter(function(file) any(grepl("^cpp_", file$uses)), code))
  defined <- unlist(lapply(code, `[[`, "defines"))
  tests <- sub("^test-", "", dir("tests/testthat", "^test-"))
  c(
    sprintf("No known subject: R/%s", files[is.na(layer)]),
    sprintf("No known subject: test-%s", tests[is.na(layer_of(tests))]),
    calls("Into a higher layer", outer(layer, layer, `<`)),
    calls("In a circle", t(reaches)),
    sprintf("Calls cpp_*: %s", callers[!startsWith(callers, "engine-")]),
    sprintf("Defined twice: %s", defined[duplicated(defined)])
  )
}
