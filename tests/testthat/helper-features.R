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

# Twelve purchases by each of 30 customers, in 600 days.
purchases <- function(seed = 1) {
  set.seed(seed)
  data.frame(
    asset = rep(1:30, each = 12),
    date = days(c(replicate(30, sort(sample(0:599, 12))))),
    amount = stats::runif(360)
  )
}

# What each customer spent in the last 30 days, and whether they buy nothing in the next 90.
snapshots <- function(events, dates = days(seq(100, 500, 10))) {
  rows <- expand.grid(asset = 1:30, date = dates, KEEP.OUT.ATTRS = FALSE)
  is_own <- outer(rows$asset, events$asset, `==`)
  later <- outer(as.double(rows$date), as.double(events$date), function(now, then) then - now)
  rows$spent <- c((is_own & later > -30 & later <= 0) %*% events$amount)
  rows$churned <- rowSums(is_own & later > 0 & later <= 90) == 0
  rows
}

origins_and_steps <- function(data) {
  at_step <- function(step) {
    dplyr::reframe(
      dplyr::arrange(data, asset, date),
      step = step,
      target = dplyr::lead(date, step),
      y = dplyr::lead(close, step),
      before_target = dplyr::lead(close, step - 1),
      before_origin = dplyr::lag(close),
      date = date,
      .by = asset
    )
  }
  stats::na.omit(do.call(rbind, lapply(1:4, at_step)))
}
