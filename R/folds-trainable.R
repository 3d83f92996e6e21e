# Folds that are left with no training rows, or next to none.

# A fold gets a warning if the purge and the embargo leave less than this share of its candidates.
least_kept_share <- 0.05

# Stops or warns if a fold has no training rows, and warns if it has hardly any.
check_trainable <- function(folds, is_fatal, way_out, call) {
  is_short <- lengths(folds$train) == 0 | (folds$kept %||% 1) < least_kept_share
  if (!any(is_short)) {
    return(invisible())
  }
  numbers <- folds$numbers[is_short]
  train <- folds$train[is_short]
  counts <- if (!is.null(folds$plan)) count_stages(folds$plan, numbers, train, call)
  counts$train <- lengths(train)
  ids <- fold_ids(folds$provenance, numbers)
  check_training(counts, ids, folds$plan$scheme, is_fatal, way_out, call)
}

# `counts` has each fold's `train` size, and where known what `count_stages()` gives.
check_training <- function(counts, ids, scheme, is_fatal, way_out, call) {
  is_known <- !is.null(counts[["candidates"]])
  faulty <- which(counts$train == 0)
  why <- function() if (is_known) "In {ids[faulty[1]]}, {why_removed(counts, faulty[1], scheme)}."
  if (length(faulty) > 0) {
    message <- c(
      "No training rows are left in {count_of(length(faulty), 'fold')}: {first_few(ids[faulty])}.",
      x = why(),
      i = way_out
    )
    return(if (is_fatal) stop_input(message, call = call) else warn_purgefold(message))
  }
  kept <- 1 - (counts$purged + as.double(counts$embargoed)) / counts$candidates
  faulty <- which(kept < least_kept_share - 1e-12)
  if (length(faulty) > 0) {
    warn_purgefold(
      "The purge and embargo take over {100 * (1 - least_kept_share)}% of the candidate rows in
       {count_of(length(faulty), 'fold')}: {first_few(ids[faulty])}.",
      x = why(),
      i = way_out
    )
  }
}

why_removed <- function(counts, i, scheme) {
  if (counts$candidates[[i]] == 0) {
    return("there are no candidate rows")
  }
  last_stage <- c(
    if (any(scheme$train_begins > 0)) "window",
    if (isTRUE(scheme$drops_groups)) "rule on groups"
  )
  removed <- c(counts$purged[[i]], counts$embargoed[[i]], counts$dropped[[i]])
  stages <- c("purge", "embargo", paste(last_stage %||% "finalization", collapse = " or the "))
  stages <- paste("the", stages, "removes", big_number(removed))[removed > 0]
  paste(paste(stages, collapse = " and "), "of", count_of(counts$candidates[[i]], "candidate"))
}

# A counted label that runs past its series' last row is open, since the series may have halted for
# any time before the rows that were dropped. Before a test set that costs only the row itself, but
# in one it would purge every later row, so the true ends are asked for instead.
check_counted_ends <- function(plan, call) {
  timeline <- plan$timeline
  labels <- timeline$labels
  extent <- if (has_label_end(labels)) labels$horizon else timeline$margins$purge
  if (!extent$is_counted || identical(plan$scheme$kind, "windows")) {
    return(invisible())
  }
  open <- open_places(extent$ends, labels)
  # Rows within this many bars are purged however soon the label ends.
  surely_purged <- rows_in_bars(timeline, bar_of(timeline, open) + extent$span$amount)
  if (all(surely_purged == labels$n)) {
    return(invisible())
  }
  runs <- fold_runs(plan, resolves = FALSE)
  candidates <- runs[runs$set == "candidates", ]
  last_candidate <- replace(integer(plan$scheme$size), candidates$fold, candidates$end)
  tests <- runs[runs$set == "test", ]
  first <- findInterval(tests$begin, open) + 1L
  is_costly <- open[first] <= tests$end & surely_purged[first] < last_candidate[tests$fold]
  if (any(is_costly, na.rm = TRUE)) {
    stop_input(
      "Some series end before the data does, and nothing shows when their last labels end.",
      x = "Row {row_numbers(labels, open[first[which(is_costly)[[1]]]])} is tested, and its series
           has fewer than {count_of(extent$span$amount, 'bar')} after it.",
      i = "Give each label's end as {.arg evaluation_times}. Make it before you drop the rows that
           have no outcome, as with {.code mutate(end = lead(time, {extent$span$amount},
           order_by = time), .by = series)}.",
      i = "Or give {.arg horizon} as a duration that no label outlasts.",
      call = call
    )
  }
}
