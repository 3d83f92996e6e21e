# A lazy table and its time columns.
#
# data        the user's table
# dialect     see `lazy_dialect()`
# start, end  see `new_lazy_column()`; `end` is NULL without evaluation times
# series      the name of a column, FALSE, or NULL if it was not given
new_lazy_source <- function(data, dialect, start, end = NULL, series = NULL) {
  list(data = data, dialect = dialect, start = start, end = end, series = series)
}

# `type` is that of the times once collected. `storage` and `stored_zone` are the engine's own.
new_lazy_column <- function(name, arg, type, storage = "", stored_zone = "") {
  list(
    name = name,
    arg = arg,
    kind = type$kind,
    type = type,
    storage = storage,
    stored_zone = stored_zone
  )
}

key_times <- function(keys, type) if (type$kind == "datetime") keys / 1e6 else keys

time_keys <- function(times, type) if (type$kind == "datetime") round(times * 1e6) else times

read_source <- function(data, request, call) {
  check_repeatable(data, call)
  dialect <- lazy_dialect(data, call)
  start <- column_name(request$prediction_times, data, "prediction_times", call)
  if (is.null(start)) {
    stop_input(
      "{.arg prediction_times} is missing, and the rows of a lazy table have no order.",
      i = "Name the column that says when each prediction is made.",
      call = call
    )
  }
  series <- column_name(request$series, data, "series", call)
  named_source(data, dialect, start, end_name(request, data, call), series, call)
}

end_name <- function(request, data, call) {
  end <- column_name(request$evaluation_times, data, "evaluation_times", call)
  if (!is.null(end) && !is.null(request$horizon)) {
    stop_input("Give {.arg evaluation_times} or {.arg horizon}, not both.", call = call)
  }
  end
}

# `start` and `end` are the names of columns.
named_source <- function(data, dialect, start, end, series, call) {
  names <- c(prediction_times = start, evaluation_times = end)
  times <- select_columns(data, names)
  # sparklyr loses the class of an empty column, and duckdb warns of the nanoseconds that it drops.
  row <- suppressWarnings(fetch(utils::head(times, 1), call))
  columns <- lapply(names(names), function(arg) {
    read_lazy_column(times, dialect, names[[arg]], arg, row[[arg]], call)
  })
  if (is.null(end)) {
    return(new_lazy_source(data, dialect, columns[[1]], series = series))
  }
  check_same_kind(columns[[2]], columns[[1]]$type, "evaluation_times", call)
  if (has_stored_zone(columns[[1]]) != has_stored_zone(columns[[2]])) {
    stop_input(
      "Only one of {.arg prediction_times} and {.arg evaluation_times} is stored with a time zone.",
      i = "Cast one to the other's type with {.fn dplyr::mutate}.",
      call = call
    )
  }
  new_lazy_source(data, dialect, columns[[1]], columns[[2]], series)
}

describe_source <- function(source, timeline, n_rows) {
  names <- list(
    prediction_times = source$start$name,
    evaluation_times = source$end$name,
    series = if (is.character(source$series)) source$series
  )
  describe_settings(timeline, compact(names), n_rows)
}

# dbplyr puts a later filter before the LIMIT, and a reader is spent after one scan.
check_repeatable <- function(data, call) {
  is_spent <- inherits(data, "arrow_dplyr_query") && inherits(data$.data, "RecordBatchReader")
  is_limited <- inherits(data, "tbl_lazy") && !is.null(data$lazy_query$limit)
  if (is_spent || is_limited) {
    stop_input(
      "{.arg data} is a stream or the {.fn head} of a table, so it cannot be read twice alike.",
      i = "Store its rows first, with {.fn dplyr::compute}.",
      call = call
    )
  }
}

is_given <- function(quosure) {
  !is.null(quosure) && !rlang::quo_is_null(quosure) && !rlang::quo_is_missing(quosure)
}

