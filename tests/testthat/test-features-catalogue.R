skip_on_cran()
skip_without("data.table", "dplyr", "zoo")

dplyr_features <- function(data) {
  data |>
    dplyr::arrange(asset, date) |>
    dplyr::mutate(
      label = dplyr::lead(close, 10) / close - 1,
      change = close / dplyr::lag(close) - 1,
      momentum = close / dplyr::lag(close, 60) - 1,
      drawdown = close / cummax(close) - 1,
      running_mean = dplyr::cummean(close),
      crash = dplyr::coalesce(change < -0.05, FALSE),
      lead_3 = dplyr::lead(close, 3),
      scaled = (close - mean(close)) / sd(close),
      rebound = dplyr::coalesce(change < -0.04 & dplyr::lead(change, 2) > 0, FALSE),
      days_to_next = as.numeric(dplyr::lead(date) - date),
      .by = asset
    ) |>
    dplyr::mutate(rank = dplyr::percent_rank(close), .by = date) |>
    dplyr::mutate(month = format(date, "%Y-%m")) |>
    dplyr::mutate(month_mean = mean(close), month_to_date = cumsum(close), .by = c(asset, month))
}

data_table_features <- function(data) {
  table <- data.table::as.data.table(data)
  data.table::setorder(table, asset, date)
  table[, mean_20 := data.table::frollmean(close, 20), by = asset]
  table[, centred_11 := data.table::frollmean(close, 11, align = "center"), by = asset]
  table[, lag_5 := data.table::shift(close, 5), by = asset]
  table[, filled_down := data.table::nafill(volume, "locf"), by = asset]
  table[, filled_up := data.table::nafill(volume, "nocb"), by = asset]
  table[, history := .N, by = asset]
  table[, age := seq_len(.N), by = asset]
  table[, lag_across_assets := data.table::shift(close)]
  as.data.frame(table)
}
environment(data_table_features) <- globalenv()

zoo_features <- function(data) {
  data <- data[order(data$asset, data$date), ]
  each <- function(x, f, ...) stats::ave(x, data$asset, FUN = function(x) f(x, ...))
  data$high_30 <- each(data$close, zoo::rollmaxr, 30, fill = NA)
  data$median_9 <- each(data$close, zoo::rollmedianr, 9, fill = NA)
  data$centred_median <- each(data$close, zoo::rollmedian, 9, fill = NA)
  data$next_high <- each(data$close, zoo::rollmax, 6, fill = NA, align = "left")
  data$interpolated <- each(data$volume, zoo::na.approx, na.rm = FALSE)
  data
}

base_features <- function(data) {
  data <- data[order(data$asset, data$date), ]
  key <- function(shift) paste(data$asset, as.integer(data$date) + shift)
  data$yesterday <- data$close[match(key(-1), key(0))]
  data$tomorrow <- data$close[match(key(1), key(0))]
  data$weekday <- as.POSIXlt(data$date)$wday
  data$relative <- data$close - stats::ave(data$close, as.integer(data$date))
  data$fading <- stats::ave(data$close, data$asset, FUN = function(x) {
    stats::filter(0.2 * x, 0.8, "recursive")
  })
  data$capped <- pmin(data$close, stats::quantile(data$close, 0.99))
  data$share_of_high <- data$close / stats::ave(data$close, data$asset, FUN = max)
  data$imputed <- ifelse(is.na(data$volume), mean(data$volume, na.rm = TRUE), data$volume)
  data
}

catalogue <- function(data) {
  data |> dplyr_features() |> data_table_features() |> zoo_features() |> base_features()
}

# Bars ahead and back. NA is a distance that varies with the rows.
honest <- rbind(
  change = c(0, 1),
  momentum = c(0, 60),
  drawdown = c(0, Inf),
  running_mean = c(0, Inf),
  crash = c(0, 1),
  rank = c(0, 0),
  month = c(0, 0),
  month_to_date = c(0, NA),
  mean_20 = c(0, 19),
  lag_5 = c(0, 5),
  filled_down = c(0, NA),
  age = c(0, Inf),
  high_30 = c(0, 29),
  median_9 = c(0, 8),
  yesterday = c(0, 1),
  weekday = c(0, 0),
  relative = c(0, 0),
  fading = c(0, NA)
)
leaking <- rbind(
  lead_3 = c(3, 0),
  scaled = c(Inf, Inf),
  rebound = c(NA, NA),
  days_to_next = c(1, 0),
  month_mean = c(NA, NA),
  centred_11 = c(5, 5),
  filled_up = c(1, 0),
  history = c(Inf, Inf),
  lag_across_assets = c(NA, NA),
  centred_median = c(4, 4),
  next_high = c(5, 0),
  interpolated = c(1, NA),
  tomorrow = c(1, 0),
  capped = c(Inf, NA),
  share_of_high = c(Inf, Inf),
  imputed = c(NA, NA)
)

expect_catalogue <- function(audit, unjudged = character()) {
  expected <- rbind(label = c(10, 0), honest, leaking)
  expect_setequal(audit$column, rownames(expected))
  expected <- expected[setdiff(audit$column, unjudged), ]
  audit <- audit[!audit$column %in% unjudged, ]
  expect_equal(
    stats::setNames(audit$leakage_free, audit$column),
    stats::setNames(!audit$column %in% rownames(leaking), audit$column)
  )
  measured <- cbind(audit$looks_ahead, audit$looks_back)
  measured[is.na(expected)] <- NA
  rownames(measured) <- audit$column
  expect_equal(measured, expected)
}

test_that("the catalogue has no miss and no false alarm on the stock panel", {
  runs <- 0
  counted <- function(data) {
    runs <<- runs + 1
    catalogue(data)
  }
  expect_catalogue(audit_stocks(raw_stocks(), counted, outcome = "label"))
  expect_lte(runs, 100)
})

test_that("nor on an unbalanced, shuffled panel", {
  expect_catalogue(audit_stocks(untidy_stocks(), catalogue, outcome = "label"))
})

test_that("nor when the rows without a label or a history are dropped", {
  make <- function(data) {
    made <- catalogue(data)
    made[!is.na(made$label) & !is.na(made$momentum), ]
  }
  # The rows on which this one leaks are among those dropped.
  expect_catalogue(audit_stocks(untidy_stocks(900), make, outcome = "label"), "lag_across_assets")
})
