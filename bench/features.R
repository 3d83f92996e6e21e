# How much of a feature audit is spent outside the user's own code. The quicker that code is, the
# harder the case, so this uses data.table's rolling functions.

feature_panel <- function(n, assets = 500) {
  set.seed(1)
  days <- n %/% assets
  data.frame(
    asset = rep(sprintf("A%03d", seq_len(assets)), each = days),
    date = as.Date("2000-01-01") + seq_len(days),
    close = c(100 * exp(replicate(assets, cumsum(stats::rnorm(days, sd = 0.01))))),
    volume = round(stats::rlnorm(assets * days, 10))
  )
}

windows <- c(2, 5, 10, 20, 40, 60)

with_data_table <- function(data) {
  table <- data.table::as.data.table(data)
  data.table::setorder(table, asset, date)
  table[, label := data.table::shift(close, -10) / close - 1, by = asset]
  table[, paste0("mean_", windows) := data.table::frollmean(close, windows), by = asset]
  table[, paste0("volume_", windows) := data.table::frollmean(volume, windows), by = asset]
  table[, paste0("lag_", windows) := data.table::shift(close, windows), by = asset]
  table[, scaled := (close - mean(close)) / stats::sd(close), by = asset]
  table
}

cases <- list(
  `data.table` = with_data_table,
  `data.table, na.omit()` = function(data) stats::na.omit(with_data_table(data))
)

table_head("`make`, adding 20 columns", "rows", "runs", "in `make`", "whole audit", "our own work")
# A small audit first, so that loading packages is not timed.
invisible(audit_features(
  feature_panel(500, 5),
  cases[[1]],
  prediction_times = date,
  series = asset
))
panel <- feature_panel(1e6)
for (name in grep(c(args[-1], "")[[1]], names(cases), value = TRUE)) {
  runs <- inside <- 0
  timed <- function(data) {
    runs <<- runs + 1
    inside <<- inside + seconds_of(function() data <<- cases[[name]](data))
    data
  }
  whole <- seconds_of(function() {
    audit <- audit_features(
      panel,
      timed,
      prediction_times = date,
      series = asset,
      outcome = "label"
    )
    stopifnot(nrow(audit) == 20, identical(audit$leakage_free, audit$column != "scaled"))
  })
  share <- sprintf("%.0f%% of `make`", 100 * (whole - inside) / inside)
  table_row(name, "1,000,000", runs, format_seconds(c(inside, whole)), share)
}
