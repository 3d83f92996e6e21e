# Contests between series: the columns of a matrix, or the models of `path_returns()`.

matrix_contest <- function(x, metric, better, benchmark, call) {
  if (!is.null(metric)) {
    stop_input(
      "{.arg metric} is for predictions and for {.fn path_returns}, and {.arg x} is neither.",
      i = "A matrix holds each bar's loss or gain already, and its means are compared.",
      call = call
    )
  }
  values <- read_returns(x, "x", call, unusable = "Leave those rows out for every model.")
  if (is.null(better)) {
    stop_input(
      "{.arg better} must say whether {.val lower} or {.val higher} values of {.arg x} are better.",
      i = "Losses are better lower, and returns higher.",
      call = call
    )
  }
  check_contest_size(nrow(values), "bar", ncol(values), call)
  models <- column_models(values)
  column <- benchmark_column(benchmark, models, call)
  if (is_series(benchmark)) {
    times <- if (inherits(x, "zoo")) index_times(x)
    values <- cbind(values, benchmark_series(benchmark, values, times, x, call))
  }
  measure <- new_measure("mean", better == "lower")
  new_contest(list(even_scores(values, "bar")), measure, models, column)
}

column_models <- function(values) {
  models <- colnames(values) %||% character(ncol(values))
  is_unnamed <- is.na(models) | !nzchar(models)
  models[is_unnamed] <- paste0("model", which(is_unnamed))
  make.unique(models)
}
