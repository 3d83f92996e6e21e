# A benchmark's returns, matched to the periods of a strategy.

# A value for each row of `values`, which has a column for each model of the user's `x`. The rows'
# `times` may be NULL, and in a table of losses tied or in any order.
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
  given <- read_benchmark(benchmark, call)
  if (!is.null(given$times) && !is.null(times)) {
    # The columns of a plain matrix may be losses, which do not compound.
    are_returns <- is_returns(x) || is.data.frame(benchmark)
    read <- path_times(times, "x", call)
    panel <- make_panel(read$values, read$type, NULL, call)
    rows <- given_rows(panel$order, seq_len(n))
    of_bars <- rows[panel$edges[-1]]
    earned <- on_periods(
      given,
      values[of_bars, , drop = FALSE],
      times[of_bars],
      x,
      are_returns,
      call
    )
    return(replace(double(n), rows, earned[bars_of_rows(panel)]))
  }
  if (given$are_prices || length(given$values) != n) {
    stop_input(
      if (given$are_prices) {
        "{.arg benchmark} holds prices, and the models have no times to look them up by."
      } else {
        "{.arg benchmark} must have a value for each of the {count_of(n, 'bar')} of {.arg x}, not
         {length(given$values)}."
      },
      i = "Give them in time order, or with their times as an xts or a frame of {.field time} and
           {.field return}.",
      call = call
    )
  }
  given$values
}

# Its `values`, whether they `are_prices`, and their `times` if it has any, in order.
read_benchmark <- function(benchmark, call) {
  column <- if (is.data.frame(benchmark) && "time" %in% names(benchmark)) {
    intersect(c("price", "return"), names(benchmark))[1]
  }
  are_prices <- identical(column, "price")
  is_dated_frame <- !is.null(column) && !is.na(column)
  given <- if (is_dated_frame) benchmark[[column]] else benchmark
  if (are_prices && length(given) > 0) {
    check_price_values(given, in_rows, "benchmark", call)
  }
  values <- read_returns(given, "benchmark", call)
  if (ncol(values) > 1) {
    stop_input("{.arg benchmark} must be one series, not {ncol(values)}.", call = call)
  }
  time <- if (is_dated_frame) {
    benchmark$time
  } else if (inherits(given, "zoo")) {
    index_times(given)
  }
  if (is.null(time)) {
    return(list(values = values[, 1], are_prices = FALSE))
  }
  times <- path_times(time, "benchmark", call)
  panel <- make_panel(times$values, times$type, NULL, call)
  # The result of `path_returns()` has a return on each of its paths, and they are averaged.
  n_paths <- if (is_dated_frame) max(length(unique(benchmark[["path"]])), 1) else 1
  if (panel$n_series > n_paths) {
    stop_input(
      "{.arg benchmark} has several values at one time. It repeats an earlier row's in
       {in_rows(given_rows(panel$order, which(panel$series > n_paths)))}.",
      i = "Give one series, with one value at each time.",
      call = call
    )
  }
  sizes <- diff(panel$edges)
  list(
    values = drop(run_sums(matrix(in_order(values[, 1], panel$order)), sizes)) / sizes,
    are_prices = are_prices,
    times = plain_times(panel$starts, panel$type),
    type = panel$type
  )
}

# What a dated benchmark earned over each of our periods.
on_periods <- function(given, values, times, x, are_returns, call) {
  terms <- attr(x, "purgefold_terms", exact = TRUE)
  bounds <- known_bounds(times, terms[["bounds"]], call)
  scale <- common_scale(bounds$time, read_times(times, "time", call)$type, given, call)
  marks <- scale(given$times)
  returns <- given$values
  if (given$are_prices) {
    returns <- returns[-1] / returns[-length(returns)] - 1
  } else {
    # A return runs from its own time to the next, and the last one for a usual step.
    marks <- c(marks, marks[[length(marks)]] + max(usual_step(unique(marks)), 1e-9))
  }
  steps <- covered_steps(marks, lapply(bounds, scale), times, call)
  counts <- steps$to - steps$from
  if (!are_returns && any(counts != 1)) {
    stop_input(
      "{.arg benchmark} must have one value at each time of {.arg x}, and none between them.",
      i = "If it holds returns, give a frame of {.field time} and {.field return}, and they are
           compounded.",
      call = call
    )
  }
  earned <- replace(returns[pmin(steps$from, length(returns))], counts == 0, 0)
  if (any(counts > 1)) {
    check_not_prices(returns, call)
    several <- which(counts > 1)
    compound <- function(i) prod(1 + returns[steps$from[[i]]:(steps$to[[i]] - 1)]) - 1
    earned[several] <- vapply(several, compound, 1)
  }
  # Prices can be dated only one way, and so can our own returns.
  if (are_returns && !(given$are_prices && !is.null(terms))) {
    check_aligned(earned, values, call)
  }
  earned
}

