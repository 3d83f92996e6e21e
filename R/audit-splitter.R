#' Audit folds for leakage
#'
#' Measures each fold's rows as they now are, whoever chose them. `audit_splitter()` gives a row
#' for each fold, and `find_leaks()` one for each offending training row. Neither raises an error
#' on finding a leak.
#'
#' Folds made here remember their labels, spans, series and groups. Arguments that you give replace
#' them for the final checks. For folds of a data frame that were made elsewhere, name its times.
#' With no label end and no positive `purge` there is nothing to judge by: the audit's overlap
#' columns are then `NA`, and `find_leaks()` needs groups or an embargo. The printed verdict names
#' the columns that it judged by, whose bars it counted, and the checks that passed or were not
#' made.
#'
#' Row numbers and columns refer to each split's own data, which in a validation set or an inner
#' split is not your whole frame. Inner folds follow the outer ones, with ids such as
#' `"Fold1/Fold2"`, and their rows keep the labels that they have in the outer folds.
#'
#' @section The workflow:
#' A workflow set, `last_fit()` and tuning with `save_workflow = TRUE` keep their workflow, and the
#' audit reads it for two leaks:
#'
#' * The label's end or length among the predictors, as `y ~ .` makes it. A recipe with steps is
#'   prepared on up to 1,000 rows, to see whether the end reaches a predictor.
#' * An engine's own unpurged split for early stopping: xgboost's and lightgbm's `validation`, which
#'   is random, and Keras' `validation_split`, which takes the last rows.
#'
#' @section The predictors:
#' Give the result of [audit_features()] as `features`, and three more things are leaks:
#'
#' * A predictor that looks ahead. A saved workflow says which columns are predictors, and may then
#'   use no outcome as one. Without it, all columns of the folds' data are, except the outcomes.
#' * A label that ends too soon: in a row that was probed, the outcome depends on a later time than
#'   the label's end and the purge. So labels may differ in length.
#' * A training row whose predictors look back into a test label, for want of an embargo.
#'
#' A predictor that the feature audit could not judge, or never saw, leaves the folds with no
#' verdict. Of nested folds, the outer ones are compared.
#'
#' @param folds Any resampling object: an index list or one of its folds, an rset (nested too), an
#'   rsplit, tune results, a workflow set, a caret model or control list, an instantiated mlr3
#'   resampling or its result, xgboost's `list(folds =, train_folds =)`, or a list of
#'   `list(train =, test =)`, in which a side that is left out is all other rows.
#' @param data The data frame, matrix or row count that the folds refer to, if they do not carry
#'   it. For an mlr3 resampling, the task: without it, row ids are taken for row numbers.
#' @inheritParams purged_kfold
#' @param purge,embargo [Spans][purgefold-rules] to judge by. `NULL` is what the folds remember,
#'   or else none.
#' @param groups Each row's group, given like `prediction_times`.
#' @param outcome Each row's outcome, given like `prediction_times`: numbers, classes or a `Surv`.
#'   An event is `TRUE`, 1, an uncensored time, or else the rarest class. `NA` is skipped.
#' @param features The result of [audit_features()] for the code that made the folds' data. The
#'   folds must be of data in memory.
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
#'   | `workflow_leakage_free` | `NA` without a workflow to read |
#'   | `features_leakage_free` | only with `features`; `NA` if they leave a doubt |
#'
#'   [Censored folds][purgefold-censoring] add `follow_up_is_cut`. With `outcome`, there are also:
#'
#'   | column | meaning |
#'   | --- | --- |
#'   | `train_outcome_mean`, `test_`, `removed_` | its mean, or its share of events |
#'   | `train_events`, `test_`, `removed_` | for classes, the number of events |
#'   | `test_has_one_class` | for classes, whether the test rows are all of one |
#'
#'   Removed rows are the candidates that are not trained on; in folds made elsewhere, all rows that
#'   are on neither side.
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
#' audit_splitter(purged, outcome = forward_return > 0)
#' audit_splitter(purged, horizon = "1 month")
audit_splitter <- function(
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
  audit_with_outcome(folds, request, enquo(outcome), features, call)
}

#' @rdname audit_splitter
#' @export
find_leaks <- function(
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
  groups = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("folds", call)
  request <- request_from_arguments(call, data)
  sets <- read_labelled_folds(folds, request, call)
  for (set in sets) {
    if (!can_judge(set$timeline) && !has_embargo(set$timeline) && is.null(set$groups)) {
      stop_input(
        "There is nothing to judge these folds by: the labels have no end.",
        i = "Give {.arg evaluation_times}, {.arg horizon}, {.arg purge} or {.arg groups}.",
        call = call
      )
    }
  }
  bind_set_tables(lapply(sets, leak_table, call = call), call)
}
