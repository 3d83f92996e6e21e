# Contests between series: the columns of a matrix, or the models of `path_returns()`.

matrix_contest <- function(x, metric, better, benchmark, call) {
  if (!is.null(metric)) {
    stop_input(
      "{.arg metric} is for predictions and for {.fn path_returns}, and {.arg x} is neither.",
      i = "A matrix holds each bar's loss or gain already, and its means are compared.",
      call = call
    )
  }
  values <- read_returns(x, "x", call, unusable = "Leave those rows out for every model.")
  if (is.null(better)) {
    stop_input(
      "{.arg better} must say whether {.val lower} or {.val higher} values of {.arg x} are better.",
      i = "Losses are better lower, and returns higher.",
      call = call
    )
  }
  check_contest_size(nrow(values), "bar", ncol(values), call)
  models <- column_models(values)
  column <- benchmark_column(benchmark, models, call)
  if (is_series(benchmark)) {
    times <- if (inherits(x, "zoo")) index_times(x)
    values <- cbind(values, benchmark_series(benchmark, nrow(values), times, length(models), call))
  }
  measure <- new_measure("mean", better == "lower")
  new_contest(list(even_scores(values, "bar")), measure, models, column)
}

column_models <- function(values) {
  models <- colnames(values) %||% character(ncol(values))
  is_unnamed <- is.na(models) | !nzchar(models)
  models[is_unnamed] <- paste0("model", which(is_unnamed))
  make.unique(models)
}

# Paths replay one history, so each period's part is its mean over the paths.
returns_contest <- function(x, metric, benchmark, call) {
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
  check_contest_size(length(times), "period", length(models), call)
  column <- benchmark_column(benchmark, models, call)
  series <- if (is_series(benchmark)) {
    benchmark_series(benchmark, length(times), times, length(models), call)
  }
  if (!warn_if_not_returns(tables[[1]]$returns, "x") && !is.null(series)) {
    warn_if_not_returns(matrix(series), "benchmark")
  }
  total <- 0
  for (table in tables) {
    returns <- cbind(read_returns(table$returns, "x", call), series)
    total <- total + if (metric == "sharpe") sharpe_terms(returns) else settle_zeros(returns)
  }
  measure <- new_measure(if (metric == "sharpe") "Sharpe ratio" else "mean return", FALSE)
  new_contest(list(even_scores(total / length(tables), "period")), measure, models, column)
}

settle_zeros <- function(returns) replace(returns, abs(returns) < 16 * .Machine$double.eps, 0)

# Each ratio plus each period's influence on it. A constant series scores 0.
sharpe_terms <- function(returns) {
  n <- nrow(returns)
  sharpe <- rep(return_moments(returns)$sharpe, each = n)
  z <- scale(returns) * sqrt(n / (n - 1))
  replace(sharpe + z - sharpe / 2 * (z^2 - 1), is.na(sharpe), 0)
}

# A value for each of `n` bars, whose `times` may be known.
benchmark_series <- function(benchmark, n, times, n_models, call) {
  if (is_number(benchmark)) {
    if (benchmark %in% seq_len(n_models)) {
      stop_input(
        "{.arg benchmark} could be the number of a model, or the value {benchmark} on every bar.",
        i = "Give the model's name, or {.code rep({benchmark}, {n})}.",
        call = call
      )
    }
    benchmark <- rep(benchmark, n)
  }
  if (is.data.frame(benchmark) && all(c("time", "return") %in% names(benchmark))) {
    values <- read_benchmark(benchmark[["return"]], call)
    if (!is.null(times)) values <- at_times(values, benchmark$time, benchmark, times, call)
  } else {
    values <- read_benchmark(benchmark, call)
    if (inherits(benchmark, "zoo") && !is.null(times)) {
      values <- at_times(values, index_times(benchmark), NULL, times, call)
    }
  }
  if (length(values) != n) {
    stop_input(
      "{.arg benchmark} must have a value for each of the {count_of(n, 'bar')} of {.arg x}, not
       {length(values)}.",
      i = "Give them in time order, or with their times as an xts or a frame of {.field time} and
           {.field return}.",
      call = call
    )
  }
  values
}

read_benchmark <- function(benchmark, call) {
  values <- read_returns(benchmark, "benchmark", call)
  if (ncol(values) > 1) {
    stop_input("{.arg benchmark} must be one series, not {ncol(values)}.", call = call)
  }
  values[, 1]
}

# The `values` at `times`. Those of one time are averaged if they are the paths of a `frame`.
at_times <- function(values, own, frame, times, call) {
  groups <- rlang::try_fetch(
    vctrs::vec_group_loc(vctrs::vec_cast(own, vctrs::vec_ptype2(own, times))),
    vctrs_error = function(error) {
      stop_input(
        "The times of {.arg benchmark} must be like those of {.arg x}.",
        call = call,
        parent = error
      )
    }
  )
  found <- vctrs::vec_match(times, groups$key)
  if (anyNA(found)) {
    stop_input(
      "{.arg benchmark} has no value at {count_of(sum(is.na(found)), 'time')} of {.arg x}:
       {first_few(format_time(times[is.na(found)]))}.",
      i = "Times must match exactly, and a period's time is its first bar. A plain vector with a
           value for each, in time order, needs no times.",
      call = call
    )
  }
  within <- sum(groups$key >= min(times) & groups$key <= max(times), na.rm = TRUE)
  n_paths <- max(length(unique(frame[["path"]])), 1)
  if (any(lengths(groups$loc) > n_paths) || within > 1.5 * length(times)) {
    stop_input(
      "{.arg benchmark} has several values in one period of {.arg x}.",
      i = "Give one series, over the same periods.",
      call = call
    )
  }
  vapply(groups$loc[found], function(lines) mean(values[lines]), 1)
}
