#' Is a Sharpe ratio real?
#'
#' `probabilistic_sharpe_ratio()` is the probability that the true Sharpe ratio is above
#' `benchmark`, allowing for the record's length, skewness and kurtosis.
#' `min_track_record_length()` is the length at which that probability reaches `confidence`.
#' Both take returns to be independent from one period to the next.
#'
#' @section Units:
#' Sharpe ratios are **per period** of the returns, not annual: divide an annual `benchmark` by
#' the square root of the periods in a year. Lengths are in periods.
#'
#' @param returns Returns per period, net of any risk-free rate: a numeric vector, or a matrix,
#'   data frame or xts with a column for each series. It needs two rows, and none missing.
#' @param benchmark The Sharpe ratio to beat, a number, per period.
#' @param confidence The probability to reach, above 0.5 and below 1.
#' @returns A number for each series, `NA` for a constant one. The length is not rounded, and is
#'   `Inf` unless the Sharpe ratio is above `benchmark`.
#' @references Bailey and Lopez de Prado (2012). The Sharpe ratio efficient frontier. *Journal of
#'   Risk*, 15(2).
#' @family backtests
#' @export
#' @examples
#' daily <- diff(log(EuStockMarkets))
#' probabilistic_sharpe_ratio(daily)
#'
#' # Years needed to be 95% sure of an annual Sharpe ratio above 0.5.
#' min_track_record_length(daily, benchmark = 0.5 / sqrt(260)) / 260
probabilistic_sharpe_ratio <- function(returns, benchmark = 0) {
  call <- current_env()
  check_given("returns", call)
  check_number(benchmark, "benchmark", call)
  sharpe_probability(read_moments(returns, call), benchmark)
}

#' @rdname probabilistic_sharpe_ratio
#' @export
min_track_record_length <- function(returns, benchmark = 0, confidence = 0.95) {
  call <- current_env()
  check_given("returns", call)
  check_number(benchmark, "benchmark", call)
  check_number(
    confidence,
    "confidence",
    call,
    confidence > 0.5 && confidence < 1,
    "above 0.5 and below 1"
  )
  track_record(read_moments(returns, call), benchmark, confidence)
}

read_moments <- function(returns, call) {
  returns <- read_returns(returns, "returns", call)
  moments <- return_moments(returns)
  if (ncol(returns) > 1) {
    names(moments$sharpe) <- colnames(returns)
  }
  moments
}

# The variance of an estimated Sharpe ratio, times the periods less one.
sharpe_variance <- function(moments) {
  variance <- 1 - moments$skewness * moments$sharpe + (moments$kurtosis - 1) / 4 * moments$sharpe^2
  ifelse(variance > 0, variance, NA_real_)
}

sharpe_probability <- function(moments, benchmark) {
  stats::pnorm((moments$sharpe - benchmark) * sqrt((moments$n - 1) / sharpe_variance(moments)))
}

track_record <- function(moments, benchmark, confidence) {
  excess <- moments$sharpe - benchmark
  periods <- 1 + sharpe_variance(moments) * (stats::qnorm(confidence) / excess)^2
  periods[which(excess <= 0)] <- Inf
  periods
}
