# Sharpe ratios and tables of gains, on series with no skill. bench/calibration.R runs this.

cases <- c(unskilled_cases, lasting_cases)
limits <- stats::setNames(c(rep(0.08, length(unskilled_cases)), 0.1, 0.15), names(cases))

# Under a season or long memory only the false alarms have a bound.
require_case <- function(name, alarms, covered) {
  require_rates(name, alarms, if (name %in% names(unskilled_cases)) covered else 1, limits[[name]])
}

set.seed(1)
table_head("data", "bars", "false alarms", "with `serial = FALSE`", "interval holds the truth")
for (name in names(cases)) {
  case <- cases[[name]]
  rates <- sharpe_rates(case, 4000)
  papers <- sharpe_rates(case, 4000, serial = FALSE)
  table_row(name, case$n, percent(c(rates[["alarms"]], papers[["alarms"]], rates[["covered"]])))
  require_case(name, rates[["alarms"]], rates[["covered"]])
}

set.seed(2)
table_head(
  "data",
  "false alarms",
  "with Holm's paired t tests",
  "set holds a given best model",
  "set holds all ten",
  "interval holds the truth",
  "no p-values"
)
for (name in names(cases)) {
  rates <- comparison_rates(cases[[name]], 2000)
  table_row(name, percent(rates))
  require_case(name, rates[["alarms"]], rates[c("best", "all_best", "covered")])
}

set.seed(3)
table_head("best of ten against cash", "false alarms", "set holds cash")
for (name in names(skewed_cases)) {
  rates <- skewed_rates(skewed_cases[[name]], 2000)
  table_row(name, percent(rates))
  require_rates(name, rates[["alarms"]], rates[["best"]])
}

# These have no bound. Puts 2.5 standard deviations out lose once in 160 bars, so many samples show
# no loss at all, and no test can allow for what it has not seen.
far_puts <- function(n, series) {
  premium <- stats::dnorm(2.5) - 2.5 * stats::pnorm(-2.5)
  noise <- function() unskilled(n, series, "independent")
  premium - pmax(-2.5 - noise(), 0) + 0.003 * noise()
}
table_head("known limits", "false alarms")
alarms <- replicate(1000, {
  raises_alarm(compare_models(far_puts(250, 10), better = "higher", benchmark = 0))
})
table_row("best of ten puts far out of the money, 250 bars", percent(mean(alarms)))
rates <- sharpe_rates(skewed_cases[[1]], 4000)
table_row(paste("one Sharpe ratio of", names(skewed_cases)[[1]]), percent(rates[["alarms"]]))
rates <- comparison_rates(list(n = 60, kind = "season", size = 0.5), 1000)
table_row("ten models, a yearly season that drifts, five years", percent(rates[["alarms"]]))

# Each of 12 steps has its own errors, over 120 or 240 origins, and four equally good models.
step_rates <- function(origins) {
  rowMeans(replicate(500, {
    errors <- lapply(1:12, function(step) unskilled(origins, 4, "overlap", step))
    rows <- expand.grid(origin = seq_len(origins), model = letters[1:4], step = 1:12)
    rows$error <- unlist(errors)
    forecasts <- as_predictions(
      rows,
      0 * error,
      error,
      model = model,
      prediction_times = origin,
      evaluation_times = origin + step
    )
    found <- suppressWarnings(compare_models(forecasts, benchmark = "a", by = step))
    c(raises_alarm(found), all(found$in_best_set, na.rm = TRUE))
  }))
}

set.seed(4)
table_head("rmse by 12 steps", "false alarms in any step", "every set holds all four")
for (origins in c(120, 240)) {
  rates <- step_rates(origins)
  table_row(paste(origins, "origins"), percent(rates))
  require_rates("by step", rates[[1]], rates[[2]])
}
