test_that("our splits are what rsample would have built", {
  data <- study_data()
  folds <- study_folds()
  theirs <- rsample::manual_rset(
    lapply(purged_kfold(160, horizon = 4), function(fold) {
      rsample::make_splits(list(analysis = fold$train, assessment = fold$test), data)
    }),
    paste0("Fold", 1:5)
  )
  expect_named(folds, c("splits", "id"))
  expect_identical(labels(folds), labels(theirs))
  expect_identical(rsample::tidy(folds), rsample::tidy(theirs))
  expect_identical(rsample::rsample2caret(folds), rsample::rsample2caret(theirs))
  for (use in list(
    rsample::analysis,
    rsample::assessment,
    rsample::complement,
    dim,
    labels,
    names
  )) {
    expect_identical(use(rsample::get_rsplit(folds, 2)), use(theirs$splits[[2]]))
  }
  expect_identical(pretty(folds), "Purged 5-fold cross-validation")
  expect_true(is_compact(folds))
})

test_that("the fingerprint follows the rows", {
  fingerprint <- function(...) rsample::.get_fingerprint(study_folds(...))
  expect_identical(
    fingerprint(),
    attr(purged_kfold(study_data()["x"], purge = 3, prediction_times = .row), "fingerprint")
  )
  others <- c(
    fingerprint(),
    fingerprint(embargo = 1),
    fingerprint(n_splits = 4),
    fingerprint(data = study_data()[160:1, ])
  )
  expect_identical(anyDuplicated(others), 0L)
})

test_that("an rset stays one only while it has all its folds, and stays compact", {
  skip_without("dplyr")
  folds <- study_folds()
  kept <- list(
    folds[5:1, ],
    folds[2:1],
    vctrs::vec_slice(folds, 5:1),
    dplyr::mutate(folds, score = 1),
    dplyr::mutate(folds, idx = 1:5, id_note = ""),
    dplyr::arrange(folds, dplyr::desc(id)),
    dplyr::relocate(folds, id),
    dplyr::left_join(folds, data.frame(id = "Fold1", score = 1), "id"),
    dplyr::bind_cols(folds, score = 1:5)
  )
  for (rset in kept) {
    expect_s3_class(rset, "purgefold_rset")
    expect_identical(attr(rset, "fingerprint"), attr(folds, "fingerprint"))
  }
  lost <- list(
    folds[1:2, ],
    folds[c(1, 1:4), ],
    folds["id"],
    vctrs::vec_slice(folds, 1),
    rbind(folds, folds),
    vctrs::vec_rbind(folds, folds),
    dplyr::bind_rows(folds, folds),
    dplyr::filter(folds, id != "Fold1"),
    dplyr::slice(folds, 2),
    dplyr::rename(folds, name = id),
    dplyr::mutate(folds, id2 = "a"),
    dplyr::mutate(folds, splits = rev(splits)),
    stats::setNames(folds, c("a", "b"))
  )
  for (frame in lost) {
    expect_s3_class(frame, c("tbl_df", "tbl", "data.frame"), exact = TRUE)
  }
  expect_identical(folds[, "id", drop = TRUE], folds$id)
  expect_identical(audit_splitter(folds[2:3, ])$rows_removed_by_purge, c(6L, 6L))
  expect_true(is_compact(folds))
})

test_that("our splitters nest", {
  nested <- rsample::nested_cv(
    study_data(),
    outside = purged_kfold(n_splits = 2, prediction_times = day, horizon = "4 days"),
    inside = walk_forward(train = 30, test = 20, prediction_times = day, horizon = "4 days")
  )
  inner <- nested$inner_resamples[[1]]$splits[[1]]
  expect_identical(rsample::analysis(inner)$row, 84:110)
  expect_identical(rsample::assessment(inner)$row, 114:133)
  expect_identical(audit_splitter(nested)$rows_removed_by_purge, rep(3L, 6))
  expect_match(pretty(nested)[[3]], "Walk-forward")
  expect_output(print(nested), "inner_resamples")
})

test_that("rsample can look up our first class, as tune makes it do", {
  found <- tryCatch(rsample::.get_split_args(study_folds()), error = function(error) NULL)
  expect(
    is.list(found),
    "rsample no longer finds a function named after `rset_class[[1]]`. See R/folds-objects.R."
  )
  expect_length(utils::methods(class = rset_class[[1]]), 0)
})
