test_that("the audit has its columns, in the input's class and zone", {
  times <- new_york("2024-01-01 09:30") + 86400 * 0:19
  folds <- purged_kfold(20, 4, "1D", 2, prediction_times = times, evaluation_times = times + 86400)
  audit <- audit_splitter(folds, matrix(0, 20))
  expect_named(
    audit,
    c(
      "fold",
      "candidate_train_size",
      "final_train_size",
      "test_size",
      "train_nonempty",
      "rows_removed_by_purge",
      "rows_removed_by_embargo",
      "rows_removed_by_finalization",
      "rows_added_by_finalization",
      "candidate_overlap_fraction",
      "final_overlap_fraction",
      "temporal_leakage_free",
      "train_block_count",
      "test_block_count",
      "train_time_envelope_start",
      "train_time_envelope_end",
      "test_time_envelope_start",
      "test_time_envelope_end",
      "groups_disjoint",
      "id",
      "leaking_rows",
      "embargo_respected",
      "workflow_leakage_free"
    )
  )
  expect_identical(audit$fold, 1:4)
  expect_identical(audit$final_overlap_fraction, rep(0, 4))
  expect_equal(audit$candidate_overlap_fraction, c(1, 2, 2, 1) / 15)
  expect_identical(audit$test_time_envelope_start, times[c(1, 6, 11, 16)])
  expect_identical(audit$groups_disjoint, rep(NA, 4))
  expect_identical(audit$embargo_respected, rep(TRUE, 4))
})

test_that("any rows are judged as the oracle judges them", {
  for (seed in 701:780) {
    case <- random_case(seed)
    train <- sample(case$n, sample(case$n, 1), pick(TRUE, FALSE))
    test <- sample(case$n, sample(5, 1), TRUE)
    groups <- sample(30, case$n, TRUE)
    judge <- function(f) {
      split_case(function(n, ...) f(list(train = train, test = test), groups = groups, ...), case)
    }
    kinds <- cbind(
      temporal = meets(case$rules$overlaps, train, test),
      embargo = meets(case$rules$embargoes, train, test),
      group = groups[train] %in% groups[test]
    )
    audit <- judge(audit_splitter)
    expect_identical(audit$leaking_rows, sum(kinds[, "temporal"]))
    expect_equal(audit$final_overlap_fraction, mean(kinds[, "temporal"]))
    expect_identical(
      audit$embargo_respected,
      if (case$args$embargo > 0) !any(kinds[, "embargo"]) else NA
    )
    expect_identical(audit$groups_disjoint, !any(kinds[, "group"]))

    leaks <- judge(find_leaks)
    offenders <- which(rowSums(kinds) > 0)
    offenders <- offenders[order(train[offenders])]
    expect_identical(leaks$row, train[offenders])
    expect_identical(leaks$kind, colnames(kinds)[max.col(kinds, "first")[offenders]])
    pairs <- cbind(leaks$row, leaks$test_row)
    is_met <- cbind(
      case$rules$overlaps[pairs],
      case$rules$embargoes[pairs],
      groups[leaks$row] == groups[leaks$test_row]
    )[cbind(seq_len(nrow(leaks)), match(leaks$kind, colnames(kinds)))]
    expect_true(all(is_met & leaks$test_row %in% test))
  }
})

test_that("one planted row of each kind is found and named", {
  groups <- rep(c("a", "b", "c", "d"), each = 10)
  folds <- purged_group_kfold(
    40,
    groups,
    4,
    embargo = 2,
    prediction_times = days(1:40),
    horizon = 3
  )
  expect_identical(nrow(find_leaks(folds)), 0L)
  plant <- function(row) {
    folds[[2]]$train <- c(folds[[2]]$train, row)
    folds
  }

  audit <- audit_splitter(plant(9))
  expect_identical(audit$leaking_rows, c(0L, 1L, 0L, 0L))
  expect_identical(audit$rows_added_by_finalization, c(0L, 1L, 0L, 0L))
  expect_identical(
    find_leaks(plant(9)),
    data.frame(
      id = "Fold2",
      kind = "temporal",
      row = 9L,
      test_row = 11L,
      prediction_time = days(9),
      evaluation_time = days(12),
      test_prediction_time = days(11),
      test_evaluation_time = days(14),
      group = "a"
    )
  )

  expect_identical(audit_splitter(plant(24))$embargo_respected, c(TRUE, FALSE, TRUE, TRUE))
  expect_identical(
    as.list(find_leaks(plant(24))[2:4]),
    list(kind = "embargo", row = 24L, test_row = 20L)
  )

  regrouped <- replace(groups, 35, "b")
  expect_identical(audit_splitter(folds[1:2], groups = regrouped)$groups_disjoint, c(TRUE, FALSE))
  leak <- find_leaks(folds[2], groups = regrouped)
  expect_identical(
    as.list(leak[c("kind", "row", "group")]),
    list(kind = "group", row = 35L, group = "b")
  )
})

