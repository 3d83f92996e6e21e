# Reading `censor`: the columns that hold each row's follow-up, and when labels are cut.

# What `analysis()` needs in order to cut a training row's follow-up short. It is saved with folds.
#
# columns   the name of a `Surv` column, or those of the follow-up time and the status
# end       the name of the column of label ends, or NULL if they were computed
# unit      the follow-up time that passes in one stored unit of the labels' times
# no_event  the status of a row that had no event, in the column's own coding
new_censor <- function(columns, end, unit, no_event) {
  list(columns = columns, end = end, unit = unit, no_event = no_event)
}

# A `censor` is NULL if none was given, FALSE if it was declined, and otherwise a `new_censor()`.
is_censoring <- function(censor) is.list(censor)

cut_columns <- function(censor) if (is_censoring(censor)) unique(c(censor$columns, censor$end))

# The names of the columns that the argument `censor` gives, or FALSE, or NULL.
censor_columns <- function(quosure, data, call) {
  if (is.null(quosure)) {
    return(NULL)
  }
  code <- rlang::quo_get_expr(quosure)
  if (rlang::is_call(code, "Surv", 2)) {
    code[[1]] <- quote(c)
  } else if (is.symbol(code) && as.character(code) %in% names(data)) {
    code <- as.character(code)
  }
  columns <- named_columns(rlang::quo_set_expr(quosure, code), data)
  if (length(columns) %in% 1:2) {
    return(columns)
  }
  value <- tryCatch(rlang::eval_tidy(quosure), error = function(error) NA)
  if (is.null(value) || isFALSE(value)) {
    return(value)
  }
  if (!is.data.frame(data)) {
    stop_censored_rows(call)
  }
  unknown <- if (identical(value, NA)) setdiff(all.vars(code), names(data))
  stop_input(
    "{.arg censor} must name one or two columns of the data.",
    x = if (length(unknown) > 0) "There is no column {.field {unknown}}.",
    i = "Give a right-censored {.cls Surv} column, {.code c(time, status)} or {.code FALSE}.",
    call = call
  )
}

stop_censored_rows <- function(call) {
  stop_input(
    "Row numbers cannot say where follow-up is cut, so {.arg censor} needs folds of a data frame.",
    i = "Split a data frame, and take each training set with {.fn rsample::analysis}.",
    call = call
  )
}

# Checks the follow-up in these `columns` against the labels, whose ends came from `end_source`.
read_censor <- function(columns, data, labels, end_source, call) {
  if (!is.character(columns)) {
    return(columns)
  }
  if (!is.data.frame(data)) {
    stop_censored_rows(call)
  }
  if (!has_end_column(labels)) {
    stop_input(
      "{.arg censor} needs {.arg evaluation_times}: when each row's follow-up ends.",
      i = "Give the time of the event, or of the last visit if there was none.",
      call = call
    )
  }
  end <- end_source$column
  if (!is.null(end) && inherits(data[[end]], "clock_rcrd")) {
    stop_input(
      "{.arg censor} cannot write a cut time into {.field {end}}, which has a class of clock's.",
      i = "Convert it with {.fn as.Date} or {.fn as.POSIXct}.",
      call = call
    )
  }
  follow_up <- read_follow_up(data, columns, call)
  no_event <- no_event_code(follow_up$status, call)
  unit <- follow_up_unit(follow_up, no_event, labels, call)
  new_censor(columns, end, unit, no_event)
}

# Each row's follow-up `time` and `status`.
read_follow_up <- function(data, columns, call) {
  first <- data[[columns[[1]]]]
  if (length(columns) == 2) {
    follow_up <- list(time = first, status = data[[columns[[2]]]])
  } else if (!inherits(first, "Surv")) {
    stop_input(
      "{.arg censor} has no status: {.field {columns}} is not a {.cls Surv} column.",
      i = "Give both columns, as in {.code censor = c(time, status)}.",
      call = call
    )
  } else if (!identical(attr(first, "type"), "right")) {
    stop_input(
      "{.arg censor} must be right-censored, but {.field {columns}} is of type
       {.val {attr(first, 'type')}}.",
      i = "Late entry, intervals and competing risks cannot be cut. Make it with
           {.code Surv(time, status)}, counting time from each row's prediction time.",
      call = call
    )
  } else {
    follow_up <- list(time = unclass(first)[, 1], status = unclass(first)[, 2])
  }
  if (!is_plain_number(follow_up$time) && !inherits(follow_up$time, "difftime")) {
    stop_input(
      "{.arg censor} must start with each row's length of follow-up, not {describe(first)}.",
      i = "Give numbers in any unit, as in {.code censor = c(days, status)}.",
      call = call
    )
  }
  for (field in names(Filter(anyNA, follow_up))) {
    stop_input(
      "The {field} in {.arg censor} is missing in {in_rows(which(is.na(follow_up[[field]])))}.",
      i = "A row that was lost to follow-up has no event, and the time of its last visit.",
      call = call
    )
  }
  follow_up$time <- bare(follow_up$time)
  follow_up
}

