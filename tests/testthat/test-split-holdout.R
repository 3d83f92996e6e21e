test_that("the holdout agrees with the oracle", {
  for (seed in 301:340) {
    case <- random_case(seed, with_embargo = FALSE)
    names(case$args)[names(case$args) == "purge"] <- "gap"
    test <- which(case$rules$own > max(case$rules$own) - 2)
    train <- oracle_train(case$rules, setdiff(seq_len(case$n), test), test)
    if (length(train) == 0) {
      expect_input_error(split_case(train_test_split, case, 2), "No training rows")
    } else {
      expected <- list(train = list(train), test = list(test))
      expect_identical(both_of(split_case(train_test_split, case, 2)), expected)
    }
  }
})

test_that("a tie is not cut in two", {
  expect_identical(train_test_split(9, 1, 0, prediction_times = rep(1:3, each = 3))$test, 7:9)
})

test_that("unsorted rows do not train on the future", {
  starts <- c(5, 1, 4, 2, 6, 3)
  fold <- train_test_split(6, 2, prediction_times = starts, evaluation_times = starts + 2)
  expect_identical(fold$test, c(1L, 5L))
  expect_identical(fold$train, c(2L, 4L, 6L))
})

test_that("the test size is a count, a rounded share, a duration or a time", {
  tested <- function(size, times = days(0:9)) {
    train_test_split(10, size, 0, prediction_times = times)$test
  }
  expect_identical(tested(1), 10L)
  expect_identical(tested(0), integer())
  expect_identical(tested(0.25), 9:10)
  expect_identical(tested(0.27), 8:10)
  expect_identical(tested("3 days"), 8:10)
  expect_identical(tested(I(0.3), (1:10) / 10), 8:10)
  expect_identical(tested(days(7)), 8:10)
  expect_identical(tested("2024-01-08"), 8:10)
  evenings <- new_york(paste(days(0:9), "22:00"))
  expect_identical(tested("2024-01-08", evenings), 8:10)
  expect_identical(tested(evenings[[8]], evenings), 8:10)
})

test_that("a data frame gives an rsplit", {
  data <- study_data(20)
  split <- study_folds(train_test_split, 5, data = data)
  expect_identical(rsample::training(split)$row, 1:12)
  expect_identical(rsample::testing(split)$row, 16:20)
})

test_that("bad arguments are refused", {
  expect_snapshot({
    refusal(train_test_split(10))
    refusal(train_test_split(10, 11))
    refusal(train_test_split(10, 10))
    refusal(train_test_split(10, 0.01))
    refusal(train_test_split(10, 2, gap = 0.01))
    refusal(train_test_split(10, 2, gap = -5))
    refusal(train_test_split(10, 2, gap = 8))
    refusal(train_test_split(data.frame(x = 1:10), 0, 0, prediction_times = x))
    refusal(train_test_split(10, "2025-01-01", 0, prediction_times = days(0:9)))
    refusal(train_test_split(10, days(1:2), 0, prediction_times = days(0:9)))
    refusal(train_test_split(10, test_start = 5, gap = 0, prediction_times = days(0:9)))
  })
})
