chosen <- function(...) unlist(choose_cpcv_groups(...)[1:2], use.names = FALSE)

test_that("choices match the published ones", {
  expect_equal(chosen(10, 1, 10), c(10, 9))
  expect_equal(chosen(10, 100, 2), c(3, 2))
  expect_equal(chosen(10, 5, 2), c(3, 2))
  expect_equal(chosen(100, 10, 20), c(21, 20))
  expect_equal(chosen(100, 30, 5), c(6, 5))
  expect_equal(chosen(1000, 50, 300), c(26, 24))
  expect_equal(chosen(5000, 250, 50), c(51, 50))
  expect_equal(
    as.list(choose_cpcv_groups(5000, 250, 50, train_weight = 2)),
    list(n_groups = 20, n_test_groups = 19, train_size = 250, n_paths = 19, n_folds = 20)
  )
})

test_that("choices match a full search", {
  set.seed(1)
  for (i in 1:40) {
    n <- sample(3:60, 1)
    size <- sample(n, 1)
    paths <- sample(200, 1)
    pairs <- subset(expand.grid(tested = 2:n, groups = 3:n), tested < groups)
    cost <- with(pairs, {
      abs(n * (groups - tested) / groups - size) /
        size +
        abs(choose(groups - 1, tested - 1) - paths) / paths
    })
    expect_equal(chosen(n, size, paths), unlist(pairs[which.min(cost), 2:1], use.names = FALSE))
  }
})
