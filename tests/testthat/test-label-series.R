test_that("a counted horizon with series leaves no leak on untidy panels", {
  refused <- 0
  for (seed in seq_len(cases(80))) {
    horizon <- seed %% 5 + 1
    panel <- untidy_panel(seed, horizon)
    folds <- tryCatch(
      any_splitter()(panel, prediction_times = time, horizon = horizon, series = asset),
      purgefold_error_input = conditionMessage
    )
    if (is.character(folds)) {
      expect_match(folds, "Some series end before the data does")
      refused <- refused + 1
      next
    }
    expect_identical(sum(panel_leaks(folds)), 0L)
    expect_true(all(audit_splitter(folds)$temporal_leakage_free))
  }
  expect_lt(refused, 40)
})

test_that("a halt among a series' dropped last rows does not leak", {
  panel <- data.frame(asset = rep(c("a", "b"), c(60, 22)), time = c(1:60, 1:20, 50:51))
  panel$end <- ave(panel$time, panel$asset, FUN = function(time) time[seq_along(time) + 2])
  panel <- na.omit(panel)
  split <- function(splitter, ...) {
    splitter(panel, ..., prediction_times = time, horizon = 2, series = asset)
  }
  expect_identical(panel_leaks(split(train_test_split, 25)), 0L)
  expect_output(print(split(purged_kfold, 3)), "none is taken to halt")
  panel <- panel[-65, ]
  expect_snapshot(refusal(split(purged_kfold, 3)))
})

test_that("shared counts do leak on those panels, and the audit with series says so", {
  leaks <- vapply(1:20, FUN.VALUE = 1, function(seed) {
    panel <- untidy_panel(seed, 5)
    folds <- purged_kfold(panel, 4, prediction_times = time, horizon = 5, series = FALSE)
    expect_true(all(audit_splitter(folds, series = asset)$leaking_rows >= panel_leaks(folds)))
    sum(panel_leaks(folds))
  })
  expect_gt(mean(leaks > 0), 0.5)
})

test_that("on a panel with no holes, series changes no fold", {
  for (seed in 1:10) {
    panel <- untidy_panel(seed, 1, has_holes = FALSE)
    rules <- oracle(as.double(panel$time), oracle_ends(as.double(panel$time), 3), 1, 2)
    folds <- purged_kfold(panel, 4, 1, 2, prediction_times = time, horizon = 3, series = asset)
    expected <- lapply(
      sides(folds, "test"),
      oracle_train,
      rules = rules,
      candidates = seq_len(nrow(panel))
    )
    expect_identical(sides(folds, "train"), expected)
  }
})

# For each row, the time `count` bars of its series after the last one at or before `from`.
oracle_count <- function(time, series, from, count, ends_labels) {
  own <- lapply(split(time, series), function(times) sort(unique(times)))
  longest <- vapply(own, function(times) max(diff(times, lag = count), 0), 1)
  longest[longest == 0] <- max(longest)
  longest[ends_labels] <- Inf
  vapply(seq_along(time), FUN.VALUE = 1, function(i) {
    end <- own[[series[[i]]]][findInterval(from[[i]], own[[series[[i]]]]) + count]
    if (is.na(end)) from[[i]] + longest[[series[[i]]]] else end
  })
}

test_that("every count steps through the row's own series, as in the oracle", {
  skip_on_cran()
  for (seed in 101:140) {
    panel <- untidy_panel(seed, 1, ends_early = FALSE)
    panel <- panel[c(seq_len(nrow(panel)), sample(nrow(panel), 9)), ]
    time <- as.double(panel$time)
    bars <- sort(unique(time))
    spans <- list(horizon = pick(0, 1, 4), purge = pick(0, 2), embargo = pick(0, 3))
    from <- pick("purge", "test")
    step <- function(from, count, ends_labels = FALSE) {
      if (count == 0) from else oracle_count(time, panel$asset, from, count, ends_labels)
    }
    reach <- pmax(
      time,
      bars[pmax(findInterval(step(time, spans$horizon, TRUE), bars, left.open = TRUE), 1)]
    )
    reach <- bars[findInterval(step(reach, spans$purge), bars)]
    covered <- step(if (from == "purge") reach else time, spans$embargo)
    reaches <- outer(time, time, `<=`) & outer(reach, time, `>=`)
    rules <- list(
      overlaps = reaches | t(reaches),
      embargoes = outer(time, time, `>`) & outer(time, covered, `<=`) & spans$embargo > 0
    )
    folds <- rlang::inject(purged_kfold(
      panel,
      3,
      !!!spans,
      embargo_from = from,
      prediction_times = time,
      series = asset
    ))
    expected <- lapply(
      sides(folds, "test"),
      oracle_train,
      rules = rules,
      candidates = seq_along(time)
    )
    expect_identical(sides(folds, "train"), expected)
    loose <- list(train = seq_along(time), test = sample(length(time), 2))
    leaks <- rlang::inject(find_leaks(
      loose,
      panel,
      !!!spans,
      embargo_from = from,
      prediction_times = time,
      series = asset
    ))
    expect_identical(leaks$row, setdiff(loose$train, oracle_train(rules, loose$train, loose$test)))
  }
})

