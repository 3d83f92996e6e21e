test_that("an index list and an rset convert to each other whole", {
  data <- study_data()
  direct <- study_folds(embargo = 2)
  folds <- fold_indices(direct)
  rset <- as_rset(folds, data)
  expect_true(is_compact(folds) && is_compact(rset))
  expect_identical(audit_splitter(rset), audit_splitter(direct))
  expect_identical(attr(rset, "fingerprint"), attr(direct, "fingerprint"))
  expect_identical(as_rset(folds[c(4, 2)], data)$id, c("Fold4", "Fold2"))
})

test_that("folds made elsewhere keep their ids, and come out ascending", {
  boots <- rsample::bootstraps(study_data(), 2)
  folds <- fold_indices(boots)
  expect_identical(labels(folds), boots$id)
  expect_identical(folds[[2]]$train, sort(boots$splits[[2]]$in_id))
  expect_identical(folds[[2]]$test, rsample::complement(boots$splits[[2]]))
  rset <- as_rset(list(list(test = c(3, 1))), study_data(4))
  expect_identical(both_of(rset), list(train = list(c(2L, 4L)), test = list(c(1L, 3L))))
})

test_that("folds that make no safe rset are refused", {
  data <- study_data(10)
  expect_snapshot({
    refusal(as_rset(purged_kfold(10), 10))
    refusal(as_rset(purged_kfold(12), data))
    refusal(as_rset(train_test_split(10, 0), data))
    refusal(as_rset(suppressWarnings(purged_kfold(10, 2, purge = 5)), data))
    refusal(as_rset(purged_kfold(10)[c(1, 1)], data))
  })
})

test_that("plain pairs with no row count can be printed", {
  folds <- fold_indices(list(list(train = 1:5, test = 6:9), list(train = 7:9, test = 1:5)))
  expect_output(print(folds), "Fold1 +5 +4.*Fold2 +3 +5")
})
