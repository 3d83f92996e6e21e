#' Measure and draw backtest paths
#'
#' `path_metrics()` summarises each path's returns, `tidy()` gives its equity curve, and
#' `autoplot()` or `plot()` draws the fan of curves. Each takes the result of [path_returns()], or
#' paths and its arguments. `path_metrics()` also takes returns made elsewhere.
#'
#' @param paths,x,object The result of [path_returns()], or of [backtest_paths()]. `paths` may also
#'   be a matrix, an xts or a data frame with a column of simple returns for each strategy. A data
#'   frame may have one column of times.
#' @param returns,prices,weights,hold,series,period,cost For paths only: see [path_returns()]. Paths
#'   need `prices` or `returns`.
#' @param ... Must be empty.
#' @param periods_per_year The number of periods in a year. With `NULL` it comes from the dates, if
#'   there are four or more and they span a week, and otherwise nothing is annualised. A number that
#'   the dates contradict by over a tenth is an error.
#' @param compound `TRUE` compounds the returns. `FALSE` adds them, as for profits or log returns;
#'   given paths, it also sizes every position on the starting capital.
#' @returns `path_metrics()` returns a tibble with a row for each model and path:
#'
#'   * `n_bars`, the number of periods, and `mean_return` per period.
#'   * `sharpe`: the mean over the standard deviation, per period. `NA` for constant returns.
#'   * `total_return`, and `max_drawdown` as a positive number. The starting wealth counts as a
#'     peak, and compounded wealth that reaches zero stays there.
#'   * `annual_sharpe`, `annual_return` and `calmar` (annual return over drawdown): `NA` if the
#'     length of a year is not known. `calmar` is also `NA` without a drawdown.
#'   * `mean_turnover` per period.
#'
#'   A missing or infinite return makes its path's figures `NA`.
#'
#'   `tidy()` returns a tibble of the model's columns, `path`, `time`, `return` and
#'   `cumulative_return`, with a row for each period.
#'
#'   The plot has a panel for each model, up to the 12 with the highest mean Sharpe ratio.
#' @family backtests
#' @export
#' @examples
#' set.seed(1)
#' market <- rnorm(600, 0.0005, 0.01)
#' folds <- combinatorial_purged_cv(600, purge = 1)
#' positions <- lapply(folds, function(fold) runif(length(fold$test)))
#' paths <- backtest_paths(folds, positions)
#' path_metrics(paths, .pred * market[.row], periods_per_year = 252)
#'
#' net <- path_returns(paths, market[.row], weights = .pred, cost = 0.0005)
#' path_metrics(net, periods_per_year = 252)
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(net)
path_metrics <- function(
  paths,
  returns = NULL,
  ...,
  prices = NULL,
  weights = NULL,
  hold = NULL,
  series = NULL,
  period = NULL,
  cost = 0,
  periods_per_year = NULL,
  compound = TRUE
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("paths", call)
  check_periods_per_year(periods_per_year, call)
  strategy <- strategy_from_arguments(call)
  scored <- read_path_returns(paths, strategy, compound, "paths", call)
  measure_paths(scored, periods_per_year, compound, call)
}

# A `table` of returns, with the `keys` of its paths and the `lines` of each in time order.
split_returns <- function(table, arg, call) {
  groups <- return_groups(table, arg, call)
  list(table = table, keys = groups$key, lines = groups$loc)
}

# As `split_returns()`, from paths or from returns in any form.
read_path_returns <- function(x, strategy, compound, arg, call) {
  check_flag(compound, "compound", call)
  given <- given_arguments(strategy)
  is_foreign <- !all(c("path", "time") %in% names(x))
  if (length(given) == 0) {
    x <- as_return_table(x, arg, call)
  } else if (inherits(x, "purgefold_returns")) {
    stop_input(
      "{.arg {arg}} holds returns already, so {.arg {given}} cannot apply.",
      i = "Give that to {.fn path_returns}.",
      call = call
    )
  }
  if (length(given) > 0 || !is_returns(x)) {
    return(split_returns(portfolio_returns(x, strategy, compound, arg, call), arg, call))
  }
  scored <- split_returns(x, arg, call)
  if (is_foreign) {
    scored$keys$model <- as.character(scored$keys$model)
  }
  for (lines in scored$lines[!duplicated(model_names(scored$keys))]) {
    returns <- as.double(x[["return"]][lines])
    returns <- matrix(returns[is.finite(returns)])
    if (warn_if_not_returns(returns, arg) || (compound && warn_of_percents(returns))) break
  }
  scored
}

