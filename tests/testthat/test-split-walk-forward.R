# `clock` is each row's bar or time, in which the windows are measured.
oracle_windows <- function(clock, starts, train, test, window, is_counted) {
  folds <- lapply(starts, function(start) {
    keep <- switch(
      window,
      expanding = identity,
      rolling = function(rows) rows[clock[rows] >= start - train],
      refill = function(rows) {
        if (is_counted) {
          rows[clock[rows] %in% tail(sort(unique(clock[rows])), train)]
        } else {
          rows[clock[rows] > max(clock[rows], -Inf) - train]
        }
      }
    )
    list(
      candidates = which(clock < start),
      test = which(clock >= start & clock < start + test),
      keep = keep
    )
  })
  Filter(function(fold) length(fold$test) > 0, folds)
}

test_that("counted windows and their audit agree with the oracle", {
  for (seed in 401:460) {
    case <- random_case(seed, with_embargo = FALSE)
    bars <- max(case$rules$own)
    train <- bars %/% 3 + 1
    test <- sample(3, 1)
    step <- pick(1, test, 7) + bars %/% 100
    window <- pick("rolling", "expanding", "refill")
    partial <- pick(TRUE, FALSE)
    starts <- seq(train + 1, if (partial) bars else bars - test + 1, by = step)
    folds <- split_case(walk_forward, case, train, test, step, window = window, partial = partial)
    expect_oracle_folds(
      folds,
      case,
      oracle_windows(case$rules$own, starts, train, test, window, TRUE)
    )
  }
})

test_that("timed windows and their audit agree with the oracle", {
  for (seed in 501:550) {
    case <- random_case(seed, with_embargo = FALSE)
    train <- max(case$starts) %/% 3
    test <- pick(1, 4)
    step <- pick(1, test) + max(case$starts) %/% 100
    window <- pick("rolling", "expanding", "refill")
    starts <- seq(train, max(case$starts), by = step)
    folds <- split_case(
      walk_forward,
      case,
      I(train),
      I(test),
      I(step),
      window = window,
      partial = TRUE
    )
    expect_oracle_folds(
      folds,
      case,
      oracle_windows(case$starts, starts, train, test, window, FALSE)
    )
  }
})

test_that("the last window is there", {
  expect_identical(sides(walk_forward(8, 4, 2), "test"), list(5:6, 7:8))
  expect_identical(sides(walk_forward(9, 4, 2), "test"), list(5:6, 7:8))
  expect_identical(sides(walk_forward(9, 4, 2, partial = TRUE), "test"), list(5:6, 7:8, 9L))
  expect_identical(sides(walk_forward(10, 0.5, 0.2), "test"), list(6:7, 8:9))
})

test_that("n_splits windows end at the last bar", {
  folds <- walk_forward(10, test = 3, n_splits = 3, window = "expanding")
  expect_identical(both_of(folds), list(train = list(1L, 1:4, 1:7), test = list(2:4, 5:7, 8:10)))
  expect_identical(sides(walk_forward(10, 5, 3, n_splits = 3), "train"), list(1L, 1:4, 3:7))

  timed <- function(...) {
    sides(walk_forward(91, ..., purge = 0, prediction_times = days(0:90)), "test")
  }
  expect_identical(timed("2 months", "1 month", n_splits = 2), list(32:60, 61:91))
  expect_identical(timed(test = "1 week", n_splits = 2, window = "expanding"), list(78:84, 85:91))
})

test_that("windows in a gap are skipped", {
  expect_warning(
    folds <- walk_forward(
      5,
      "2 days",
      "1 day",
      purge = 0,
      prediction_times = days(c(1, 2, 3, 7, 8))
    ),
    class = "purgefold_warning"
  )
  expect_identical(both_of(folds), list(train = list(1:2, integer(), 4L), test = list(3L, 4L, 5L)))

  # Years of empty milliseconds are never listed.
  times <- new_york("2020-01-01") + c(0, 1, 1e8, 2e8)
  folds <- walk_forward(4, "1 s", "1 ms", window = "expanding", purge = 0, prediction_times = times)
  expect_identical(sides(folds, "test"), list(2L, 3L, 4L))
})

test_that("timed windows start on their unit's boundaries", {
  times <- days(9:800)
  starts <- function(train, test, ...) {
    folds <- walk_forward(
      length(times),
      train,
      test,
      ...,
      partial = TRUE,
      purge = 0,
      prediction_times = times
    )
    format(audit_splitter(folds)$test_time_envelope_start[1:2])
  }
  expect_identical(starts("10 days", "2 days"), c("2024-01-20", "2024-01-22"))
  expect_identical(starts("10 days", "1 week"), c("2024-01-22", "2024-01-29"))
  expect_identical(starts("10 days", "1 month"), c("2024-02-01", "2024-03-01"))
  expect_identical(starts("10 days", "1 quarter"), c("2024-04-01", "2024-07-01"))
  expect_identical(starts("10 days", "1 year"), c("2025-01-01", "2026-01-01"))

  # From 31 January, months are counted from the origin and do not stick at the 29th.
  folds <- walk_forward(
    length(times),
    "21 days",
    "1 day",
    "1 month",
    purge = 0,
    prediction_times = times
  )
  expect_identical(
    format(times[unlist(sides(folds[1:3], "test"))]),
    c("2024-01-31", "2024-02-29", "2024-03-31")
  )
})

test_that("daily windows follow the clock through a change", {
  sizes <- function(times) {
    lengths(sides(
      walk_forward(length(times), "1 day", "1 day", purge = 0, prediction_times = times),
      "test"
    ))
  }
  expect_identical(sizes(new_york("2024-03-08") + 3600 * 0:94), c(24L, 23L, 24L))
  # This origin's midnight does not exist.
  sao_paulo <- as.POSIXct("2018-11-03", tz = "America/Sao_Paulo")
  expect_identical(sizes(sao_paulo + 3600 * 0:94), c(23L, 24L, 24L))
})

test_that("only the windows asked for are built", {
  folds <- walk_forward(1e6, 1e5, 1e4)
  expect_length(folds, 90)
  expect_true(is_compact(folds))
})

test_that("bad windows are refused", {
  expect_snapshot({
    refusal(walk_forward(20, 5))
    refusal(walk_forward(20, test = 5))
    refusal(walk_forward(20, 0, 5))
    refusal(walk_forward(20, 5, 0))
    refusal(walk_forward(20, 5, 2, step = 0))
    refusal(walk_forward(20, 5, 0.01))
    refusal(walk_forward(20, 5, 2, purge = 5))
    refusal(walk_forward(20, 15, 6))
    refusal(walk_forward(20, 5, 5, n_splits = 4))
    refusal(walk_forward(20, 5, 5, window = "sliding"))
    refusal(walk_forward(20, 5, 5, partial = NA))
    refusal(walk_forward(2e9, 5, 1))
    refusal(walk_forward(20, 5, "1 day", 2, purge = 0, prediction_times = days(1:20)))
    refusal(walk_forward(20, "1 year", "1 day", purge = 0, prediction_times = days(1:20)))
  })
})
