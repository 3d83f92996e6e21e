#' Repair any folds, or make your own
#'
#' Takes each fold's training rows as its candidates, and removes those that the purge and the
#' embargo rule out. A row in both sets is purged, and repeated rows stay repeated. Test sets do
#' not change. Give a list of `list(test =)` to make folds of your own design.
#'
#' Folds made here hand on their labels, series, groups and spans, except those that you give
#' again. Nested folds are repaired inside and out.
#'
#' Random folds cannot be repaired: nearly every row overlaps some test row. Use [purged_kfold()].
#'
#' @inheritParams audit_splitter
#' @inheritParams purged_kfold
#' @param groups Each row's group, such as its patient, given like `prediction_times`. The training
#'   rows of every tested group are then removed too.
#' @param finalize `NULL`, or a function of a fold's `train` and `test` rows after those steps that
#'   returns its final training rows. [audit_splitter()] counts the rows that it removes or adds,
#'   and reports any that leak.
#' @returns An `rset` for an rset, an `rsplit` for an rsplit, and otherwise an index list. An rset
#'   has one `id` column, which joins several with `/`.
#' @family splitters
#' @export
#' @examples
#' stocks <- stock_panel()
#' stocks <- stocks[order(stocks$date), ]
#' holdout <- rsample::initial_time_split(stocks)
#' repaired <- purge_folds(holdout, prediction_times = date, evaluation_times = label_end)
#' audit_splitter(repaired)
#'
#' # Test on two crises, and train on every tenth of the other rows.
#' crises <- list(list(test = 101:150), list(test = 701:750))
#' every_tenth <- function(train, test) train[train %% 10 == 0]
#' purge_folds(crises, data = 1000, horizon = 20, finalize = every_tenth)
purge_folds <- function(
  folds,
  purge = NULL,
  embargo = NULL,
  ...,
  groups = NULL,
  data = NULL,
  finalize = NULL,
  embargo_from = NULL,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  series = NULL,
  censor = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("folds", call)
  check_optional_function(finalize, "finalize", call)
  request <- request_from_arguments(call, data)
  set <- only_set(read_labelled_folds(folds, request, call, with_inner = FALSE), call)
  data <- request_data(data, set, call)
  check_can_purge(set, data, request, call)
  # Only an rset or an rsplit can carry a cut, and it cuts its own data.
  set <- with_censor(set, request, if (inherits(folds, c("rset", "rsplit"))) set$data, call)
  repair_set(set, folds, data, request, finalize, call)
}

# `like` is the object whose form the result takes, and `data` what the labels were read from.
repair_set <- function(set, like, data, request, finalize, call) {
  check_fold_limit(length(set$id), "Repair fewer folds at a time.", call)
  scheme <- listed_scheme(set$timeline, set$train, set$test, call, !is.null(set$groups))
  folds <- derive_from_set(set, scheme, "Purged folds", data, call, ids = set$id)
  if (!is.null(finalize)) {
    folds <- finalize_folds(folds, finalize, call)
  }
  way_out <- "Random folds leave almost no row clear of a test label. {.fn purged_kfold} tests on
              blocks of time, which do."
  if (!inherits(like, c("rset", "rsplit"))) {
    return(folds_object(folds, NULL, way_out, call))
  }
  check_resamples(folds, set$id, call)
  check_skipped_rows(folds, set$data, call)
  check_trainable(folds, is_fatal = TRUE, way_out, call)
  if (!rlang::is_reference(data, set$data)) {
    folds$provenance$binding <- rebind(folds$provenance, set$data, call)
  }
  if (inherits(like, "rsplit")) {
    return(new_splits(folds, set$data, class = split_class(like))[[1]])
  }
  rset <- new_purged_rset(folds, set$data, like = like)
  if (is.null(set$inner)) rset else with_repaired_inner(rset, set, like, request, finalize, call)
}

finalize_folds <- function(folds, finalize, call) {
  timeline <- folds$plan$timeline
  final_rows <- function(i) {
    rows <- finalize(fresh_rows(folds$train[[i]]), fresh_rows(folds$test[[i]]))
    name <- function(...) paste("The rows that `finalize` returns for", folds$provenance$ids[[i]])
    check_row_numbers(list(rows), timeline$labels$n, name, call)
    ascending(list(rows))[[1]]
  }
  folds$train <- map_with_progress(seq_along(folds$train), final_rows, "Finalizing folds")
  with_digests(folds, timeline, call)
}

# Inner folds number their outer fold's training rows, of which the repair has taken some away.
with_repaired_inner <- function(rset, outer, like, request, finalize, call) {
  given_groups <- if (!is.null(request$groups)) outer$groups
  repaired <- if (is_censoring(outer$censor)) read_labelled_folds(rset, new_request(), call)[[1]]
  shared <- resolve_by_row(outer$timeline, call)
  inner <- lapply(seq_along(outer$inner), function(i) {
    old <- only_set(read_folds(outer$inner[[i]], call), call)
    before <- outer_rows(old, as_of_fold(outer, i, call), i, call)
    data <- old$data %||% vctrs::vec_slice(outer$data, before)
    resolved <- shared
    if (!is.null(repaired)) {
      # The inner rows must have the follow-up that the repaired outer fold leaves them.
      cut <- as_of_fold(repaired, i, call)
      resolved <- resolve_by_row(cut$timeline, call)
      resolved$margins$cutoffs <- outer$timeline$margins$cutoffs
      columns <- cut_columns(outer$censor)
      data[columns] <- vctrs::vec_slice(plain_frame(cut$data, columns), before)
    }
    columns <- new_columns(groups = given_groups[before])
    old <- label_inner_set(old, outer, resolved, before, columns, request, call)
    kept <- which(before %in% rset$splits[[i]]$in_id)
    renumber <- function(rows) as.vector(stats::na.omit(match(fresh_rows(rows), kept)))
    timeline <- slice_timeline(resolve_by_row(old$timeline, call), kept, call)
    timeline$margins["cutoffs"] <- list(
      slice_timeline(resolved, before[kept], call)$margins$cutoffs
    )
    set <- new_fold_set(
      lapply(old$train, renumber),
      lapply(old$test, renumber),
      old$id,
      data = vctrs::vec_slice(data, kept),
      n = length(kept),
      timeline = timeline,
      series = slice_series(old$series, kept),
      groups = old$groups[kept],
      binding = old$binding,
      censor = outer$censor
    )
    repair_set(set, outer$inner[[i]], set$data, request, finalize, call)
  })
  rset[["inner_resamples"]] <- inner
  structure(
    rset,
    outside = attr(like, "outside"),
    inside = attr(like, "inside"),
    class = c("nested_cv", class(rset))
  )
}
