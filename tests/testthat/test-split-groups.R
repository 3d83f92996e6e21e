test_that("grouped folds and their audit agree with the oracle", {
  for (seed in 201:270) {
    case <- random_case(seed)
    names <- c("b", "B", "a", "Z", "_", "10", "9")
    groups <- pick(sample(rep_len(names, case$n)), names[oracle_blocks(case$rules$own, 7)])
    count <- sample(2:4, 1)
    time_blocks <- pick(1, 3)
    first <- vapply(names, function(name) min(case$starts[groups == name]), 1)
    run <- oracle_blocks(match(groups, names[order(first, names, method = "radix")]), count)
    block <- oracle_blocks(case$rules$own, time_blocks)
    cells <- expand.grid(block = seq_len(time_blocks), run = seq_len(count))
    expected <- Map(
      function(i, j) {
        list(
          candidates = which(run != i & (block != j | time_blocks == 1)),
          test = which(run == i & block == j)
        )
      },
      cells$run,
      cells$block
    )
    expected <- Filter(function(fold) length(fold$test) > 0, expected)
    folds <- split_case(purged_group_kfold, case, groups, count, time_blocks = time_blocks)
    expect_oracle_folds(folds, case, expected)
    expect_true(all(audit_splitter(folds)$groups_disjoint))
  }
})

test_that("tied groups go by value, whatever their class or the rows' order", {
  tests <- function(groups) {
    folds <- purged_group_kfold(
      4,
      groups,
      2,
      purge = 0,
      time_blocks = 2,
      prediction_times = c(1, 1, 5, 5)
    )
    lapply(sides(folds, "test"), function(rows) as.character(groups[rows]))
  }
  expect_identical(unlist(tests(c("a", "B", "a", "B"))), c("B", "B", "a", "a"))
  expect_identical(tests(factor(c("B", "a", "a", "B"), c("a", "B"))), tests(c("a", "B", "a", "B")))
  expect_identical(unlist(tests(c(10, 9, 10, 9))), c("9", "9", "10", "10"))
})

test_that("empty cells are dropped, and bad groups are refused", {
  data <- data.frame(patient = rep(c("a", "b", "c"), each = 4), visit = 1:12)
  expect_snapshot({
    folds <- purged_group_kfold(
      data,
      patient,
      3,
      purge = 0,
      prediction_times = visit,
      time_blocks = 3
    )
    refusal(purged_group_kfold(data))
    refusal(purged_group_kfold(data, patient, 4, purge = 0, prediction_times = visit))
    refusal(purged_group_kfold(
      data,
      replace(patient, 2:3, NA),
      2,
      purge = 0,
      prediction_times = visit
    ))
    refusal(purged_group_kfold(data, list(1), 2, purge = 0, prediction_times = visit))
    refusal(purged_group_kfold(data, 1:3, 2, purge = 0, prediction_times = visit))
    refusal(purged_group_kfold(
      data,
      patient,
      2,
      purge = 0,
      prediction_times = visit,
      time_blocks = 13
    ))
    refusal(purged_group_kfold(data, patient, 2000, time_blocks = 2000))
    refusal(purged_group_kfold(
      data,
      patient,
      3,
      prediction_times = visit %% 4,
      horizon = 1,
      series = FALSE
    ))
  })
  expect_identical(sides(folds, "test"), list(1:4, 5:8, 9:12))
})

test_that("groups that start together go by value, also as 64-bit integers", {
  skip_without("bit64")
  groups <- bit64::as.integer64(c(5, -1, -7, 2, 0))
  folds <- purged_group_kfold(5, groups, 5, purge = 0, prediction_times = c(1, 1, 1, 1, 2))
  expect_identical(sides(folds, "test"), list(3L, 2L, 4L, 1L, 5L))
})
