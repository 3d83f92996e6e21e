skip_on_cran()
skip_without("dplyr")
lead <- dplyr::lead
lag <- dplyr::lag

# For each row that `make` returns, the first and the last time of `data` that it depends on. This
# alters the rows of every time in turn, by dropping them and by changing their `value`.
windows_of <- function(data, make, value) {
  made <- make(data)
  keys <- intersect(c("asset", "date", "step"), names(made))
  from <- to <- as.double(made$date)
  for (time in sort(unique(as.double(data$date)))) {
    is_then <- as.double(data$date) == time
    changed <- lapply(c(0.01, 100), function(by) {
      replace(data, value, data[[value]] * ifelse(is_then, by, 1))
    })
    for (other in lapply(c(changed, if (value == "amount") list(data[!is_then, ])), make)) {
      other <- other[vctrs::vec_match(made[keys], other[keys]), ]
      has_moved <- !is.na(other$date) & !vctrs::vec_equal(made, other, na_equal = TRUE)
      from[has_moved] <- pmin(from[has_moved], time)
      to[has_moved] <- pmax(to[has_moved], time)
    }
  }
  data.frame(start = as.double(made$date), from, to)
}

# The training rows that depend on some of the time that a test label covers.
brute_force_leaks <- function(folds, windows) {
  count <- function(fold) {
    train <- windows[fold$train, ]
    test <- windows[fold$test, ]
    sum(rowSums(outer(train$from, test$to, `<`) & outer(train$to, test$start, `>`)) > 0)
  }
  sum(vapply(fold_indices(folds), count, 1))
}

# Each value that the printed advice offers for an argument.
advised <- function(audit, arg) {
  text <- paste(trimws(utils::capture.output(print(audit))), collapse = " ")
  values <- sub(paste0(".*", arg, " = ([^,]*),.*"), "\\1", text)
  lapply(strsplit(values, " or ")[[1]], function(value) eval(str2lang(value)))
}

expect_safe_advice <- function(data, make, outcome, value = "close") {
  audit <- audit_stocks(data, make, outcome = outcome)
  windows <- windows_of(data, make, value)
  folds_by <- function(horizon, embargo, n_splits = 7) {
    purged_kfold(
      make(data),
      n_splits,
      prediction_times = date,
      series = asset,
      horizon = horizon,
      embargo = embargo
    )
  }
  for (horizon in advised(audit, "horizon")) {
    for (embargo in advised(audit, "embargo")) {
      for (n_splits in c(3, 7)) {
        folds <- folds_by(horizon, embargo, n_splits)
        expect_equal(brute_force_leaks(folds, windows), 0)
        expect_no_error(assert_no_leakage(folds, features = audit))
      }
    }
  }
  careless <- folds_by("1 day", 0)
  expect_gt(brute_force_leaks(careless, windows), 0)
  expect_error(
    assert_no_leakage(careless, features = audit),
    class = "purgefold_error_temporal_leakage"
  )
}

# Two assets' trading days, with a few holidays.
prices <- raw_stocks(130)[1:3]
prices <- prices[prices$asset %in% c("DAX", "SMI") & !as.double(prices$date) %% 37 %in% 1:2, ]

trailing <- function(data) {
  data <- data[order(data$asset, data$date), ]
  each <- function(f, n) stats::ave(data$close, data$asset, FUN = function(x) f(x, n))
  stats::na.omit(transform(data, y = each(lead, 5) / close, past = each(lag, 12) / close))
}

barriers <- function(data) {
  x <- data$close
  hit <- vapply(seq_along(x), function(i) min(which(abs(log(x[i + 1:20] / x[i])) > 0.02), 20), 1)
  later <- seq_along(x) + hit
  stats::na.omit(transform(data, end = date[later], y = x[later] / x, past = lag(x, 2) / x))
}

test_that("folds that follow the advice have no leak by brute force", {
  expect_safe_advice(prices, trailing, "y")
  expect_safe_advice(prices, function(x) subset(trailing(x), as.double(date) %% 3 == 0), "y")
  expect_safe_advice(prices, function(x) origins_and_steps(x)[-5], c("y", "target"))
  expect_safe_advice(prices[prices$asset == "DAX", ], barriers, c("y", "end"))
  month_ends <- function(data) {
    data <- data[order(data$asset, data$date), ]
    data <- data[!duplicated(paste(data$asset, format(data$date, "%Y%m")), fromLast = TRUE), ]
    stats::na.omit(by_asset(y = lead(close) / close, past = close / lag(close, 2))(data))
  }
  expect_safe_advice(raw_stocks(330)[1:330, 1:3], month_ends, "y")
  months <- seq(days(91), by = "month", length.out = 14)
  expect_safe_advice(purchases(2), function(x) snapshots(x, months), "churned", "amount")
})

