sides <- function(folds, side) lapply(fold_indices(folds), function(fold) fold[[side]])

both_of <- function(folds) list(train = sides(folds, "train"), test = sides(folds, "test"))

train_of <- function(test, n, ...) purge_folds(list(list(test = test)), data = n, ...)[[1]]$train

is_compact <- function(folds) {
  stored <- if (is.data.frame(folds)) folds$splits else unclass(folds)
  fields <- if (is.data.frame(folds)) c("in_id", "out_id") else c("train", "test")
  rows <- unlist(lapply(stored, .subset, fields), recursive = FALSE)
  all(are_derived(rows) | vapply(rows, is.environment, NA))
}

days <- function(offsets) as.Date("2024-01-01") + offsets

new_york <- function(text) as.POSIXct(text, tz = "America/New_York")

# The label's end, as the audit reports it.
end_of <- function(start, horizon) {
  folds <- list(list(train = integer(), test = 1))
  audit_splitter(
    folds,
    prediction_times = start,
    horizon = horizon,
    series = FALSE
  )$test_time_envelope_end
}

expect_input_error <- function(expr, pattern = NULL) {
  testthat::expect_error({{ expr }}, pattern, class = "purgefold_error_input")
}

# For snapshots: shows the message, and fails unless the error is one of ours.
refusal <- function(expr) {
  error <- tryCatch(expr, purgefold_error_input = identity)
  stopifnot(inherits(error, "purgefold_error"))
  error$parent <- NULL
  call <- if (!is.null(error$call)) paste0("In ", deparse(error$call[[1]]), "(): ")
  writeLines(paste0(call, conditionMessage(error)))
}

# Each row's number is a predictor, so a model can tell which rows it was given.
study_data <- function(n = 160) {
  set.seed(1)
  data.frame(row = seq_len(n), day = days(seq_len(n)), x = stats::rnorm(n), y = stats::rnorm(n))
}

study_folds <- function(splitter = purged_kfold, ..., data = study_data()) {
  splitter(data, ..., prediction_times = "day", horizon = "4 days")
}

skip_without <- function(...) {
  for (package in c(...)) {
    testthat::skip_if_not_installed(package)
  }
}

# Other processes load the installed package, which is not the one under load_all().
skip_without_workers <- function(...) {
  testthat::skip_on_cran()
  skip_without(...)
  is_installed <- dir.exists(file.path(getNamespaceInfo("purgefold", "path"), "Meta"))
  testthat::skip_if_not(is_installed, "purgefold is not loaded from a library")
}

# "result", "refusal", or the message of an error that is not ours.
outcome_of <- function(expr) {
  tryCatch(
    {
      suppressWarnings(expr)
      "result"
    },
    purgefold_error = function(error) "refusal",
    error = function(error) paste(deparse(conditionCall(error))[[1]], conditionMessage(error))
  )
}

# caret and tune's Gaussian processes match names partially.
local_partial_matching <- function(frame = parent.frame()) {
  withr::local_options(
    warnPartialMatchDollar = FALSE,
    warnPartialMatchArgs = FALSE,
    .local_envir = frame
  )
}

# How many seeded cases a property test tries. CRAN has little time, so it gets a tenth.
cases <- function(count) {
  if (identical(Sys.getenv("NOT_CRAN"), "true")) count else ceiling(count / 10)
}
