#' Stop unless folds are free of leakage
#'
#' Audits folds as [audit_splitter()] does, and raises an error on any leak. It returns the folds,
#' so that it can stand in a pipe ahead of tuning.
#'
#' The error has the [class][purgefold-conditions] of the worst kind of leak. Its field `audit` has
#' the audit, `id` the first fold with that kind, and `rows` that fold's offending training rows.
#' A leak in the workflow, or one that `features` shows, has the class of temporal leakage and no
#' rows. Folds whose labels have no end give an input error, since a pass would mean nothing, and so
#' do predictors on which `features` has no verdict.
#'
#' @inheritParams audit_splitter
#' @returns `folds`, invisibly.
#' @family audits
#' @export
#' @examples
#' stocks <- stock_panel()
#' folds <- stocks |>
#'   purged_kfold(prediction_times = date, horizon = 10, series = asset) |>
#'   assert_no_leakage(evaluation_times = label_end)
#'
#' try(assert_no_leakage(folds, horizon = "1 month"))
assert_no_leakage <- function(
  folds,
  data = NULL,
  ...,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  series = NULL,
  purge = NULL,
  embargo = NULL,
  embargo_from = NULL,
  groups = NULL,
  outcome = NULL,
  features = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("folds", call)
  request <- request_from_arguments(call, data)
  audit <- audit_with_outcome(folds, request, enquo(outcome), features, call)
  faults <- audit_faults(audit)
  for (kind in leak_kinds()) {
    position <- match(TRUE, faults[[kind]])
    if (!is.na(position)) {
      rows <- if (kind %in% c("workflow", "censoring", "features")) {
        integer()
      } else {
        offending_rows(folds, request, position, kind, call)
      }
      stop_purgefold(
        c(
          "{paste(audit_verdict(audit), collapse = ' ')}",
          i = if (length(rows) > 0) {
            "{.fn find_leaks} lists the rows, and {.fn purge_folds} removes them."
          }
        ),
        fault_kinds[[kind]]$condition,
        call,
        audit = audit,
        id = audit_ids(audit)[[position]],
        rows = rows
      )
    }
  }
  if (any(faults$unjudged)) {
    stop_input(
      "There is nothing to judge these folds by: the labels have no end.",
      i = "Give {.arg evaluation_times}, {.arg horizon} or a positive {.arg purge}.",
      i = "Write {.code horizon = 0} if each label is known at its prediction time.",
      call = call
    )
  }
  if (any(faults$unjudged_features)) {
    stop_input(
      "{paste(attr(audit, 'feature_findings'), collapse = ' ')}",
      i = "Audit the code that makes the folds' data, or drop the columns that no model uses.",
      call = call
    )
  }
  invisible(folds)
}

# The training rows of the fold at `position` that have this kind of leak.
offending_rows <- function(folds, request, position, kind, call) UseMethod("offending_rows")

#' @export
offending_rows.default <- function(folds, request, position, kind, call) {
  set <- slice_sets(read_labelled_folds(folds, request, call), position)[[1]]
  leaks <- leak_table(set, call)
  unique(leaks$row[leaks$kind == kind])
}
