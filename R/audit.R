# What is measured of judged parts: a line for each fold, each leak or each stretch of time.

audit_folds <- function(folds, request, call) UseMethod("audit_folds")

#' @export
audit_folds.default <- function(folds, request, call) {
  audit_parts(judged_parts(folds, request, call), call)
}

# `outcome` is a quosure. Reading it needs the rows in memory.
audit_with_outcome <- function(folds, request, outcome, call) {
  if (rlang::quo_is_null(outcome)) {
    return(audit_folds(folds, request, call))
  }
  audit_parts(judged_parts(folds, request, call, outcome = outcome), call)
}

audit_parts <- function(parts, call) {
  leaks <- lapply(parts, workflow_leaks)
  audit <- bind_parts(Map(audit_part, parts, list(call), leaks), call)
  is_unsaved <- function(part) !is.null(part$workflow) && is.null(part$workflow$workflow)
  settings <- c(
    describe_parts(parts),
    Outcome = if (!is.null(parts[[1]]$outcome)) describe_outcome(parts[[1]]$outcome),
    Workflow = if (any(vapply(parts, is_unsaved, NA))) "not read; tune with save_workflow = TRUE"
  )
  new_audit(audit, settings, if (any(lengths(leaks) > 0)) rep(leaks, part_sizes(parts)))
}

# `settings` says in words what the folds were judged by, and `workflow_leaks` what is wrong with
# each fold's workflow.
new_audit <- function(audit, settings, workflow_leaks = NULL) {
  audit$fold <- seq_len(nrow(audit))
  attr(audit, "settings") <- settings
  attr(audit, "workflow_leaks") <- workflow_leaks
  class(audit) <- c("purgefold_audit", "data.frame")
  audit
}

audit_part <- function(part, call, workflow_leaks = NULL) {
  codes <- group_codes(part$groups, part$timeline$labels)
  held <- measure_folds(part$timeline, part$train, part$test, codes, call)
  audit_columns(part, held, stage_counts(part, call), workflow_leaks)
}

# `held` is what `measure_folds()` gives, and `stages` what `count_stages()` does.
audit_columns <- function(part, held, stages, workflow_leaks = NULL) {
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
    embargo_respected = if_known(has_embargo(part$timeline), held$embargoed == 0),
    workflow_leakage_free = if_known(
      !is.null(workflow_leaks),
      rep(length(workflow_leaks) == 0, length(part$id))
    )
  )
  outcomes <- if (!is.null(part$outcome)) outcome_columns(part)
  vctrs::new_data_frame(c(columns, outcomes, part$keys[-1]))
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
