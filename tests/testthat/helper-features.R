# Closes and volumes of four assets, with a few missing volumes.
raw_stocks <- function(days = 1790) {
  stocks <- stock_panel()
  stocks <- stocks[stocks$date <= unique(stocks$date)[[days]], ]
  set.seed(1)
  raw <- data.frame(
    asset = stocks$asset,
    date = stocks$date,
    close = 1000 * stats::ave(1 + stocks$next_return, stocks$asset, FUN = cumprod),
    volume = round(stats::rlnorm(nrow(stocks), 10))
  )
  raw$volume[round(nrow(raw) * c(0.11, 0.37, 0.83))] <- NA
  raw
}

# A late listing, a delisting, a halt and scattered holes, in no order.
untidy_stocks <- function(days = 1790) {
  raw <- raw_stocks(days)
  share <- match(raw$date, unique(raw$date)) / days
  is_absent <- (raw$asset == "SMI" & share < 0.3) |
    (raw$asset == "CAC" & share > 0.7) |
    (raw$asset == "FTSE" & share > 0.48 & share < 0.52) |
    (stats::runif(nrow(raw)) < 0.03 & !is.na(raw$volume))
  raw[sample(which(!is_absent)), ]
}

audit_stocks <- function(data, make, ...) {
  audit_features(data, make, prediction_times = "date", series = "asset", ...)
}

# A `make` that adds columns within each asset, in time order, and then passes the result on.
by_asset <- function(..., then = identity) {
  columns <- rlang::enquos(...)
  function(data) {
    data |>
      dplyr::arrange(asset, date) |>
      dplyr::mutate(!!!columns, .by = asset) |>
      then()
  }
}

change_of <- function(x) x / dplyr::lag(x) - 1
