#' Allow for the number of trials
#'
#' The best of many trials looks good by luck alone.
#'
#' * `deflated_sharpe_ratio()` is the [probabilistic Sharpe ratio][probabilistic_sharpe_ratio()]
#'   against the best Sharpe ratio that so many trials without skill would be expected to reach.
#' * `min_backtest_length()` is the length of backtest below which they would be expected to reach
#'   `target_sharpe`.
#' * `effective_n_trials()` is `rho + (1 - rho) * M` for `M` trials of mean correlation `rho`, kept
#'   from 1 to `M`. Correlation already shrinks the variance of their Sharpe ratios, so lowering
#'   `n_trials` as well flatters the result. It is not the default.
#'
#' The [paths][backtest_paths()] of one model are not trials. Its configurations are.
#'
#' @section Units:
#' `returns`, `trials` and `var_sharpe` are **per period**: divide an annual variance by the
#' periods in a year. `min_backtest_length()` alone takes an **annual** Sharpe ratio, and gives
#' **years**.
#'
#' @param returns The chosen trial's returns, in any form that [probabilistic_sharpe_ratio()] takes.
#' @param ... Must be empty.
#' @param trials All trials' returns: a matrix, data frame or xts with a column for each, at least
#'   two. None may be constant or have missing values.
#' @param n_trials The number of trials, from 1 and not necessarily whole. The default is the
#'   number of columns in `trials`.
#' @param var_sharpe The variance of the trials' Sharpe ratios. The default comes from `trials`,
#'   less those whose ratio is over three standard errors below zero: they count as trials, but what
#'   they lose is not luck. Without two such trials it is the sampling variance of the chosen
#'   trial's ratio, as if the trials were independent and had no skill.
#' @inheritParams probabilistic_sharpe_ratio
#' @param target_sharpe An annual Sharpe ratio above zero.
#' @returns A number; from `deflated_sharpe_ratio()`, one for each series in `returns`.
#' @references Bailey and Lopez de Prado (2014). The deflated Sharpe ratio. *Journal of Portfolio
#'   Management*, 40(5).
#'
#'   Bailey, Borwein, Lopez de Prado and Zhu (2014). Pseudo-mathematics and financial charlatanism.
#'   *Notices of the AMS*, 61(5).
#' @family backtests
#' @export
#' @examples
#' set.seed(1)
#' noise <- matrix(rnorm(500 * 100, sd = 0.01), 500)
#' best <- noise[, which.max(colMeans(noise))]
#' probabilistic_sharpe_ratio(best)
#' deflated_sharpe_ratio(best, trials = noise)
#' deflated_sharpe_ratio(best, n_trials = 100)
#'
#' effective_n_trials(diff(log(EuStockMarkets)))
#' min_backtest_length(n_trials = 45)
deflated_sharpe_ratio <- function(
  returns,
  ...,
  trials = NULL,
  n_trials = NULL,
  var_sharpe = NULL,
  serial = TRUE
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("returns", call)
  check_flag(serial, "serial", call)
  if (!is.null(trials)) {
    trials <- read_returns(trials, "trials", call, least_series = 2)
    moments <- return_moments(trials)
    check_varying(moments, trials, call)
    n_trials <- n_trials %||% ncol(trials)
    var_sharpe <- var_sharpe %||% luck_variance(trials, moments$sharpe)
  }
  if (is.null(n_trials)) {
    stop_input("Give {.arg trials}, or their number as {.arg n_trials}.", call = call)
  }
  check_number(n_trials, "n_trials", call, n_trials >= 1, "at least 1")
  if (!is.null(var_sharpe)) {
    check_number(var_sharpe, "var_sharpe", call, var_sharpe >= 0, "zero or more")
  }
  returns <- read_returns(returns, "returns", call)
  if (!warn_if_not_returns(returns, "returns") && !is.null(trials)) {
    warn_if_not_returns(trials, "trials")
  }
  estimate <- estimate_sharpe(returns, serial)
  sharpe_probability(estimate, sharpe_hurdle(estimate, n_trials, var_sharpe))
}

# How much luck varies the trials' Sharpe `ratios`, or NULL if they cannot show it. One trial that
# costs have ruined would otherwise raise the hurdle for all the others.
luck_variance <- function(trials, ratios) {
  most_errors <- 3
  losers <- which(ratios < -most_errors / sqrt(nrow(trials)))
  if (length(losers) > 0) {
    errors <- sharpe_error(estimate_sharpe(trials[, losers, drop = FALSE]))
    ratios[losers[which(ratios[losers] < -most_errors * errors)]] <- NA
  }
  if (sum(!is.na(ratios)) > 1) stats::var(ratios, na.rm = TRUE)
}

# The best ratio to expect of trials without skill, which differ only by their sampling error.
sharpe_hurdle <- function(estimate, n_trials, var_sharpe = NULL) {
  spread <- if (is.null(var_sharpe)) sharpe_error(estimate) else sqrt(var_sharpe)
  spread * expected_maximum(n_trials)
}

#' @rdname deflated_sharpe_ratio
#' @export
min_backtest_length <- function(n_trials, target_sharpe = 1) {
  call <- current_env()
  check_given("n_trials", call)
  check_number(n_trials, "n_trials", call, n_trials >= 1, "at least 1")
  check_number(target_sharpe, "target_sharpe", call, target_sharpe > 0, "above zero")
  (expected_maximum(n_trials) / target_sharpe)^2
}

#' @rdname deflated_sharpe_ratio
#' @export
effective_n_trials <- function(trials) {
  call <- current_env()
  check_given("trials", call)
  trials <- read_returns(trials, "trials", call, least_series = 2)
  check_varying(return_moments(trials), trials, call)
  warn_if_not_returns(trials, "trials")
  correlation <- mean_correlation(trials)
  min(max(correlation + (1 - correlation) * ncol(trials), 1), ncol(trials))
}

# The expected highest of `n` standard normal draws. The approximation turns negative just above one
# draw, so it is cut at zero.
expected_maximum <- function(n) {
  euler <- 0.5772156649015329
  quantile <- function(count) stats::qnorm(1 / count, lower.tail = FALSE)
  max(0, (1 - euler) * quantile(n) + euler * quantile(n * exp(1)))
}