test_that("and so do those of a row for each event, whose windows are lengths of time", {
  by_event <- function(data) {
    is_own <- outer(data$asset, data$asset, `==`)
    later <- outer(as.double(data$date), as.double(data$date), function(now, then) then - now)
    sum_in <- function(from, to) c((is_own & later > from & later <= to) %*% data$amount)
    transform(data, y = sum_in(0, 90), past = sum_in(-60, 0))
  }
  expect_safe_advice(purchases(3), by_event, "y", "amount")
})

test_that("labels are judged row by row", {
  data <- raw_stocks(400)[1:400, 1:3]
  audit <- audit_stocks(data, barriers, outcome = c(y, end))
  expect_equal(audit$column, c("end", "y", "past"))
  judge <- function(made, ...) {
    folds <- purged_kfold(made, prediction_times = date, embargo = 2, ...)
    audit_splitter(folds, features = audit)
  }
  made <- barriers(data)
  expect_output(print(judge(made, evaluation_times = end)), "^No leakage.*probed labels")
  expect_output(print(judge(made[1:200, ], evaluation_times = end)), "^No leakage")
  expect_output(print(judge(made, horizon = 20)), "^No leakage")
  expect_output(print(judge(made, horizon = 15, purge = 5)), "^No leakage")
  expect_false(any(judge(made, horizon = 19)$features_leakage_free))
  expect_false(any(judge(made, purge = 0)$features_leakage_free))
  early <- transform(made, end = end - 1)
  expect_output(print(judge(early, evaluation_times = end)), "^Leakage.*end too\\s+soon")
})

test_that("an assertion refuses leaking predictors, a short embargo and unjudged columns", {
  make <- function(data) transform(trailing(data), peek = lead(close))
  audit <- audit_stocks(prices, make, outcome = y)
  judge <- function(made, embargo = 12) {
    folds <- purged_kfold(
      made,
      prediction_times = date,
      series = asset,
      horizon = 5,
      embargo = embargo
    )
    assert_no_leakage(folds, features = audit)
  }
  expect_no_error(judge(trailing(prices)))
  expect_error(judge(make(prices)), "`peek`", class = "purgefold_error_temporal_leakage")
  expect_error(judge(trailing(prices), 8), "embargo", class = "purgefold_error_temporal_leakage")
  expect_input_error(judge(transform(trailing(prices), later = 1)), "`later`")
  expect_input_error(assert_no_leakage(study_folds(), features = prices), "audit_features")
})

test_that("a saved workflow may not predict from a column that looks ahead, outcome or not", {
  skip_without("parsnip", "tune", "workflows")
  make <- function(data) transform(trailing(data), up = sign(y - 1), level = close - mean(close))
  audit <- audit_stocks(prices, make, outcome = c(y, up))
  folds <- walk_forward(make(prices), 40, 20, prediction_times = date, series = asset, horizon = 5)
  is_clean <- function(formula) {
    control <- tune::control_resamples(save_workflow = TRUE)
    fitted <- tune::fit_resamples(parsnip::linear_reg(), formula, folds, control = control)
    all(audit_splitter(fitted, features = audit)$features_leakage_free)
  }
  expect_true(is_clean(y ~ past))
  expect_false(is_clean(y ~ past + up))
  expect_false(is_clean(y ~ past + level))
})

test_that("an audit that was saved by 0.2.0 prints, plots and judges folds", {
  skip_without("ggplot2", "htmltools", "knitr")
  saved <- readRDS(test_path("fixtures", "features-0.2.0.rds"))
  expect_output(print(saved$audit), "No leakage found in 1 predictor.*horizon = 5,.*embargo = 8,")
  expect_equal(ggplot2::layer_data(ggplot2::autoplot(saved$audit), 2)$xmin, c(0, -8))
  verdict_by <- function(horizon) {
    file <- withr::local_tempfile(fileext = ".html")
    folds <- purged_kfold(saved$made, prediction_times = date, horizon = horizon, embargo = 8)
    audit_report(folds, file, features = saved$audit)
    paste(readLines(file), collapse = " ")
  }
  expect_match(verdict_by(5), 'class="verdict good"')
  expect_match(verdict_by(4), 'class="verdict bad"')
})