# A function that turns either side's plain times into numbers that can be compared: months if one
# side has only those, and days if one has dates or both have one bar a day, whatever its hour.
common_scale <- function(ours, type, given, call) {
  theirs <- given$times
  if (is.object(ours) != is.object(theirs)) {
    stop_input(
      "The times of {.arg benchmark} are {kind_names[[given$type$kind]]}, but those of the models
       are {kind_names[[type$kind]]}.",
      i = "Convert one to the other's class, or give a plain vector with a value for each period.",
      call = call
    )
  }
  by_day <- function(times) inherits(times, "Date") || all(diff(bare(times)) >= shortest_day)
  if (!is.object(ours)) {
    as.double
  } else if ("month" %in% c(type$kind, given$type$kind)) {
    month_of
  } else if (
    inherits(ours, "Date") || inherits(theirs, "Date") || (by_day(ours) && by_day(theirs))
  ) {
    function(times) bare(lubridate::as_date(times))
  } else {
    as.double
  }
}

# Period `i` is covered by the benchmark's steps `from[i]` up to, but not including, `to[i]`. Step
# `j` runs from `marks[j]` to the next mark.
covered_steps <- function(marks, bounds, times, call) {
  # A mark a little after one of our times counts as at it, as the last day of a month does for the
  # last trading day.
  slack <- 0.15 * usual_step(unique(marks))
  latest <- function(times) findInterval(times + slack, marks)
  from <- latest(bounds$time)
  to <- latest(bounds$end)
  # An end that is only estimated moves to the nearest mark after the period's last bar.
  for (i in which(!is.na(bounds$after))) {
    later <- marks[marks > bounds$after[[i]] + slack]
    to[[i]] <- max(latest(later[which.min(abs(later - bounds$end[[i]]))]), from[[i]])
  }
  is_outside <- from == 0 | from == length(marks) | bounds$end > max(marks) + max(diff(marks))
  # Holidays, and weekends beside a market that never closes, leave some periods without a step.
  is_empty <- to == from
  runs <- rle(is_empty)
  is_sparse <- mean(is_empty) > 0.4 || any(runs$lengths[runs$values] > 10)
  if (any(is_outside) || is_sparse) {
    stop_uncovered(times[if (any(is_outside)) is_outside else is_empty], call)
  }
  list(from = from, to = to)
}

stop_uncovered <- function(times, call) {
  stop_input(
    "{.arg benchmark} has no value at {count_of(length(times), 'time')} of the models:
     {first_few(format_time(times))}.",
    i = "A period runs from its own time to the next one's. The benchmark must span them all, in
         steps that are no longer than the periods.",
    call = call
  )
}

check_not_prices <- function(returns, call) {
  if (length(looks_of(matrix(returns))$prices) > 0) {
    stop_input(
      "{.arg benchmark} looks like prices, not returns.",
      i = "Give them as a data frame of {.field time} and {.field price}.",
      call = call
    )
  }
}

# Most tools date a return by the end of its period, and we date it by the start. A benchmark that
# is one period off shares none of the models' luck, so that a real difference is lost or invented.
check_aligned <- function(earned, values, call) {
  n <- length(earned)
  if (n < 10) {
    return(invisible())
  }
  middle <- 2:(n - 1)
  shifted <- cbind(earned[middle], earned[middle - 1], earned[middle + 1])
  # A constant series has no correlation.
  fits <- abs(suppressWarnings(stats::cor(values[middle, , drop = FALSE], shifted)))
  best <- apply(replace(fits, is.na(fits), 0), 2, max)
  if (max(best[-1]) > best[[1]] + 0.1 + 3.5 / sqrt(n)) {
    stop_input(
      "{.arg benchmark} fits the models clearly better when it is moved one period
       {if (best[[3]] > best[[2]]) 'earlier' else 'later'}.",
      x = "The correlation is {sprintf('%.2f', best[[1]])} as dated, and
           {sprintf('%.2f', max(best[-1]))} when moved.",
      i = "Date each return by the start of its period, or give the benchmark as a frame of
           {.field time} and {.field price}.",
      i = "If the dates are right, give a plain vector with a value for each period.",
      call = call
    )
  }
}
