# What an audit measures of labelled fold sets: a line for each fold, or for each leak.

audit_folds <- function(folds, request, call) UseMethod("audit_folds")

#' @export
audit_folds.default <- function(folds, request, call) {
  audit_sets(read_labelled_folds(folds, request, call), call)
}

# `outcome` is a quosure, and `features` a feature audit. Lazy folds have their own audit, which can
# read neither.
audit_with_outcome <- function(folds, request, outcome, features, call) {
  check_feature_audit(features, call)
  if (rlang::quo_is_null(outcome) && is.null(features)) {
    return(audit_folds(folds, request, call))
  }
  audit <- audit_sets(read_labelled_folds(folds, request, call, outcome = outcome), call)
  if (is.null(features)) {
    return(audit)
  }
  outer_sets <- read_labelled_folds(folds, request, call, with_inner = FALSE)
  checks <- feature_checks(outer_sets, features, call)
  doubts <- checks[checks$tone != "good" & !checks$is_aside, ]
  is_bad <- doubts$tone == "bad"
  audit$features_leakage_free <- if (any(is_bad)) {
    FALSE
  } else if (nrow(doubts) > 0) {
    NA
  } else {
    TRUE
  }
  attr(audit, "feature_findings") <- doubts$sentence[is_bad | !any(is_bad)]
  details <- rlang::set_names(checks$detail, paste("Audited", tolower(checks$name)))
  attr(audit, "settings") <- c(attr(audit, "settings"), details)
  audit
}

audit_sets <- function(sets, call) {
  lapply(sets, check_survival_labels, call)
  leaks <- lapply(sets, workflow_leaks)
  uncut <- lapply(sets, uncut_follow_up)
  audit <- bind_set_tables(Map(audit_set, sets, list(call), leaks, uncut), call)
  holds_for_any <- function(test) any(vapply(sets, test, NA))
  is_unsaved <- function(set) !is.null(set$workflow) && is.null(set$workflow$workflow)
  settings <- c(
    describe_sets(sets),
    describe_follow_up(sets, audit, call),
    Outcome = if (!is.null(sets[[1]]$outcome)) describe_outcome(sets[[1]]$outcome),
    Workflow = if (holds_for_any(is_unsaved)) "not read; tune with save_workflow = TRUE"
  )
  by_fold <- function(causes) if (any(lengths(causes) > 0)) rep(causes, set_sizes(sets))
  unchecked <- c(
    if (holds_for_any(has_unchecked_order)) "row order",
    if (holds_for_any(has_unchecked_outcome)) "that the model's outcome is the one that is cut"
  )
  new_audit(audit, settings, by_fold(leaks), by_fold(uncut), unchecked)
}

# The folds meet a frame, but none of its columns shows that its rows are in the order they expect.
has_unchecked_order <- function(set) {
  set$meets_frame && length(set$binding$sources$prediction_times$reads) == 0
}

has_unchecked_outcome <- function(set) {
  is_censoring(set$provenance$censor) && is.null(set$workflow$workflow) && is.null(set$outcome)
}

# `settings` says in words what the folds were judged by, and `unchecked` what else was not looked
# at. `workflow_leaks` and `uncut` have sentences on what is wrong with each fold's workflow and
# with its censoring.
new_audit <- function(audit, settings, workflow_leaks = NULL, uncut = NULL, unchecked = NULL) {
  audit$fold <- seq_len(nrow(audit))
  attr(audit, "settings") <- settings
  attr(audit, "workflow_leaks") <- workflow_leaks
  attr(audit, "uncut") <- uncut
  attr(audit, "unchecked") <- unchecked
  class(audit) <- c("purgefold_audit", "data.frame")
  audit
}

audit_set <- function(set, call, workflow_leaks = NULL, uncut = NULL) {
  codes <- group_codes(set$groups, set$timeline$labels)
  held <- measure_folds(set$timeline, set$train, set$test, codes, call)
  audit <- audit_columns(set, held, stage_counts(set, call), workflow_leaks)
  if (!is.null(uncut)) {
    audit$follow_up_is_cut <- length(uncut) == 0
  }
  audit
}

# The audit's columns for one set, from what `measure_folds()` found the folds to have `held`, and
# the `stages` that `count_stages()` counted.
audit_columns <- function(set, held, stages, workflow_leaks = NULL) {
  labels <- set$timeline$labels
  if_known <- function(is_known, values) if (is_known) values else values[rep(NA, length(values))]
  leaking <- if_known(can_judge(set$timeline), held$overlapping)
  overlapping <- if_known(!is.null(set$plan) && can_judge(set$plan$timeline), stages$purged)
  train <- envelope(held$train, labels)
  test <- envelope(held$test, labels)
  columns <- list(
    fold = seq_along(set$id),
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
    groups_disjoint = if_known(!is.null(set$groups), held$disjoint),
    id = set$keys$id %||% set$id,
    leaking_rows = leaking,
    embargo_respected = if_known(has_embargo(set$timeline), held$embargoed == 0),
    workflow_leakage_free = if_known(
      !is.null(workflow_leaks),
      rep(length(workflow_leaks) == 0, length(set$id))
    )
  )
  outcomes <- if (!is.null(set$outcome)) outcome_columns(set)
  vctrs::new_data_frame(c(columns, outcomes, set$keys[-1]))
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

leak_table <- function(set, call, checks_overlap = can_judge(set$timeline)) {
  timeline <- set$timeline
  labels <- timeline$labels
  step <- step_reporter("Finding leaks", 4, labels$n)
  step(0)
  codes <- group_codes(set$groups, labels)
  found <- list_leaks(timeline, set$train, set$test, codes, checks_overlap, call)
  step(1)
  sorted <- order(found$fold, row_numbers(labels, found$place), method = "radix")
  fold <- found$fold[sorted]
  place <- found$place[sorted]
  test_place <- found$test_place[sorted]
  rows <- row_numbers(labels, place)
  step(2)
  columns <- list(
    id = (set$keys$id %||% set$id)[fold],
    kind = as.character(found$kind[sorted]),
    row = rows,
    test_row = row_numbers(labels, test_place),
    prediction_time = start_times(labels, place),
    evaluation_time = end_times(timeline, place),
    test_prediction_time = start_times(labels, test_place),
    test_evaluation_time = end_times(timeline, test_place)
  )
  step(3)
  columns$group <- unname(set$groups[rows])
  vctrs::new_data_frame(c(columns, lapply(set$keys[-1], `[`, fold)))
}

# What the sets were judged by. Folds from several calls may differ, and then each value is listed.
# The rows are the first set's, since those of inner folds are among them.
describe_sets <- function(sets) {
  settings <- lapply(utils::head(sets, 20), function(set) {
    describe_settings(set$timeline, label_sources(set))
  })
  fields <- unique(unlist(lapply(settings, names)))
  vapply(fields, FUN.VALUE = "", function(field) {
    values <- stats::na.omit(vapply(settings, `[`, "", field))
    is_new <- !duplicated(sub(" [(][^()]*[)]", "", values))
    if (field == "Rows") values[[1]] else paste(values[is_new], collapse = "; or ")
  })
}
