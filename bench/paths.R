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

# The same book with dplyr.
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
    "the same with dplyr" = function() grouped_returns(paths),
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
