# The labels, purge, embargo and groups that folds are judged by: what the call gives, or else what
# the folds remember.

# Reads any resampling object into fold sets, and gives each the labels to judge it by. Inner folds
# follow their outer ones, unless `with_inner` is FALSE. `outcome` is a quosure. With `is_partial`,
# only the stretch of the frame that the first fold trains on is checked against the labels.
read_labelled_folds <- function(
  folds,
  request,
  call,
  with_inner = TRUE,
  outcome = NULL,
  is_partial = FALSE
) {
  judged <- lapply(read_folds(folds, call, request$data), function(set) {
    data <- request_data(request$data, set, call)
    columns <- read_columns(request, data, call, is.null(set$provenance$labels$start))
    set <- label_set(set, columns, request, data, call, is_partial)
    set["outcome"] <- list(read_outcome(outcome, data, set$n, call))
    if (with_inner) with_inner_sets(set, columns, request, call) else list(set)
  })
  unlist(judged, recursive = FALSE)
}

# The data that a set's rows refer to: what the call gave, or else what the folds carry.
request_data <- function(data, set, call) {
  if (is.null(data)) {
    return(set$data)
  }
  if (inherits(data, "Task")) {
    data <- task_rows(data)
  }
  n <- row_count(data, call)
  if (n != (set$n %||% n)) {
    stop_input(
      "{.arg data} has {count_of(n, 'row')}, but the folds were made for {big_number(set$n)}.",
      i = if (!is.null(set$data)) "These folds carry their own data, so leave {.arg data} out.",
      call = call
    )
  }
  data
}

highest_row <- function(set) {
  highest <- function(rows) if (length(rows) > 0) max(fresh_rows(rows)) else 1
  as.integer(max(vapply(c(set$train, set$test), highest, 1)))
}

# Fills in a set's timeline, series and groups: those in the call's `columns` and `request`, or else
# those that it remembers.
label_set <- function(set, columns, request, data, call, is_partial = FALSE) {
  n <- set$n %||% if (is.null(data)) rows_in_columns(columns) else row_count(data, call)
  set <- complete_rows(set, n, call)
  set$n <- set$n %||% highest_row(set)
  set$meets_frame <- is.data.frame(data)
  provenance <- set$provenance
  replaced <- c(names(columns$sources), if (!is.null(request$horizon)) "evaluation_times")
  rows <- if (is_partial && length(set$train[[1]]) > 0) range(fresh_rows(set$train[[1]]))
  sources <- check_frame(provenance, data, call, replaced, rows)
  sources <- c(sources[!names(sources) %in% replaced], columns$sources)
  if (!is.null(columns$groups)) {
    check_groups(columns$groups, set$n, call)
  }
  check_series(columns$series, set$n, call)
  series <- columns$series %||% provenance$series
  has_times <- !is.null(columns$starts) || !is.null(provenance$labels$start)
  if (is.data.frame(data) && !has_times && asks_for_order(request)) {
    stop_incomplete_call(data, request, call)
  }
  timeline <- judging_timeline(set$plan$timeline, set$n, columns, series, request, call, data)
  binding <- new_binding(sources, provenance$binding$checksums, sample_of(provenance$binding))
  with_labels(set, timeline, columns$groups %||% provenance$groups, series, binding)
}

# Whether the request has a span, which means nothing unless the rows have an order in time.
asks_for_order <- function(request) {
  spans <- compact(list(request$purge, request$embargo))
  !is.null(request$horizon) || any(vapply(spans, `[[`, 1, "amount") > 0)
}

# New folds need times if `data` is a frame, and a label end if there are times. Folds that we made
# have passed this already.
check_can_purge <- function(set, data, request, call) {
  timeline <- set$timeline
  has_times <- !is.null(timeline$labels$start)
  lacks_times <- is.null(set$plan) && is.data.frame(data) && !has_times
  has_new_times <- has_times && is.null(set$plan$timeline$labels$start)
  if (lacks_times || (has_new_times && !can_judge(timeline) && is.null(request$purge))) {
    stop_incomplete_call(data, request, call)
  }
}

