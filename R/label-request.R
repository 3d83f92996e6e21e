# What the user's call says about labels, the purge and the embargo.

# A field is NULL where the call says nothing.
#
# data              the rows that existing folds refer to, if they do not carry them
# prediction_times, evaluation_times, series, groups, censor  quosures, not yet evaluated
# horizon, purge, embargo  spans
# follows_purge     whether the embargo starts where the purge ends
# purge_arg         what the call names its purge, for messages
new_request <- function(
  data = NULL,
  prediction_times = NULL,
  evaluation_times = NULL,
  series = NULL,
  groups = NULL,
  censor = NULL,
  horizon = NULL,
  purge = NULL,
  embargo = NULL,
  embargo_from = NULL,
  purge_arg = "purge",
  call
) {
  list(
    data = data,
    prediction_times = prediction_times,
    evaluation_times = evaluation_times,
    series = series,
    groups = groups,
    censor = censor,
    horizon = parse_horizon(horizon, call),
    purge = optional_span(purge, purge_arg, call),
    embargo = optional_span(embargo, "embargo", call),
    follows_purge = if (!is.null(embargo_from)) {
      match_choice(embargo_from, c("purge", "test"), "embargo_from", call) == "purge"
    },
    purge_arg = purge_arg
  )
}

# The request that the calling export's own arguments make. Every export gives them the same names,
# and one that it lacks is NULL.
request_from_arguments <- function(call, data = NULL, purge_arg = "purge") {
  arguments <- parent.frame()
  column <- function(arg) {
    if (exists(arg, arguments, inherits = FALSE)) {
      quosure <- eval(base::call("enquo", as.name(arg)), arguments)
      if (!rlang::quo_is_null(quosure) && !rlang::quo_is_missing(quosure)) quosure
    }
  }
  new_request(
    data,
    column("prediction_times"),
    column("evaluation_times"),
    column("series"),
    column("groups"),
    column("censor"),
    arguments$horizon,
    arguments[[purge_arg]],
    arguments$embargo,
    arguments$embargo_from,
    purge_arg,
    call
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

# A request in which the purge and the embargo that it leaves out are those of a timeline's
# `margins`, so that folds are judged by what they remember unless the call says otherwise.
with_remembered_margins <- function(request, margins) {
  request[c("purge", "embargo", "follows_purge")] <- list(
    request$purge %||% margins$purge$span,
    request$embargo %||% margins$embargo$span,
    request$follows_purge %||% margins$follows_purge
  )
  request
}

check_one_label_end <- function(has_column, request, call) {
  if (has_column && !is.null(request$horizon)) {
    stop_input("Give {.arg evaluation_times} or {.arg horizon}, not both.", call = call)
  }
}
