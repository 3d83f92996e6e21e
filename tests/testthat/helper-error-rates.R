# Error rates on data whose truth is known. bench/calibration.R runs these at length.

# Series with mean zero. `size` is the autocorrelation for "ar" and "season", the overlap for
# "overlap", and the fractional difference d for "long".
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
    overlap = diff(apply(draw(n + size), 2, cumsum), lag = size) / sqrt(size),
    season = {
      values <- stats::filter(draw(n + 120), c(numeric(11), size), "recursive")
      matrix(values, n + 120)[-(1:120), , drop = FALSE]
    },
    long = {
      # Davies and Harte's exact method, from the autocorrelations of ARFIMA(0, d, 0).
      correlations <- cumprod(c(1, (seq_len(n) - 1 + size) / (seq_len(n) - size)))
      spectrum <- Re(stats::fft(c(correlations, rev(correlations[2:n]))))
      waves <- sqrt(spectrum / (2 * n)) * (draw(2 * n) + 1i * draw(2 * n))
      Re(stats::mvfft(waves))[seq_len(n), , drop = FALSE]
    },
    # The premium of a put one standard deviation out of the money, less its payout.
    puts = stats::dnorm(1) - stats::pnorm(-1) - pmax(-1 - draw(n), 0) + 0.03 * draw(n),
    exponential = 1 - matrix(stats::rexp(n * series), n)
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

lasting_cases <- list(
  `a yearly season that drifts, monthly` = list(n = 120, kind = "season", size = 0.5),
  `long memory (d = 0.25)` = list(n = 500, kind = "long", size = 0.25)
)

skewed_cases <- list(
  `fairly priced short puts, 60 bars` = list(n = 60, kind = "puts"),
  `fairly priced short puts, 120 bars` = list(n = 120, kind = "puts"),
  `fairly priced short puts, 500 bars` = list(n = 500, kind = "puts"),
  `1 less an exponential, 60 bars` = list(n = 60, kind = "exponential")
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
  rowMeans(
    replicate(runs, {
      x <- draw_case(case, 11)
      found <- suppressWarnings(compare_models(
        x[, -1],
        better = "higher",
        benchmark = x[, 1],
        times = times
      ))
      c(
        alarms = raises_alarm(found),
        holm = min(paired_p(x[, -1], x[, 1])) <= 0.05 / 10,
        best = found$in_best_set[found$model == "model1"],
        all_best = all(found$in_best_set),
        covered = mean(found$lower <= 0 & found$upper >= 0, na.rm = TRUE),
        untested = anyNA(found$p_best)
      )
    }),
    na.rm = TRUE
  )
}

# Ten strategies that earn nothing on average, and cash, which is as good as any of them.
skewed_rates <- function(case, runs, times = 1000) {
  rowMeans(replicate(runs, {
    x <- cbind(cash = 0, draw_case(case, 10))
    found <- suppressWarnings(compare_models(
      x,
      better = "higher",
      benchmark = "cash",
      times = times
    ))
    c(alarms = raises_alarm(found), best = !isFALSE(found$in_best_set[found$model == "cash"]))
  }))
}

# A comparison that gives no p-values raises no alarm.
raises_alarm <- function(found) any(found$p_benchmark <= 0.05, na.rm = TRUE)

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
      ours = raises_alarm(found[found$model == "model1", ]),
      textbook = stats::p.adjust(paired_p(x, benchmark), "holm")[[1]] <= 0.05
    )
  }))
}
