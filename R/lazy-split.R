# Splitters on tables that stay where they are. See lazy-sketch.R for how.

max_lazy_folds <- 1e4

#' @export
split_data.tbl_lazy <- function(data, request, design, call) {
  check_lazy_request(request, design$kind == "groups", call)
  start <- column_name(request, "prediction_times", data, call)
  end <- end_name(request, data, call)
  if (is.null(start) || is.null(c(end, request$horizon, request$purge))) {
    stop_incomplete_call(data, request, call)
  }
  table <- read_lazy_table(data, start, end, column_name(request, "series", data, call), call)
  sketch <- sketch_table(table, request, call)
  # A lazy table's 64-bit integers are read as doubles, which hold all those that it may have.
  if (inherits(design$test_start, "integer64") && table$start$kind == "number") {
    design$test_start <- suppressWarnings(as.double(design$test_start))
  }
  propose <- function(timeline) lazy_scheme(design, timeline, call)
  too_coarse <- function(sketch) hides_windows(design, sketch, call)
  sketch <- settle_sketch(sketch, request, propose, too_coarse, call)

  numbers <- seq_len(sketch$scheme$size)
  runs <- keyed_runs(sketch, call)
  bins <- count_bins(sketch, runs, call)
  counts <- count_runs(runs, bins, numbers)
  ids <- default_ids(length(numbers))
  if (is.null(rlang::eval_tidy(request$censor))) {
    check_lazy_skips(count_skipped_bins(runs, bins, numbers), counts$train, ids, call)
  }
  check_training(counts, ids, sketch$scheme, TRUE, design$way_out, call)
  # What the folds remember is an environment, so that they share one copy.
  record <- rlang::new_environment(list(
    table = table,
    design = design,
    plan = new_plan(sketch$timeline, sketch$scheme),
    runs = runs,
    bins = bins,
    counts = counts
  ))
  lockEnvironment(record, bindings = TRUE)
  folds <- lapply(numbers, new_lazy_fold, record)
  if (design$kind == "holdout") folds[[1]] else new_lazy_folds(folds)
}

#' @export
split_data.Dataset <- split_data.tbl_lazy

#' @export
split_data.ArrowTabular <- split_data.tbl_lazy

#' @export
split_data.arrow_dplyr_query <- split_data.tbl_lazy

#' @export
split_data.purgefold_lazy_fold <- function(data, request, design, call) {
  stop_input(
    "{.arg data} is a lazy fold, which cannot be split again as a fold in memory can.",
    i = "Give its {.code $train}, and name the times and spans again.",
    call = call
  )
}

#' @export
stop_incomplete_call.tbl_lazy <- function(data, request, call, lacking = character()) {
  check_lazy_request(request, "groups" %in% lacking, call)
  start <- column_name(request, "prediction_times", data, call)
  rows <- example_rows(data, call)
  if (is.null(start) && identical(likely_times(rows), quote(.row))) {
    stop_input(
      "{.arg prediction_times} is missing, and the rows of a lazy table have no order.",
      i = "Name the column that says when each prediction is made.",
      call = call
    )
  }
  stop_incomplete_call(rows, request, call, lacking)
}

#' @export
stop_incomplete_call.Dataset <- stop_incomplete_call.tbl_lazy

#' @export
stop_incomplete_call.ArrowTabular <- stop_incomplete_call.tbl_lazy

#' @export
stop_incomplete_call.arrow_dplyr_query <- stop_incomplete_call.tbl_lazy

check_lazy_request <- function(request, needs_groups, call) {
  rlang::check_installed("dplyr", "to split a lazy table.", call = call)
  if (needs_groups || !is.null(request$groups)) {
    stop_input(
      "A lazy table is split and audited by time alone, not by {.arg groups}.",
      i = "Bring the times and groups into R with {.fn dplyr::collect}.",
      call = call
    )
  }
  # A column of the table cannot be found here, and the error shows that it is not FALSE.
  censor <- tryCatch(rlang::eval_tidy(request$censor), error = identity)
  if (!is.null(censor) && !isFALSE(censor)) {
    stop_input(
      "{.arg censor} shortens follow-up, and the folds of a lazy table can only leave rows out.",
      i = "Bring the table into R with {.fn dplyr::collect}, and split that.",
      call = call
    )
  }
}

