#' Assemble backtest paths
#'
#' Combinatorial folds predict every row several times. Path `p` takes each row from the `p`-th
#' fold that tests it, which gives several complete out-of-sample histories. K-fold and
#' walk-forward folds give one path.
#'
#' A path needs all its folds, so a subset of folds, a failed fit or a configuration that racing
#' dropped is an error, as are walk-forward test windows that overlap. Paths replay the same
#' history: they are not independent trials for [deflated_sharpe_ratio()] or
#' [probability_of_backtest_overfitting()].
#'
#' @param folds Folds, or tune results made with `save_pred = TRUE`.
#' @param predictions `NULL` for tune results. Otherwise a list with a vector or a data frame for
#'   each fold, in the folds' order or named by their ids. Each has a value for each test row, in
#'   the order of `fold$test`; a data frame with a `.row` column is joined on that instead.
#' @param ... Must be empty.
#' @param data The data that folds made elsewhere refer to, if they do not carry it.
#' @param prediction_times,series Each row's time and series, as in [purged_kfold()]. Our own folds
#'   remember both. Other folds of a data frame must be told their times.
#' @returns A tibble of `path`, `id`, `.row`, `time` (the prediction time), `.series` where that is
#'   known, and the predictions, in time order within each path. A vector becomes `.pred`. Each
#'   `.config` has its own paths; one that a resumed `tune_bayes()` left unnamed is named after its
#'   iteration. A column of yours with one of our names gets the suffix `_1`. dplyr verbs keep the
#'   class, and [path_returns()] is the next step.
#' @family backtests
#' @export
#' @examples
#' stocks <- stock_panel()
#' folds <- combinatorial_purged_cv(
#'   nrow(stocks),
#'   prediction_times = stocks$date, evaluation_times = stocks$label_end, series = stocks$asset
#' )
#' predictions <- lapply(folds, function(fold) {
#'   model <- lm(forward_return ~ momentum_60 + volatility_20, stocks[fold$train, ])
#'   predict(model, stocks[fold$test, ])
#' })
#' paths <- backtest_paths(folds, predictions)
#' paths
#'
#' # Hold each index for a day when its forecast is above 0.5%.
#' path_metrics(paths, (.pred > 0.005) * stocks$next_return[.row], periods_per_year = 260)
backtest_paths <- function(
  folds,
  predictions = NULL,
  ...,
  data = NULL,
  prediction_times = NULL,
  series = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("folds", call)
  request <- request_from_arguments(call, data)
  set <- only_set(read_labelled_folds(folds, request, call, with_inner = FALSE), call)
  is_of_frame <- is.data.frame(data %||% set$data) || inherits(folds, c("train", "Resampling"))
  if (is.null(set$plan) && is_of_frame) {
    check_has_times(set$timeline$labels, call)
  }
  report <- progress_reporter("Assembling paths", 3)
  report(0)
  layout <- path_layout(set, call)
  report(1)
  given <- if (is.null(predictions)) {
    tune_predictions(folds, set, call)
  } else {
    listed_predictions(predictions, set, call)
  }
  joined <- join_predictions(given, layout, set, call)
  report(2)
  new_paths(layout, set, given$frames, joined)
}

# One model's paths are a block of lines: `n_paths` times the `rows` in time order, whose stored
# times are `starts`. For each fold, `tested` has its test rows and `lines` where they go.
new_layout <- function(n_paths, rows, starts, tested, lines) {
  list(
    n_paths = n_paths,
    block = n_paths * length(rows),
    rows = rows,
    starts = starts,
    tested = tested,
    lines = lines
  )
}

path_layout <- function(set, call) {
  check_all_folds(set, call)
  labels <- set$timeline$labels
  sizes <- lengths(set$test)
  check_path_rows(sum(as.double(sizes)), call)
  # Racing shuffles folds, and paths follow the order in which they were made.
  folds <- if (is.null(set$numbers)) seq_along(sizes) else order(set$numbers)
  tested <- lapply(set$test, function(rows) as.integer(fresh_rows(rows)))
  places <- places_of(labels, as.integer(unlist(tested[folds])))
  counts <- tabulate(places, labels$n)
  covered <- which(counts > 0)
  n_paths <- check_even_cover(counts[covered], set, call)
  lines <- path_lines(places, cumsum(counts > 0), n_paths)
  bar_starts <- rows_in_bars(set$timeline, bar_of(set$timeline, covered) - 1) + 1L
  new_layout(
    n_paths,
    row_numbers(labels, covered),
    stored_starts(labels, bar_starts),
    tested,
    vctrs::vec_chop(lines, sizes = sizes[folds])[order(folds)]
  )
}

