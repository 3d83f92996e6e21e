test_that("ranges give each role's runs of bars", {
  folds <- purged_kfold(
    24,
    3,
    embargo = 1,
    prediction_times = rep(days(1:12), 2),
    horizon = 2,
    series = FALSE
  )
  expect_identical(
    fold_ranges(folds[[2]]),
    data.frame(
      id = "Fold2",
      role = c("train", "purged", "test", "purged", "embargoed", "train"),
      start = days(c(1, 4, 5, 9, 10, 11)),
      end = days(c(3, 4, 8, 9, 10, 12)),
      rows = c(6L, 2L, 8L, 2L, 2L, 4L)
    )
  )
  expect_identical(
    fold_ranges(walk_forward(10, 3, 2)[2])$role,
    c("unused", "train", "test", "unused")
  )
})

test_that("ranges account for every row, as the audit does", {
  for (seed in 901:920) {
    case <- random_case(seed)
    folds <- split_case(combinatorial_purged_cv, case, 4)
    ranges <- fold_ranges(folds)
    roles <- factor(ranges$role, c("train", "test", "purged", "embargoed"))
    columns <- c(
      "final_train_size",
      "test_size",
      "rows_removed_by_purge",
      "rows_removed_by_embargo"
    )
    totals <- tapply(ranges$rows, list(ranges$id, roles), sum, default = 0L)
    expect_equal(totals, data.matrix(audit_splitter(folds)[columns]), ignore_attr = TRUE)
    expect_true(all(rowSums(totals) == case$n))
  }
})

test_that("folds made elsewhere have ranges of rows", {
  ranges <- fold_ranges(list(train = c(1:3, 9), test = 5:6))
  expect_identical(ranges$role, c("train", "unused", "test", "unused", "train"))
  expect_identical(ranges$end, c(3L, 4L, 6L, 8L, 9L))
})
