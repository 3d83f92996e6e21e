# Sourced by the other scripts, from the repository's root. Whatever is missing goes into a
# library of its own, so that the user's packages stay as they are.

use_private_library <- function() {
  build <- gsub("[^[:alnum:].]+", "-", paste(getRversion(), R.home()))
  default <- file.path(tools::R_user_dir("purgefold", "cache"), build)
  path <- Sys.getenv("PURGEFOLD_LIBRARY", default)
  dir.create(path, recursive = TRUE, showWarnings = FALSE)
  .libPaths(c(path, .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
}

# The least version of each package in these fields of DESCRIPTION, by name.
declared_packages <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>=|[ )]", "", entries), "0.0")
  stats::setNames(versions, sub("[ (].*", "", entries))
}

missing_packages <- function(packages) {
  least <- declared_packages(c("Imports", "Suggests"))
  Filter(
    function(package) {
      !nzchar(system.file(package = package)) ||
        (package %in% names(least) && utils::packageVersion(package) < least[[package]])
    },
    unique(packages)
  )
}

cran_mirror <- function() {
  repos <- getOption("repos")
  replace(repos, repos == "@CRAN@", "https://cloud.r-project.org")
}

install_missing <- function(packages) {
  wanted <- missing_packages(packages)
  if (length(wanted) > 0) {
    message("Installing ", toString(wanted), " into ", .libPaths()[1])
    utils::install.packages(wanted, repos = cran_mirror(), Ncpus = parallel::detectCores())
  }
  failed <- missing_packages(packages)
  if (length(failed) > 0) stop("Could not install ", toString(failed), ".", call. = FALSE)
}

install_purgefold <- function(also = character()) {
  use_private_library()
  install_missing(c(names(declared_packages(c("Imports", "LinkingTo"))), also))
  # make does not see changed headers, so old objects are never reused.
  arguments <- c("CMD", "INSTALL", "--preclean", "--clean", ".")
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
    Sys.setenv(MAKEFLAGS = "-j2")
  }
  if (system2(file.path(R.home("bin"), "R"), arguments) != 0) {
    stop("Could not install purgefold.", call. = FALSE)
  }
}

# Tests the installed package, and gives an exit status.
run_tests <- function(filter) {
  Sys.setenv(NOT_CRAN = "true")
  results <- as.data.frame(testthat::test_dir(
    "tests/testthat",
    filter = filter,
    package = "purgefold",
    load_package = "installed",
    reporter = "check",
    stop_on_failure = FALSE,
    perl = TRUE
  ))
  failed <- results$failed > 0 | results$error
  passed <- !failed & !results$skipped
  cat(sprintf("%d passed, %d failed, %d skipped\n", sum(passed), sum(failed), sum(results$skipped)))
  as.integer(any(failed))
}

# Lists every C++ file at the end of src/Makevars. R finds only those at the top of src/ by itself,
# and a wildcard would need GNU make.
write_objects <- function(root = ".") {
  file <- file.path(root, "src", "Makevars")
  lines <- readLines(file)
  sources <- sort(dir(dirname(file), "[.]cpp$", recursive = TRUE), method = "radix")
  objects <- paste(c("OBJECTS =", sub("cpp$", "o", sources)), collapse = " \\\n  ")
  writeLines(c(lines[seq_len(grep("tools/document.R", lines, fixed = TRUE))], objects), file)
}
