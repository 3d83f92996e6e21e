# Paths, portfolio returns and weights.

set.seed(1)

# A daily panel sorted by asset.
panel <- function(rows, assets = 40) {
  data.frame(
    asset = rep(sprintf("asset%03d", seq_len(assets)), each = rows / assets),
    date = as.Date("2000-01-03") + seq_len(rows / assets),
    earned = rnorm(rows, sd = 0.01)
  )
}

panel_folds <- function(data, n_groups) {
  combinatorial_purged_cv(
    data,
    n_groups,
    prediction_times = "date",
    horizon = "5 days",
    series = "asset"
  )
}

# The columns that tune saves.
tuned <- function(folds, data, configs) {
  lapply(fold_indices(folds), function(fold) {
    each <- function(x) rep(x, each = length(fold$test))
    tibble::tibble(
      .pred = rnorm(length(fold$test) * configs),
      .row = rep(fold$test, configs),
      penalty = each(seq_len(configs) / 100),
      earned = rep(data$earned[fold$test], configs),
      .config = each(sprintf("pre0_mod%02d_post0", seq_len(configs)))
    )
  })
}

# The peak counts garbage that was not yet collected.
one_run <- function(job) {
  megabytes <- function(counts, column) sum(counts[, column] * c(56, 8)) / 1e6
  before <- megabytes(gc(reset = TRUE), "used")
  taken <- system.time(result <- job())[["elapsed"]]
  after <- gc()
  force(result)
  c(taken, megabytes(after, "used") - before, megabytes(after, "max used") - before)
}

data <- panel(1e5)
folds <- combinatorial_purged_cv(data, 10, prediction_times = date, horizon = "5 days")
predictions <- tuned(folds, data, 50)
runs <- replicate(5, one_run(function() backtest_paths(folds, predictions)))
table_head("job", "time", "result", "peak memory over result")
table_row(
  "`backtest_paths()`, 50 configurations, 9 paths, 100,000 rows",
  format_seconds(median(runs[1, ])),
  paste(round(runs[2, 1]), "MB"),
  sprintf("%.2f", max(runs[3, ] / runs[2, ]))
)
rm(predictions)

# Weights times returns with dplyr, which is less work: it charges nothing for drift.
grouped_returns <- function(paths) {
  paths |>
    dplyr::mutate(
      change = abs(.data$.pred - dplyr::lag(.data$.pred, default = 0)),
      .by = c(".config", "path", ".series")
    ) |>
    dplyr::summarise(
      return = sum(.data$.pred * .data$earned) - 1e-4 * sum(.data$change),
      .by = c(".config", "path", "time")
    )
}

time_jobs <- function(rows) {
  data <- panel(rows, assets = if (rows > 1e4) 40 else 4)
  folds <- panel_folds(data, 6)
  paths <- backtest_paths(folds, tuned(folds, data, 10))
  net <- function() path_returns(paths, "earned", weights = ".pred", cost = 1e-4)
  returns <- net()
  weighted <- add_uniqueness_weights(folds)
  jobs <- list(
    "`path_returns()`, weights and costs" = net,
    "weights times returns with dplyr" = function() grouped_returns(paths),
    "`path_returns()`, by month" = function() path_returns(paths, "earned", period = "1 month"),
    "`path_metrics()`" = function() path_metrics(returns),
    "`backtest_summary()`" = function() backtest_summary(returns),
    "`backtest_report()`" = function() backtest_report(returns, tempfile(fileext = ".html")),
    "`add_uniqueness_weights()`" = function() add_uniqueness_weights(folds),
    "`analysis()` with weights" = function() rsample::analysis(weighted$splits[[1]]),
    "`analysis()` without" = function() rsample::analysis(folds$splits[[1]])
  )
  vapply(jobs, seconds, 1, budget = 0.5)
}

timings <- cbind(time_jobs(2000), time_jobs(1e5))
table_head("10 models, 5 paths", "2,000 rows", "100,000 rows")
for (job in rownames(timings)) {
  table_row(job, format_seconds(timings[job, ]))
}

