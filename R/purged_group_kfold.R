#' Purged cross-validation over groups
#'
#' Keeps each patient, asset or site on one side of every fold, and purges in time as well. The
#' groups are put in order of their first prediction time (ties by value, in the C locale) and cut
#' into `n_splits` runs, the first ones one longer. Each fold tests one run.
#'
#' Groups that live at the same time all overlap, so the purge would leave nothing to train on.
#' `time_blocks` is for them: each run is tested in each block of time in turn, against the other
#' groups outside that block. A run with no rows in a block gives no fold, with a warning.
#'
#' @inheritParams purged_kfold
#' @param groups Each row's group, given like `prediction_times`. None may be missing.
#' @param n_splits The number of runs of groups, a whole number from 2.
#' @param time_blocks The number of blocks of time, a whole number from 1.
#' @inherit purged_kfold return
#' @family splitters
#' @export
#' @examples
#' # Does a model carry over to another index, at another time?
#' folds <- purged_group_kfold(
#'   stock_panel(), asset,
#'   n_splits = 2, time_blocks = 3,
#'   prediction_times = date, evaluation_times = label_end
#' )
#' audit_splitter(folds)
purged_group_kfold <- function(
  data,
  groups,
  n_splits = 5,
  purge = 0,
  embargo = 0,
  ...,
  time_blocks = 1,
  embargo_from = c("purge", "test"),
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("data", "groups"), call)
  check_count(n_splits, "n_splits", call, least = 2)
  check_count(time_blocks, "time_blocks", call)
  way_out <- "Use a smaller {.arg n_splits} or {.arg time_blocks}."
  check_fold_limit(as.double(n_splits) * time_blocks, way_out, call)
  timeline <- splitter_timeline(
    data,
    enquo(prediction_times),
    enquo(evaluation_times),
    horizon,
    call,
    missing(purge)
  )
  groups <- eval_column(enquo(groups), data, "groups", call)
  check_groups(groups, timeline$labels$n, call)
  check_block_count(time_blocks, timeline, "time_blocks", call)
  timeline <- with_exclusion(timeline, call, purge, embargo, embargo_from)
  runs <- group_runs(groups, n_splits, timeline, call)
  scheme <- table_scheme(cpp_class_table(runs, n_splits))
  title <- sprintf("Purged group %d-fold cross-validation", n_splits)
  if (time_blocks > 1) {
    scheme <- cell_scheme(scheme, runs, block_edges(timeline, time_blocks))
    title <- sprintf("%s in %d time blocks", title, time_blocks)
  }
  way_out <- "If groups live at the same time, raise {.arg time_blocks}."
  dress_folds(
    derive_folds(timeline, scheme, title, call, groups = snapshot(groups)),
    data,
    call,
    way_out
  )
}

# The run that each row's group is in, in time order.
group_runs <- function(groups, n_splits, timeline, call) {
  codes <- group_codes(groups, timeline)
  n_groups <- attr(codes, "n")
  if (n_splits > n_groups) {
    stop_input(
      "{.arg n_splits} is {big_number(n_splits)}, but there are only
       {count_of(n_groups, 'group')}.",
      i = "Each fold needs a group to test.",
      call = call
    )
  }
  edges <- even_edges(n_groups, n_splits)
  runs <- rep.int(seq_len(n_splits), diff(edges))

  # Codes are in order of first appearance, so only a tie across an edge can change a run.
  first_places <- findInterval(seq_len(n_groups) - 1L, cummax(codes)) + 1L
  first_bars <- cpp_bar_of(timeline, first_places - 1L)
  cuts <- edges[-c(1, n_splits + 1)]
  tied <- which(first_bars %in% first_bars[cuts][first_bars[cuts] == first_bars[cuts + 1]])
  values <- groups[row_numbers(timeline$labels, first_places[tied])]
  if (is.factor(values) || is.character(values)) {
    values <- enc2utf8(as.character(values))
  }
  if (inherits(values, "integer64")) {
    values <- vctrs::vec_rank(values)
  }
  runs[tied[order(first_bars[tied], values, method = "radix")]] <- runs[tied]
  runs[codes]
}

cell_scheme <- function(scheme, runs, edges) {
  n_blocks <- length(edges) - 1L
  cells <- (runs - 1L) * n_blocks + rep.int(seq_len(n_blocks), diff(edges))
  is_filled <- tabulate(cells, scheme$size * n_blocks) > 0
  if (!all(is_filled)) {
    warn_purgefold(
      "Dropped {sum(!is_filled)} of {length(is_filled)} folds, whose groups have no rows in their
       time block."
    )
  }
  filled <- which(is_filled) - 1L
  scheme$kind <- "cells"
  scheme$size <- length(filled)
  scheme$entries <- filled %/% n_blocks
  scheme$test_begins <- edges[filled %% n_blocks + 1L]
  scheme$test_ends <- edges[filled %% n_blocks + 2L]
  scheme
}
