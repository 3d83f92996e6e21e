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

# One path of a frame of `time` and `series`, whose other columns it keeps.
frame_path <- function(rows, ...) {
  fold <- list(train = integer(), test = seq_len(nrow(rows)))
  others <- cbind(rows[setdiff(names(rows), c("time", "series"))], .row = seq_len(nrow(rows)))
  backtest_paths(fold, list(others), prediction_times = rows$time, series = rows$series, ...)
}

# Prices of a `ragged_panel()`, with each row's return until its series' next price. Series that are
# `staggered` close at different hours.
ragged_prices <- function(..., staggered = FALSE, volatility = 0.02) {
  panel <- ragged_panel(...)
  panel <- panel[order(panel$date), ]
  earned <- exp(panel$earned * volatility / 0.02) - 1
  growth <- function(returns) cumprod(c(1, 1 + returns[-length(returns)]))
  hours <- 3600 * match(panel$asset, letters)
  prices <- data.frame(
    time = if (staggered) new_york(paste(panel$date, "09:00")) + hours else panel$date,
    series = panel$asset,
    price = 50 * stats::ave(earned, panel$asset, FUN = growth),
    earned = earned
  )
  prices[sample(nrow(prices)), ]
}

# The rules of ?path_returns again, by counting shares and cash. `rows` has `time`, `series`,
# `weight` and `cost`. With a column `exit`, each row is a position that is sold at that time.
oracle_ledger <- function(rows, prices) {
  times <- sort(unique(prices$time))
  names <- unique(prices$series)
  shares <- marks <- costs <- stats::setNames(numeric(length(names)), names)
  is_leaving <- shares != 0
  last_time <- vapply(names, function(name) max(as.double(prices$time[prices$series == name])), 1)
  has_exits <- "exit" %in% names(rows)
  end <- max(match(max(rows$time), times) + 1, if (has_exits) match(max(rows$exit), times))
  end <- min(end, length(times))
  rows$shares <- 0
  cash <- 1
  mark <- function(time) {
    marks[prices$series[prices$time == time]] <<- prices$price[prices$time == time]
  }
  wealth <- function() cash + sum(shares * marks)
  # Gives the value that was traded and what that cost.
  trade <- function(wanted) {
    traded <- abs(wanted - shares) * marks
    cash <<- cash - sum((wanted - shares) * marks) - sum(traded * costs)
    shares <<- wanted
    c(sum(traded), sum(traded * costs))
  }
  open_at <- function(time) {
    is_open <- rows$time <= time & rows$exit > time
    vapply(names, function(name) sum(rows$shares[is_open & rows$series == name]), 1)
  }
  lines <- NULL
  for (bar in match(min(rows$time), times):(end - 1)) {
    now <- times[[bar]]
    mark(now)
    before <- wealth()
    if (before <= 0 || any(lines[, "return"] == -1)) {
      lines <- rbind(lines, 0)
      next
    }
    today <- which(rows$time == now)
    costs[rows$series[today]] <- rows$cost[today]
    rows$shares[today] <- rows$weight[today] * before / marks[rows$series[today]]
    rows$shares[rows$weight == 0] <- 0
    if (has_exits) {
      wanted <- open_at(now)
    } else {
      has_price <- names %in% prices$series[prices$time == now]
      is_leaving[rows$series[today]] <- TRUE
      wanted <- replace(shares, has_price & (length(today) > 0 | is_leaving), 0)
      stated <- today[rows$weight[today] != 0]
      wanted[rows$series[stated]] <- rows$shares[stated]
      wanted[last_time == as.double(now)] <- 0
      is_leaving[has_price] <- FALSE
    }
    paid <- trade(wanted)
    held <- shares * marks / before
    mark(times[[bar + 1]])
    if (has_exits && bar + 1 == end) {
      paid <- paid + trade(open_at(times[[end]]))
    }
    lines <- rbind(
      lines,
      c(
        return = max(wealth() / before - 1, -1),
        turnover = paid[[1]] / before,
        gross_return = max((wealth() + paid[[2]]) / before - 1, -1),
        long = sum(pmax(held, 0)),
        short = sum(pmax(-held, 0))
      )
    )
  }
  data.frame(time = times[match(min(rows$time), times):(end - 1)], lines, row.names = NULL)
}

# For each row, the time of its series' first price from `due` on and then `count` prices later.
oracle_exits <- function(rows, prices, due = rows$time, count = 0) {
  exit <- function(i) {
    own <- sort(prices$time[prices$series == rows$series[[i]]])
    own[min(sum(own < due[[i]]) + 1 + count, length(own))]
  }
  do.call(c, lapply(seq_len(nrow(rows)), exit))
}

# The bars of `oracle_ledger()`, gathered by their times in a `format`.
oracle_periods <- function(bars, format) {
  periods <- lapply(split(bars, format(bars$time, format)), function(own) {
    data.frame(
      time = min(own$time),
      return = prod(1 + own$return) - 1,
      turnover = sum(own$turnover),
      gross_return = prod(1 + own$gross_return) - 1,
      long = mean(own$long),
      short = mean(own$short)
    )
  })
  do.call(rbind, unname(periods))
}

expect_ledger <- function(returns, expected) {
  testthat::expect_equal(as.list(returns)[names(expected)], as.list(expected))
}
