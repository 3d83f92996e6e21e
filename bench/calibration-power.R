# Power on independent data, where no allowance for dependence or skewness was needed.
# bench/calibration.R runs this.

# Ours less the t test's, in purgefold 0.2.0 on these same cases. Ours may not fall 4 points further.
released <- list(
  `60` = c(-0.032, -0.035, 0.019),
  `250` = c(-0.017, -0.018, 0.044),
  `1000` = c(-0.016, -0.006, 0.040)
)

set.seed(3)
table_head("power on independent data", "bars", "ours", "t test")
for (n in c(60, 250, 1000)) {
  powers <- rbind(
    `one Sharpe ratio` = sharpe_power(n, 10000),
    `one model against a benchmark` = benchmark_power(n, 1, 3000),
    `one of ten, by Holm's method` = benchmark_power(n, 10, 3000)
  )
  for (name in rownames(powers)) {
    table_row(name, n, percent(powers[name, ]))
  }
  lost <- released[[format(n)]] - (powers[, "ours"] - powers[, "textbook"])
  require_rates(paste("power on", n, "bars"), lost, most = 0.04)
}

auc_power <- rowMeans(replicate(1000, {
  rows <- data.frame(day = 1:250, rose = stats::runif(250) < 0.3)
  rows$p_TRUE <- stats::pnorm(stats::rnorm(250, 0.24 * rows$rose))
  forecasts <- as_predictions(rows, rose, p_TRUE, prediction_times = day, horizon = 1)
  wilcoxon <- stats::wilcox.test(p_TRUE ~ rose, rows, alternative = "less")
  found <- suppressWarnings(compare_models(forecasts, metric = "roc_auc", benchmark = 0.5))
  c(raises_alarm(found), wilcoxon$p.value <= 0.05)
}))
table_row("one AUC, against Wilcoxon's test", 250, percent(auc_power))
