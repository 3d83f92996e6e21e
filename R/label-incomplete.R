# The error for a call that lacks arguments. It names all of them at once, and ends in a call to
# copy, made from the user's own call and the columns of their data.

missing_argument_help <- list(
  test_size = "{.arg test_size} is the length of the test set. {.arg test_start} may stand for it.",
  train = '{.arg train} is the length of each training window. Only {.code window = "expanding"}
           with {.arg n_splits} or {.arg test_start} can do without it.',
  test = '{.arg test} is the length of each test window: bars, a share, or a time such as
          {.code "1 month"}.',
  groups = "{.arg groups} says whose rows stay together, such as each patient's.",
  prediction_times = "{.arg prediction_times} says when each prediction is made.",
  label_end = "{.arg evaluation_times} says when each outcome is known, or {.arg horizon} how long
               that takes. Without one there is nothing to purge by. Write
               {.code {request$purge_arg} = 0} if each is known at its prediction time.",
  series = '{.arg series} says whose bars to count, since these times may be of several series, such
            as assets or patients. {.code series = FALSE} counts the bars of all rows together, and
            a duration such as {.code "5 days"} needs neither.'
)

# `lacking` names the splitter's own arguments that are missing. What the labels lack is found here.
stop_incomplete_call <- function(data, request, call, lacking = character()) {
  UseMethod("stop_incomplete_call")
}

#' @export
stop_incomplete_call.default <- function(data, request, call, lacking = character()) {
  examples <- list(test_size = 0.2, train = 0.5, test = 0.1, groups = quote(group))[lacking]
  # A fold brings its own labels.
  if (is.list(data) && !is.data.frame(data)) {
    stop_missing_arguments(examples, request, call)
  }
  columns <- read_columns(request, data, call)
  starts <- columns$starts
  if (is.null(starts) && is.data.frame(data)) {
    examples$prediction_times <- likely_times(data)
    times <- eval_column(rlang::quo(!!examples$prediction_times), data, "prediction_times", call)
    starts <- read_times(times, "prediction_times", call)
  }
  if (!is.null(starts)) {
    has_end <- !is.null(columns$ends) || !is.null(request$horizon)
    if (!has_end && is.null(request$purge)) {
      examples <- c(examples, likely_label_end(data, starts, takes_argument(call, "censor")))
    }
    count <- if (is.null(columns$ends)) request$horizon %||% request$purge
    is_counting <- is_count(count) || is.numeric(examples[["horizon"]])
    if (is_counting && is.null(columns$series) && !are_one_series(starts, call)) {
      examples$series <- likely_series(data, starts)
    }
  }
  if (is.data.frame(data) && takes_argument(call, "time_blocks")) {
    examples <- likely_groups(examples, data, columns$groups, starts, call)
  }
  stop_missing_arguments(examples, request, call)
}

# Asks for `series` alone, where everything else is known. `data` may be NULL.
stop_unknown_series <- function(data, timeline, request, call) {
  starts <- if (is.data.frame(data)) given_times(timeline$labels)$starts
  stop_missing_arguments(list(series = likely_series(data, starts)), request, call)
}

# `examples` has the code of a value for each argument to add to the user's call.
stop_missing_arguments <- function(examples, request, call) {
  kinds <- sub("^(evaluation_times|horizon)$", "label_end", names(examples))
  kinds <- intersect(kinds, names(missing_argument_help))
  message <- cli::format_message(c(
    "This call needs {sub('label_end', 'evaluation_times` or `horizon', sprintf('`%s`', kinds))}.",
    rlang::set_names(unlist(missing_argument_help[kinds]), rep("i", length(kinds))),
    i = if (identical(examples[["prediction_times"]], quote(.row))) {
      "No column seems to hold them. {.code .row} says that the rows are in time order."
    },
    ">" = if (is.null(examples[["horizon"]])) {
      "Check that this says what you mean, and run it:"
    } else {
      "Put your own outcome's horizon in this, since one that is too short leaks, and run it:"
    }
  ))
  # cli would wrap the code in the middle of a string, so it is added after the formatting.
  message <- paste0(message, "\n  ", completed_call(call, examples))
  rlang::abort(message, input_class, call = call, use_cli_format = FALSE)
}

