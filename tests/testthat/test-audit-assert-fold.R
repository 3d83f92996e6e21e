starts <- days(0:19)

test_that("clean folds pass, and give back their training rows", {
  expect_identical(
    expect_invisible(assert_no_temporal_leakage(5:1, 11:15, starts, starts + 1)),
    5:1
  )
  expect_identical(
    expect_invisible(assert_embargo_respected(19, 6:10, starts, starts + 1, "2D")),
    19
  )
  expect_identical(expect_invisible(assert_groups_disjoint(1:2, 3:4, c(0, 0, 1, 1, 2, 2))), 1:2)
  expect_identical(assert_embargo_respected(11, 6:10, starts, starts + 1, 0), 11)
  expect_identical(assert_embargo_respected(1:5, 6:10, starts, starts + 3, 5), 1:5)
})

test_that("each failure has its class and carries its rows", {
  rows <- function(expr, class) {
    error <- expect_error(expr, class = paste0("purgefold_error_", class))
    expect_s3_class(error, "purgefold_error")
    error$rows
  }
  expect_identical(
    rows(assert_no_temporal_leakage(10:1, 11:15, starts, starts + 3), "temporal_leakage"),
    9:10
  )
  expect_identical(rows(assert_no_temporal_leakage(3, 3, starts, starts), "temporal_leakage"), 3L)
  expect_identical(
    rows(assert_embargo_respected(11:20, 6:10, starts, starts + 1, 2), "embargo_violation"),
    11:12
  )
  expect_identical(
    rows(assert_groups_disjoint(1:3, 4:6, c(1, 2, 2, 2, 3, 3)), "group_leakage"),
    2:3
  )
})

test_that("failures name the row and what it meets", {
  times <- new_york("2024-01-01 09:30") + 0:19 / 10
  expect_snapshot(error = TRUE, {
    assert_no_temporal_leakage(1:10, 11:15, starts, starts + 3)
    assert_embargo_respected(12:20, 6:10, times, times + 0.1, "200 ms")
    assert_groups_disjoint(1:2, 3:4, c("{x}", "<b>", "{x}", "<b>"))
    assert_embargo_respected(12:20, 6:10, starts, starts + 1)
  })
})
