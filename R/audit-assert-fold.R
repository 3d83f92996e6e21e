#' Stop on a leak
#'
#' Checks of one fold, for pipelines and tests. Each raises its own
#' [class of error][purgefold-conditions], which names a row and what it meets, and carries all
#' offending training rows in its field `rows`.
#'
#' @inheritParams apply_purge
#' @param embargo A [span][purgefold-rules] after each test row. It has no default, so that leaving
#'   it out cannot pass. `0` passes.
#' @param groups A vector with each row's group.
#' @returns `train`, invisibly.
#' @family audits
#' @export
#' @examples
#' starts <- as.Date("2024-01-01") + 0:19
#' assert_no_temporal_leakage(1:5, 11:15, starts, starts + 1)
#' try(assert_no_temporal_leakage(1:10, 11:15, starts, starts + 3))
#' try(assert_embargo_respected(12:20, 6:10, starts, starts + 1, embargo = "2 days"))
#' try(assert_groups_disjoint(1:3, 4:6, rep(c("a", "b", "c"), each = 2)))
assert_no_temporal_leakage <- function(
  train,
  test,
  prediction_times,
  evaluation_times,
  ...,
  purge = 0
) {
  call <- current_env()
  check_no_dots(..., call = call)
  margins <- new_request(purge = purge, call = call)
  timeline <- one_fold_timeline(train, test, prediction_times, evaluation_times, margins, call)
  stop_on_leaks(
    one_fold(timeline, train, test),
    "temporal",
    call,
    c(
      "Test labels overlap {count_of(length(rows), 'training row')}.",
      x = "Row {first$row}, {label}, overlaps test row {first$test_row}, {test_label}.",
      i = "{.fn apply_purge} removes them."
    )
  )
  invisible(train)
}

#' @rdname assert_no_temporal_leakage
#' @export
assert_embargo_respected <- function(
  train,
  test,
  prediction_times,
  evaluation_times,
  embargo,
  ...,
  purge = 0,
  embargo_from = c("purge", "test")
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("embargo", call)
  parse_span(embargo, "embargo", call)
  margins <- new_request(purge = purge, embargo = embargo, embargo_from = embargo_from, call = call)
  timeline <- one_fold_timeline(train, test, prediction_times, evaluation_times, margins, call)
  stop_on_leaks(
    one_fold(timeline, train, test),
    "embargo",
    call,
    c(
      "The embargo covers {count_of(length(rows), 'training row')}.",
      x = "Row {first$row}, {label}, is in the embargo of test row {first$test_row}, {test_label}.",
      i = "{.fn apply_embargo} removes them."
    )
  )
  invisible(train)
}

#' @rdname assert_no_temporal_leakage
#' @export
assert_groups_disjoint <- function(train, test, groups) {
  call <- current_env()
  check_given(c("train", "test", "groups"), call)
  n <- max(length(groups), 1L)
  check_groups(groups, n, call)
  check_one_fold(train, test, n, call)
  stop_on_leaks(
    one_fold(build_timeline(n, call = call), train, test, groups),
    "group",
    call,
    c(
      "The training and test sets share {count_of(length(unique(set$groups[rows])), 'group')}.",
      x = "Group {describe(as.character(first$group))} has training row {first$row} and test row
         {first$test_row}.",
      i = "{.fn purged_group_kfold} keeps groups apart."
    )
  )
  invisible(train)
}

one_fold <- function(timeline, train, test, groups = NULL) {
  with_labels(new_fold_set(list(train), list(test), ""), timeline, groups)
}

# Only the first offender is looked into, since there may be millions.
stop_on_leaks <- function(set, kind, call, message) {
  codes <- group_codes(set$groups, set$timeline$labels)
  rows <- offenders(set$timeline, set$train[[1]], set$test[[1]], codes, kind, call)
  if (length(rows) == 0) {
    return(invisible())
  }
  set$train <- list(rows[[1]])
  first <- leak_table(set, call, checks_overlap = kind == "temporal")
  facts <- rlang::env(
    first = first,
    label = format_label(first$prediction_time, first$evaluation_time),
    test_label = format_label(first$test_prediction_time, first$test_evaluation_time)
  )
  stop_purgefold(message, fault_kinds[[kind]]$condition, call, rows = rows, env = facts)
}
