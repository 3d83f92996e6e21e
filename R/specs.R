# What a call says about labels and margins. NULL is what it does not say.

# `horizon` is a span. The others are quosures, for `read_columns()`.
new_label_spec <- function(
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  series = NULL,
  groups = NULL,
  call
) {
  list(
    prediction_times = prediction_times,
    evaluation_times = evaluation_times,
    horizon = parse_horizon(horizon, call),
    series = series,
    groups = groups
  )
}

parse_horizon <- function(horizon, call) {
  hint <- "For a column that says when each label is known, use {.arg evaluation_times}."
  withCallingHandlers(force(horizon), error = function(error) {
    stop_input("Cannot compute {.arg horizon}.", i = hint, call = call, parent = error)
  })
  if (is.null(horizon)) {
    return(NULL)
  }
  is_name <- rlang::is_string(horizon) && grepl("^[A-Za-z_]", horizon, useBytes = TRUE)
  if (is_name || is.function(horizon) || length(horizon) > 1) {
    stop_input("{.arg horizon} must be one span, not {describe(horizon)}.", i = hint, call = call)
  }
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
# `sources` has a `new_source()` for each argument that was given.
new_columns <- function(
  starts = NULL,
  ends = NULL,
  series = NULL,
  groups = NULL,
  sources = list()
) {
  list(starts = starts, ends = ends, series = series, groups = groups, sources = sources)
}

# Where an argument's values came from: its `code`, the `column` that it is, and the columns that
# it `reads`.
new_source <- function(code = NULL, column = NULL, reads = column) {
  list(code = code, column = column, reads = reads)
}

source_of <- function(quosure, value, data) {
  code <- rlang::quo_get_expr(quosure)
  code <- if (is.language(code)) {
    code
  } else if (identical(code, ".row")) {
    quote(.row)
  }
  if (!is.data.frame(data)) {
    return(new_source(code))
  }
  reads <- intersect(names_in(code), names(data))
  column <- Find(
    function(name) rlang::is_reference(.subset2(data, name), value),
    c(reads, names(data))
  )
  new_source(code, column, column %||% reads)
}

# `.data[["end"]]` names a column too.
names_in <- function(code) {
  if (is.call(code)) {
    unlist(lapply(as.list(code)[-1], names_in))
  } else if (is.symbol(code) || rlang::is_string(code)) {
    as.character(code)
  }
}

index_source <- function(data, columns = NULL) {
  if (inherits(data, "tbl_ts")) {
    new_source(toString(columns), if (length(columns) == 1) columns, columns)
  } else {
    new_source("the index")
  }
}

# With `uses_index`, what an xts, zoo, ts or tsibble carries stands in for what is not given.
read_columns <- function(spec, data, call, uses_index = TRUE) {
  values <- list()
  sources <- list()
  for (arg in c("prediction_times", "evaluation_times", "series", "groups")) {
    value <- eval_column(spec[[arg]], data, arg, call)
    if (!is.null(value)) {
      values[[arg]] <- value
      sources[[arg]] <- source_of(spec[[arg]], value, data)
    }
  }
  starts <- values[["prediction_times"]]
  series <- values[["series"]]
  if (uses_index && inherits(data, c("tbl_ts", "zoo", "ts"))) {
    if (is.null(series) && (is.null(starts) || is.data.frame(data))) {
      series <- index_series(data)
      sources$series <- index_source(data, tsibble::key_vars(data))
    }
    if (is.null(starts)) {
      starts <- index_times(data)
      sources$prediction_times <- index_source(data, tsibble::index_var(data))
    }
  }
  if (inherits(data, "tbl_ts") && identical(sources[["prediction_times"]]$code, quote(.row))) {
    check_index_order(data, call)
  }
  ends <- values[["evaluation_times"]]
  if (!is.null(ends) && !is.null(spec$horizon)) {
    stop_input("Give {.arg evaluation_times} or {.arg horizon}, not both.", call = call)
  }
  new_columns(
    if (!is.null(starts)) read_times(starts, "prediction_times", call),
    if (!is.null(ends)) read_times(ends, "evaluation_times", call),
    series,
    values[["groups"]],
    sources
  )
}

slice_columns <- function(columns, rows) {
  slice <- function(times) {
    if (!is.null(times)) new_times(gather_times(times$values, rows), times$type)
  }
  new_columns(
    slice(columns$starts),
    slice(columns$ends),
    slice_series(columns$series, rows),
    columns$groups[rows],
    columns$sources
  )
}

slice_series <- function(series, rows) if (isFALSE(series)) FALSE else series[rows]

# Without a label end, `margins` must give a purge, if only of 0.
check_label_end <- function(timeline, margins, call) {
  if (!has_label_end(timeline$labels) && is.null(margins$purge)) {
    stop_input(
      "There is nothing to purge by: the labels have no end.",
      i = "Give {.arg evaluation_times}, {.arg horizon} or {.arg {margins$purge_arg}}.",
      i = "Write {.code {margins$purge_arg} = 0} if each label is known at its prediction time.",
      call = call
    )
  }
}

# On a panel, five shared bars can be much less than five of a series' own. `purge_arg` is the
# call's name for the purge.
check_whose_bars <- function(
  timeline,
  series,
  purge_arg,
  call,
  is_one = is_one_series(timeline),
  is_tied = timeline$bars < timeline$labels$n
) {
  has_end <- has_label_end(timeline$labels)
  span <- if (has_end) timeline$labels$horizon$span else timeline$margins$purge$span
  if (!is.null(series) || !is_count(span) || is_one) {
    return(invisible())
  }
  stop_unknown_series(
    if (has_end) "horizon" else purge_arg,
    if (is_tied) "tied" else "unevenly spaced or interleaved",
    call
  )
}

stop_unknown_series <- function(arg, cause, call) {
  stop_input(
    "{.arg {arg}} counts bars, but the times are {cause}, so they may be of several series.",
    i = "Give {.arg series}, such as a column of assets or patients, to count each one's own bars.",
    i = "Write {.code series = FALSE} to count the bars of all rows together.",
    i = 'Or give a duration, such as {.code {arg} = "5 days"}.',
    call = call
  )
}
