# The labels, margins and groups that folds are judged by: what they remember, then what is given.

# The judged parts of `folds`.
judged_parts <- function(folds, request, call, with_inner = TRUE) {
  judged <- lapply(read_folds(folds, call, request$data), function(part) {
    data <- request_data(request$data, part, call)
    columns <- read_columns(request$spec, data, call, is.null(part$provenance$labels$start))
    part <- judge_part(part, columns, request, data, call)
    if (with_inner) with_inner_parts(part, columns, request, call) else list(part)
  })
  unlist(judged, recursive = FALSE)
}

request_data <- function(data, part, call) {
  if (is.null(data)) {
    return(part$data)
  }
  if (inherits(data, "Task")) {
    data <- as.data.frame(data$backend$data(data$row_ids, data$backend$colnames))
  }
  n <- row_count(data, call)
  if (n != (part$n %||% n)) {
    stop_input(
      "{.arg data} has {count_of(n, 'row')}, but the folds were made for {big_number(part$n)}.",
      i = if (!is.null(part$data)) "These folds carry their own data, so leave {.arg data} out.",
      call = call
    )
  }
  data
}

highest_row <- function(part) {
  highest <- function(rows) if (length(rows) > 0) max(fresh_rows(rows)) else 1
  as.integer(max(vapply(c(part$train, part$test), highest, 1)))
}

judge_part <- function(part, columns, request, data, call) {
  n <- part$n %||% if (is.null(data)) rows_in_columns(columns) else row_count(data, call)
  part <- complete_part(part, n, call)
  part$n <- part$n %||% highest_row(part)
  groups <- columns$groups %||% part$provenance$groups
  if (!is.null(groups)) {
    check_groups(groups, part$n, call)
  }
  plan <- provenance_plan(part$provenance, call)
  timeline <- judging_timeline(plan$timeline, part$n, columns, request, call)
  is_new <- !identical(timeline, plan$timeline)
  if (is_new && is.null(timeline$labels$start) && (can_judge(timeline) || has_embargo(timeline))) {
    check_times_named(data, call)
  }
  new_judged_part(part, timeline, groups, plan)
}

rows_in_columns <- function(columns) {
  column <- columns$starts$values %||% columns$groups
  if (length(column) > 0) length(column)
}

# `made` is the timeline that the folds remember, if any.
judging_timeline <- function(made, n, columns, request, call) {
  horizon <- request$spec$horizon
  given <- request$margins
  is_relabelled <- is.null(made) || length(c(columns$starts, columns$ends, horizon)) > 0
  if (!is_relabelled && length(c(given$purge, given$embargo, given$follows_purge)) == 0) {
    return(made)
  }
  timeline <- if (is_relabelled) relabel(made$labels, n, columns, horizon, call) else made
  check_shares(timeline, given, call)
  with_margins(timeline, over_margins(given, made$margins), call)
}

relabel <- function(labels, n, columns, horizon, call) {
  remembered <- if (!is.null(labels)) given_times(labels)
  ends <- columns$ends
  if (is.null(ends) && is.null(horizon)) {
    ends <- remembered$ends
    horizon <- if (is.null(ends)) labels$horizon$span
  }
  build_timeline(n, columns$starts %||% remembered$starts, ends, horizon, call, is_kept = TRUE)
}

# A margin spec, with the spans of `margins` for what it leaves out.
over_margins <- function(spec, margins) {
  spec[c("purge", "embargo", "follows_purge")] <- list(
    spec$purge %||% margins$purge$span,
    spec$embargo %||% margins$embargo$span,
    spec$follows_purge %||% margins$follows_purge
  )
  spec
}

with_inner_parts <- function(outer, columns, request, call) {
  inner <- lapply(seq_along(outer$inner), function(i) {
    own_columns <- slice_columns(columns, fresh_rows(outer$train[[i]]))
    lapply(inner_parts(outer, i, own_columns, request, call), function(part) {
      part$id <- paste(outer$id[[i]], part$id, sep = "/")
      part["keys"] <- list(NULL)
      with_inner_parts(part, own_columns, request, call)
    })
  })
  c(list(outer), unlist(unlist(inner, recursive = FALSE), recursive = FALSE))
}

# Inner folds number the rows of their outer training set. Those made elsewhere take its labels.
inner_parts <- function(outer, i, columns, request, call) {
  lapply(read_folds(outer$inner[[i]], call), function(part) {
    if (is.null(part$provenance$labels)) {
      inherit_labels(part, outer, fresh_rows(outer$train[[i]]), call)
    } else {
      judge_part(part, columns, request, part$data, call)
    }
  })
}

# Judges `part`, whose data is the `rows` of the outer data, as the outer folds are judged.
inherit_labels <- function(part, outer, rows, call) {
  labels <- outer$timeline$labels
  times <- given_times(labels, rows)
  starts <- times$starts %||% read_times(rows, "prediction_times", call)
  horizon <- if (is.null(times$ends)) labels$horizon$span
  timeline <- build_timeline(part$n, starts, times$ends, horizon, call)
  timeline <- with_margins(timeline, over_margins(new_margin_spec(), outer$timeline$margins), call)
  new_judged_part(complete_part(part, part$n, call), timeline, outer$groups[rows])
}
