# What the user's data and column arguments hold.

row_count <- function(data, call) {
  n <- if (is.data.frame(data) || is.matrix(data) || inherits(data, c("zoo", "ts"))) {
    NROW(data)
  } else {
    data
  }
  if (!is_number(n) || n != trunc(n)) {
    stop_input(
      "{.arg data} must be a data frame, a matrix, an xts or a row count, not {describe(data)}.",
      i = if (is.atomic(data) && length(data) > 1) "For a vector, give its {.fn length}.",
      call = call
    )
  }
  if (n < 1 || n > max_rows) {
    stop_input(
      "{.arg data} must have from 1 to {big_number(max_rows)} rows, not {big_number(n)}.",
      call = call
    )
  }
  as.integer(n)
}

# A column given bare, as a string, as an expression of columns or as a vector.
eval_column <- function(quosure, data, arg, call) {
  if (is.null(quosure) || rlang::quo_is_null(quosure) || rlang::quo_is_missing(quosure)) {
    return(NULL)
  }
  frame <- if (is.data.frame(data)) data
  if (".row" %in% all.vars(quosure) && !".row" %in% names(frame) && !is.null(data)) {
    frame <- c(frame, list(.row = seq_len(row_count(data, call))))
  }
  value <- withCallingHandlers(
    rlang::eval_tidy(quosure, frame),
    error = function(error) {
      stop_input(
        "Cannot compute {.arg {arg}}.",
        i = if (is.data.frame(data)) "Give a column, an expression of columns or a vector.",
        call = call,
        parent = error
      )
    }
  )
  if (is.null(value)) {
    check_not_mistyped(quosure, arg, call)
  }
  if (!is.data.frame(data) || !rlang::is_string(value)) {
    return(value)
  }
  if (value %in% names(data)) {
    return(data[[value]])
  }
  if (value == ".row") {
    return(seq_len(nrow(data)))
  }
  if (nrow(data) != 1) {
    stop_input("{.arg {arg}} names no column of the data: {describe(value)}.", call = call)
  }
  value
}

# A mistyped `frame$typo` is NULL, which would pass for an argument left out, and leak.
check_not_mistyped <- function(quosure, arg, call) {
  code <- rlang::quo_get_expr(quosure)
  if (
    rlang::is_call(code, c("$", "[[")) &&
      is.data.frame(rlang::eval_tidy(code[[2]], env = rlang::quo_get_env(quosure)))
  ) {
    stop_input(
      "{.arg {arg}} is {.code {rlang::as_label(code)}}, and there is no such column.",
      call = call
    )
  }
}

# The times that an xts, a zoo, a ts or a tsibble carries.
index_times <- function(data) {
  if (inherits(data, "tbl_ts")) {
    data[[tsibble::index_var(data)]]
  } else if (inherits(data, "zoo")) {
    if (inherits(data, "xts")) {
      loadNamespace("xts")
    }
    zoo::index(data)
  } else if (inherits(data, "ts")) {
    times <- as.double(stats::time(data))
    switch(
      as.character(stats::frequency(data)),
      `12` = structure(times, class = "yearmon"),
      `4` = structure(times, class = "yearqtr"),
      times
    )
  }
}

# The series that such data carries: a tsibble's key, or FALSE for one.
index_series <- function(data) {
  if (inherits(data, "tbl_ts")) {
    keys <- unname(.subset(data, tsibble::key_vars(data)))
    if (length(keys) > 1) {
      combine_ids(rlang::set_names(keys, seq_along(keys)))
    } else {
      c(keys, FALSE)[[1]]
    }
  } else if (inherits(data, c("zoo", "ts"))) {
    FALSE
  }
}

check_index_order <- function(data, call) {
  if (is.unsorted(vctrs::vec_rank(index_times(data)))) {
    stop_input(
      "{.arg prediction_times} is {.code .row}, but the index shows that the rows are not in time
       order.",
      i = "Leave it out, to use the index.",
      call = call
    )
  }
}

# The values of a request's columns, in the user's order. `starts` and `ends` come from
# `read_times()`. `sources` has a `new_source()` for each argument that was given.
new_columns <- function(
  starts = NULL,
  ends = NULL,
  series = NULL,
  groups = NULL,
  sources = list()
) {
  list(starts = starts, ends = ends, series = series, groups = groups, sources = sources)
}

# Evaluates a request's columns in `data`. With `uses_index`, an xts, zoo, ts or tsibble supplies
# the times and the series that the request leaves out.
read_columns <- function(request, data, call, uses_index = TRUE) {
  values <- list()
  sources <- list()
  for (arg in c("prediction_times", "evaluation_times", "series", "groups")) {
    several <- if (arg %in% c("series", "groups")) named_columns(request[[arg]], data)
    if (length(several) > 1) {
      values[[arg]] <- combine_ids(.subset(data, several))
      sources[[arg]] <- new_source(toString(several), reads = several)
      next
    }
    value <- eval_column(request[[arg]], data, arg, call)
    if (!is.null(value)) {
      values[[arg]] <- value
      sources[[arg]] <- source_of(request[[arg]], value, data)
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
  check_one_label_end(!is.null(ends), request, call)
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

# The columns of a frame that an argument lists: as `c(a, b)`, as `c("a", "b")`, or as a variable
# that holds their names. NULL if it is anything else.
named_columns <- function(quosure, data) {
  if (is.null(quosure) || rlang::quo_is_missing(quosure) || !is.data.frame(data)) {
    return(NULL)
  }
  code <- rlang::quo_get_expr(quosure)
  is_name <- function(x) is.symbol(x) || rlang::is_string(x)
  names <- if (rlang::is_call(code, "c") && all(vapply(as.list(code), is_name, NA))) {
    names_in(code)
  } else if (is.symbol(code) && !as.character(code) %in% names(data)) {
    get0(as.character(code), rlang::quo_get_env(quosure))
  } else {
    code
  }
  is_listed <- is.character(names) && length(names) <= ncol(data) && all(names %in% names(data))
  if (is_listed) unname(names)
}

survival_columns <- function(data) names(Filter(function(x) inherits(x, "Surv"), as.list(data)))