# A column given bare or as a string. In the mask, each column stands for its own name.
column_name <- function(quosure, data, arg, call) {
  if (!is_given(quosure)) {
    return(NULL)
  }
  names <- if (inherits(data, "tbl_lazy")) colnames(data) else names(data)
  code <- rlang::quo_get_expr(quosure)
  is_computed <- rlang::is_call(code) &&
    !rlang::is_call(code, c("$", "[[")) &&
    any(all.vars(code) %in% names)
  name <- if (is_computed) {
    NA
  } else {
    tryCatch(rlang::eval_tidy(quosure, as.list(rlang::set_names(names))), error = function(error) {
      NA
    })
  }
  if ((is.null(name) && rlang::is_symbol(code)) || (isFALSE(name) && arg == "series")) {
    return(name)
  }
  if (!rlang::is_string(name, names)) {
    stop_input(
      "{.arg {arg}} must name a column of a lazy table, not {.code {rlang::as_label(code)}}.",
      i = "Add it as a column first, with {.fn dplyr::mutate}.",
      call = call
    )
  }
  name
}

# The named columns alone, under new names, without the table's grouping.
select_columns <- function(data, names) {
  data <- dplyr::ungroup(data)
  if (inherits(data, "arrow_dplyr_query")) {
    # Arrow would sort a summary by columns that it has lost, and has no verb to forget an order.
    data[c("arrange_vars", "arrange_desc")] <- list(list(), logical())
  }
  dplyr::select(data, dplyr::all_of(names))
}

# Every query goes through here.
fetch <- function(query, call) {
  rlang::try_fetch(
    as.data.frame(dplyr::collect(query)),
    # The order of the user's table is nothing to a summary.
    warning = function(warning) {
      if (startsWith(conditionMessage(warning), "ORDER BY is ignored")) {
        rlang::cnd_muffle(warning)
      }
      rlang::zap()
    },
    error = function(error) {
      stop_input("Cannot read the lazy table.", call = call, parent = error)
    }
  )
}

# `times` has the column under the name `arg`, and `values` is some of it.
read_lazy_column <- function(times, dialect, name, arg, values, call) {
  if (inherits(values, "integer64")) {
    values <- double()
  }
  stored <- if (!inherits(times, "tbl_lazy")) arrow::infer_schema(times)[[arg]]$type
  is_time <- inherits(values, c("Date", "POSIXct")) || (is.numeric(values) && !is.object(values))
  if (!is_time || inherits(stored, "Date64")) {
    stop_input(
      "In a lazy table, {.arg {arg}} must be dates, timestamps or whole numbers.",
      x = "The column {.field {name}} holds {stored$name %||% class(values)[[1]]} values.",
      i = "Convert it with {.fn dplyr::mutate}, as in {.code as.Date(day)}.",
      call = call
    )
  }
  column <- new_lazy_column(name, arg, read_times(values, arg, call)$type)
  if (column$kind != "datetime") {
    return(column)
  }
  if (!is.null(stored)) {
    column$stored_zone <- stored$timezone()
  }
  if (!is.null(dialect$storage)) {
    column$storage <- timestamp_storage(times, dialect, column, call)
  }
  column
}

# A connection may read stored times as wall-clock times of another zone. R and the database would
# then disagree on every instant.
timestamp_storage <- function(times, dialect, column, call) {
  time <- as.name(column$arg)
  key <- dialect$key(time, column)
  row <- times |>
    dplyr::filter(!!bquote(abs(.(key)) < .(most_key))) |>
    utils::head(1) |>
    dplyr::mutate(key = !!key, storage = !!dialect$storage(time))
  row <- suppressWarnings(fetch(row, call))
  if (any(abs(as.double(row[[column$arg]]) - row$key / 1e6) > 1)) {
    stop_input(
      "The connection shifts {.arg {column$arg}} to another time zone as it reads them.",
      i = "Store them with their time zone, or connect with the driver's default zone, UTC.",
      call = call
    )
  }
  c(row$storage, "")[[1]]
}