test_that("a count past a series' last row is open", {
  time <- c(1, 2, 6, 7, 8, 3, 1:30)
  series <- rep(c("halted", "new", "full"), c(5, 1, 30))
  ends <- function(horizon) {
    folds <- lapply(c(4, 6), function(row) list(train = integer(), test = row))
    audit <- audit_splitter(folds, prediction_times = time, horizon = horizon, series = series)
    audit$test_time_envelope_end
  }
  expect_identical(ends(2), c(Inf, Inf))
  expect_identical(ends(1), c(8, Inf))
})

test_that("a count that ends the labels needs series, unless there can be only one", {
  stocks <- stock_panel()
  split <- function(times, ...) {
    length(purged_kfold(length(times), 2, prediction_times = times, ...))
  }
  expect_snapshot({
    refusal(purged_kfold(stocks, prediction_times = date, horizon = 10))
    refusal(train_test_split(9, 2, gap = 1, prediction_times = (1:9)^2))
    refusal(purged_kfold(stocks, prediction_times = date, horizon = 10, series = TRUE))
    refusal(purged_kfold(
      stocks,
      prediction_times = date,
      horizon = 1,
      series = replace(asset, 2, NA)
    ))
  })
  expect_input_error(
    audit_splitter(list(test = 1:9), stocks, prediction_times = date, purge = 1),
    "series"
  )
  expect_identical(split(days(c(1:5, 8:12)), horizon = 2), 2L)
  expect_identical(split(as.double(10:1), horizon = 2), 2L)
  for (times in list(new_york("2024-01-01") + 1:10, 2 * 1:10, 1:10 + 0.5, days(c(1, 1:9)))) {
    expect_input_error(split(times, horizon = 2), "series")
  }
  expect_output(print(audit_splitter(purged_kfold(20, horizon = 2))), "taken to be one series")
  expect_identical(split((1:10)^2, purge = 1, horizon = I(1)), 2L)
  expect_identical(split((1:10)^2, purge = 0.1), 2L)
  skip_without("xts")
  expect_length(purged_kfold(xts::xts(1:10, new_york("2024-01-01") + (1:10)^2), 2, horizon = 2), 2)
})

test_that("a tsibble's key is its series", {
  skip_without("tsibble")
  panel <- untidy_panel(3, 4, ends_early = FALSE)
  panel$venue <- "x"
  for (key in list("asset", c("asset", "venue"))) {
    keyed <- tsibble::as_tsibble(panel, key = !!key, index = time, regular = FALSE)
    folds <- purged_kfold(keyed, horizon = 4)
    expected <- purged_kfold(
      as.data.frame(keyed),
      prediction_times = time,
      horizon = 4,
      series = asset
    )
    expect_identical(both_of(folds), both_of(expected))
    expect_output(print(audit_splitter(folds)), "Times: +time.*own series, by asset")
  }
})

test_that("several columns can name a series or a group", {
  sales <- expand.grid(week = days(7 * 0:29), shop = c("a/b", "a"), item = c("c", "b/c"))
  sales <- sales[-c(8:11, 50), ]
  folds <- function(...) both_of(purged_kfold(sales, 3, prediction_times = week, horizon = 3, ...))
  expected <- folds(series = paste(shop, item))
  keys <- c("shop", "item")
  expect_identical(folds(series = c(shop, item)), expected)
  expect_identical(folds(series = c("shop", "item")), expected)
  expect_identical(folds(series = keys), expected)
  grouped <- purged_group_kfold(
    sales,
    c(shop, item),
    4,
    time_blocks = 2,
    prediction_times = week,
    purge = 0
  )
  expect_identical(nrow(unique(rsample::assessment(grouped$splits[[1]])[keys])), 1L)
  sales$item[[3]] <- NA
  expect_input_error(folds(series = c(shop, item)), "missing in 1 row")
})

test_that("a counted gap with no test rows does not ignore series", {
  gap <- function(time) {
    series <- rep(1:2, each = 10)
    train_test_split(20, 0, gap = 2, prediction_times = time, series = series)$train
  }
  expect_identical(gap(c(1:10, 1:10)), c(1:8, 11:18))
  expect_input_error(gap(c(11:20, 1:9, 20)), "duration")
})
