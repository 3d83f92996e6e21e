test_that("k-fold and its audit agree with the oracle", {
  for (seed in seq_len(cases(80))) {
    case <- random_case(seed)
    count <- sample(2:7, 1)
    block <- oracle_blocks(case$rules$own, count)
    expected <- lapply(seq_len(count), function(i) {
      list(candidates = which(block != i), test = which(block == i))
    })
    expect_oracle_folds(split_case(purged_kfold, case, count), case, expected)
  }
})

test_that("clinical follow-up agrees with the oracle", {
  skip_without("MASS", "survival")
  jasa <- survival::jasa
  # The oracle holds all pairs, so it takes a third of the patients.
  aids <- MASS::Aids2[seq(1, nrow(MASS::Aids2), by = 3), ]
  studies <- list(list(aids$diag, aids$death, I(30)), list(jasa$accept.dt, jasa$fu.date, "30 days"))
  if (identical(Sys.getenv("NOT_CRAN"), "true")) {
    studies[[1]][1:2] <- MASS::Aids2[c("diag", "death")]
  }
  for (study in studies) {
    folds <- suppressWarnings(purged_kfold(
      length(study[[1]]),
      embargo = study[[3]],
      prediction_times = study[[1]],
      evaluation_times = study[[2]]
    ))
    rules <- oracle(as.double(study[[1]]), as.double(study[[2]]), embargo = I(30))
    block <- oracle_blocks(rules$own, 5)
    expected <- lapply(1:5, function(i) oracle_train(rules, which(block != i), which(block == i)))
    expect_identical(sides(folds, "train"), expected)
  }
})

test_that("the result's form follows the data's", {
  folds <- purged_kfold(10, 2, purge = 1)
  expect_s3_class(folds, "purgefold_folds")
  expect_s3_class(folds[[1]], "purgefold_fold")
  expect_identical(both_of(folds), list(train = list(7:10, 1:4), test = list(1:5, 6:10)))
  expect_identical(both_of(purged_kfold(matrix(0, 10, 3), 2, purge = 1)), both_of(folds))
  rset <- purged_kfold(data.frame(x = 1:10), 2, purge = 1, prediction_times = x)
  expect_s3_class(rset, "rset")
  expect_identical(both_of(rset), both_of(folds))
})

test_that("the largest row count costs nothing", {
  folds <- purged_kfold(.Machine$integer.max, 4, purge = 10, embargo = 0.01)
  audit <- audit_splitter(folds)
  expect_equal(sum(as.double(audit$test_size)), 2^31 - 1)
  expect_identical(audit$rows_removed_by_purge, c(10L, 20L, 20L, 10L))
  expect_true(is_compact(folds))
})

test_that("an empty fold warns in an index list, and stops an rset", {
  expect_snapshot({
    folds <- purged_kfold(9, 3, purge = 3)
    refusal(purged_kfold(data.frame(x = 1:9), 3, purge = 1, embargo = 9, prediction_times = x))
  })
  expect_identical(audit_splitter(folds)$train_nonempty, c(TRUE, FALSE, TRUE))
})

test_that("bad arguments are refused", {
  expect_snapshot({
    refusal(purged_kfold())
    refusal(purged_kfold(10, 1))
    refusal(purged_kfold(10, 2.5))
    refusal(purged_kfold(10, 11))
    refusal(purged_kfold(2e6, 1e6 + 1))
    refusal(purged_kfold(10, embargo_from = "end"))
    refusal(purged_kfold(10, horizons = 2))
    refusal(purged_kfold(10, 2, 0, 0, 5))
  })
})
