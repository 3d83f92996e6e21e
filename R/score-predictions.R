#' Forecasts from any tool
#'
#' Takes a long table with a row for each model and forecast, from fable, modeltime, mlr3, a file
#' or your own loop, and makes it ready for [compare_models()].
#'
#' A forecast is a prediction time, a series and a label end. Models are compared on the forecasts
#' that all of them have, with a known outcome, and the print says what was left out. It is an
#' error if a model has a forecast twice, or if two models disagree on its outcome.
#'
#' The predictions are taken to be out of sample: nothing here can check how they were made.
#'
#' @param data A data frame. If it comes from [backtest_paths()], each path may repeat a forecast.
#' @param truth The outcome: numbers, classes (a factor, text or `TRUE` and `FALSE`) or a `Surv`
#'   column. This and the other columns can be bare, quoted or an expression.
#' @param estimate The prediction:
#'
#'   * for numbers, a number;
#'   * for classes, the predicted class, the probabilities, or both as `c(class, p_yes, p_no)`. A
#'     probability belongs to the class that its name ends with, as `.pred_yes` and `prob.yes` do.
#'     Otherwise they follow the factor's levels, as in yardstick. Of two classes, one is enough;
#'   * for survival, the predicted time, or the `.pred` column of tidymodels' `augment()`.
#' @param ... Must be empty.
#' @param model Which model made each row, such as `.model` or `c(method, window)`. `NULL` if there
#'   is only one.
#' @param prediction_times When each forecast was made: its origin, not the time that it is for.
#' @param evaluation_times,horizon When the outcome is known: a column, such as the time that the
#'   forecast is for, or one [span][purgefold-rules] for all rows. Give one of the two. Forecasts of
#'   several steps need the column.
#' @param series Each row's series, such as a shop, an asset or a patient, if there are several;
#'   `c(a, b)` for two columns. A counted `horizon` on date-times needs it, or `FALSE` for one.
#' @returns An object for [compare_models()], whose `by` can use any column of `data`.
#' @family backtests
#' @export
#' @examples
#' # Forecast the Nile's flow one and five years on, by the last year and by the last ten.
#' flow <- as.numeric(Nile)
#' rows <- expand.grid(origin = 10:95, step = c(1, 5), years = c(1, 10))
#' rows$actual <- flow[rows$origin + rows$step]
#' rows$guess <- mapply(function(t, k) mean(flow[t + 1 - seq_len(k)]), rows$origin, rows$years)
#' forecasts <- as_predictions(
#'   rows, actual, guess,
#'   model = paste("mean of", years), prediction_times = origin, evaluation_times = origin + step
#' )
#' forecasts
#' @examplesIf rlang::is_installed("yardstick")
#' set.seed(1)
#' compare_models(forecasts, metric = "mae", by = step)
as_predictions <- function(
  data,
  truth,
  estimate,
  ...,
  model = NULL,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  series = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("data", "truth", "estimate"), call)
  check_data_frame(data, call)
  request <- request_from_arguments(call)
  # The index of a table of forecasts is their target, so it must not pass for their origin. A
  # data.table is copied since it can be sorted in place later.
  table <- plain_frame(if (inherits(data, "data.table")) copy_frame(data) else data, names(data))
  labels <- forecast_labels(request, table, call)
  frame <- read_estimates(
    eval_columns(enquo(truth), table, "truth", call),
    eval_columns(enquo(estimate), table, "estimate", call),
    nrow(table),
    call
  )
  frame$.forecast <- labels$ids
  models <- model_rows(eval_columns(enquo(model), table, "model", call), nrow(table), call)
  paths <- if (inherits(data, "purgefold_paths")) table[["path"]]
  for (i in seq_along(models)) {
    check_no_repeats(models[i], labels$ids, paths, call)
  }
  # Each model repeats the times, so they are judged as if each occurred once.
  timeline <- labels$timeline
  if (needs_series(timeline, labels$series, is_one_series(timeline, timeline$bars))) {
    stop_input(
      "{.arg horizon} counts bars, but these times may be of several series.",
      i = "Give {.arg series}, write {.code series = FALSE} if there is only one, or give
           {.arg evaluation_times}.",
      call = call
    )
  }
  frames <- stats::setNames(vctrs::vec_chop(frame, indices = unname(models)), names(models))
  match_forecasts(frames, labels$rows, table, labels$ids, call)
}

