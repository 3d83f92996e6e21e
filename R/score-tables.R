# Scored rows from values that are losses or gains already: a table, or the returns of paths.

# The columns `time` and `series` of a data frame, and those that `by` uses, are not models.
score_losses <- function(x, by, metric, better, benchmark, horizon, call) {
  if (!is.null(metric)) {
    stop_input(
      "{.arg metric} is for predictions and for {.fn path_returns}, and {.arg x} is neither.",
      i = "A table holds each bar's loss or gain already, and its means are compared.",
      i = "For a table of forecasts, use {.fn as_predictions}.",
      call = call
    )
  }
  is_frame <- is.data.frame(x)
  values <- if (is_frame) loss_columns(x, by, call) else x
  values <- read_returns(values, "x", call, unusable = "Leave those rows out for every model.")
  if (is.null(better)) {
    stop_input(
      "{.arg better} must say whether {.val lower} or {.val higher} values of {.arg x} are better.",
      i = "Losses are better lower, and returns higher.",
      call = call
    )
  }
  times <- if (is_frame) {
    x[["time"]]
  } else if (inherits(x, "zoo")) {
    index_times(x)
  }
  rows <- table_rows(nrow(values), times, horizon, call)
  if (is_frame && !is.null(x[["series"]])) {
    check_series_times(x, call)
    rows$series <- x[["series"]]
  }
  models <- strategy_names(values)
  column <- benchmark_column(benchmark, models, call)
  if (is_series(benchmark)) {
    values <- cbind(values, benchmark_series(benchmark, values, times, x, call))
  }
  row_of <- seq_len(nrow(rows))
  if (is.unsorted(rows$bar) || !is.null(rows[["series"]])) {
    sorted <- vctrs::vec_order(rows)
    row_of[sorted] <- seq_along(sorted)
    rows <- vctrs::vec_slice(rows, sorted)
    values <- values[sorted, , drop = FALSE]
  }
  new_scored(
    models,
    column,
    new_measure("mean", better == "lower"),
    rows,
    weigh = function(at) equal_bar_weights(rows$bar[at]),
    score = function(at, weights, units) unit_means(matrix_rows(values, at), weights, units),
    data = if (is_frame) x else vctrs::new_data_frame(compact(list(time = times)), nrow(rows)),
    row_of = row_of,
    unit = "bar",
    call = call
  )
}

loss_columns <- function(x, by, call) {
  code <- rlang::quo_get_expr(by)
  columns <- .subset(x, !names(x) %in% c("time", "series", names_in(code)))
  is_matrix <- vapply(columns, function(column) !is.null(dim(column)), NA)
  if (any(is_matrix)) {
    stop_matrix_column(names(columns)[is_matrix][[1]], call)
  }
  is_loss <- vapply(columns, is_plain_number, NA)
  if (!all(is_loss)) {
    stop_input(
      "Each column of {.arg x} must be a model's losses or gains, and
       {.field {names(columns)[!is_loss]}} {?is/are} not numeric.",
      i = "Name the column of times {.field time}, and that of series {.field series}.",
      i = "For a long table of forecasts, use {.fn as_predictions}.",
      call = call
    )
  }
  vctrs::new_data_frame(columns, nrow(x))
}

stop_matrix_column <- function(name, call) {
  stop_input(
    "{.field {name}} is a matrix or a table, not a plain column.",
    i = "Take one column of it, as with {.code [, 1]}, or give each its own name.",
    call = call
  )
}

check_series_times <- function(x, call) {
  check_groups(x[["series"]], nrow(x), call, "series")
  if (is.null(x[["time"]])) {
    stop_input(
      "{.arg x} has a column {.field series}, so it needs a column {.field time} too.",
      i = "The losses of several series at one time are not separate evidence.",
      call = call
    )
  }
}

table_rows <- function(n, times, horizon, call) {
  if (is.null(times) && is.null(horizon)) {
    return(vctrs::new_data_frame(list(bar = seq_len(n), reach = seq_len(n))))
  }
  if (anyNA(times)) {
    stop_input("{.arg x} has no {.field time} in {in_rows(which(is.na(times)))}.", call = call)
  }
  starts <- if (!is.null(times)) read_times(times, "time", call)
  row_bars(build_timeline(n, starts, call = call), horizon, call)
}

matrix_rows <- function(values, at) {
  if (length(at) == nrow(values)) values else values[at, , drop = FALSE]
}

# Each unit's part in the weighted means of the columns of `values`.
unit_means <- function(values, weights, units) {
  if (units$count == nrow(values)) {
    return(list(parts = values * weights, weights = weights))
  }
  add_up <- function(column) group_sums(column, weights, units$index, units$count)
  parts <- vapply(seq_len(ncol(values)), function(j) add_up(values[, j]), double(units$count))
  list(parts = matrix(parts, units$count), weights = add_up(rep(1, nrow(values))))
}

# Paths replay one history, so each period's part is its mean over the paths.
score_returns <- function(x, metric, benchmark, horizon, call) {
  metric <- match_choice(metric %||% "mean", c("mean", "sharpe"), "metric", call)
  tables <- return_tables(x, call, "x")
  times <- tables[[1]]$time
  if (!all(vapply(tables, function(table) identical(table$time, times), NA))) {
    stop_input(
      "The paths of {.arg x} must cover the same periods.",
      i = "Filter by {.field time}, so that every path loses the same ones.",
      call = call
    )
  }
  models <- colnames(tables[[1]]$returns)
  series <- if (is_series(benchmark)) {
    benchmark_series(benchmark, tables[[1]]$returns, times, x, call)
  }
  if (!warn_if_not_returns(tables[[1]]$returns, "x") && !is.null(series)) {
    warn_if_not_returns(matrix(series), "benchmark")
  }
  paths <- lapply(tables, function(table) cbind(read_returns(table$returns, "x", call), series))
  terms <- if (metric == "sharpe") sharpe_terms else settle_zeros
  new_scored(
    models,
    benchmark_column(benchmark, models, call),
    new_measure(if (metric == "sharpe") "Sharpe ratio" else "mean return", FALSE),
    table_rows(length(times), times, horizon, call),
    weigh = function(at) rep(1, length(at)),
    score = function(at, weights, units) {
      add_path <- function(total, returns) total + terms(matrix_rows(returns, at))
      unit_means(Reduce(add_path, paths, 0) / length(paths), weights, units)
    },
    data = x,
    row_of = vctrs::vec_match(x$time, times),
    unit = "period",
    call = call
  )
}

# A return within rounding error of 0 is 0, so that models which differ only by rounding are tied.
settle_zeros <- function(returns) replace(returns, abs(returns) < 16 * .Machine$double.eps, 0)

# Each ratio plus each period's influence on it. A constant series scores 0.
sharpe_terms <- function(returns) {
  n <- nrow(returns)
  sharpe <- rep(return_moments(returns)$sharpe, each = n)
  z <- scale(returns) * sqrt(n / (n - 1))
  replace(sharpe + z - sharpe / 2 * (z^2 - 1), is.na(sharpe), 0)
}
