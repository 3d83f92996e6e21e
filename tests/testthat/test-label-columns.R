test_that("a column is bare, a string, an expression or a vector", {
  data <- study_data(30)
  name <- "day"
  expected <- both_of(purged_kfold(30, horizon = 3))
  expect_identical(
    both_of(purged_kfold(data, prediction_times = day, evaluation_times = day + 3)),
    expected
  )
  expect_identical(both_of(purged_kfold(data, prediction_times = "day", horizon = 3)), expected)
  expect_identical(both_of(purged_kfold(data, prediction_times = name, horizon = 3)), expected)
  expect_identical(both_of(purged_kfold(data, prediction_times = data$day, horizon = 3)), expected)
  expect_identical(both_of(purged_kfold(data["x"], prediction_times = .row, horizon = 3)), expected)
})

test_that("an index is the default time", {
  skip_without("xts", "zoo", "tsibble")
  times <- days(c(1:10, 21:30))
  expected <- both_of(purged_kfold(20, 2, prediction_times = times, horizon = "5 days"))
  series <- list(
    xts::xts(1:20, times),
    zoo::zoo(1:20, times),
    tsibble::tsibble(time = times, index = time)
  )
  for (data in series) {
    expect_identical(both_of(purged_kfold(data, 2, horizon = "5 days")), expected)
  }
})

test_that("sorting a data.table afterwards changes no fold", {
  skip_without("data.table")
  table <- data.table::as.data.table(study_data(100))
  expected <- both_of(purged_kfold(100, horizon = 4))
  rset <- study_folds(data = table)
  folds <- purged_kfold(100, prediction_times = table$day, horizon = "4 days")
  expect_identical(as.data.frame(table), study_data(100))
  data.table::setorderv(table, "x")
  expect_identical(both_of(folds), expected)
  expect_identical(rsample::analysis(rset$splits[[2]])$row, expected$train[[2]])
})

test_that("the defaults cannot leak in silence", {
  data <- study_data(20)
  expect_snapshot({
    refusal(purged_kfold(data, horizon = 2))
    refusal(walk_forward(data, 5, 5, prediction_times = day))
    refusal(train_test_split(data, 5, prediction_times = day))
    refusal(purged_kfold(data, prediction_times = day))
    refusal(purged_kfold(data["x"], prediction_times = .row))
    refusal(combinatorial_purged_cv(20, prediction_times = data$day))
    refusal(walk_forward(data, 5, 5, prediction_times = day, evaluation_times = data$ends))
  })
  expect_identical(
    both_of(purged_kfold(data, purge = 0, prediction_times = day)),
    both_of(purged_kfold(20))
  )
})

test_that("bad data and columns are refused", {
  data <- study_data(20)
  expect_snapshot({
    refusal(purged_kfold(1:20))
    refusal(purged_kfold(data[0, ]))
    refusal(purged_kfold(2^31))
    refusal(purged_kfold(data, prediction_times = "{days}"))
    refusal(purged_kfold(data, prediction_times = when))
    refusal(purged_kfold(data, prediction_times = date))
  })
})

test_that("index lists load neither rsample nor ggplot2", {
  skip_without_workers("callr")
  loaded <- callr::r(function() {
    library(purgefold)
    folds <- purged_kfold(50, prediction_times = Sys.Date() + 1:50, horizon = "2 days")
    print(folds)
    print(audit_splitter(folds))
    loadedNamespaces()
  })
  expect_identical(intersect(c("rsample", "ggplot2"), loaded), character())
})

test_that("a frame must name its times, whatever they look like", {
  frame <- data.frame(day = factor(format(days(1:6))))
  expect_input_error(train_test_split(frame, 2), "prediction_times")
  split <- train_test_split(frame[6:1, , drop = FALSE], 2, 0, prediction_times = day)
  expect_identical(sides(split, "test"), list(1:2))
})
