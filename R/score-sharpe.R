#' Is a Sharpe ratio real?
#'
#' `probabilistic_sharpe_ratio()` is the probability that the true Sharpe ratio is above
#' `benchmark`, allowing for the record's length, skewness, kurtosis and serial correlation.
#' `min_track_record_length()` is the length at which that probability reaches `confidence`.
#'
#' @section Serial correlation:
#' Smoothed or overlapping returns hold less evidence than their number suggests. So the ratio's
#' variance is estimated from the slowest waves in the series, by equal-weighted cosines: fewer
#' the longer the series remembers, and at most 100. Their number is the degrees of freedom of a
#' t distribution. The variance is raised further if the series shows long memory or a season that
#' drifts. `vignette("comparing")` has the error rates.
#'
#' Prices, and returns whose autocorrelation is clearly above 0.5, bring a warning: the ratio of
#' such a series is not that of a strategy, whatever its error.
#'
#' @section Units:
#' Sharpe ratios are **per period** of the returns, not annual: divide an annual `benchmark` by
#' the square root of the periods in a year. Lengths are in periods.
#'
#' @param returns Returns per period, net of any risk-free rate: a numeric vector, or a matrix,
#'   data frame or xts with a column for each series. It needs two rows, and none missing.
#' @param benchmark The Sharpe ratio to beat, a number, per period.
#' @param confidence The probability to reach, above 0.5 and below 1.
#' @param ... Must be empty.
#' @param serial `TRUE` allows for serial correlation, and needs the rows in time order. `FALSE`
#'   takes the periods to be independent, and gives Bailey and Lopez de Prado's formulas.
#' @returns A number for each series, `NA` for one that is constant within rounding error. The
#'   length is not rounded, and is `Inf` unless the Sharpe ratio is above `benchmark`.
#' @references Bailey and Lopez de Prado (2012). The Sharpe ratio efficient frontier. *Journal of
#'   Risk*, 15(2).
#'
#'   Lazarus, Lewis, Stock and Watson (2018). HAR inference: recommendations for practice. *Journal
#'   of Business & Economic Statistics*, 36(4).
#' @family backtests
#' @export
#' @examples
#' daily <- diff(log(EuStockMarkets))
#' probabilistic_sharpe_ratio(daily)
#'
#' # Years needed to be 95% sure of an annual Sharpe ratio above 0.5.
#' min_track_record_length(daily, benchmark = 0.5 / sqrt(260)) / 260
probabilistic_sharpe_ratio <- function(returns, benchmark = 0, ..., serial = TRUE) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("returns", call)
  check_number(benchmark, "benchmark", call)
  sharpe_probability(read_sharpe(returns, serial, call), benchmark)
}

#' @rdname probabilistic_sharpe_ratio
#' @export
min_track_record_length <- function(returns, benchmark = 0, confidence = 0.95, ..., serial = TRUE) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("returns", call)
  check_number(benchmark, "benchmark", call)
  check_confidence(confidence, call)
  track_record(read_sharpe(returns, serial, call), benchmark, confidence)
}

check_confidence <- function(confidence, call) {
  check_number(
    confidence,
    "confidence",
    call,
    confidence > 0.5 && confidence < 1,
    "above 0.5 and below 1"
  )
}

read_sharpe <- function(returns, serial, call) {
  check_flag(serial, "serial", call)
  returns <- read_returns(returns, "returns", call)
  warn_if_not_returns(returns, "returns")
  estimate_sharpe(returns, serial)
}

# The Sharpe ratios of series of `n` periods. `variance` is that of each estimate times `n - 1`,
# and has `freedom` degrees of freedom.
new_sharpe <- function(sharpe, n, variance, freedom = Inf) {
  is_known <- !is.na(sharpe) & variance > .Machine$double.eps
  list(
    sharpe = sharpe,
    n = n,
    variance = ifelse(is_known, variance, NA_real_),
    freedom = ifelse(is_known, freedom, Inf)
  )
}

# `returns` is a finite double matrix of at least two rows.
estimate_sharpe <- function(returns, serial = TRUE) {
  moments <- return_moments(returns)
  if (ncol(returns) > 1) {
    names(moments$sharpe) <- colnames(returns)
  }
  if (!serial) {
    return(independent_sharpe(moments))
  }
  long_run <- sharpe_long_run(returns)
  new_sharpe(moments$sharpe, moments$n, long_run$variance, long_run$freedom)
}

independent_sharpe <- function(moments) {
  variance <- 1 - moments$skewness * moments$sharpe + (moments$kurtosis - 1) / 4 * moments$sharpe^2
  new_sharpe(moments$sharpe, moments$n, variance)
}

sharpe_error <- function(estimate) sqrt(estimate$variance / (estimate$n - 1))

sharpe_probability <- function(estimate, benchmark) {
  stats::pt((estimate$sharpe - benchmark) / sharpe_error(estimate), estimate$freedom)
}

sharpe_interval <- function(estimate, confidence = 0.95) {
  margin <- stats::qt((1 + confidence) / 2, estimate$freedom) * sharpe_error(estimate)
  list(lower = estimate$sharpe - margin, upper = estimate$sharpe + margin)
}

track_record <- function(estimate, benchmark, confidence) {
  excess <- estimate$sharpe - benchmark
  periods <- 1 + estimate$variance * (stats::qt(confidence, estimate$freedom) / excess)^2
  periods[which(excess <= 16 * .Machine$double.eps * abs(benchmark))] <- Inf
  periods
}