test_that("edited rsets and test sets are reported as they now are", {
  folds <- study_folds()
  folds$splits[[1]]$in_id <- folds$splits[[1]]$in_id[-1]
  folds$splits[[2]]$out_id <- c(folds$splits[[2]]$out_id, 160L)
  audit <- audit_splitter(folds)
  expect_identical(audit$rows_removed_by_finalization, c(1L, 0L, 0L, 0L, 0L))
  expect_identical(audit$leaking_rows, c(0L, 4L, 0L, 0L, 0L))
})

test_that("given arguments replace remembered ones for the final checks only", {
  set.seed(1)
  times <- sample(100)
  folds <- purged_kfold(100, 2, prediction_times = times, evaluation_times = times + 3)
  expect_identical(audit_splitter(folds, horizon = 5)$leaking_rows, c(2L, 2L))
  expect_identical(audit_splitter(folds, horizon = 5)$rows_removed_by_purge, c(2L, 2L))
  expect_identical(audit_splitter(folds, purge = 1)$leaking_rows, c(1L, 1L))
  expect_identical(audit_splitter(folds, embargo = 1)$embargo_respected, c(FALSE, TRUE))
  expect_identical(audit_splitter(folds, prediction_times = times + 2)$leaking_rows, c(0L, 0L))

  rules <- oracle(1:100, 1:100 + 2)
  expected <- vapply(folds, function(fold) sum(meets(rules$overlaps, fold$train, fold$test)), 1L)
  expect_identical(
    audit_splitter(folds, prediction_times = 1:100, horizon = 2)$leaking_rows,
    expected
  )
})

test_that("nothing to judge by is never a clean verdict", {
  audit <- audit_splitter(purged_kfold(10, 2))
  for (column in c(
    "candidate_overlap_fraction",
    "final_overlap_fraction",
    "temporal_leakage_free"
  )) {
    expect_true(all(is.na(audit[[column]])))
  }
  expect_identical(
    audit_splitter(purged_kfold(10, 2, purge = 1))$temporal_leakage_free,
    c(TRUE, TRUE)
  )
  expect_input_error(find_leaks(purged_kfold(10, 2)), "nothing to judge")
})

test_that("an empty set has no overlap and no envelope", {
  audit <- audit_splitter(
    list(train = integer(), test = 1:2),
    prediction_times = days(1:4),
    horizon = 1
  )
  expect_identical(audit$final_overlap_fraction, 0)
  expect_true(audit$temporal_leakage_free)
  expect_false(audit$train_nonempty)
  expect_identical(audit$train_time_envelope_end, as.Date(NA))
})

test_that("the audit is a real data frame", {
  audit <- audit_splitter(study_folds())
  expect_identical(audit[2:3, "id"], c("Fold2", "Fold3"))
  expect_identical(merge(audit, data.frame(id = "Fold4", score = 1))$fold, 4L)
  file <- withr::local_tempfile()
  utils::write.csv(audit, file, row.names = FALSE)
  expect_identical(utils::read.csv(file)$final_train_size, audit$final_train_size)
  skip_without("dplyr")
  expect_identical(dplyr::filter(audit, fold > 4)$id, "Fold5")
  expect_output(print(dplyr::select(audit, id, fold)), "Fold5 +5")
})

test_that("bad rows and lengths are refused", {
  audit <- function(train) audit_splitter(list(train = train, test = 1), 10, purge = 1)
  expect_snapshot({
    refusal(audit(c(2, NA)))
    refusal(audit(2.5))
    refusal(audit(c(0L, 11L)))
    refusal(audit("2"))
    refusal(audit_splitter(purged_kfold(10), 11))
    refusal(audit_splitter(study_folds(), study_data(10)))
    refusal(audit_splitter(purged_kfold(10), prediction_times = 1:9))
    refusal(audit_splitter(rsample::apparent(study_data()), horizon = 2))
    refusal(audit_splitter(c(purged_kfold(10), fold_indices(study_folds()))))
  })
})