# The ledger against PerformanceAnalytics, on 2,500 bars of 500 series. Both are timed by the CPU
# that they use. `Return.portfolio()` is timed twice: given wide tables, and from our long ones.
cpu_seconds <- function(job, repeats) {
  job()
  gc()
  sum(system.time(
    for (i in seq_len(repeats)) {
      job()
    }
  )[1:2]) /
    repeats
}

# Each series is listed for `life` of the bars, so that about as many are listed at any time.
market <- function(bars, series, life = bars) {
  firsts <- round(seq(0, bars - life, length.out = series))
  data.frame(
    time = as.Date("2000-01-03") + rep(firsts, each = life) + seq_len(life),
    series = rep(sprintf("asset%05d", seq_len(series)), each = life),
    price = c(exp(apply(matrix(rnorm(life * series, sd = 0.01), life), 2, cumsum)))
  )
}

# Random long-only weights on every bar but the last, for each of several models.
weighted_paths <- function(prices, models = 1) {
  rows <- prices[prices$time < max(prices$time), ]
  predictions <- expand.grid(.row = seq_len(nrow(rows)), .config = seq_len(models))
  sizes <- runif(nrow(predictions))
  bars <- as.integer(rows$time)[predictions$.row] + 1e5 * predictions$.config
  predictions$.pred <- sizes / rowsum(sizes, bars, reorder = FALSE)[match(bars, unique(bars))]
  fold <- list(train = integer(), test = seq_len(nrow(rows)))
  backtest_paths(fold, list(predictions), prediction_times = rows$time, series = rows$series)
}

prices <- market(2501, 500)
paths <- weighted_paths(prices)
month_starts <- paths[format(paths$time, "%d") == "04", ]
ours <- function(paths, ...) path_returns(paths, prices = prices, weights = ".pred", ...)

widen <- function(table, series, values) {
  long <- tibble::as_tibble(table[c("time", series, values)])
  wide <- tidyr::pivot_wider(long, names_from = !!series, values_from = !!values)
  xts::xts(as.matrix(wide[-1]), wide$time)
}
wide_inputs <- function(paths) {
  earned <- PerformanceAnalytics::Return.calculate(widen(prices, "series", "price"))[-1]
  list(earned, widen(paths, ".series", ".pred"))
}
theirs <- function(inputs) PerformanceAnalytics::Return.portfolio(inputs[[1]], inputs[[2]])

table_head("rebalancing", "`path_returns()`", "`Return.portfolio()`", "from the long tables")
for (every in c("daily", "monthly")) {
  own <- if (every == "daily") paths else month_starts
  inputs <- wide_inputs(own)
  earned <- ours(own, hold = "next")[["return"]]
  stopifnot(all.equal(earned, as.double(theirs(inputs))[seq_along(earned)]))
  taken <- cpu_seconds(function() ours(own, hold = "next"), 30)
  peers <- c(
    cpu_seconds(function() theirs(inputs), 2),
    cpu_seconds(function() theirs(wide_inputs(own)), 2)
  )
  table_row(
    every,
    format_seconds(taken),
    paste0(format_seconds(peers), ", ", round(peers / taken), "x")
  )
}

table_head("1.25 million prices", "time", "peak memory")
ledger_row <- function(name, paths, ...) {
  job <- function() ours(paths, ...)
  table_row(name, format_seconds(cpu_seconds(job, 5)), paste(round(one_run(job)[[3]]), "MB"))
}
ledger_row("500 series, all listed throughout", paths, cost = 1e-4)
ledger_row("the same, each row held for 10 bars", paths, hold = 10, cost = 1e-4)
ledger_row("the same as the first, for 4 models", weighted_paths(prices, 4), cost = 1e-4)
prices <- market(25000, 25000, life = 50)
ledger_row("25,000 series, each listed for 50 of 25,000 bars", weighted_paths(prices), cost = 1e-4)
