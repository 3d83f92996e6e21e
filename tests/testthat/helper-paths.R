# Weekday returns of series that list, delist and have holidays of their own, in no order.
ragged_panel <- function(n_series = 5, n_days = 90, holidays = 0.1) {
  dates <- days(seq_len(n_days) - 1)
  dates <- dates[as.POSIXlt(dates)$wday %in% 1:5]
  own <- function(i) {
    life <- if (i == 1) seq_along(dates) else sample(20, 1):(length(dates) - sample(20, 1))
    data.frame(asset = letters[[i]], date = dates[life[stats::runif(length(life)) > holidays]])
  }
  panel <- do.call(rbind, lapply(seq_len(n_series), own))
  panel$earned <- stats::rnorm(nrow(panel), sd = 0.02)
  panel[sample(nrow(panel)), ]
}

# One path over these times, with `values` as `.pred`.
timed_path <- function(times, values = 0.01, ...) {
  fold <- list(train = integer(), test = seq_along(times))
  backtest_paths(fold, list(rep_len(values, length(times))), prediction_times = times, ...)
}

# Paths of `n_models` models whose `.pred` is noise, plus `edge` for the first.
noise_paths <- function(n = 120, n_models = 3, edge = 0, n_groups = 4) {
  folds <- combinatorial_purged_cv(n, n_groups, purge = 1)
  predictions <- lapply(folds, function(fold) {
    frame <- expand.grid(.row = fold$test, .config = paste0("m", seq_len(n_models)))
    frame$.config <- as.character(frame$.config)
    frame$.pred <- stats::rnorm(nrow(frame), edge * (frame$.config == "m1"), 0.01)
    frame
  })
  backtest_paths(folds, predictions)
}

# One path's returns, a period and a series at a time. `rows` has asset, date, earned, weight and
# period.
oracle_portfolio <- function(rows, cost = 0) {
  rows$change <- vapply(
    seq_len(nrow(rows)),
    function(i) {
      before <- rows[rows$asset == rows$asset[[i]] & rows$date < rows$date[[i]], ]
      abs(rows$weight[[i]] - sum(before$weight[which.max(before$date)]))
    },
    1
  )
  periods <- lapply(split(rows, rows$period), function(own) {
    data.frame(
      time = min(own$date),
      equal = mean(tapply(own$earned, own$asset, function(r) prod(1 + r) - 1)),
      net = sum(own$weight * own$earned) - cost * sum(own$change),
      turnover = sum(own$change)
    )
  })
  do.call(rbind, unname(periods))
}
