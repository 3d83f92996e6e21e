test_that("a fold's training rows are split by what it remembers, as in the oracle", {
  for (seed in 1101:1150) {
    case <- random_case(seed)
    outer <- split_case(purged_kfold, case, 3)[[sample(3, 1)]]
    rows <- outer$train
    bars <- match(case$starts[rows], sort(unique(case$starts[rows])))
    if (length(unique(bars)) < 4) {
      next
    }
    block <- oracle_blocks(bars, 2)
    inner <- suppressWarnings(purged_kfold(outer, 2), classes = "purgefold_warning")
    expect_oracle_folds(
      inner,
      case,
      lapply(1:2, function(i) list(candidates = rows[block != i], test = rows[block == i]))
    )
    inner <- suppressWarnings(walk_forward(
      outer,
      3,
      1,
      5,
      purge = case$args$purge,
      window = "expanding"
    ))
    expected <- lapply(seq(4, max(bars), by = 5), function(bar) {
      list(candidates = rows[bars < bar], test = rows[bars == bar])
    })
    expect_oracle_folds(inner, case, expected)
  }
})

test_that("a pair gives pairs in the original row numbers, and a split gives splits", {
  inner <- train_test_split(purged_kfold(100, 5, horizon = 3)[[1]], 10)
  expect_identical(list(inner$train, inner$test), list(23:88, 91:100))

  split <- study_folds(data = study_data()[160:1, ], embargo = 2)$splits[[3]]
  stopping <- train_test_split(split, 0.2)
  expect_identical(rsample::testing(stopping)$row, 160:137)
  expect_identical(rsample::training(stopping)$row, c(133:102, 61:1))
  nested <- unserialize(serialize(combinatorial_purged_cv(split, 3), NULL))
  expect_s3_class(nested, "rset")
  expect_identical(rsample::assessment(nested$splits[[1]])$row, c(120:102, 61:1))
  expect_identical(audit_splitter(nested)$embargo_respected, rep(TRUE, 3))
  expect_identical(rsample::testing(train_test_split(stopping, "1 week"))$row, 133:127)
})

test_that("a fold splits by groups and by rolling windows", {
  fold <- purged_kfold(60, 3, horizon = 2)[[2]]
  by_group <- purged_group_kfold(fold, rep(1:6, each = 10), 2)
  expect_identical(both_of(by_group), list(train = list(42:60, 1:19), test = list(1:19, 42:60)))
  expect_identical(both_of(walk_forward(fold, 15, 10))$train, list(1:14, c(11:19, 42:46)))
})

test_that("a split made elsewhere must name its labels", {
  split <- rsample::initial_time_split(study_data(), 0.5)
  expect_input_error(train_test_split(split, 10), "prediction_times")
  expect_input_error(train_test_split(split, 10, prediction_times = day), "nothing to purge")
  inner <- train_test_split(split, 10, prediction_times = day, horizon = 4)
  expect_identical(rsample::training(inner)$row, 1:67)
})

visits <- data.frame(patient = rep(1:12, each = 5), day = rep(0:11 * 20, each = 5) + 0:4 * 15)

test_that("groups remove the tested groups' training rows, as finalization", {
  split <- function(f, ...) f(visits, ..., prediction_times = day, horizon = I(5))
  plain <- split(walk_forward, I(120), I(60))
  expected <- Map(
    function(train, test) train[!visits$patient[train] %in% visits$patient[test]],
    sides(plain, "train"),
    sides(plain, "test")
  )
  grouped <- split(walk_forward, I(120), I(60), groups = patient)
  expect_identical(sides(grouped, "train"), expected)
  expect_identical(sides(unserialize(serialize(grouped, NULL)), "train"), expected)
  repaired <- purge_folds(plain, groups = patient)
  expect_identical(sides(repaired, "train"), expected)
  removed <- lengths(sides(plain, "train")) - lengths(expected)
  expect_identical(audit_splitter(repaired)$rows_removed_by_finalization, removed)
  holdout <- split(train_test_split, test_start = 200, groups = patient)
  expect_identical(unique(rsample::training(holdout)$patient), 1:7)
  expect_output(print(grouped), "Fold1: +tests 4, 5, 6, 7, 8, 9")
  expect_output(print(fold_indices(grouped)), "groups tested\nFold1.* 4, 5, 6, 7, 8, 9")
  expect_input_error(split(train_test_split, 0.2, groups = rep(1, 60)), "rule on groups removes")
})

test_that("a starved fold warns, with the cause and the way out", {
  expect_snapshot(folds <- purged_kfold(200, 2, purge = 96))
  expect_no_warning(purged_kfold(200, 2, purge = 95))
  expect_no_warning(walk_forward(1000, 5, 100, horizon = 2))
})

test_that("another function's name for an argument gets a hint", {
  data <- study_data()
  expect_snapshot({
    refusal(train_test_split(20, 5, purge = 2))
    refusal(walk_forward(20, 5, 5, gap = 2))
    refusal(purged_kfold(20, v = 5))
    refusal(train_test_split(20, prop = 0.8))
    refusal(purged_kfold(data, prediction_times = day, horizon = label_end))
    refusal(purged_kfold(data, prediction_times = day, horizon = "label_end"))
    refusal(purged_kfold(data, prediction_times = day, horizon = data$day + 3))
    refusal(purged_kfold(data, prediction_times = day, horizon = "20 Business days"))
  })
})

test_that("a grouped fold's inner split keeps the groups apart too", {
  outer <- train_test_split(visits, 0.2, groups = patient, prediction_times = day, horizon = I(5))
  inner <- train_test_split(outer, 0.2)
  expect_length(intersect(rsample::training(inner)$patient, rsample::testing(inner)$patient), 0)
  expect_true(audit_splitter(inner)$groups_disjoint)
  expect_input_error(train_test_split(study_folds(), 0.2), "set of folds")
})

test_that("a walk over a middle fold names the hole that stops it", {
  middle <- study_folds(n_splits = 3, data = study_data(730))$splits[[2]]
  expect_input_error(walk_forward(middle, "3 months", "2 months"), "hole")
  refilled <- walk_forward(middle, "3 months", "2 months", window = "refill")
  expect_gt(max(unlist(sides(refilled, "test"))), max(middle$out_id))
})

test_that("a fold that repeats rows is refused, not thinned", {
  twice <- purge_folds(list(list(train = c(1:30, 1:30), test = 60:70)), data = 100, horizon = 3)
  expect_input_error(purged_kfold(twice[[1]], 2), "repeats")
})

test_that("a walk says how many rows it leaves untested", {
  expect_output(print(walk_forward(107, 50, 10, horizon = 3)), "Untested: +7 rows")
  inner <- walk_forward(train_test_split(100, 20, horizon = 3), 50, 10)
  expect_output(print(inner), "Untested: +8 rows")
})