# For each row of `data`, its forecast's number in `ids`, and its bars and series in `rows`; with
# the `timeline`, and the `series` as it was given.
forecast_labels <- function(request, data, call) {
  n <- row_count(data, call)
  columns <- read_columns(request, data, call)
  if (is.null(columns$starts) || (is.null(columns$ends) && is.null(request$horizon))) {
    stop_input(
      "Each forecast needs {.arg prediction_times}, and {.arg evaluation_times} or {.arg horizon}.",
      i = "Those say when it was made and when its outcome is known, as in
           {.code prediction_times = origin, evaluation_times = target}.",
      call = call
    )
  }
  check_series(columns$series, n, call)
  timeline <- build_timeline(n, columns$starts, columns$ends, call = call)
  series <- if (!isFALSE(columns$series)) columns$series
  if (!is.null(request$horizon)) {
    timeline <- with_horizon(timeline, request$horizon, call, id_codes(series, timeline$labels))
  }
  rows <- row_bars(timeline, NULL, call)
  rows$series <- if (!is.null(series)) sorted_codes(series)
  key <- rows[names(rows) != "reach"]
  key$end <- if (!is.null(columns$ends)) comparable_times(columns$ends)
  ids <- vctrs::vec_rank(key, ties = "dense")
  list(rows = rows, ids = ids, timeline = timeline, series = columns$series)
}

# Numbers the distinct values in sorted order, so that the order of the rows does not matter.
sorted_codes <- function(x) {
  codes <- value_codes(x)
  distinct <- vctrs::vec_slice(x, source_rows(codes))
  vctrs::vec_rank(distinct)[codes]
}

# The row numbers of each model, under its name.
model_rows <- function(columns, n, call) {
  if (length(columns) == 0) {
    return(list(model = seq_len(n)))
  }
  for (column in columns) {
    check_groups(column, n, call, "model")
  }
  models <- sorted_groups(vctrs::new_data_frame(lapply(columns, unname)))
  check_model_count(nrow(models), call)

  stats::setNames(models$loc, make.unique(group_names(models$key)))
}

# `model` is a named list of one model's rows.
check_no_repeats <- function(model, ids, paths, call) {
  rows <- model[[1]]
  if (max(tabulate(ids[rows])) == 1) {
    return(invisible())
  }
  keys <- vctrs::data_frame(id = ids[rows], path = paths[rows])
  repeated <- which(vctrs::vec_duplicate_detect(keys))
  if (length(repeated) > 0) {
    rows <- rows[vctrs::vec_equal(keys, vctrs::vec_slice(keys, repeated[[1]]))]
    stop_input(
      "{.val {names(model)}} has duplicated forecasts: the same time, series and label end are in
       {in_rows(rows)}.",
      i = "Tell them apart by {.arg model}, by {.arg series} (such as a shop or a patient), or by
           {.arg evaluation_times} if they are of different steps. Drop true copies.",
      call = call
    )
  }
}

#' @export
print.purgefold_predictions <- function(x, ...) {
  rows <- x$rows
  counts <- c(
    count_of(length(vctrs::vec_run_sizes(rows$bar)), "prediction time"),
    if (!is.null(rows[["series"]])) count_units(vctrs::vec_unique_count(rows$series), "series")
  )
  lines <- c(
    paste0(count_of(length(x$frames), "model"), ": ", first_few(shorten(names(x$frames), 40))),
    paste0(count_of(nrow(rows), "forecast"), " in common, of ", paste(counts, collapse = " and ")),
    x$notes
  )
  writeLines(paste("#", lines))
  invisible(x)
}
