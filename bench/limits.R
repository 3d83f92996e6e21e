# How long each request past a limit takes to be refused.

bars <- minute_bars(5e6)
requests <- alist(
  purged_kfold(2^31),
  purged_kfold(2e9, 1e6 + 1),
  combinatorial_purged_cv(2e9, 1e9, 5e8),
  combinatorial_purged_cv(1000, 40, 20),
  purged_group_kfold(bars$n, bars$starts, 2000, time_blocks = 2000),
  walk_forward(2e9, 10, 1),
  walk_forward(bars$n, "1 day", "1 min", purge = 0, prediction_times = bars$starts),
  walk_forward(bars$n, "1 day", "1 day", "1 ms", 0, prediction_times = bars$starts),
  uniqueness_weights(purged_kfold(2e9, horizon = 1)),
  backtest_paths(combinatorial_purged_cv(2e9), list()),
  probability_of_backtest_overfitting(matrix(0, 100, 2), 26)
)
table_head("request", "refused in")
for (request in requests) {
  refuse <- function() {
    stopifnot(inherits(tryCatch(eval(request), error = identity), "purgefold_error"))
  }
  table_row(paste0("`", deparse1(request), "`"), format_seconds(seconds_of(refuse)))
}
