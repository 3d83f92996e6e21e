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
#' @param folds Folds, or tune results or a workflow set fitted with `save_pred = TRUE`.
#' @param predictions `NULL` for tune results. Otherwise a list with a vector or a data frame for
#'   each fold, in the folds' order or named by their ids. Each has a value for each test row, in
#'   the order of `fold$test`; a data frame with a `.row` column is joined on that instead.
#' @param ... Must be empty.
#' @param data The data that folds made elsewhere refer to, if they do not carry it.
#' @param prediction_times,series Each row's time and series, as in [purged_kfold()]. Our own folds
#'   remember both. Other folds of a data frame must be told their times.
#' @returns A tibble of `path`, `id`, `.row`, `time` (the prediction time), `.series` and
#'   `.label_end` where the folds know them, and the predictions, in time order within each path. A
#'   vector becomes `.pred`. A column of yours with one of our names gets the suffix `_1`. dplyr
#'   verbs keep the class, and [path_returns()] is the next step.
#'
#'   Each `.config` has its own paths. Of a workflow set, it is the workflow's id, and then tune's
#'   `.config` if there are several. One that a resumed `tune_bayes()` left unnamed is named after
#'   its iteration.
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
#' path_metrics(paths, stocks$next_return[.row], weights = (.pred > 0.005) / 4)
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
  if (inherits(folds, "workflow_set")) {
    return(workflow_set_paths(folds, predictions, request, call))
  }
  assemble_paths(folds, predictions, request, call)
}

workflow_set_paths <- function(workflows, predictions, request, call) {
  is_saved <- vapply(workflows$result, function(fit) ".predictions" %in% names(fit), NA)
  if (!is.null(predictions) || length(is_saved) == 0 || !all(is_saved)) {
    stop_input(
      "A workflow set must bring its own predictions, for every workflow.",
      x = if (!all(is_saved)) "There are none for {.val {workflows$wflow_id[!is_saved]}}.",
      i = "Run {.fn workflowsets::workflow_map} with {.code save_pred = TRUE} in its
           {.arg control}, drop workflows that failed, and leave {.arg predictions} out.",
      call = call
    )
  }
  assemble <- function(results, id) {
    paths <- rlang::try_fetch(
      assemble_paths(results, NULL, request, call),
      purgefold_error_input = function(error) {
        stop_input("Cannot make the paths of {.val {id}}.", call = call, parent = error)
      }
    )
    is_tuned <- vctrs::vec_unique_count(paths$.config) > 1
    paths$.config <- if (is_tuned) paste(id, paths$.config, sep = " / ") else id
    paths
  }
  each <- Map(assemble, workflows$result, workflows$wflow_id)
  reclass(bind_set_tables(lapply(each, bare_tibble), call), each[[1]])
}

assemble_paths <- function(folds, predictions, request, call) {
  set <- only_set(read_labelled_folds(folds, request, call, with_inner = FALSE), call)
  is_of_frame <- is.data.frame(request$data %||% set$data) ||
    inherits(folds, c("train", "Resampling"))
  if (is.null(set$plan) && is_of_frame && is.null(set$timeline$labels$start)) {
    stop_unnamed_times(request$data %||% set$data, call)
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
  new_paths(layout, set, given$frames, joined, attr(folds, "outcomes", exact = TRUE))
}

# Where each prediction goes in the result. One model's paths fill a `block` of lines: `n_paths`
# times the tested `rows`, in time order. Those rows have these `places` on the timeline, and these
# `bars`. For each fold, `tested` has its test rows and `lines` where they go.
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
  list(
    n_paths = n_paths,
    block = n_paths * length(covered),
    rows = row_numbers(labels, covered),
    places = covered,
    bars = bar_of(set$timeline, covered),
    tested = tested,
    lines = vctrs::vec_chop(lines, sizes = sizes[folds])[order(folds)]
  )
}

