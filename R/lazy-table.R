# Finds the time columns of a lazy table, and how its engine stores them.

# Saving an environment copies it, so a table that holds another one was read back from a file.
this_session <- new.env(parent = emptyenv())

# `start` and `end` are the names of the columns of prediction and evaluation times; `end` may be
# NULL. `series` is the names of columns, FALSE, or NULL if it was not given. The result is what the
# lazy-*.R files call `table`, and its `data` is the user's own object.
read_lazy_table <- function(data, start, end, series, call) {
  dialect <- lazy_dialect(data, call)
  check_repeatable(data, call)
  names <- c(prediction_times = start, evaluation_times = end)
  row <- dialect$describe(select_columns(data, names), call)
  read <- function(arg) {
    if (arg %in% names(names)) {
      read_lazy_column(names[[arg]], arg, row$values[[arg]], row$storage[[arg]], call)
    }
  }
  table <- list(
    data = data,
    dialect = dialect,
    start = read("prediction_times"),
    end = read("evaluation_times"),
    series = series,
    session = this_session
  )
  if (!is.null(end)) {
    check_comparable(table$start, table$end, call)
  }
  table
}

# `value` is one of the column's values once collected, and `storage` the engine's name of its type.
read_lazy_column <- function(name, arg, value, storage, call) {
  if (inherits(value, "integer64")) {
    value <- double()
  }
  if (storage == "timestamp_ntz") {
    stop_input(
      "{.arg {arg}} is a {.code TIMESTAMP_NTZ}, which names no instant in time.",
      i = "Convert {.field {name}} with {.fn dplyr::mutate} and {.code to_timestamp()}, which reads
           it in the session's time zone.",
      call = call
    )
  }
  is_time <- inherits(value, c("Date", "POSIXct")) || (is.numeric(value) && !is.object(value))
  if (!is_time || startsWith(storage, "date64")) {
    stop_input(
      "In a lazy table, {.arg {arg}} must be dates, timestamps or whole numbers.",
      x = "The column {.field {name}} holds {storage} values.",
      i = "Convert it with {.fn dplyr::mutate}, as in {.code as.Date(day)}.",
      call = call
    )
  }
  type <- read_times(value, arg, call)$type
  # DuckDB writes TIMESTAMP_MS and Arrow timestamp[ms]. All other timestamps hold microseconds.
  unit <- Find(
    function(unit) grepl(paste0("^timestamp[_[]", unit), storage, ignore.case = TRUE),
    names(units_per_second)
  )
  list(
    name = name,
    arg = arg,
    kind = type$kind,
    type = type,
    storage = storage,
    per_second = units_per_second[[unit %||% "us"]]
  )
}

check_comparable <- function(start, end, call) {
  check_same_kind(end, start$type, "evaluation_times", call)
  has_zone <- grepl("with time zone", c(start$storage, end$storage), ignore.case = TRUE)
  if (has_zone[[1]] != has_zone[[2]]) {
    stop_input(
      "Only one of {.arg prediction_times} and {.arg evaluation_times} is stored with a time zone.",
      i = "Cast one to the other's type with {.fn dplyr::mutate}.",
      call = call
    )
  }
}

check_connected <- function(table, call) {
  if (!identical(table[["session"]], this_session)) {
    stop_input(
      "These lazy folds were saved or sent to another process, which lost their connection.",
      i = "Connect to the table and split it again. The same call gives the same folds.",
      i = "To keep a fold's rows, {.fn dplyr::collect} its {.code $train} and {.code $test}.",
      call = call
    )
  }
}

describe_table <- function(table, timeline, n_rows) {
  names <- list(
    prediction_times = table$start$name,
    evaluation_times = table$end$name,
    series = if (is.character(table$series)) toString(table$series)
  )
  describe_settings(timeline, compact(names), n_rows)
}

# The name of the column that `request` gives for `arg`, bare or as a string, or NULL if it gives
# none. `series` may also be several columns, or FALSE.
column_name <- function(request, arg, data, call) {
  quosure <- request[[arg]]
  if (is.null(quosure)) {
    return(NULL)
  }
  names <- column_names(data)
  code <- rlang::quo_get_expr(quosure)
  is_computed <- rlang::is_call(code) &&
    !rlang::is_call(code, c("$", "[[", "c")) &&
    any(all.vars(code) %in% names)
  # In this mask, each column stands for its own name.
  mask <- as.list(rlang::set_names(names))
  name <- if (is_computed) NA else tryCatch(rlang::eval_tidy(quosure, mask), error = function(e) NA)
  if ((is.null(name) && rlang::is_symbol(code)) || (isFALSE(name) && arg == "series")) {
    return(name)
  }
  most <- if (arg == "series") length(names) else 1
  if (!is.character(name) || !length(name) %in% seq_len(most) || !all(name %in% names)) {
    stop_input(
      "{.arg {arg}} must name a column of a lazy table, not {.code {rlang::as_label(code)}}.",
      i = "Add it as a column first, with {.fn dplyr::mutate}.",
      call = call
    )
  }
  unname(name)
}

column_names <- function(data) if (inherits(data, "tbl_lazy")) colnames(data) else names(data)

end_name <- function(request, data, call) {
  end <- column_name(request, "evaluation_times", data, call)
  check_one_label_end(!is.null(end), request, call)
  end
}