rows_in_columns <- function(columns) {
  column <- columns$starts$values %||% columns$groups
  if (length(column) > 0) length(column)
}

# The timeline to judge folds by. `made` is the one that they remember, if any, and it is used as it
# is unless the call changes something.
judging_timeline <- function(made, n, columns, series, request, call, data = NULL) {
  horizon <- request$horizon
  is_relabelled <- is.null(made) ||
    length(compact(list(columns$starts, columns$ends, columns$series, horizon))) > 0
  if (!is_relabelled && length(c(request$purge, request$embargo, request$follows_purge)) == 0) {
    return(made)
  }
  timeline <- made
  if (is_relabelled) {
    keeps_end <- is.null(columns$ends) && is.null(horizon)
    timeline <- relabel(made$labels, n, columns, keeps_end, call)
    if (keeps_end && !has_label_end(timeline$labels)) horizon <- made$labels$horizon$span
  }
  check_shares(timeline, request, call)
  margins <- with_remembered_margins(request, made$margins)
  timeline <- with_spans(timeline, horizon, margins, counting_codes(series, timeline), call)
  has_new_end <- is_relabelled || (!is.null(request$purge) && !has_label_end(timeline$labels))
  if (has_new_end && needs_series(timeline, series)) {
    stop_unknown_series(data, timeline, request, call)
  }
  with_made_cutoffs(timeline, made, call)
}

# A timeline with no spans yet. Its times are the call's `columns`, or else the remembered `labels`.
relabel <- function(labels, n, columns, keeps_end, call) {
  remembered <- if (!is.null(labels)) given_times(labels)
  ends <- if (keeps_end) remembered$ends else columns$ends
  build_timeline(n, columns$starts %||% remembered$starts, ends, call = call, is_kept = TRUE)
}

# The `outer` set, and then the labelled sets of all its inner folds.
with_inner_sets <- function(outer, columns, request, call) {
  if (is.null(outer$inner)) {
    return(list(outer))
  }
  shared <- resolve_by_row(outer$timeline, call)
  inner <- lapply(seq_along(outer$inner), function(i) {
    fold <- as_of_fold(outer, i, call)
    is_cut <- is_censoring(outer$provenance$censor)
    resolved <- if (is_cut) resolve_by_row(fold$timeline, call) else shared
    label <- function(set) {
      rows <- outer_rows(set, fold, i, call)
      own_columns <- slice_columns(columns, rows)
      set <- label_inner_set(set, outer, resolved, rows, own_columns, request, call)
      set$id <- paste(outer$id[[i]], set$id, sep = "/")
      set[c("keys", "outcome")] <- list(NULL, slice_outcome(outer$outcome, rows))
      with_inner_sets(set, own_columns, request, call)
    }
    lapply(read_folds(outer$inner[[i]], call), label)
  })
  c(list(outer), unlist(unlist(inner, recursive = FALSE), recursive = FALSE))
}

# An inner `set` numbers some `rows` of the outer data. Each keeps the label and the purge that it
# has in the outer folds, whose timeline `resolve_by_row()` has `resolved`. Inner folds that were
# made here keep their own embargo and groups, unless the request gives others.
label_inner_set <- function(set, outer, resolved, rows, columns, request, call) {
  made <- set$plan$timeline
  if (!is.null(made) && !can_judge(resolved)) {
    return(label_set(set, columns, request, set$data, call))
  }
  timeline <- slice_timeline(resolved, rows, call)
  series <- slice_series(outer$series, rows)
  groups <- outer$groups[rows]
  if (!is.null(made)) {
    groups <- columns$groups %||% set$provenance$groups
  }
  if (!is.null(made) && is.null(request$embargo)) {
    codes <- counting_codes(set$provenance$series, timeline)
    margins <- made$margins
    timeline <- with_embargo(timeline, margins$embargo$span, margins$follows_purge, codes, call)
  }
  timeline <- with_made_cutoffs(timeline, made, call)
  set <- complete_rows(set, length(rows), call)
  with_labels(set, timeline, groups, series, new_binding(outer$binding$sources))
}
