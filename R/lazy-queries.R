# The parts from which queries on a lazy table are built, in any engine, and how they are run.

# Every query goes through here. Two warnings do not apply to ours: the order of the user's table is
# nothing to a summary, and nanoseconds are meant to be rounded.
fetch <- function(query, call) {
  rlang::try_fetch(
    as.data.frame(dplyr::collect(query)),
    warning = function(warning) {
      if (grepl("^(ORDER BY is ignored|Coercing nanoseconds)", conditionMessage(warning))) {
        rlang::cnd_muffle(warning)
      }
      rlang::zap()
    },
    error = function(error) {
      stop_input("Cannot read the lazy table.", call = call, parent = error)
    }
  )
}

first_rows <- function(query, n, call) {
  rows <- fetch(utils::head(query, n), call)
  # sparklyr can read an empty result as one row in which everything is missing.
  if (nrow(rows) == 0 || (inherits(query, "tbl_spark") && all(is.na(rows)))) {
    stop_input("{.arg data} has no rows.", call = call)
  }
  rows
}

# The rows from which to suggest arguments that a call lacks. There are enough to reach a second
# series in a daily panel that is sorted by series.
example_rows <- function(data, call) {
  check_repeatable(data, call)
  first_rows(forget_arrow_order(dplyr::ungroup(data)), 1e4, call)
}

# A stream is spent after one scan. dbplyr puts a filter before the LIMIT of a head(), so a fold
# would take other rows; the SQL of a trial filter shows whether it would here.
check_repeatable <- function(data, call) {
  is_limited <- inherits(data, "tbl_lazy") &&
    grepl("LIMIT [0-9]+\\s*$", suppressWarnings(dbplyr::sql_render(dplyr::filter(data, TRUE))))
  if (is_limited || is_arrow_stream(data)) {
    stop_input(
      "{.arg data} is a stream or the {.fn head} of a table, so it cannot be read twice alike.",
      i = "Store its rows first, with {.fn dplyr::compute}.",
      call = call
    )
  }
}

# The named columns alone, under new names, without the table's grouping.
select_columns <- function(data, names) {
  selected <- dplyr::select(forget_arrow_order(dplyr::ungroup(data)), dplyr::all_of(names))
  # Arrow remembers the old names until a query is collapsed, and would mistake a column that was
  # called `first` for a summary of that name.
  if (inherits(data, "tbl_lazy")) selected else dplyr::collapse(selected)
}

# Queries call the prediction time `t0` and the evaluation time `t1`.
select_times <- function(table) {
  select_columns(table$data, c(t0 = table$start$name, t1 = table$end$name))
}

start_key <- function(table) table$dialect$key(quote(t0), table$start)

count_where <- function(condition) bquote(sum(as.integer(.(condition)), na.rm = TRUE))

# The conditions are joined in a balanced tree, since parsers limit the depth of an expression.
any_of_conditions <- function(conditions) {
  if (length(conditions) <= 1) {
    return(if (length(conditions) == 1) call("(", conditions[[1]]))
  }
  half <- seq_len(length(conditions) %/% 2)
  call("|", any_of_conditions(conditions[half]), any_of_conditions(conditions[-half]))
}

# The next two functions are the only ones that touch a query's private fields, because Arrow has no
# public way to do either. test-lazy-table.R fails with the field's name if Arrow changes one.

is_arrow_stream <- function(data) {
  while (inherits(data, "arrow_dplyr_query")) {
    data <- data$.data
  }
  inherits(data, "RecordBatchReader")
}

# Arrow would sort a summary by columns that the summary has lost.
forget_arrow_order <- function(data) {
  if (inherits(data, "arrow_dplyr_query")) {
    data[c("arrange_vars", "arrange_desc")] <- list(list(), logical())
  }
  data
}
