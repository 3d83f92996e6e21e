# A benchmark's returns, matched to the periods of a strategy.

# A value for each row of `values`, which has a column for each model of the user's `x`. The rows'
# `times` may be NULL.
benchmark_series <- function(benchmark, values, times, x, call) {
  n <- nrow(values)
  if (is_number(benchmark)) {
    if (benchmark %in% seq_len(ncol(values))) {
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
