# What every splitter does once its arguments are checked. `spec` is a label spec.
split_data <- function(data, spec, design, call) UseMethod("split_data")

#' @export
split_data.default <- function(data, spec, design, call) {
  if (inherits(data, c("rset", "purgefold_folds"))) {
    stop_input(
      "{.arg data} is a set of folds.",
      i = "Give one of them, such as {.code folds$splits[[1]]} or {.code folds[[1]]}.",
      call = call
    )
  }
  n <- row_count(data, call)
  columns <- read_columns(spec, data, call)
  is_frame <- is.data.frame(data)
  if (is_frame && is.null(columns$starts)) {
    stop_unnamed_times(call)
  }
  timeline <- build_timeline(n, columns$starts, columns$ends, call = call, is_kept = TRUE)
  series <- columns$series
  groups <- columns$groups
  check_series(series, n, call)
  if (!is.null(groups) || design$kind == "groups") {
    check_groups(groups, n, call)
  }
  margins <- design$margins
  check_shares(timeline, margins, call)
  timeline <- with_spans(
    timeline,
    spec$horizon,
    margins,
    series_codes(series, timeline$labels),
    call
  )
  if (!is.null(columns$starts)) {
    check_label_end(timeline, margins, call)
    check_whose_bars(timeline, series, margins$purge_arg, call)
  }
  folds <- derive_folds(
    timeline,
    design_scheme(design, timeline, groups, is_frame, call),
    design$title,
    call,
    spans = design$spans,
    series = rlang::duplicate(series),
    groups = rlang::duplicate(groups),
    binding = bind_frame(columns$sources, data)
  )
  dress_design(folds, data, design, call)
}

# Splits a fold's training rows. The new folds stay on its timeline, so they have its row numbers,
# and no span is counted again.
#' @export
split_data.purgefold_fold <- function(data, spec, design, call) {
  part <- judged_parts(data, new_request(NULL, spec, design$margins), call)[[1]]
  check_can_purge(part, part$data, design$margins, call)
  rows <- sort(unique(fresh_rows(part$train[[1]])))
  if (length(rows) == 0) {
    stop_input("{.arg data} is a fold with no training rows.", call = call)
  }
  # Groups that live at the same time would leave nothing to train on.
  is_given <- !rlang::quo_is_null(spec$groups %||% rlang::quo(NULL))
  groups <- if (is_given || !identical(part$provenance$scheme$kind, "cells")) part$groups
  if (design$kind == "groups") {
    check_groups(groups, part$n, call)
  }
  training <- slice_timeline(resolve_by_row(part$timeline, call), rows, call)
  scheme <- design_scheme(design, training, groups[rows], !is.null(part$data), call)
  folds <- derive_from_part(
    part,
    lift_scheme(scheme, rows, part$timeline, groups, call),
    paste(design$title, "of a fold's training rows"),
    part$data,
    call,
    groups = groups,
    spans = spans_in_bars(design$spans, training)
  )
  dress_design(folds, part$data, design, call)
}

#' @export
split_data.rsplit <- split_data.purgefold_fold

# A share of the training bars would be described as one of all bars.
spans_in_bars <- function(spans, timeline) {
  for (arg in names(spans)) {
    if (is_counted(spans[[arg]])) {
      spans[[arg]] <- new_span("bars", span_bars(spans[[arg]], timeline, arg == "test_size"))
    }
  }
  spans
}

# New folds on a judged part's labels. `data` is what those were read from.
derive_from_part <- function(part, scheme, title, data, call, groups = part$groups, ...) {
  binding <- part$binding
  if (is.null(groups)) {
    binding$sources$groups <- NULL
  }
  derive_folds(
    part$timeline,
    scheme,
    title,
    call,
    series = rlang::duplicate(part$series),
    groups = rlang::duplicate(groups),
    binding = if (is.data.frame(data)) bind_frame(binding$sources, data) else binding,
    ...
  )
}

dress_design <- function(folds, data, design, call) {
  dress <- if (design$kind == "holdout") dress_fold else dress_folds
  dress(folds, data, design$way_out, call)
}