check_all_folds <- function(set, call) {
  missing <- setdiff(seq_len(set$provenance$size %||% 0), set$numbers)
  if (length(missing) > 0) stop_incomplete(fold_ids(set$provenance, missing), NULL, call)
}

check_even_cover <- function(counts, set, call) {
  if (length(counts) == 0) {
    stop_input("{.arg folds} has no test rows.", call = call)
  }
  is_walk <- identical(set$provenance$scheme$kind, "windows")
  if (max(counts) > min(counts) || (is_walk && max(counts) > 1)) {
    stop_input(
      "The test sets overlap unevenly, so they do not add up to whole paths.",
      x = "Rows are tested from {min(counts)} to {max(counts)} times.",
      i = "Walk-forward windows make a path when {.arg step} is at least {.arg test}.",
      call = call
    )
  }
  counts[[1]]
}

new_paths <- function(layout, set, frames, joined) {
  n_models <- max(length(joined$configs), 1L)
  repeated <- function(x) repeat_values(x, layout$n_paths * n_models)
  given <- lapply(rlang::set_names(setdiff(names(frames[[1]]), ".row")), function(name) {
    if (name != ".config") place_values(lapply(frames, `[[`, name), joined$lines)
  })
  path <- repeat_values(rep(seq_len(layout$n_paths), each = length(layout$rows)), n_models)
  rows <- repeated(layout$rows)
  time <- repeated(restore_times(layout$starts, set$timeline$labels$type))
  # Text comes last, since each garbage collection reads all of it.
  series <- path_series(layout, set)
  terms <- new_path_terms(layout, series, set$n)
  series <- if (!is.null(series)) repeated(series)
  id <- rep.int(set$id[line_folds(layout)], n_models)
  if (!is.null(joined$configs)) {
    given$.config <- repeat_values(joined$configs, rep.int(layout$block, n_models))
  }
  own <- list(path = path, id = id, .row = rows, time = time, .series = series)
  columns <- c(own, given)
  names(columns) <- make.unique(names(columns), sep = "_")
  tibble::new_tibble(
    compact(columns),
    nrow = length(path),
    purgefold_terms = terms,
    class = "purgefold_paths"
  )
}

# vctrs would build an index as long as the result, and the methods of `rep()` a copy.
repeat_values <- function(x, times) {
  if (is.numeric(bare(x)) && length(times) == 1) {
    return(repeat_numbers(unname(x), times))
  }
  values <- rep.int(bare(x), times)
  attributes(values) <- attributes(unname(x))
  if (isS4(x)) asS4(values) else values
}

# The `pieces` are of one type already.
place_values <- function(pieces, lines) {
  if (all(vapply(pieces, function(piece) is.null(attributes(piece)) && is.numeric(piece), NA))) {
    place_numbers(pieces, lines)
  } else {
    vctrs::list_unchop(pieces, indices = lines)
  }
}

# FALSE says that all rows share their bars.
path_series <- function(layout, set) {
  series <- set$series
  labels <- set$timeline$labels
  if (is.null(series) && !is.null(labels$start) && is_one_series(set$timeline)) {
    # Holes between the test sets can hide what the whole of the times showed.
    series <- if (!times_show_shared_bars(layout$starts, labels$type, is_tied = FALSE)) FALSE
  }
  if (isFALSE(series)) logical(length(layout$rows)) else series[layout$rows]
}

#' @export
print.purgefold_paths <- function(x, ...) {
  if (!is.null(x[["path"]])) {
    configs <- length(unique(x[[".config"]]))
    writeLines(paste0(
      "# ",
      count_of(length(unique(x$path)), "backtest path"),
      if (configs > 1) paste(" for each of", configs, "configurations")
    ))
  }
  NextMethod()
}
