saved_folds <- function() {
  data <- study_data(40)[40:1, ]
  list(
    kfold = purged_kfold(40, 3, "1 month", 0.05, prediction_times = days(7 * 1:40), horizon = 2),
    walk = study_folds(walk_forward, "2 weeks", "1 week", partial = TRUE, data = data),
    cells = study_folds(purged_group_kfold, row %% 2, 2, time_blocks = 2, data = data),
    listed = purge_folds(list(list(train = c(1, 1, 5:9), test = 4)), horizon = 2)
  )
}

# The words under the verdict say more than they did, and there may be new columns.
expect_same_audit <- function(audit, saved) {
  testthat::expect_identical(.subset(audit, names(saved)), .subset(saved, names(saved)))
}

test_that("folds and audits saved in every format still open whole", {
  fresh <- saved_folds()
  for (file in c("format-1.rds", "format-2.rds", "format-3.rds")) {
    saved <- readRDS(test_path("fixtures", file))
    expect_identical(lapply(saved$folds, both_of), lapply(fresh, both_of))
    Map(expect_same_audit, lapply(saved$folds, audit_splitter), lapply(fresh, audit_splitter))
    expect_same_audit(audit_splitter(fresh$cells), saved$audit)
    expect_output(print(saved$audit), "No leakage in 4 folds")
    expect_identical(rsample::analysis(saved$folds$walk$splits[[1]])$row, 17:7)
    again <- unserialize(serialize(lapply(saved$folds, fold_indices), NULL))
    Map(expect_same_audit, lapply(again, audit_splitter), lapply(fresh, audit_splitter))
  }
})

test_that("what format 3 added opens whole", {
  saved <- readRDS(test_path("fixtures", "format-3.rds"))
  expect_identical(rsample::analysis(saved$censored$splits[[1]]), saved$training)
  expect_same_audit(audit_splitter(saved$censored), saved$censored_audit)
  expect_no_error(assert_no_leakage(saved$walk, features = saved$features))
  again <- path_returns(saved$paths, prices = saved$prices, weights = .pred, cost = 0.001)
  expect_equal(path_metrics(again), path_metrics(saved$returns))
  for (result in saved[c("censored_audit", "features", "returns", "comparison", "placebo")]) {
    expect_output(print(result))
  }
})

test_that("format 1 opens whole, also where the call that made it is now refused", {
  skip_without("tune", "yardstick")
  saved <- readRDS(test_path("fixtures", "format-1-refused.rds"))
  rows <- function(folds) lapply(fold_indices(folds), function(fold) list(fold$train, fold$test))
  expect_identical(lapply(saved$folds, rows), saved$rows)
  Map(expect_same_audit, lapply(saved$folds, audit_splitter), saved$audits)
  expect_output(lapply(c(saved$folds, saved$audits, list(saved$paths)), print), "backtest paths")
  expect_identical(backtest_paths(saved$folds$results)$.pred, saved$paths$.pred)
  split <- saved$folds$counted$splits[[1]]
  expect_identical(
    rsample::analysis(split),
    vctrs::vec_slice(split$data, saved$rows$counted[[1]][[1]])
  )
  expect_identical(audit_splitter(train_test_split(split, 2))$leaking_rows, 0L)
})

test_that("without purgefold, index lists give their rows, and rsets fail but lose nothing", {
  skip_without_workers("callr")
  folds <- saved_folds()
  files <- c(withr::local_tempfile(), withr::local_tempfile())
  saveRDS(folds, files[[1]])
  read_bare <- function(files) {
    loadNamespace("rsample")
    assign(".lib.loc", .Library, envir = environment(.libPaths))
    folds <- suppressWarnings(readRDS(files[[1]]))
    saveRDS(folds, files[[2]])
    fails <- function(use) inherits(try(use(folds$walk$splits[[1]]), silent = TRUE), "try-error")
    list(
      has_package = isNamespaceLoaded("purgefold"),
      kfold = lapply(folds$kfold, function(fold) fold$train),
      fails = c(fails(rsample::analysis), fails(rsample::assessment))
    )
  }
  expected <- list(has_package = FALSE, kfold = sides(folds$kfold, "train"), fails = c(TRUE, TRUE))
  expect_identical(callr::r(read_bare, list(files)), expected)
  for (file in files) {
    audits <- callr::r(function(file) lapply(readRDS(file), purgefold::audit_splitter), list(file))
    expect_identical(audits, lapply(folds, audit_splitter))
  }
})

wide_frame <- function(n) {
  set.seed(1)
  data.frame(day = days(sample(n) %/% 4), matrix(stats::rnorm(18 * n), n), end = days(n))
}

bytes <- function(x) length(serialize(x, NULL))

