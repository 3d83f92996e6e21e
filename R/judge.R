# The labels, spans and groups that folds are judged by: what they remember, then what is given.
# Settings are a list of argument values, from which those not given are absent.

label_settings <- c("prediction_times", "evaluation_times", "horizon")
row_settings <- c("prediction_times", "evaluation_times", "groups")

# The arguments that the audit and its kin share. Those that can name columns come as quosures.
new_request <- function(
  data = NULL,
  columns = list(),
  horizon = NULL,
  purge = NULL,
  embargo = NULL,
  embargo_from = NULL
) {
  spans <- list(horizon = horizon, purge = purge, embargo = embargo, embargo_from = embargo_from)
  list(data = data, columns = columns, spans = compact(spans))
}

compact <- function(x) x[!vapply(x, is.null, NA)]

# The parts of `folds`, each checked and with its `timeline` and `groups`.
judged_parts <- function(folds, request, call, with_inner = TRUE) {
  parts <- read_folds(folds, call, request$data)
  judged <- lapply(parts, function(part) {
    data <- request_data(request$data, part, call)
    columns <- Map(
      function(quosure, arg) eval_column(quosure, data, arg, call),
      request$columns,
      names(request$columns)
    )
    part <- judge_part(part, c(compact(columns), request$spans), data, call)
    if (with_inner) with_inner_parts(part, call) else list(part)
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

judge_part <- function(part, given, data, call) {
  remembered <- part$recipe$labels
  if (is.null(remembered$start)) {
    given$prediction_times <- given$prediction_times %||% index_times(data)
  }
  n <- part$n %||% if (is.null(data)) rows_in_settings(given) else row_count(data, call)
  part <- complete_part(part, n, call)
  part$n <- part$n %||% highest_row(part)
  part$given <- given
  part$groups <- given$groups %||% part$recipe$groups
  if (!is.null(part$groups)) {
    check_groups(part$groups, part$n, call)
  }
  if (!is.null(remembered)) {
    part$plan <- recipe_plan(part$recipe, call)
  }
  part$timeline <- judging_timeline(part, given, data, call)
  part
}

rows_in_settings <- function(given) {
  column <- given$prediction_times %||% given$groups
  if (length(column) > 0) length(column)
}

highest_row <- function(part) {
  highest <- function(rows) if (length(rows) > 0) max(cpp_fresh(rows)) else 1
  as.integer(max(vapply(c(part$train, part$test), highest, 1)))
}

judging_timeline <- function(part, given, data, call) {
  made <- part$plan$timeline
  if (!is.null(made) && all(names(given) == "groups")) {
    return(made)
  }
  is_relabelled <- is.null(made) || any(names(given) %in% label_settings)
  settings <- merge_settings(remembered_settings(made$labels, is_relabelled), given)
  timeline <- made
  if (is_relabelled) {
    timeline <- new_timeline(
      part$n,
      settings$prediction_times,
      settings$evaluation_times,
      settings$horizon,
      call,
      is_kept = TRUE
    )
  }
  timeline <- with_exclusion(
    timeline,
    call,
    settings$purge %||% 0,
    settings[["embargo"]] %||% 0,
    settings$embargo_from %||% "purge"
  )
  labels <- timeline$labels
  uses_order <- can_judge(labels) || removes_rows(labels$embargo)
  if (is.null(labels$start) && uses_order) {
    check_times_named(data, call)
  }
  timeline
}

merge_settings <- function(remembered, given) {
  if (any(c("evaluation_times", "horizon") %in% names(given))) {
    remembered[c("evaluation_times", "horizon")] <- NULL
  }
  remembered[names(given)] <- given
  remembered
}

remembered_settings <- function(labels, with_times = TRUE) {
  if (is.null(labels)) {
    return(list())
  }
  spans <- compact(lapply(labels[c("horizon", "purge", "embargo")], `[[`, "span"))
  settings <- lapply(spans, as_parsed)
  settings$embargo_from <- if (labels$follows_purge) "purge" else "test"
  if (with_times && !is.null(labels$start)) {
    places <- places_of(labels, seq_len(labels$n))
    settings$prediction_times <- start_times(labels, places)
    if (identical(spans$horizon$kind, "column")) {
      settings$horizon <- NULL
      settings$evaluation_times <- restore_times(
        cpp_gather(labels$horizon$ends, places),
        labels$type
      )
    }
  }
  settings
}

slice_settings <- function(settings, rows) {
  for (name in intersect(names(settings), row_settings)) {
    settings[[name]] <- settings[[name]][rows]
  }
  settings
}

with_inner_parts <- function(outer, call) {
  inner <- lapply(seq_along(outer$inner), function(i) {
    lapply(inner_parts(outer, i, call), function(part) {
      part$id <- paste(outer$id[[i]], part$id, sep = "/")
      part$keys <- NULL
      with_inner_parts(part, call)
    })
  })
  c(list(outer), unlist(unlist(inner, recursive = FALSE), recursive = FALSE))
}

# Inner folds number the rows of their outer training set. Those made elsewhere take its labels.
inner_parts <- function(outer, i, call) {
  rows <- cpp_fresh(outer$train[[i]])
  lapply(read_folds(outer$inner[[i]], call), function(part) {
    settings <- if (is.null(part$recipe$labels)) inherited_settings(outer) else outer$given
    judge_part(part, slice_settings(settings, rows), part$data, call)
  })
}

inherited_settings <- function(outer) {
  settings <- remembered_settings(outer$timeline$labels)
  settings$prediction_times <- settings$prediction_times %||% seq_len(outer$n)
  settings$groups <- outer$groups
  settings
}
