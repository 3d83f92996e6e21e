# Paths replay one history, so each period's part is its mean over the paths.
returns_contest <- function(x, metric, benchmark, call) {
  metric <- match_choice(metric %||% "mean", c("mean", "sharpe"), "metric", call)
  tables <- return_tables(x, call, "x")
  times <- tables[[1]]$time
  if (!all(vapply(tables, function(table) identical(table$time, times), NA))) {
    stop_input(
      "The paths of {.arg x} must cover the same periods.",
      i = "Filter by {.field time}, so that every path loses the same ones.",
      call = call
    )
  }
  models <- colnames(tables[[1]]$returns)
  check_contest_size(length(times), "period", length(models), call)
  column <- benchmark_column(benchmark, models, call)
  series <- if (is_series(benchmark)) {
    benchmark_series(benchmark, tables[[1]]$returns, times, x, call)
  }
  if (!warn_if_not_returns(tables[[1]]$returns, "x") && !is.null(series)) {
    warn_if_not_returns(matrix(series), "benchmark")
  }
  total <- 0
  for (table in tables) {
    returns <- cbind(read_returns(table$returns, "x", call), series)
    total <- total + if (metric == "sharpe") sharpe_terms(returns) else settle_zeros(returns)
  }
  measure <- new_measure(if (metric == "sharpe") "Sharpe ratio" else "mean return", FALSE)
  new_contest(list(even_scores(total / length(tables), "period")), measure, models, column)
}

settle_zeros <- function(returns) replace(returns, abs(returns) < 16 * .Machine$double.eps, 0)

# Each ratio plus each period's influence on it. A constant series scores 0.
sharpe_terms <- function(returns) {
  n <- nrow(returns)
  sharpe <- rep(return_moments(returns)$sharpe, each = n)
  z <- scale(returns) * sqrt(n / (n - 1))
  replace(sharpe + z - sharpe / 2 * (z^2 - 1), is.na(sharpe), 0)
}
