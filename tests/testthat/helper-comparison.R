# Both tests from their definitions, with t statistics and every pattern of signs. `gains` has a row
# for each block.
oracle_comparison <- function(gains, benchmark) {
  signs <- as.matrix(expand.grid(rep(list(c(1, -1)), nrow(gains))))
  t_values <- function(a, b) {
    flipped <- t(t(signs) * (gains[, a] - gains[, b]))
    means <- rowMeans(flipped)
    means / sqrt(rowSums((flipped - means)^2))
  }
  # The first pattern flips nothing.
  step_down <- function(left, statistics) {
    p <- rep(NA_real_, ncol(gains))
    while (length(left) > 0) {
      draws <- vapply(left, statistics, signs[, 1], left)
      highest <- apply(draws, 1, max)
      gone <- left[[which.max(draws[1, ])]]
      p[[gone]] <- max(p, mean(highest >= highest[[1]] - 1e-9), na.rm = TRUE)
      left <- setdiff(left, gone)
    }
    p
  }
  behind <- function(model, left) {
    Reduce(pmax, lapply(setdiff(left, model), t_values, model), 0 * signs[, 1])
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
contest_data <- function(n = 240) {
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
