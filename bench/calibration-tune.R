# compare_models() against tune's own errors, on combinatorial folds. bench/calibration.R runs this.

# Fitting thousands of times would take hours, so one set of tune results gets new predictions.
tune_template <- function(case) {
  data <- data.frame(x = stats::rnorm(case$n), y = stats::rnorm(case$n))
  horizon <- if (case$kind == "overlap") case$size else 1
  tune::fit_resamples(
    parsnip::linear_reg(),
    y ~ x,
    combinatorial_purged_cv(data, 6, 2, prediction_times = .row, horizon = horizon),
    metrics = yardstick::metric_set(yardstick::mae),
    control = tune::control_resamples(save_pred = TRUE)
  )
}

# `columns(rows)` gives the outcome, as `drawn`, and each model's predictions, one model after
# another.
with_predictions <- function(template, models, columns) {
  attr(template, "outcomes") <- "drawn"
  results <- unclass(template)
  results$.predictions <- lapply(results$.predictions, function(frame) {
    keys <- list(.row = rep(frame$.row, length(models)), .config = rep(models, each = nrow(frame)))
    vctrs::new_data_frame(c(columns(frame$.row), keys))
  })
  `attributes<-`(results, attributes(template))
}

# tune's two methods for a mean loss, a row for each model. `int_pctl()` itself takes seconds for
# each model, so its percentile bootstrap of rows is redone here, and checked against it below.
std_err_intervals <- function(losses, template) {
  by_fold <- vapply(
    template$.predictions,
    function(frame) colMeans(losses[frame$.row, , drop = FALSE]),
    losses[1, ]
  )
  by_fold <- matrix(by_fold, ncol(losses))
  margin <- stats::qt(0.975, ncol(by_fold) - 1) * apply(by_fold, 1, stats::sd) / sqrt(ncol(by_fold))
  cbind(rowMeans(by_fold) - margin, rowMeans(by_fold) + margin)
}

bootstrap_shares <- function(n) stats::rmultinom(1001, n, rep(1, n)) / n

pctl_intervals <- function(losses, shares) {
  t(apply(crossprod(shares, losses), 2, stats::quantile, c(0.025, 0.975)))
}

set.seed(4)
template <- tune_template(unskilled_cases$independent)
predictions <- tune::collect_predictions(template, summarize = TRUE)
losses <- matrix(abs(predictions$y - predictions$.pred))
theirs <- suppressWarnings(rsample::int_pctl(template))
ours <- pctl_intervals(losses, bootstrap_shares(nrow(losses)))
stopifnot(abs(ours - c(theirs$.lower, theirs$.upper)) < 0.1 * diff(c(ours)))

# Intervals are read as people read them: a model beats the benchmark if its interval is wholly
# below the benchmark's score, and is among the best if its interval reaches the best score.
read_intervals <- function(intervals, losses, truth) {
  scores <- colMeans(losses)
  c(
    alarms = any(intervals[-1, 2] < scores[[1]]),
    best = intervals[2, 1] <= min(scores),
    covered = mean(intervals[, 1] <= truth & intervals[, 2] >= truth)
  )
}

read_comparison <- function(found, truth) {
  c(
    alarms = raises_alarm(found),
    best = found$in_best_set[found$model == "b"],
    covered = mean(found$lower <= truth & found$upper >= truth, na.rm = TRUE)
  )
}

tune_rates <- function(case, runs) {
  template <- tune_template(case)
  shares <- bootstrap_shares(case$n)
  models <- letters[1:6]
  pairs <- unskilled(2e6, 2, if (case$kind == "heavy") "heavy" else "independent")
  truth <- mean(abs(pairs[, 1] - pairs[, 2]))
  rates <- replicate(runs, {
    y <- c(draw_case(case, 1))
    forecasts <- draw_case(case, length(models))
    losses <- abs(forecasts - y)
    event <- factor(y > 0, c(TRUE, FALSE), c("up", "down"))
    compare <- function(metric, columns) {
      results <- with_predictions(template, models, columns)
      suppressWarnings(compare_models(results, metric = metric, benchmark = "a"))
    }
    mae <- compare(NULL, function(rows) list(drawn = rep(y[rows], 6), .pred = c(forecasts[rows, ])))
    auc <- compare(yardstick::roc_auc, function(rows) {
      up <- stats::pnorm(c(forecasts[rows, ]))
      list(drawn = rep(event[rows], 6), .pred_up = up, .pred_down = 1 - up)
    })
    cbind(
      read_comparison(mae, truth),
      read_comparison(auc, 0.5),
      read_intervals(std_err_intervals(losses, template), losses, truth),
      read_intervals(pctl_intervals(losses, shares), losses, truth)
    )
  })
  rowMeans(rates, na.rm = TRUE, dims = 2)
}

cat("\nEach cell: false alarms / set holds a given best model / interval holds the truth\n")
table_head(
  "data",
  "`compare_models()`, MAE",
  "`compare_models()`, AUC",
  "`std_err`, MAE",
  "`int_pctl()`, MAE"
)
for (name in names(unskilled_cases)) {
  rates <- tune_rates(unskilled_cases[[name]], 1000)
  table_row(
    name,
    apply(rates, 2, function(method) paste(sprintf("%.1f", 100 * method), collapse = " / "))
  )
  require_rates(name, rates["alarms", 1:2], rates[c("best", "covered"), 1:2])
}