# The stored time of some of a timeline's bars.
bar_starts <- function(timeline, bars) {
  stored_starts(timeline$labels, rows_in_bars(timeline, bars - 1) + 1L)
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

new_paths <- function(layout, set, frames, joined, outcome) {
  timeline <- set$timeline
  n_models <- max(length(joined$configs), 1L)
  repeated <- function(x) repeat_values(x, layout$n_paths * n_models)
  given <- lapply(rlang::set_names(setdiff(names(frames[[1]]), ".row")), function(name) {
    if (name != ".config") place_values(lapply(frames, `[[`, name), joined$lines)
  })
  path <- repeat_values(rep(seq_len(layout$n_paths), each = length(layout$rows)), n_models)
  rows <- repeated(layout$rows)
  starts <- bar_starts(timeline, layout$bars)
  time <- repeated(restore_times(starts, timeline$labels$type))
  ends <- if (has_label_end(timeline$labels)) repeated(end_times(timeline, layout$places))
  # Columns of text are made last, since each garbage collection has to read all of them.
  series <- path_series(layout, starts, set)
  terms <- new_path_terms(layout, series, set, outcome)
  series <- if (!is.null(series)) repeated(series)
  id <- rep.int(set$id[line_folds(layout)], n_models)
  if (!is.null(joined$configs)) {
    given$.config <- repeat_values(joined$configs, rep.int(layout$block, n_models))
  }
  own <- list(path = path, id = id, .row = rows, time = time, .series = series, .label_end = ends)
  columns <- c(own, given)
  names(columns) <- make.unique(names(columns), sep = "_")
  tibble::new_tibble(
    compact(columns),
    nrow = length(path),
    purgefold_terms = terms,
    class = "purgefold_paths"
  )
}

# `rep()` for columns of any class. vctrs would build an index as long as the result, and the
# methods of `rep()` would copy it.
repeat_values <- function(x, times) {
  if (is.numeric(bare(x)) && length(times) == 1) {
    return(repeat_numbers(unname(x), times))
  }
  values <- rep.int(bare(x), times)
  attributes(values) <- attributes(unname(x))
  if (isS4(x)) asS4(values) else values
}

# Puts the values of several `vectors` of one type on their `lines`.
place_values <- function(vectors, lines) {
  if (all(vapply(vectors, function(x) is.null(attributes(x)) && is.numeric(x), NA))) {
    place_numbers(vectors, lines)
  } else {
    vctrs::list_unchop(vectors, indices = lines)
  }
}

# The series of each tested row, or NULL if that is not known. FALSE says that all share their bars.
path_series <- function(layout, starts, set) {
  series <- set$series
  labels <- set$timeline$labels
  if (is.null(series) && !is.null(labels$start) && is_one_series(set$timeline)) {
    # Holes between the test sets can hide what the whole of the times showed.
    series <- if (!times_show_shared_bars(starts, labels$type, is_tied = FALSE)) FALSE
  }
  if (isFALSE(series)) logical(length(layout$rows)) else series[layout$rows]
}

# What paths remember, so that `path_returns()` can check returns that come without prices.
#
# steps    numbers the user's rows by series and then time or, with `by_bar` where the series are
#          not known, by bar. A gap in the numbers tells a filtered row from a holiday
# pauses   where the folds leave bars untested: the stored time of the last tested bar, `from`, and
#          of the bar after it, `to`
# outcome  the column that tune fitted its models to, if any
new_path_terms <- function(layout, series, set, outcome) {
  by_bar <- is.null(series) || is.logical(series)
  steps <- rep.int(NA_integer_, set$n)
  if (by_bar) {
    steps[layout$rows] <- vctrs::vec_identify_runs(layout$bars)
  } else {
    steps[layout$rows[order(number_series(series, NULL)$codes, method = "radix")]] <- seq_along(
      series
    )
  }
  paused <- layout$bars[diff(c(layout$bars, set$timeline$bars + 1)) > 1]
  pauses <- if (length(paused) > 0) {
    list(from = bar_starts(set$timeline, paused), to = bar_starts(set$timeline, paused + 1))
  }
  list(steps = steps, by_bar = by_bar, pauses = pauses, outcome = outcome)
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
