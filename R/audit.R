# What is measured of judged parts: a line for each fold, each leak or each stretch of time.

audit_folds <- function(folds, request, call) UseMethod("audit_folds")

#' @export
audit_folds.default <- function(folds, request, call) {
  audit_parts(judged_parts(folds, request, call), call)
}

audit_parts <- function(parts, call) {
  new_audit(bind_parts(lapply(parts, audit_part, call), call), describe_parts(parts))
}

# `settings` says in words what the folds were judged by.
new_audit <- function(audit, settings) {
  audit$fold <- seq_len(nrow(audit))
  attr(audit, "settings") <- settings
  class(audit) <- c("purgefold_audit", "data.frame")
  audit
}

audit_part <- function(part, call) {
  codes <- group_codes(part$groups, part$timeline$labels)
  held <- measure_folds(part$timeline, part$train, part$test, codes, call)
  audit_columns(part, held, stage_counts(part, call))
}

# `held` is what `measure_folds()` gives, and `stages` what `count_stages()` does.
audit_columns <- function(part, held, stages) {
  labels <- part$timeline$labels
  if_known <- function(is_known, values) if (is_known) values else values[rep(NA, length(values))]
  leaking <- if_known(can_judge(part$timeline), held$overlapping)
  overlapping <- if_known(!is.null(part$plan) && can_judge(part$plan$timeline), stages$purged)
  train <- envelope(held$train, labels)
  test <- envelope(held$test, labels)
  columns <- list(
    fold = seq_along(part$id),
    candidate_train_size = stages$candidates,
    final_train_size = held$train$size,
    test_size = held$test$size,
    train_nonempty = held$train$size > 0,
    rows_removed_by_purge = stages$purged,
    rows_removed_by_embargo = stages$embargoed,
    rows_removed_by_finalization = stages$dropped,
    rows_added_by_finalization = stages$added,
    candidate_overlap_fraction = overlapping / pmax(stages$candidates, 1),
    final_overlap_fraction = leaking / pmax(held$train$size, 1),
    temporal_leakage_free = leaking == 0,
    train_block_count = held$train$blocks,
    test_block_count = held$test$blocks,
    train_time_envelope_start = train$start,
    train_time_envelope_end = train$end,
    test_time_envelope_start = test$start,
    test_time_envelope_end = test$end,
    groups_disjoint = if_known(!is.null(part$groups), held$disjoint),
    id = part$keys$id %||% part$id,
    leaking_rows = leaking,
    embargo_respected = if_known(has_embargo(part$timeline), held$embargoed == 0)
  )
  vctrs::new_data_frame(c(columns, part$keys[-1]))
}

stage_counts <- function(part, call) {
  if (is.null(part$plan)) {
    stages <- c("candidates", "purged", "embargoed", "dropped", "added")
    return(rlang::rep_named(stages, list(rep(NA_integer_, length(part$id)))))
  }
  count_stages(part$plan, part$numbers, part$train, call)
}

envelope <- function(side, labels) {
  times <- list(
    start = start_times(labels, side$first),
    end = restore_times(side$end, labels$type)
  )
  if (all(side$size > 0)) times else lapply(times, blank_times, side$size == 0, labels$type)
}

blank_times <- function(times, is_blank, type) {
  values <- unclass(times)
  values[is_blank] <- if (clock_of(type) == "ticks") bare(bit64::NA_integer64_) else NA
  attributes(values) <- attributes(times)
  values
}

part_leaks <- function(part, call, checks_overlap = can_judge(part$timeline)) {
  timeline <- part$timeline
  labels <- timeline$labels
  step <- step_reporter("Finding leaks", 4, labels$n)
  step(0)
  codes <- group_codes(part$groups, labels)
  found <- list_leaks(timeline, part$train, part$test, codes, checks_overlap, call)
  step(1)
  sorted <- order(found$fold, row_numbers(labels, found$place), method = "radix")
  fold <- found$fold[sorted]
  place <- found$place[sorted]
  test_place <- found$test_place[sorted]
  rows <- row_numbers(labels, place)
  step(2)
  columns <- list(
    id = (part$keys$id %||% part$id)[fold],
    kind = as.character(found$kind[sorted]),
    row = rows,
    test_row = row_numbers(labels, test_place),
    prediction_time = start_times(labels, place),
    evaluation_time = end_times(timeline, place),
    test_prediction_time = start_times(labels, test_place),
    test_evaluation_time = end_times(timeline, test_place)
  )
  step(3)
  columns$group <- unname(part$groups[rows])
  vctrs::new_data_frame(c(columns, lapply(part$keys[-1], `[`, fold)))
}

# `...` is more for `role_ranges()`.
part_ranges <- function(part, call, ...) {
  # The stages are runs in the order that made them, which new times may have changed.
  plan <- if (identical(part$plan$timeline$labels$order, part$timeline$labels$order)) part$plan
  role_ranges(part$timeline, part$train, part$test, call, plan, part$numbers, ...)
}