measure_paths <- function(scored, periods_per_year, compound, call) {
  returns <- as.double(scored$table[["return"]])
  turnover <- scored$table[["turnover"]]
  measure <- function(lines) {
    c(series_figures(returns[lines], compound), mean_turnover(turnover, lines))
  }
  figures <- do.call(cbind, map_with_progress(scored$lines, measure, "Measuring paths"))
  n_bars <- lengths(scored$lines)
  per_year <- function(lines) periods_in_year(scored$table$time, periods_per_year, call, lines)
  rates <- vapply(scored$lines, per_year, 1)
  years <- elapsed_years(scored, periods_per_year, call) %||% (n_bars / rates)
  total <- figures[3, ]
  drawdown <- figures[4, ]
  years[is.na(rates)] <- NA
  annual <- if (compound) expm1(log1p(total) / years) else total / years
  beside_keys(
    scored$keys,
    n_bars = n_bars,
    mean_return = figures[1, ],
    sharpe = figures[2, ],
    total_return = total,
    max_drawdown = drawdown,
    annual_sharpe = figures[2, ] * sqrt(rates),
    annual_return = annual,
    calmar = annual / ifelse(drawdown > 0, drawdown, NA_real_),
    mean_turnover = figures[5, ]
  )
}

# Each path's length by its dates, or NULL. The first and last of long periods, such as years, are
# often only parts of one, so their number would overstate it.
elapsed_years <- function(scored, periods_per_year, call) {
  terms <- attr(scored$table, "purgefold_terms", exact = TRUE)
  ends <- terms[["bounds"]]$end
  if (!is.null(periods_per_year) || is.null(terms[["period"]]) || !is.object(ends)) {
    return(NULL)
  }
  of_path <- function(lines) {
    bounds <- known_bounds(vctrs::vec_slice(scored$table$time, lines), terms$bounds, call)
    sum(as.double(bounds$end - bounds$time, units = "days")) / 365.25
  }
  vapply(scored$lines, of_path, 1)
}

# Sums of missing values are slow in extended precision, and turnover is often all missing.
mean_turnover <- function(turnover, lines) {
  own <- turnover[lines]
  if (is.numeric(own) && !anyNA(own)) mean(own) else NA_real_
}

# A key that has the name of one of our columns gets a suffix.
beside_keys <- function(keys, ...) {
  own <- list(...)
  names(keys) <- make.unique(c(names(own), names(keys)), sep = "_")[-seq_along(own)]
  tibble::new_tibble(c(keys, own), nrow = nrow(keys))
}

series_figures <- function(returns, compound) {
  if (!all(is.finite(returns))) {
    return(rep(NA_real_, 4))
  }
  moments <- return_moments(matrix(returns))
  unlist(c(moments[c("mean", "sharpe")], series_growth(returns, compound)), use.names = FALSE)
}

# Each path's cumulative returns, missing from its first unknown return on.
equity_curves <- function(scored, compound) {
  all_returns <- as.double(scored$table[["return"]])
  lapply(scored$lines, function(lines) {
    returns <- all_returns[lines]
    known <- match(FALSE, is.finite(returns), length(lines) + 1L) - 1L
    c(cumulative_returns(returns[seq_len(known)], compound), rep(NA, length(lines) - known))
  })
}

#' @rdname path_metrics
#' @exportS3Method generics::tidy
tidy.purgefold_paths <- function(
  x,
  returns = NULL,
  ...,
  prices = NULL,
  weights = NULL,
  hold = NULL,
  series = NULL,
  period = NULL,
  cost = 0,
  compound = TRUE
) {
  call <- current_env()
  check_no_dots(..., call = call)
  strategy <- strategy_from_arguments(call)
  scored <- read_path_returns(x, strategy, compound, "x", call)
  lines <- unlist(scored$lines)
  beside_keys(
    vctrs::vec_rep_each(scored$keys, lengths(scored$lines)),
    time = vctrs::vec_slice(scored$table$time, lines),
    return = scored$table[["return"]][lines],
    cumulative_return = unlist(equity_curves(scored, compound))
  )
}

#' @exportS3Method generics::tidy
tidy.purgefold_returns <- tidy.purgefold_paths
