# Both tests from their definitions, with t statistics and every pattern of signs. `gains` has a row
# for each block.
oracle_comparison <- function(gains, benchmark) {
  signs <- as.matrix(expand.grid(rep(list(c(1, -1)), nrow(gains))))
  t_values <- function(a, b) {
    flipped <- t(t(signs) * (gains[, a] - gains[, b]))
    means <- rowMeans(flipped)
    c(marked_down(a, b), means / sqrt(rowSums((flipped - means)^2)))
  }
  # The observed t statistic after Hall's transformation, in its published form, on the same scale.
  marked_down <- function(a, b) {
    gaps <- gains[, a] - gains[, b]
    n <- length(gaps)
    t <- unname(stats::t.test(gaps)$statistic)
    seen <- sign(t) * mean((gaps - mean(gaps))^3) / mean((gaps - mean(gaps))^2)^1.5
    z <- seen / sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    skew <- min(seen * min(1 + 40 / n, 1.75) * z^2 / (z^2 + 5), 0)
    u <- abs(t) / sqrt(n)
    hall <- sqrt(n) * (u + skew * u^2 / 3 + skew^2 * u^3 / 27 + skew / (6 * n))
    sign(t) * max(min(hall, abs(t)), 0) / sqrt(n * (n - 1))
  }
  # The first row is the observed statistic, and the others are the draws.
  step_down <- function(left, statistics) {
    p <- rep(NA_real_, ncol(gains))
    while (length(left) > 0) {
      draws <- vapply(left, statistics, double(nrow(signs) + 1), left)
      highest <- apply(draws, 1, max)
      gone <- left[[which.max(draws[1, ])]]
      p[[gone]] <- max(p, mean(highest[-1] >= highest[[1]] - 1e-9), na.rm = TRUE)
      left <- setdiff(left, gone)
    }
    p
  }
  behind <- function(model, left) {
    Reduce(pmax, lapply(setdiff(left, model), t_values, model), double(nrow(signs) + 1))
  }
  models <- seq_len(ncol(gains))
  list(
    p_best = step_down(models, behind),
    p_benchmark = step_down(models[-benchmark], function(model, left) t_values(model, benchmark))
  )
}

# The same draws every time, and the rows in the order of the models' names.
compared <- function(...) {
  set.seed(1)
  result <- compare_models(...)
  result[order(result$model), ]
}

figures_of <- function(result) lapply(as.list(result)[-1], identity)

# A useful predictor `x`, a useless one `z`, and an outcome of each kind.
signal_data <- function(n = 240) {
  set.seed(1)
  data <- data.frame(day = days(seq_len(n)), x = stats::rnorm(n), z = stats::rnorm(n))
  data$y <- data$x + stats::rnorm(n)
  data$event <- factor(ifelse(data$y > 0.5, "yes", "no"))
  data$level <- cut(data$y, c(-Inf, -0.5, 0.5, Inf), c("low", "mid", "high"))
  data
}

fit_saved <- function(model, formula, folds, ..., event_level = "first") {
  control <- tune::control_resamples(save_pred = TRUE, event_level = event_level)
  tune::fit_resamples(workflows::workflow(formula, model), folds, ..., control = control)
}

grounds_of <- function(result) attr(result, "grounds")

expect_untested <- function(expr, reason) {
  testthat::expect_warning(result <- expr, reason, class = "purgefold_warning")
  testthat::expect_match(comparison_notes(result), reason, all = FALSE)
  testthat::expect_true(all(is.na(result[c("lower", "p_best", "in_best_set", "p_benchmark")])))
  invisible(result)
}
