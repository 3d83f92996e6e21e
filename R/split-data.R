# What every splitter does once its arguments are checked: read the labels, lay out the test sets,
# purge, and give the folds the form that suits `data`.
split_data <- function(data, request, design, call) UseMethod("split_data")

#' @export
split_data.default <- function(data, request, design, call) {
  if (inherits(data, c("rset", "purgefold_folds"))) {
    stop_input(
      "{.arg data} is a set of folds.",
      i = "Give one of them, such as {.code folds$splits[[1]]} or {.code folds[[1]]}.",
      call = call
    )
  }
  n <- row_count(data, call)
  columns <- read_columns(request, data, call)
  is_frame <- is.data.frame(data)
  if (is_frame && is.null(columns$starts)) {
    stop_incomplete_call(data, request, call)
  }
  timeline <- build_timeline(n, columns$starts, columns$ends, call = call, is_kept = TRUE)
  series <- columns$series
  groups <- columns$groups
  check_series(series, n, call)
  if (!is.null(groups) || design$kind == "groups") {
    check_groups(groups, n, call)
  }
  check_shares(timeline, request, call)
  timeline <- with_spans(
    timeline,
    request$horizon,
    request,
    counting_codes(series, timeline, strict = design$kind %in% c("holdout", "walk")),
    call
  )
  if (!is.null(columns$starts)) {
    has_end <- has_label_end(timeline$labels) || !is.null(request$purge)
    if (!has_end || needs_series(timeline, series)) stop_incomplete_call(data, request, call)
  }
  followed <- censor_columns(request$censor, data, call)
  censor <- read_censor(followed, data, timeline$labels, columns$sources$evaluation_times, call)
  timeline <- with_cutoffs(timeline, is_censoring(censor), call)
  borrowed <- if (!is_frame) lapply(request[names(columns$sources)], borrowed_columns, n)
  folds <- derive_folds(
    timeline,
    design_scheme(design, timeline, groups, is_frame, call),
    design$title,
    call,
    spans = design$spans,
    series = rlang::duplicate(series),
    groups = rlang::duplicate(groups),
    binding = bind_frame(columns$sources, data, censor, do.call(c, unname(as.list(borrowed)))),
    censor = censor
  )
  design_object(folds, data, design, call)
}

# Splits a fold's training rows. The new folds stay on its timeline, so they have its row numbers,
# and no span is counted again.
#' @export
split_data.purgefold_fold <- function(data, request, design, call) {
  set <- read_labelled_folds(data, request, call, is_partial = TRUE)[[1]]
  check_can_purge(set, set$data, request, call)
  set <- as_of_fold(set, 1, call)
  set <- with_censor(set, request, set$data, call)
  rows <- sort(fresh_rows(set$train[[1]]))
  if (anyDuplicated(rows) > 0) {
    stop_input(
      "{.arg data} is a fold that repeats training rows, as a bootstrap does.",
      i = "To keep the repeats, split its rows as a frame: {.code rsample::analysis(split)}.",
      call = call
    )
  }
  if (length(rows) == 0) {
    stop_input("{.arg data} is a fold with no training rows.", call = call)
  }
  # Groups that live at the same time would leave nothing to train on.
  is_given <- !is.null(request$groups)
  groups <- if (is_given || !identical(set$provenance$scheme$kind, "cells")) set$groups
  if (design$kind == "groups") {
    check_groups(groups, set$n, call)
  }
  training <- slice_timeline(resolve_by_row(set$timeline, call), rows, call)
  scheme <- design_scheme(design, training, groups[rows], !is.null(set$data), call)
  folds <- derive_from_set(
    set,
    lift_scheme(scheme, rows, set$timeline, groups, call),
    paste(design$title, "of a fold's training rows"),
    set$data,
    call,
    groups = groups,
    spans = spans_in_bars(design$spans, training)
  )
  if (design$kind == "walk" && any(diff(sort(places_of(set$timeline$labels, rows))) > 1)) {
    design$way_out <- paste(
      design$way_out,
      'The training rows of {.arg data} have a hole, as a middle fold has around its test rows.
       {.code window = "refill"} reaches back across it.'
    )
  }
  design_object(folds, set$data, design, call)
}

#' @export
split_data.rsplit <- split_data.purgefold_fold

# Turns shares into counts of the training bars, since a print would take them for shares of all
# bars.
spans_in_bars <- function(spans, timeline) {
  for (arg in names(spans)) {
    if (is_counted(spans[[arg]])) {
      spans[[arg]] <- new_span("bars", span_bars(spans[[arg]], timeline, arg == "test_size"))
    }
  }
  spans
}

# Makes new folds on the labels of a labelled set. `data` is what those were read from.
derive_from_set <- function(set, scheme, title, data, call, groups = set$groups, ...) {
  made <- set$provenance
  binding <- set$binding
  # What the set's own folds have already copied or checksummed is shared with them.
  is_bound <- identical(binding, made$binding) &&
    !is_censoring(set$censor) &&
    !is_censoring(made$censor) &&
    !is.null(sample_of(binding)) &&
    rlang::is_reference(data, set$data)
  own <- function(ids, remembered) {
    if (rlang::is_reference(ids, remembered)) ids else rlang::duplicate(ids)
  }
  if (is.null(groups)) {
    binding$sources$groups <- NULL
  }
  if (is.data.frame(data) && !is_bound) {
    binding <- bind_frame(binding$sources, data, set$censor)
  }
  derive_folds(
    set$timeline,
    scheme,
    title,
    call,
    series = own(set$series, made$series),
    groups = own(groups, made$groups),
    binding = binding,
    censor = set$censor,
    ...
  )
}

design_object <- function(folds, data, design, call) {
  check_skipped_rows(folds, data, call)
  make_object <- if (design$kind == "holdout") single_fold_object else folds_object
  make_object(folds, data, design$way_out, call)
}
