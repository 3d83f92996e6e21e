test_that("combinatorial folds and their audit agree with the oracle", {
  for (seed in 101:160) {
    case <- random_case(seed)
    count <- sample(3:6, 1)
    tested <- sample(count - 1, 1)
    block <- oracle_blocks(case$rules$own, count)
    expected <- combn(count, tested, simplify = FALSE, function(chosen) {
      list(candidates = which(!block %in% chosen), test = which(block %in% chosen))
    })
    expect_oracle_folds(split_case(combinatorial_purged_cv, case, count, tested), case, expected)
  }
})

test_that("no row is lost in the remainder", {
  tested <- unlist(sides(combinatorial_purged_cv(29, 10, 2), "test"))
  expect_identical(tabulate(tested), rep(9L, 29))
})

test_that("the purge takes a bar from each side of a block", {
  folds <- combinatorial_purged_cv(12, 4, 1, purge = 1)
  expect_length(folds, 4)
  expect_identical(folds[[1]]$test, 1:3)
  expect_identical(folds[[1]]$train, 5:12)
})

test_that("many folds are made, audited and printed without expanding one", {
  starts <- seq_len(20000)
  folds <- combinatorial_purged_cv(
    20000,
    16,
    8,
    embargo = 0.01,
    prediction_times = starts,
    evaluation_times = starts + starts %% 50
  )
  expect_length(folds, 12870)
  expect_true(all(audit_splitter(folds)$temporal_leakage_free))
  expect_output(print(folds), "and 12,860 more")
  expect_true(is_compact(folds))
})

test_that("bad arguments are refused", {
  expect_snapshot({
    refusal(combinatorial_purged_cv(20, 1, 1))
    refusal(combinatorial_purged_cv(20, 4, 0))
    refusal(combinatorial_purged_cv(20, 4, 4))
    refusal(combinatorial_purged_cv(5, 6))
    refusal(combinatorial_purged_cv(1e9, 1e9, 5e8))
  })
})
