test_that("one fold's purge, embargo and overlap agree with the oracle", {
  for (seed in 801:880) {
    case <- random_case(seed)
    ends <- pmin(case$ends, 1e4)
    train <- sample(case$n, sample(case$n, 1), pick(TRUE, FALSE))
    test <- sample(case$n, sample(8, 1), TRUE)
    fold <- list(train, test, case$starts, ends, purge = case$args$purge)
    overlaps <- meets(case$rules$overlaps, train, test)
    expect_identical(do.call(apply_purge, fold), sort(train[!overlaps]))
    expect_equal(do.call(compute_overlap_fraction, fold), mean(overlaps))
    expect_identical(
      do.call(apply_embargo, c(fold, case$args[c("embargo", "embargo_from")])),
      sort(train[!meets(case$rules$embargoes, train, test)])
    )
  }
})

test_that("the overlap runs from none to all", {
  starts <- days(0:19)
  expect_identical(compute_overlap_fraction(1:5, 11:15, starts, starts + 1), 0)
  expect_identical(compute_overlap_fraction(11:15, 11:15, starts, starts + 1), 1)
  expect_identical(compute_overlap_fraction(11:15, 11:15, starts, starts), 1)
  expect_identical(compute_overlap_fraction(integer(), 11:15, starts, starts), 0)
  expect_identical(compute_overlap_fraction(1:5, integer(), starts, starts + 30), 0)
})

test_that("our own index vectors are read under other labels", {
  fold <- purged_kfold(20, 2, horizon = 2)[[1]]
  expect_identical(apply_purge(fold$train, fold$test, 1:20, 1:20 + 4), 14:20)
  expect_input_error(apply_purge(fold$train, fold$test, 1:15, 1:15), "from 1 to 15")
})

test_that("bad arguments are refused", {
  expect_snapshot({
    refusal(apply_purge(1:3, 4:5, 1:5))
    refusal(apply_purge(1:3, 4:5, 1:5, NULL))
    refusal(apply_purge(0:2, 4:5, 1:5, 1:5))
    refusal(apply_embargo(1:3, 4:5, 1:5, 1:5))
    refusal(compute_overlap_fraction(1:3, 4:5, 1:5, 1:5, purge_horizon = 1))
  })
})
