test_that("uniqueness matches the book's example, from the training rows alone", {
  uniqueness <- function(train, ...) {
    fold <- list(train = train, test = 7)
    uniqueness_weights(
      fold,
      ...,
      prediction_times = 1:7,
      evaluation_times = c(4, 2, 5, 4, 7, 6, 7)
    )[[1]]
  }
  expect_equal(uniqueness(c(1, 3, 5), normalize = FALSE), c(5 / 6, 3 / 4, 1))
  expect_equal(uniqueness(c(5, 3, 1)), c(1, 3 / 4, 5 / 6) / (31 / 36))
  expect_equal(uniqueness(c(1, 5), normalize = FALSE), c(1, 1))
  expect_identical(uniqueness(integer()), double())
})

# Cuts time wherever a label starts or ends, and counts the labels in each piece.
oracle_uniqueness <- function(starts, ends, series = rep(1, length(starts))) {
  cuts <- sort(unique(c(starts, ends)))
  one <- function(i) {
    running <- function(time) sum(series == series[[i]] & starts <= time & time < ends)
    if (starts[[i]] == ends[[i]]) {
      is_twin <- series == series[[i]] & starts == starts[[i]] & ends == starts
      return(1 / (running(starts[[i]]) + sum(is_twin)))
    }
    own <- cuts[cuts >= starts[[i]] & cuts <= ends[[i]]]
    stats::weighted.mean(1 / vapply(own[-length(own)], running, 1), diff(own))
  }
  vapply(seq_along(starts), one, 1)
}

test_that("uniqueness agrees with the oracle over elapsed time, and ignores the purge", {
  for (seed in 1:20) {
    set.seed(seed)
    starts <- sample(200, 60, TRUE)
    ends <- starts + sample(0:12, 60, TRUE)
    folds <- purged_kfold(60, 3, 2, prediction_times = days(starts), evaluation_times = days(ends))
    expected <- lapply(sides(folds, "train"), function(i) oracle_uniqueness(starts[i], ends[i]))
    expect_equal(uniqueness_weights(folds, normalize = FALSE), expected)
  }
})

test_that("sparse events share time, and counted labels share bars", {
  uniqueness <- function(times, horizon) {
    fold <- train_test_split(3, 1, prediction_times = times, horizon = horizon)
    uniqueness_weights(fold, normalize = FALSE)[[1]]
  }
  expect_equal(uniqueness(days(c(0, 9, 40)), "10 days"), c(0.95, 0.95))
  expect_equal(uniqueness(days(c(0, 9, 40)), 1), c(1, 1))
  skip_without("nanotime")
  ticks <- nanotime::as.nanotime(new_york("2024-01-01")) + c(0, 9, 40)
  expect_equal(uniqueness(ticks, "10 ns"), c(0.95, 0.95))
})

test_that("labels without ends, and too many weights, are refused", {
  expect_input_error(uniqueness_weights(purged_kfold(10, purge = 1)), "no end")
  expect_input_error(uniqueness_weights(purged_kfold(2e9, horizon = 1)), "fewer folds")
})

test_that("each series is weighed alone, over its own bars or over time", {
  for (seed in 1:5) {
    set.seed(seed)
    panel <- ragged_panel()
    own <- stats::ave(as.double(panel$date), panel$asset, FUN = rank)
    last <- stats::ave(own, panel$asset, FUN = max)
    expect_weights <- function(horizon, starts, ends) {
      folds <- lapply(1:3, function(i) list(train = sort(sample(nrow(panel), 150)), test = 1))
      expected <- function(i) oracle_uniqueness(starts[i], ends[i], panel$asset[i])
      expect_equal(
        uniqueness_weights(
          folds,
          panel,
          prediction_times = date,
          horizon = horizon,
          series = asset,
          normalize = FALSE
        ),
        lapply(folds, function(fold) expected(fold$train))
      )
    }
    expect_weights(4, own, pmin(own + 4, last + 1))
    expect_weights("6 days", as.double(panel$date), as.double(panel$date) + 6)
  }
})

test_that("an open label lasts until the latest time", {
  for (times in list(identity, days, function(x) .POSIXct(x, "UTC"))) {
    weights <- uniqueness_weights(
      list(train = 1:2, test = 3),
      prediction_times = times(c(0, 2, 9)),
      evaluation_times = times(c(Inf, 4, 10)),
      normalize = FALSE
    )
    expect_equal(weights[[1]], c(0.9, 0.5))
  }
})