# `Surv()` reads FALSE or 0 as no event, or 1 if the highest status is 2.
no_event_code <- function(status, call) {
  if (is.logical(status) && is.null(dim(status))) {
    return(FALSE)
  }
  code <- if (is_plain_number(status)) as.integer(max(status) == 2)
  is_coded <- !is.null(code) &&
    min(status) >= code &&
    max(status) <= code + 1L &&
    (is.integer(status) || all(status == trunc(status)))
  if (!is_coded) {
    stop_input(
      "The status in {.arg censor} must be 0 and 1, 1 and 2, or logical, as {.fn Surv} reads it.",
      x = "Found: {first_few(shorten(format(unique(status))))}.",
      i = 'Give the time first, and make a status such as {.code status == "dead"}.',
      call = call
    )
  }
  code
}

# The follow-up time in one stored unit of label, after checking that the two are proportional. A
# row with no event may have been lost to follow-up before its label ends.
follow_up_unit <- function(follow_up, no_event, labels, call) {
  places <- evenly_spaced(labels$n, 5000)
  rows <- row_numbers(labels, places)
  time <- follow_up$time[rows]
  ends <- gather_times(labels$horizon$ends, places)
  lengths <- time_between(stored_starts(labels, places), ends, labels$type)
  is_measured <- lengths > 0 & lengths < Inf
  is_event <- is_measured & follow_up$status[rows] != no_event
  if (any(is_event)) {
    is_measured <- is_event
  }
  # Rounding distorts the longer labels less.
  is_measured <- is_measured & lengths >= stats::median(lengths[is_measured])
  unit <- stats::median(time[is_measured] / lengths[is_measured])
  if (!isTRUE(unit > 0 && unit < Inf)) {
    stop_input(
      "The unit of follow-up in {.arg censor} cannot be found: no label has both an end and a
       follow-up above zero.",
      i = "End each label at the row's event or last visit.",
      call = call
    )
  }
  # Follow-up may be rounded, may count its first day, and may be in months of unequal length.
  is_multiple <- function(step) all(abs(time / step - round(time / step)) < 1e-6)
  rounding <- Find(function(step) isTRUE(is_multiple(step)), 10^-(0:4)) %||% 0
  slack <- rounding + if (labels$type$kind == "date") unit else 0
  wrong <- sort(disagreeing_rows(labels, follow_up, no_event, unit, slack))
  if (length(wrong) > 0) {
    stop_input(
      "The follow-up in {.arg censor} disagrees with the times in {in_rows(wrong)}.",
      x = "Row {wrong[[1]]} has {signif(follow_up$time[[wrong[[1]]]], 4)}, where its label comes to
           {signif(unit * label_length(labels, wrong[[1]]), 4)}.",
      i = "Follow-up must run from {.arg prediction_times} to {.arg evaluation_times}, in any one
           unit.",
      call = call
    )
  }
  unit
}

label_length <- function(labels, row) {
  times <- given_times(labels, row)
  time_between(times$starts$values, times$ends$values, labels$type)
}

# The timeline, set to cut the labels that run into a later test row, or to purge them.
with_cutoffs <- function(timeline, censors, call) {
  timeline$margins["cutoffs"] <- list(if (censors) new_extent(ends = cutoff_times(timeline, call)))
  timeline
}

# For each place, when earlier labels are cut if it is tested: its own time, less the purge. NULL
# if there is no purge.
cutoff_times <- function(timeline, call) {
  purge <- timeline$margins$purge
  labels <- timeline$labels
  if (!is_positive(purge)) {
    return(NULL)
  }
  if (purge$is_counted) {
    stop_input(
      "{.arg censor} cannot go with a purge that counts each series' own bars.",
      i = 'Give the purge as a duration, such as {.code "30 days"}.',
      call = call
    )
  }
  bars <- seq_len(timeline$bars)
  openers <- rows_in_bars(timeline, c(0, bars)) + 1L
  cutoffs <- if (purge$bars > 0) {
    stored_starts(labels, openers[pmax(bars - purge$bars, 1L)])
  } else {
    shift_on(timeline, stored_starts(labels, openers[bars]), purge$span, call, -1)
  }
  rep.int(cutoffs, diff(openers))
}

# Folds that cut their labels as the timeline `made` says may be judged on another `timeline`. The
# cuts count there only if it has the same labels, and a purge that is no longer.
with_made_cutoffs <- function(timeline, made, call) {
  timeline <- with_cutoffs(timeline, FALSE, call)
  if (is.null(made$margins$cutoffs) || !is_same_labels(timeline$labels, made$labels)) {
    return(timeline)
  }
  labels <- made$labels
  needed <- if (!timeline$margins$purge$is_counted) cutoff_times(timeline, call) %||% labels$start
  cutoffs <- made$margins$cutoffs$ends %||% labels$start
  is_same_purge <- identical(timeline$margins$purge$span, made$margins$purge$span)
  if (is_same_purge || (!is.null(needed) && all(time_between(cutoffs, needed, labels$type) >= 0))) {
    timeline$margins$cutoffs <- made$margins$cutoffs
  }
  timeline
}

is_same_labels <- function(a, b) {
  values <- function(labels) lapply(given_times(labels), function(times) times$values)
  identical(a, b) || identical(values(a), values(b), single.NA = FALSE)
}
