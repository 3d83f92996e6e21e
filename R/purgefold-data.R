#' A small panel of stock indices
#'
#' The DAX, SMI, CAC and FTSE closes of [datasets::EuStockMarkets], with forward returns to predict.
#' The original counts business days and has no dates, so these dates are consecutive weekdays from
#' 1 July 1991.
#'
#' @param horizon The length of the label in trading days, a whole number from 1 to 250.
#' @returns A data frame sorted by asset, with a row for each asset and date:
#'
#'   * `asset`, `date`: which index, and when the prediction is made.
#'   * `label_end`, `forward_return`: the date `horizon` days on, and the return until then.
#'   * `next_return`: the return over the next day alone, for backtests.
#'   * `momentum_20`, `momentum_60`: the return over the last 20 and 60 days.
#'   * `volatility_20`, `volatility_60`: the root mean square of daily returns over them.
#' @export
#' @examples
#' head(stock_panel())
stock_panel <- function(horizon = 10) {
  check_count(horizon, "horizon", current_env(), most = 250)
  closes <- datasets::EuStockMarkets
  day <- seq_len(nrow(closes)) - 1
  dates <- as.Date("1991-07-01") + day %/% 5 * 7 + day %% 5
  now <- seq(61, nrow(closes) - horizon)
  assets <- lapply(colnames(closes), function(asset) {
    close <- as.double(closes[, asset])
    change <- function(from, to) close[now + to] / close[now + from] - 1
    squares <- cumsum(c(0, diff(close) / close[-length(close)])^2)
    volatility <- function(days) sqrt((squares[now] - squares[now - days]) / days)
    data.frame(
      asset = asset,
      date = dates[now],
      label_end = dates[now + horizon],
      forward_return = change(0, horizon),
      next_return = change(0, 1),
      momentum_20 = change(-20, 0),
      momentum_60 = change(-60, 0),
      volatility_20 = volatility(20),
      volatility_60 = volatility(60)
    )
  })
  do.call(rbind, assets)
}
