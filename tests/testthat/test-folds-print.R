test_that("printing says how labels and spans were read, and what was removed", {
  minutes <- new_york("2024-01-02 09:30") + 60 * 0:299
  expect_snapshot({
    purged_kfold(300, 12, "90 s", 0.01, prediction_times = minutes, horizon = 5, series = FALSE)
    walk_forward(
      100,
      "2 weeks",
      "1 month",
      prediction_times = days(1:100),
      evaluation_times = days(3:102)
    )
    purged_kfold(20, 2, I(0.5), 2, embargo_from = "test", prediction_times = 1:20 / 4)[[2]]
    train_test_split(data.frame(x = 1:10), 0.25, 0, prediction_times = .row)
    fold_indices(list(train = 1:3, test = 4))
    purged_kfold(10)[0]
  })
})

test_that("an rset prints its settings above the tibble", {
  lines <- utils::capture.output(print(study_folds(embargo = 2)))
  expect_snapshot(writeLines(lines[1:6]))
  expect_match(lines, "<split [120/32]> Fold2", fixed = TRUE, all = FALSE)
})