# Asks whether the outcome decides where labels end, as `check_skipped_rows()` does of a frame.
check_lazy_skips <- function(skipped, kept, ids, call) {
  fold <- match(TRUE, skipped >= least_skipped(kept))
  if (!is.na(fold)) {
    note <- "For that, first bring the table into R with {.fn dplyr::collect}."
    stop_skipped_rows(ids[[fold]], kept[[fold]], skipped[[fold]], "c(time, status)", call, note)
  }
}

# The first sketch of a table, once it is clear that the spans in `request` can be used on it.
sketch_table <- function(table, request, call) {
  sketch <- sketch_buckets(table, survey_table(table, call), request, call)
  check_shares(sketch$timeline, request, call)
  check_lazy_counts(sketch, request, call)
  sketch
}

lazy_scheme <- function(design, timeline, call) {
  scheme <- design_scheme(design, timeline, NULL, TRUE, call)
  if (scheme$size > max_lazy_folds) {
    stop_input(
      "That makes {count_of(scheme$size, 'fold')}, and the limit for a lazy table is
       {big_number(max_lazy_folds)}.",
      i = "Make fewer folds, or bring the table into R with {.fn dplyr::collect}.",
      call = call
    )
  }
  scheme
}

# Which buckets are too coarse for a walk. A timed window that lies inside a bucket would seem to be
# empty. A refilled window counts the bars that keep a training row, so it needs to see every bar.
hides_windows <- function(design, sketch, call) {
  if (design$kind != "walk") {
    return(FALSE)
  }
  if (design$window == "refill") {
    if (sketch$timeline$bars > bucket_limits()$held) {
      stop_input(
        '{.code window = "refill"} needs every bar, and a lazy table may have at most
         {big_number(bucket_limits()$held)} for that.',
        i = "Use a rolling or an expanding window.",
        call = call
      )
    }
    return(TRUE)
  }
  test <- design$spans$test
  if (is_counted(test)) {
    return(FALSE)
  }
  type <- sketch$table$start$type
  check_span_fits(test, sketch$timeline$labels, "test", call)
  sketch$buckets$last - sketch$buckets$first >= time_keys(span_length(test, type), type)
}

# dplyr takes milliseconds to filter a table, so each side is made when it is first read. Each read
# checks that the connection was not lost by saving. The fold is an environment because `$`, `[[`,
# with() and purrr all run an environment's active bindings.
new_lazy_fold <- function(number, record) {
  force(record)
  side <- function(set) {
    delayedAssign("rows", filter_runs(record$table, runs_of(record$runs, set, number)))
    function() {
      check_connected(record$table, NULL)
      rows
    }
  }
  fold <- new.env(hash = FALSE, parent = emptyenv())
  makeActiveBinding("test", side("test"), fold)
  makeActiveBinding("train", side("train"), fold)
  lockEnvironment(fold, bindings = TRUE)
  structure(fold, class = "purgefold_lazy_fold", record = record, fold = number)
}

new_lazy_folds <- function(folds) structure(folds, class = c("purgefold_lazy_folds", "list"))

is_lazy_fold <- function(x) inherits(x, "purgefold_lazy_fold")

are_of_one_call <- function(folds) {
  record <- attr(folds[[1]], "record")
  is_its <- function(fold) is_lazy_fold(fold) && identical(attr(fold, "record"), record)
  all(vapply(folds, is_its, NA))
}

# The `record` that lazy folds share, their `numbers` in it, and their `ids`.
open_lazy_folds <- function(folds, call) {
  folds <- if (is_lazy_fold(folds)) list(folds) else unclass(folds)
  if (length(folds) == 0) {
    stop_input("{.arg folds} holds no folds.", call = call)
  }
  if (!are_of_one_call(folds)) {
    stop_input(
      "These lazy folds were edited or come from several calls, so their rows are not known.",
      i = "Filter the table first and split it after, and give one call's folds at a time.",
      call = call
    )
  }
  record <- as.list(attr(folds[[1]], "record"))
  # Version 0.2.0 saved these two under other names.
  record$table <- record[["table"]] %||% record[["source"]]
  record$bins <- record[["bins"]] %||% record[["pieces"]]
  numbers <- vapply(folds, attr, 1L, "fold", USE.NAMES = FALSE)
  list(record = record, numbers = numbers, ids = default_ids(nrow(record$counts), numbers))
}
