#' Audit folds for leakage
#'
#' Measures each fold's rows as they now are, whoever chose them. `audit_splitter()` gives a row
#' for each fold, and `find_leaks()` one for each offending training row. Neither raises an error
#' on finding a leak.
#'
#' Folds made here remember their labels, spans and groups. Arguments that you give replace them
#' for the final checks. With no label end and no positive `purge` there is nothing to judge by:
#' the audit's overlap columns are then `NA`, and `find_leaks()` needs groups or an embargo.
#'
#' Row numbers and columns refer to each split's own data, which in a validation set or an inner
#' split is not your whole frame. Inner folds follow the outer ones, with ids such as
#' `"Fold1/Fold2"`; those made elsewhere are judged by the outer folds' labels.
#'
#' @param folds Any resampling object: an index list or one of its folds, an rset (nested too), an
#'   rsplit, tune results, a caret model or control list with `index` and `indexOut`, an
#'   instantiated mlr3 resampling, or a list of `list(train =, test =)`. A side that is left out
#'   is all other rows.
#' @param data The data frame, matrix or row count that the folds refer to, if they do not carry
#'   it. For mlr3, the task: without it, row ids are taken for row numbers.
#' @inheritParams purged_kfold
#' @param purge,embargo [Spans][purgefold-rules] to judge by. `NULL` is what the folds remember,
#'   or else none.
#' @param groups Each row's group, given like `prediction_times`.
#' @returns `audit_splitter()` returns a data frame that prints its verdict first, also in
#'   R Markdown.
#'
#'   | column | meaning |
#'   | --- | --- |
#'   | `fold` | the position, from 1 |
#'   | `candidate_train_size` | training rows before the purge |
#'   | `final_train_size`, `test_size` | rows that the fold holds |
#'   | `train_nonempty` | whether it can be trained on |
#'   | `rows_removed_by_purge` | candidates that overlap a test row |
#'   | `rows_removed_by_embargo` | of the purge's survivors |
#'   | `rows_removed_by_finalization` | by a window, a `finalize` hook or a later edit |
#'   | `rows_added_by_finalization` | by a hook or a later edit |
#'   | `candidate_overlap_fraction` | the share of candidates purged |
#'   | `final_overlap_fraction` | the share of training rows that overlap a test row |
#'   | `temporal_leakage_free` | whether none does |
#'   | `train_block_count`, `test_block_count` | runs of rows in time order |
#'   | `train_time_envelope_start`, `_end` | earliest prediction and latest evaluation time |
#'   | `test_time_envelope_start`, `_end` | the same for the test rows |
#'   | `groups_disjoint` | `NA` without groups |
#'   | `id` | joins to tune's results; repeated folds also have `id2`, as the last column |
#'   | `leaking_rows` | training rows that overlap a test row |
#'   | `embargo_respected` | `NA` without an embargo |
#'
#'   The candidate and stage columns are `NA` for folds made elsewhere. An empty set has overlap 0
#'   and `NA` envelopes. Envelopes are outer bounds, so they may overlap in a clean fold.
#'
#'   `find_leaks()` returns a data frame of `id`, `kind`, `row`, a `test_row` that it meets, their
#'   labels (`prediction_time`, `evaluation_time`, `test_prediction_time`, `test_evaluation_time`)
#'   and, with groups, the row's `group`. `kind` is the first of `"temporal"`, `"embargo"` and
#'   `"group"` that fits. A repeated row is listed as often as it is repeated. The limit is 50
#'   million rows.
#' @family audits
#' @export
#' @examples
#' stocks <- stock_panel()
#' set.seed(1)
#' random <- rsample::vfold_cv(stocks, v = 5)
#' audit_splitter(random, prediction_times = date, evaluation_times = label_end)
#' head(find_leaks(random, prediction_times = date, evaluation_times = label_end), 3)
#'
#' # These folds are clean for their own labels, but not for longer ones.
#' purged <- purged_kfold(stocks, prediction_times = date, evaluation_times = label_end)
#' audit_splitter(purged)
#' audit_splitter(purged, horizon = "1 month")
audit_splitter <- function(
  folds,
  data = NULL,
  ...,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  purge = NULL,
  embargo = NULL,
  embargo_from = c("purge", "test"),
  groups = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  audit_parts(audited_parts(call), call)
}

# `call` is the frame of a function with the audit's arguments.
audited_parts <- function(call) {
  check_given("folds", call)
  capture <- function(arg) eval(base::call("enquo", as.name(arg)), call)
  request <- new_request(
    call$data,
    lapply(rlang::set_names(row_settings), capture),
    call$horizon,
    call$purge,
    call$embargo,
    embargo_from = if (!eval(quote(missing(embargo_from)), call)) call$embargo_from
  )
  judged_parts(call$folds, request, call)
}

audit_parts <- function(parts, call) {
  audit <- bind_parts(lapply(parts, audit_part, call), call)
  audit$fold <- seq_len(nrow(audit))
  attr(audit, "settings") <- describe_settings(parts[[1]]$timeline)
  class(audit) <- c("purgefold_audit", "data.frame")
  audit
}

bind_parts <- function(frames, call) {
  if (length(frames) == 1) {
    return(frames[[1]])
  }
  rlang::try_fetch(
    vctrs::vec_rbind(!!!frames),
    vctrs_error = function(error) {
      stop_input(
        "{.arg folds} mixes folds whose times or groups are of different classes.",
        i = "Give {.arg prediction_times}, or one set of folds at a time.",
        call = call,
        parent = NA
      )
    }
  )
}

audit_part <- function(part, call) {
  labels <- part$timeline$labels
  report <- progress_reporter("Auditing folds", length(part$id), call)
  codes <- group_codes(part$groups, part$timeline)
  held <- with_engine(cpp_measure(part$timeline, part$train, part$test, codes, report), call)
  stages <- stage_counts(part, call)
  if_known <- function(is_known, values) if (is_known) values else values[rep(NA, length(values))]
  leaking <- if_known(can_judge(labels), held$overlapping)
  overlapping <- if_known(!is.null(part$plan) && can_judge(part$recipe$labels), stages$purged)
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
    groups_disjoint = if_known(!is.null(codes), held$disjoint),
    id = part$keys$id %||% part$id,
    leaking_rows = leaking,
    embargo_respected = if_known(removes_rows(labels$embargo), held$embargoed == 0)
  )
  vctrs::new_data_frame(c(columns, part$keys[-1]))
}

stage_counts <- function(part, call) {
  if (is.null(part$plan)) {
    stages <- c("candidates", "purged", "embargoed", "dropped", "added")
    return(rlang::rep_named(stages, list(rep(NA_integer_, length(part$id)))))
  }
  report <- progress_reporter("Counting removed rows", length(part$id), call)
  with_engine(cpp_count_stages(part$plan, part$numbers, part$train, report), call)
}

envelope <- function(side, labels) {
  times <- list(
    start = start_times(labels, side$first + 1L),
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