test_that("an rset holds its data once, and no row numbers", {
  data <- wide_frame(5000)
  data$end <- data$day + 5
  folds <- combinatorial_purged_cv(data, 10, prediction_times = day, evaluation_times = end)
  expect_lt(bytes(folds), 1.1 * bytes(data))
  expect_lt(bytes(folds$splits[[1]]), 1.01 * bytes(data))
  expect_lt(bytes(purge_folds(folds, embargo = 3)$splits[[1]]), 1.011 * bytes(data))
  expect_lt(
    bytes(as_rset(unserialize(serialize(fold_indices(folds), NULL)), data)),
    1.1 * bytes(data)
  )
  grouped <- purged_group_kfold(data, day, prediction_times = day, evaluation_times = end)
  expect_lt(bytes(grouped$splits[[1]]), 1.02 * bytes(data))
  for (rset in list(folds, grouped, purge_folds(folds, embargo = 3))) {
    loaded <- unserialize(serialize(rset, NULL))
    expect_identical(rsample::analysis(loaded$splits[[3]]), rsample::analysis(rset$splits[[3]]))
    expect_identical(audit_splitter(loaded), audit_splitter(rset))
    expect_true(all.equal(loaded, rset))
  }
})

test_that("a repaired fold carries no other fold's rows", {
  repaired <- purge_folds(combinatorial_purged_cv(2e4, 16, 2, horizon = 5), embargo = 3)
  expect_lt(bytes(repaired[[1]]), 4 * 2e4 + 5000)
  alone <- unserialize(serialize(repaired[[7]], NULL))
  expect_same_audit(audit_splitter(alone)[-1], audit_splitter(repaired)[7, -1])
})

test_that("comparing leaves no fold expanded", {
  folds <- purged_kfold(30000, 3, horizon = 4)
  saved <- purged_kfold(30000, 3, horizon = 4)
  for (copy in list(serialize(saved, NULL), serialize(saved, NULL, xdr = FALSE))) {
    expect_true(all.equal(unserialize(copy), folds))
  }
  expect_type(all.equal(folds, purged_kfold(30000, 3, horizon = 5)), "character")
  expect_true(is_compact(folds))
  expect_identical(folds[[3]]$test, 20001:30000)
})

test_that("the labels are saved once, not for each fold", {
  times <- as.double(1:5000)
  folds <- walk_forward(5000, 2, 1, 10, prediction_times = times, evaluation_times = times + 1)
  expect_lt(length(serialize(folds, NULL)), 3e5)
})

# Every place in a nested list, as a path of positions.
places_in <- function(x, path = integer()) {
  inner <- if (is.list(x)) lapply(seq_along(x), function(i) places_in(x[[i]], c(path, i)))
  c(if (length(path) > 0) list(path), unlist(inner, recursive = FALSE))
}

test_that("damaged folds give a result or our error, never a crash", {
  skip_on_cran()
  set.seed(1)
  damages <- list(
    function(x) NULL,
    function(x) "text",
    function(x) NA,
    function(x) x[-1],
    function(x) list(x),
    function(x) if (is.numeric(x)) -x,
    function(x) if (is.numeric(x)) rev(x),
    function(x) if (is.integer(x)) x + 1000000000L,
    function(x) if (is.numeric(x)) x * NA
  )
  uses <- list(
    audit_splitter,
    fold_ranges,
    uniqueness_weights,
    function(x) both_of(purge_folds(x, 0)),
    print
  )
  outcomes <- character()
  for (folds in lapply(saved_folds(), fold_indices)) {
    fold <- unserialize(serialize(folds[[1]], NULL))
    fields <- as.list(attr(fold, "provenance"))
    for (place in places_in(fields)) {
      for (damage in sample(damages, if (identical(Sys.getenv("NOT_CRAN"), "true")) 9 else 1)) {
        damaged <- fields
        damaged[[place]] <- damage(fields[[place]])
        attr(fold, "provenance") <- list2env(damaged)
        outcome <- outcome_of(utils::capture.output(pick(uses[[1]], sample(uses, 1)[[1]])(fold)))
        outcomes <- c(outcomes, outcome)
      }
    }
  }
  expect_identical(sort(unique(outcomes)), c("refusal", "result"))
})

test_that("damage and later formats are named", {
  fold <- purged_kfold(10, purge = 1)[[1]]
  with_fields <- function(...) {
    attr(fold, "provenance") <- list2env(utils::modifyList(
      as.list(attr(fold, "provenance")),
      list(...)
    ))
    fold
  }
  split <- study_folds()$splits[[1]]
  split$data <- split$data[1:5, ]
  expect_snapshot({
    refusal(audit_splitter(with_fields(format = 4L)))
    refusal(audit_splitter(with_fields(scheme = list(edges = 0L))))
    refusal(audit_splitter(structure(fold, fold = 9L)))
    refusal(audit_splitter(structure(fold, provenance = 1)))
    refusal(audit_splitter(split))
  })
})

test_that("a scheme that is not known is an error", {
  fold <- purged_kfold(10, purge = 1)[[1]]
  fields <- as.list(attr(fold, "provenance"))
  fields$scheme$kind <- "spiral"
  attr(fold, "provenance") <- list2env(fields)
  expect_input_error(audit_splitter(fold), "scheme is not known")
})
