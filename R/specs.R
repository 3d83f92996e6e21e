# What a call says about labels and margins. NULL is what it does not say.

# `horizon` is a span. The others are quosures, for `read_columns()`.
new_label_spec <- function(
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  groups = NULL,
  call
) {
  list(
    prediction_times = prediction_times,
    evaluation_times = evaluation_times,
    horizon = if (!is.null(horizon)) parse_horizon(horizon, call),
    groups = groups
  )
}

parse_horizon <- function(horizon, call) {
  span <- parse_span(horizon, "horizon", call)
  if (span$kind == "share") {
    stop_input(
      "{.arg horizon} cannot be a share of the data.",
      i = 'Write {.code 5} for bars, {.code "5 days"} for time or {.code I({span$amount})} for the
           unit of numeric times.',
      call = call
    )
  }
  span
}

# `purge_arg` is the name that the call has for the purge.
new_margin_spec <- function(
  purge = NULL,
  embargo = NULL,
  embargo_from = NULL,
  call,
  purge_arg = "purge"
) {
  list(
    purge = optional_span(purge, purge_arg, call),
    embargo = optional_span(embargo, "embargo", call),
    follows_purge = if (!is.null(embargo_from)) {
      match_choice(embargo_from, c("purge", "test"), "embargo_from", call) == "purge"
    },
    purge_arg = purge_arg
  )
}

# What a call asks of folds that exist: the `data` they refer to, a label spec and a margin spec.
new_request <- function(data = NULL, spec = new_label_spec(), margins = new_margin_spec()) {
  list(data = data, spec = spec, margins = margins)
}

# A label spec's columns, in the user's order. `starts` and `ends` come from `read_times()`.
new_columns <- function(starts = NULL, ends = NULL, groups = NULL) {
  list(starts = starts, ends = ends, groups = groups)
}

# With `uses_index`, the times of an xts, zoo or tsibble stand in for `prediction_times`.
read_columns <- function(spec, data, call, uses_index = TRUE) {
  starts <- eval_column(spec$prediction_times, data, "prediction_times", call) %||%
    if (uses_index) index_times(data)
  ends <- eval_column(spec$evaluation_times, data, "evaluation_times", call)
  if (!is.null(ends) && !is.null(spec$horizon)) {
    stop_input("Give {.arg evaluation_times} or {.arg horizon}, not both.", call = call)
  }
  new_columns(
    starts = if (!is.null(starts)) read_times(starts, "prediction_times", call),
    ends = if (!is.null(ends)) read_times(ends, "evaluation_times", call),
    groups = eval_column(spec$groups, data, "groups", call)
  )
}

slice_columns <- function(columns, rows) {
  slice <- function(times) {
    if (!is.null(times)) new_times(gather_times(times$values, rows), times$type)
  }
  new_columns(slice(columns$starts), slice(columns$ends), columns$groups[rows])
}

check_label_end <- function(timeline, call) {
  if (!has_label_end(timeline$labels)) {
    stop_input(
      "There is nothing to purge by: the labels have no end.",
      i = "Give {.arg evaluation_times}, {.arg horizon} or {.arg purge}.",
      i = "Write {.code purge = 0} if each label is known at its prediction time.",
      call = call
    )
  }
}
