# What the user's data and column arguments hold.

row_count <- function(data, call) {
  n <- if (is.data.frame(data) || is.matrix(data) || inherits(data, "zoo")) NROW(data) else data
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
  value <- withCallingHandlers(
    rlang::eval_tidy(quosure, frame),
    error = function(error) {
      stop_input(
        "Cannot compute {.arg {arg}}.",
        i = if (!is.null(frame)) "Give a column, an expression of columns or a vector.",
        call = call,
        parent = error
      )
    }
  )
  if (is.null(value)) {
    check_not_mistyped(quosure, arg, call)
  }
  if (
    !rlang::is_string(value) || is.null(frame) || (nrow(frame) == 1 && !value %in% names(frame))
  ) {
    return(value)
  }
  if (!value %in% names(frame)) {
    stop_input("{.arg {arg}} names no column of the data: {describe(value)}.", call = call)
  }
  frame[[value]]
}

# `frame$typo` is NULL, which would pass for "no labels" and leak.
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

# The times that an xts, a zoo or a tsibble carries.
index_times <- function(data) {
  if (inherits(data, "tbl_ts")) {
    data[[tsibble::index_var(data)]]
  } else if (inherits(data, "zoo")) {
    if (inherits(data, "xts")) {
      loadNamespace("xts")
    }
    zoo::index(data)
  }
}

check_times_named <- function(data, call) {
  if (!is.data.frame(data)) {
    return(invisible())
  }
  is_time <- vapply(
    data,
    function(column) inherits(column, time_classes) || is_iso_text(column),
    NA
  )
  if (any(is_time)) {
    stop_input(
      "{.arg prediction_times} is missing, but the data has times in
       {.field {names(data)[is_time]}}.",
      i = "Name the column that says when each prediction is made.",
      i = "If the rows are in time order, give their numbers: {.code seq_len(nrow(data))}.",
      call = call
    )
  }
}

check_groups <- function(groups, n, call) {
  if (
    !is.atomic(groups) ||
      is.null(groups) ||
      is.complex(groups) ||
      is.raw(groups) ||
      !is.null(dim(groups))
  ) {
    stop_input(
      "{.arg groups} must be a vector of names or numbers, not {describe(groups)}.",
      call = call
    )
  }
  check_length(groups, n, "groups", call)
  if (anyNA(groups)) {
    stop_input(
      "{.arg groups} is missing in {in_rows(which(is.na(groups)))}.",
      i = "Drop those rows, or give each a group.",
      call = call
    )
  }
}

# Each row's group in time order, numbered by first appearance.
group_codes <- function(groups, labels) {
  if (is.null(groups)) {
    return(NULL)
  }
  order <- labels$order
  vctrs::vec_group_id(if (is.null(order)) groups else groups[order])
}
