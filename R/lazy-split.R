# Splitters on tables that stay where they are. See lazy-sketch.R for how.

max_lazy_folds <- 1e4

# What lazy folds remember. It is an environment, so that they share one copy.
#
# source            see `new_lazy_source()`
# horizon, design   the label's span, and see `new_design()`
# plan              of their sketch
# runs, pieces      see `keyed_runs()` and `count_pieces()`
# counts            see `count_runs()`
new_lazy_record <- function(source, request, design, plan, runs, pieces, counts) {
  record <- rlang::new_environment(list(
    source = source,
    horizon = request$horizon,
    margins = request[c("purge", "embargo", "follows_purge", "purge_arg")],
    design = design,
    plan = plan,
    runs = runs,
    pieces = pieces,
    counts = counts
  ))
  lockEnvironment(record, bindings = TRUE)
  record
}

#' @export
split_data.tbl_lazy <- function(data, request, design, call) {
  rlang::check_installed("dplyr", "to split a lazy table.", call = call)
  if (design$kind == "groups" || is_given(request$groups)) {
    stop_lazy_groups(call)
  }
  source <- read_source(data, request, call)
  cells <- survey_table(source, call)
  sketch <- sketch_cells(source, cells, request$horizon, request, call)
  check_shares(sketch$timeline, request, call)
  if (!has_label_end(sketch$timeline$labels) && is.null(request$purge)) {
    stop_missing_arguments(likely_label_end(NULL, source$start), request, call)
  }
  check_lazy_counts(sketch, request$horizon, request, call)
  propose <- function(timeline) lazy_scheme(design, timeline, call)
  too_coarse <- function(sketch) hides_windows(design, sketch, call)
  sketch <- settle_sketch(sketch, request$horizon, request, propose, too_coarse, call)

  numbers <- seq_len(sketch$scheme$size)
  runs <- keyed_runs(sketch, call)
  pieces <- count_pieces(sketch, runs, call)
  counts <- count_runs(runs, pieces, numbers)
  check_training(counts, default_ids(length(numbers)), sketch$scheme, TRUE, design$way_out, call)
  plan <- new_plan(sketch$timeline, sketch$scheme)
  record <- new_lazy_record(source, request, design, plan, runs, pieces, counts)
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

stop_lazy_groups <- function(call) {
  stop_input(
    "A lazy table is split and audited by time alone, not by {.arg groups}.",
    i = "Bring the times and groups into R with {.fn dplyr::collect}.",
    call = call
  )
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

# A timed window inside a cell would pass for empty. A refilled window counts the bars that keep a
# row, and any bar may keep none.
hides_windows <- function(design, sketch, call) {
  if (design$kind != "walk") {
    return(FALSE)
  }
  if (design$window == "refill") {
    if (sketch$timeline$bars > cell_limits()$held) {
      stop_input(
        '{.code window = "refill"} needs every bar, and a lazy table may have at most
         {big_number(cell_limits()$held)} for that.',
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
  type <- sketch$source$start$type
  check_span_fits(test, sketch$timeline$labels, "test", call)
  sketch$cells$last - sketch$cells$first >= time_keys(span_length(test, type), type)
}

# dplyr takes milliseconds to filter a table, so each is made when it is first read. An environment
# gives its promises to `$`, `[[`, with() and purrr alike.
new_lazy_fold <- function(number, record) {
  force(record)
  table <- function(set) filter_runs(record$source, runs_by_fold(record$runs, set, number)[[1]])
  fold <- new.env(hash = FALSE, parent = emptyenv())
  delayedAssign("test", table("test"), assign.env = fold)
  delayedAssign("train", table("train"), assign.env = fold)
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
  record <- attr(folds[[1]], "record")
  numbers <- vapply(folds, attr, 1L, "fold", USE.NAMES = FALSE)
  list(record = record, numbers = numbers, ids = default_ids(nrow(record$counts), numbers))
}
