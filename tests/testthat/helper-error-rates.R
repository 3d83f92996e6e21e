# Error rates on data whose truth is known. bench/calibration.R runs these at length.

# Unit variance and no skill. `kind` is "independent", "heavy", "ar" or "overlap", and `size` the
# autocorrelation or the overlap.
unskilled <- function(n, series, kind, size = NULL) {
  draw <- function(rows) matrix(stats::rnorm(rows * series), rows)
  switch(
    kind,
    independent = draw(n),
    heavy = matrix(stats::rt(n * series, 3), n) / sqrt(3),
    ar = {
      shocks <- draw(n) * c(1, rep(sqrt(1 - size^2), n - 1))
      matrix(stats::filter(shocks, size, "recursive"), n)
    },
    overlap = diff(apply(draw(n + size), 2, cumsum), lag = size) / sqrt(size)
  )
}

unskilled_cases <- list(
  `independent` = list(n = 250, kind = "independent"),
  `heavy tails (t, 3 df)` = list(n = 250, kind = "heavy"),
  `AR(1) 0.3` = list(n = 240, kind = "ar", size = 0.3),
  `AR(1) 0.5` = list(n = 240, kind = "ar", size = 0.5),
  `5-bar overlap` = list(n = 500, kind = "overlap", size = 5),
  `20-bar overlap` = list(n = 1000, kind = "overlap", size = 20),
  `60-bar overlap` = list(n = 2500, kind = "overlap", size = 60)
)

draw_case <- function(case, series) unskilled(case$n, series, case$kind, case$size)

# An interval holds a true ratio of 0 if the probability of beating 0 is in neither tail.
sharpe_rates <- function(case, runs, serial = TRUE) {
  probability <- suppressWarnings(probabilistic_sharpe_ratio(
    draw_case(case, runs),
    serial = serial
  ))
  c(alarms = mean(probability > 0.95), covered = mean(abs(probability - 0.5) < 0.475))
}

# Ten models and a benchmark, all equally good. So the set should hold every one of them.
comparison_rates <- function(case, runs, times = 1000) {
  rowMeans(replicate(runs, {
    x <- draw_case(case, 11)
    found <- suppressWarnings(compare_models(
      x[, -1],
      better = "higher",
      benchmark = x[, 1],
      times = times
    ))
    c(
      alarms = any(found$p_benchmark <= 0.05),
      holm = min(paired_p(x[, -1], x[, 1])) <= 0.05 / 10,
      best = found$in_best_set[found$model == "model1"],
      all_best = all(found$in_best_set),
      covered = mean(found$lower <= 0 & found$upper >= 0)
    )
  }))
}

# One-sided paired t tests of each column against the benchmark.
paired_p <- function(x, benchmark) {
  differences <- as.matrix(x) - benchmark
  n <- nrow(differences)
  t <- colMeans(differences) / apply(differences, 2, stats::sd) * sqrt(n)
  stats::pt(t, n - 1, lower.tail = FALSE)
}

# The edges below give the textbook tests about even odds, where power is most easily lost.
sharpe_power <- function(n, runs) {
  x <- unskilled(n, runs, "independent") + 1.7 / sqrt(n)
  c(ours = mean(probabilistic_sharpe_ratio(x) > 0.95), textbook = mean(paired_p(x, 0) <= 0.05))
}

benchmark_power <- function(n, models, runs, times = 1000) {
  edge <- stats::qnorm(0.05 / models, lower.tail = FALSE) * sqrt(2 / n)
  rowMeans(replicate(runs, {
    x <- unskilled(n, models, "independent") + rep(c(edge, numeric(models - 1)), each = n)
    benchmark <- stats::rnorm(n)
    found <- compare_models(x, better = "higher", benchmark = benchmark, times = times)
    c(
      ours = found$p_benchmark[found$model == "model1"] <= 0.05,
      textbook = stats::p.adjust(paired_p(x, benchmark), "holm")[[1]] <= 0.05
    )
  }))
}
