saved_folds <- function() {
  data <- study_data(40)[40:1, ]
  list(
    kfold = purged_kfold(40, 3, "1 month", 0.05, prediction_times = days(7 * 1:40), horizon = 2),
    walk = study_folds(walk_forward, "2 weeks", "1 week", data = data),
    cells = study_folds(purged_group_kfold, row %% 2, 2, time_blocks = 2, data = data),
    listed = purge_folds(list(list(train = c(1, 1, 5:9), test = 4)), horizon = 2)
  )
}

test_that("folds and audits saved in format 1 still open whole", {
  saved <- readRDS(test_path("fixtures", "format-1.rds"))
  fresh <- saved_folds()
  expect_identical(lapply(saved$folds, both_of), lapply(fresh, both_of))
  expect_identical(lapply(saved$folds, audit_splitter), lapply(fresh, audit_splitter))
  expect_identical(saved$audit, audit_splitter(fresh$cells))
})

test_that("saved folds give the same rows without purgefold, and the same audit with it", {
  skip_without_workers("callr")
  folds <- saved_folds()
  file <- withr::local_tempfile()
  saveRDS(folds, file)
  read_bare <- function(file) {
    assign(".lib.loc", .Library, envir = environment(.libPaths))
    folds <- suppressWarnings(readRDS(file))
    list(
      has_package = isNamespaceLoaded("purgefold"),
      kfold = lapply(folds$kfold, function(fold) fold$train),
      walk = lapply(folds$walk$splits, function(split) split$out_id)
    )
  }
  expected <- list(
    has_package = FALSE,
    kfold = sides(folds$kfold, "train"),
    walk = sides(folds$walk, "test")
  )
  expect_identical(callr::r(read_bare, list(file)), expected)
  audits <- callr::r(function(file) lapply(readRDS(file), purgefold::audit_splitter), list(file))
  expect_identical(audits, lapply(folds, audit_splitter))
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
    fields <- as.list(attr(fold, "recipe"))
    for (place in places_in(fields)) {
      for (damage in sample(damages, if (identical(Sys.getenv("NOT_CRAN"), "true")) 9 else 1)) {
        damaged <- fields
        damaged[[place]] <- damage(fields[[place]])
        attr(fold, "recipe") <- list2env(damaged)
        outcome <- outcome_of(utils::capture.output(pick(uses[[1]], sample(uses, 1)[[1]])(fold)))
        outcomes <- c(outcomes, outcome)
      }
    }
  }
  expect_setequal(outcomes, c("result", "refusal"))
})

test_that("damage and later formats are named", {
  fold <- purged_kfold(10, purge = 1)[[1]]
  with_recipe <- function(...) {
    attr(fold, "recipe") <- list2env(utils::modifyList(as.list(attr(fold, "recipe")), list(...)))
    fold
  }
  split <- study_folds()$splits[[1]]
  split$data <- split$data[1:5, ]
  expect_snapshot({
    refusal(audit_splitter(with_recipe(format = 2L)))
    refusal(audit_splitter(with_recipe(scheme = list(offsets = 0L))))
    refusal(audit_splitter(structure(fold, fold = 9L)))
    refusal(audit_splitter(structure(fold, recipe = 1)))
    refusal(audit_splitter(split))
  })
})

test_that("a scheme that is not known is an error", {
  fold <- purged_kfold(10, purge = 1)[[1]]
  fields <- as.list(attr(fold, "recipe"))
  fields$scheme$kind <- "spiral"
  attr(fold, "recipe") <- list2env(fields)
  expect_input_error(audit_splitter(fold), "scheme is not known")
})
