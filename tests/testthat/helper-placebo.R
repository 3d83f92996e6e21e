# Simulated markets and quick studies of them, which bench/calibration-placebo.R shares.

# Changes of 1% with heavy tails. `memory` is their autocorrelation, which is the skill to find.
# With `storms` the volatility clusters as in a GARCH model. With `leverage` too, the changes are
# skewed and only falls raise it.
placebo_changes <- function(n, memory = 0, storms = FALSE, leverage = FALSE) {
  shocks <- if (leverage) (4 - stats::rgamma(n, 4)) / 2 else stats::rt(n, 6) / sqrt(1.5)
  if (storms) {
    variance <- 1
    for (i in seq_len(n)) {
      shocks[[i]] <- shocks[[i]] * sqrt(variance)
      weight <- if (leverage) 0.12 * (shocks[[i]] < 0) else 0.08
      variance <- 0.02 + weight * shocks[[i]]^2 + 0.9 * variance
    }
  }
  as.double(stats::filter(shocks, memory, "recursive")) / 100
}

placebo_walk <- function(n = 500, ...) {
  data.frame(day = seq_len(n), close = 100 * exp(cumsum(placebo_changes(n, ...))))
}

# Assets that share one factor, sorted by asset. Each is listed for `life` days in a row, and lacks
# a share `holes` of them.
placebo_panel <- function(n = 400, assets = 12, life = n, holes = 0, ...) {
  market <- placebo_changes(n, ...)
  firsts <- round(stats::runif(assets, 1 - life / 2, n + 1 - life / 2))
  days <- lapply(if (life < n) firsts else rep(1, assets), function(first) {
    days <- seq(max(first, 1), min(first + life - 1, n))
    days[stats::runif(length(days)) >= holes]
  })
  closes <- lapply(days, function(days) exp(cumsum(market + stats::rnorm(n, 0, 0.007)))[days])
  data.frame(
    asset = rep(seq_len(assets), lengths(days)),
    day = unlist(days),
    close = unlist(closes)
  )
}

# The log return from `from` to `to` bars after each row of a frame that is sorted by any asset.
return_between <- function(data, from, to) {
  level <- log(data$close)
  rows <- seq_along(level)
  starts <- replace(rows + from, rows + from < 1, NA)
  returns <- level[rows + to] - level[starts]
  asset <- data[["asset"]]
  if (is.null(asset)) returns else replace(returns, which(asset[starts] != asset[rows + to]), NA)
}

# The correlation of each change with the next, pooled over any assets.
following_study <- function(data) {
  stats::cor(return_between(data, -1, 0), return_between(data, 0, 1), use = "complete.obs")
}

test_on_placebos <- function(data, study = following_study, ..., better = "higher") {
  placebo_test(
    data,
    study,
    prediction_times = "day",
    series = if ("asset" %in% names(data)) "asset",
    prices = "close",
    better = better,
    ...
  )
}

# What the study is given: the real data, and then each of `times` placebos.
seen_by_study <- function(data, ..., times = 3) {
  seen <- list()
  study <- function(data) {
    seen[[length(seen) + 1]] <<- data
    -length(seen)
  }
  placebo_test(data, study, ..., better = "higher", times = times)
  seen
}

fuzz_calls_placebo <- function() {
  list(
    placebo_test = list(
      data = transform(study_data(30), close = exp(cumsum(x) / 100)),
      study = function(data) sum(xtfrm(data[[ncol(data)]]) * seq_len(nrow(data))),
      prediction_times = "day",
      prices = "close",
      values = "y",
      better = "higher",
      times = 3
    )
  )
}
