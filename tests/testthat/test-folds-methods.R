test_that("subsets keep their ids and labels", {
  folds <- purged_kfold(40, 4, horizon = 3)
  expect_identical(labels(folds[c(4, 2)]), c("Fold4", "Fold2"))
  expect_identical(audit_splitter(folds[-(1:2)])$rows_removed_by_purge, c(4L, 2L))
  expect_identical(audit_splitter(folds[[3]])$id, "Fold3")
  expect_input_error(folds[5], "from the 4 folds")
})

test_that("using a fold leaves it compact", {
  folds <- purged_kfold(1000, 4, horizon = 3)
  y <- as.double(1:1000)
  for (fold in folds) {
    expect_equal(sum(y[fold$train]), sum(fold[["train"]]))
  }
  expect_true(is_compact(folds))
})

test_that("an index vector acts as any integer vector", {
  fold <- purged_kfold(20, 4, purge = 1)[[2]]
  plain <- c(1:4, 12:20)
  uses <- list(
    identity,
    length,
    rev,
    sort,
    sum,
    range,
    anyNA,
    is.unsorted,
    as.double,
    as.character,
    diff,
    function(x) x[[5]],
    function(x) x[-1],
    function(x) match(13, x),
    function(x) vctrs::vec_slice(letters, x),
    function(x) unserialize(serialize(x, NULL)),
    function(x) `names<-`(x, letters[1:13])
  )
  for (use in uses) {
    expect_identical(use(fold$train), use(plain))
  }
})

test_that("changing an index vector never changes a fold", {
  folds <- purged_kfold(20, 4, purge = 1)
  for (rows in list(folds[[2]]$train, .subset2(folds[[2]], "train"))) {
    rows[1] <- NA
    rows[2] <- 99L
    expect_true(anyNA(rows))
    expect_identical(sort(rows), c(3:4, 12:20, 99L))
  }
  copy <- folds
  copy[[2]]$train[1] <- 6L
  expect_identical(audit_splitter(copy)$leaking_rows[[2]], 1L)
  expect_identical(folds[[2]]$train, c(1:4, 12:20))
})

test_that("the engine holds up when R collects garbage at every step", {
  skip_on_cran()
  times <- c(5, 1, 4, 2, 6, 3, 8, 7, 7)
  work <- function() {
    folds <- purged_kfold(9, 2, embargo = 1, prediction_times = times, evaluation_times = times + 2)
    plan <- open_seal(seal_of(folds[[1]]), NULL)$plan
    rows <- list(sides(folds, "train"), sides(folds, "test"))
    # Only the calls into C++ are tortured, since R's own would take many minutes.
    gctorture(torture)
    on.exit(gctorture(FALSE))
    derived <- cpp_derive(plan, 1:2, identity)
    list(
      cpp_scan(plan$timeline$labels),
      cpp_fresh(derived$train[[1]])[[1]],
      derived$test[[2]] + 0L,
      cpp_copy_template(list(a = NULL), list(derived$train), 0L, 1:2, list(1L, 2L)),
      cpp_pack_drafts(plan$timeline, rows[[1]], rows[[2]], identity),
      cpp_count_in_series(plan$timeline, rep(1:3, 3), 3L, 1L, TRUE, FALSE),
      cpp_checksums(letters, 4L, 1L, 7L),
      serialize(derived$train, NULL),
      cpp_measure(plan$timeline, rows[[1]], rows[[2]], NULL, identity),
      cpp_count_stages(plan, 1:2, rows[[1]], identity),
      cpp_leaks(plan$timeline, rows[[2]], rows[[2]], NULL, TRUE, identity),
      cpp_ranges(plan$timeline, plan, 1:2, rows[[1]], rows[[2]], TRUE, 0, identity)
    )
  }
  torture <- FALSE
  expected <- work()
  torture <- TRUE
  expect_identical(work(), expected)
})