# The user's call with more arguments, as text.
completed_call <- function(call, examples) {
  code <- rlang::frame_call(call)
  if (!is.language(code[[1]])) {
    code[[1]] <- quote(splitter)
  }
  # do.call() puts whole data sets into a call.
  is_data <- function(x) !is.language(x) && length(x) > 1 || is.data.frame(x)
  code[which(vapply(as.list(code), is_data, NA))] <- list(quote(data))
  code <- rlang::call_modify(code, !!!examples)
  paste(trimws(deparse(code, width.cutoff = 500L)), collapse = " ")
}

holds_times <- function(column) {
  inherits(column, setdiff(time_classes, "difftime")) || is_iso_text(column)
}

# A frame's columns of dates and date-times, as `read_times()` gives them.
time_columns <- function(data) {
  read <- function(column) {
    tryCatch(read_times(column, "", NULL), purgefold_error = function(error) NULL)
  }
  compact(lapply(Filter(holds_times, as.list(data)), read))
}

# The first column of times that is not a date of birth, or else of numbers named like times.
likely_times <- function(data) {
  dated <- grep("birth|dob", names(time_columns(data)), TRUE, value = TRUE, invert = TRUE)
  numbers <- names(Filter(is_plain_number, as.list(data)))
  named <- grep("^(t|time|date|day|week|month|year|period)$", numbers, TRUE, value = TRUE)
  rlang::sym(c(dated, named, ".row")[[1]])
}

# The latest column of times that are never before the `starts`, since an end that is too late
# cannot leak. Without one, a horizon in a unit that fits the times.
likely_label_end <- function(data, starts, can_censor = FALSE) {
  mean_length <- function(times) {
    lengths <- if (times$type$kind == starts$type$kind) {
      time_between(bare(starts$values), bare(times$values), starts$type)
    }
    if (isTRUE(all(lengths >= 0) && any(lengths > 0))) mean(lengths)
  }
  lengths <- if (is.data.frame(data)) unlist(lapply(time_columns(data), mean_length))
  ends <- names(which.max(lengths))
  if (length(ends) > 0) {
    followed <- survival_columns(data)
    return(compact(list(
      evaluation_times = rlang::sym(ends[[1]]),
      censor = if (length(followed) > 0 && can_censor) rlang::sym(followed[[1]])
    )))
  }
  list(horizon = switch(starts$type$kind, date = "5 days", datetime = "1 hour", 1))
}

are_one_series <- function(starts, call) {
  is_one_series(build_timeline(length(starts$values), starts, call = call))
}

id_columns <- function(data) {
  is_id <- function(x) (is.character(x) || is.factor(x) || is.integer(x)) && !holds_times(x)
  Filter(function(x) is_id(x) && !anyNA(x) && anyDuplicated(x) > 0, as.list(data))
}

# The first column, or the first few together, in which no series has a time twice. FALSE if there
# is none.
likely_series <- function(data, starts) {
  ids <- if (is.data.frame(data)) id_columns(data)
  is_key <- function(names) {
    !vctrs::vec_duplicate_any(vctrs::new_data_frame(c(list(bare(starts$values)), ids[names])))
  }
  tried <- c(as.list(names(ids)), lapply(seq_along(ids), function(k) names(ids)[seq_len(k)]))
  key <- rlang::syms(Find(is_key, tried))
  if (length(key) > 1) rlang::call2("c", !!!key) else c(key, FALSE)[[1]]
}

# Grouped folds also need no more folds than groups, and blocks of time if the groups live at once.
likely_groups <- function(examples, data, groups, starts, call) {
  if (is.null(groups) && length(id_columns(data)) > 0) {
    examples$groups <- rlang::sym(names(id_columns(data))[[1]])
    groups <- id_columns(data)[[1]]
  }
  if (length(groups) != nrow(data)) {
    return(examples)
  }
  times <- vctrs::vec_rank(bare(starts$values))
  is_early <- times <= stats::median(times)
  n_groups <- vctrs::vec_unique_count(groups)
  if (n_groups < call$n_splits) {
    examples$n_splits <- as.double(max(n_groups, 2))
  }
  if (call$time_blocks == 1 && mean(groups[is_early] %in% groups[!is_early]) > 0.5) {
    examples$time_blocks <- 3
  }
  examples
}

# For functions that need a frame's times, but no label end.
stop_unnamed_times <- function(data, call) {
  stop_missing_arguments(list(prediction_times = likely_times(data)), new_request(), call)
}

takes_argument <- function(call, arg) arg %in% rlang::fn_fmls_names(rlang::frame_fn(call))
