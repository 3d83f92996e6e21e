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
#' @returns A tibble of `path`, `id`, `.row`, `time` (the prediction time) and the predictions, in
#'   time order within each path. A vector becomes `.pred`. Each `.config` has its own paths. A
#'   column of yours named `path` or `time` gets the suffix `_1`.
#' @family backtests
#' @export
#' @examples
#' stocks <- stock_panel()
#' folds <- combinatorial_purged_cv(
#'   nrow(stocks),
#'   prediction_times = stocks$date, evaluation_times = stocks$label_end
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
backtest_paths <- function(folds, predictions = NULL) {
  call <- current_env()
  check_given("folds", call)
  part <- only_part(judged_parts(folds, new_request(), call, with_inner = FALSE), call)
  report <- progress_reporter("Assembling paths", 4)
  report(0)
  layout <- path_layout(part, call)
  report(1)
  predictions <- if (is.null(predictions)) {
    tune_predictions(folds, part, call)
  } else {
    stack_predictions(predictions, part, call)
  }
  report(2)
  lines <- config_lines(predictions, layout, part, call)
  report(3)
  if (length(lines) > 1) {
    layout <- lapply(layout, rep.int, length(lines))
  }
  new_paths(layout, part, predictions, unlist(lines, use.names = FALSE))
}

# For each line of the result: its path, fold, row and time, and its place among all test rows.
path_layout <- function(part, call) {
  check_all_folds(part, call)
  labels <- part$timeline$labels
  sizes <- lengths(part$test)
  if (sum(as.double(sizes)) > max_rows) {
    stop_input(
      "The paths would have over {big_number(max_rows)} rows.",
      i = "Use fewer folds.",
      call = call
    )
  }
  # Racing shuffles folds, and paths follow the order in which they were made.
  folds <- if (is.null(part$numbers)) seq_along(sizes) else order(part$numbers)
  rows <- as.integer(unlist(lapply(part$test[folds], fresh_rows)))
  places <- places_of(labels, rows)
  counts <- tabulate(places, labels$n)
  tested <- which(counts > 0)
  n_paths <- check_even_cover(counts[tested], part, call)
  slots <- path_slots(places, cumsum(counts > 0), n_paths)
  bar_starts <- rows_in_bars(part$timeline, bar_of(part$timeline, tested) - 1) + 1L
  list(
    path = rep(seq_len(n_paths), each = length(tested)),
    fold = rep.int(folds, sizes[folds])[slots],
    row = rows[slots],
    time = rep.int(stored_starts(labels, bar_starts), n_paths),
    slot = if (is.unsorted(folds)) {
      sequence(sizes[folds], (cumsum(sizes) - sizes + 1L)[folds])[slots]
    } else {
      slots
    }
  )
}

check_all_folds <- function(part, call) {
  missing <- setdiff(seq_len(part$provenance$size %||% 0), part$numbers)
  if (length(missing) > 0) stop_incomplete(fold_ids(part$provenance, missing), NULL, call)
}

check_even_cover <- function(counts, part, call) {
  if (length(counts) == 0) {
    stop_input("{.arg folds} has no test rows.", call = call)
  }
  is_walk <- identical(part$provenance$scheme$kind, "windows")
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

new_paths <- function(layout, part, predictions, lines) {
  own <- list(
    path = layout$path,
    id = part$id[layout$fold],
    .row = layout$row,
    time = restore_times(layout$time, part$timeline$labels$type)
  )
  given <- lapply(
    .subset(predictions, !names(predictions) %in% c("id", ".row")),
    vctrs::vec_slice,
    lines
  )
  columns <- c(own, given)
  names(columns) <- make.unique(names(columns), sep = "_")
  tibble::new_tibble(columns, nrow = length(lines), class = "purgefold_paths")
}
