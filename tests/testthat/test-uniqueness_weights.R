test_that("uniqueness matches the book's example, from the training rows alone", {
  uniqueness <- function(train, ...) {
    fold <- list(train = train, test = 7)
    uniqueness_weights(
      fold,
      ...,
      prediction_times = 1:7,
      evaluation_times = c(4, 2, 5, 4, 7, 6, 7)
    )[[1]]
  }
  expect_equal(uniqueness(c(1, 3, 5), normalize = FALSE), c(5 / 6, 3 / 4, 1))
  expect_equal(uniqueness(c(5, 3, 1)), c(1, 3 / 4, 5 / 6) / (31 / 36))
  expect_equal(uniqueness(c(1, 5), normalize = FALSE), c(1, 1))
  expect_identical(uniqueness(integer()), double())
})

test_that("uniqueness agrees with the oracle, and ignores the purge", {
  for (seed in 1001:1025) {
    case <- random_case(seed)
    folds <- split_case(purged_kfold, case, 3)
    rules <- oracle(case$starts, case$ends)
    bars <- seq_len(max(rules$own))
    expected <- lapply(sides(folds, "train"), function(rows) {
      covers <- outer(rules$own[rows], bars, `<=`) & outer(rules$reach[rows], bars, `>=`)
      as.double(covers %*% (1 / pmax(colSums(covers), 1)) / rowSums(covers))
    })
    expect_equal(uniqueness_weights(folds, normalize = FALSE), expected)
  }
})

test_that("labels without ends, and too many weights, are refused", {
  expect_input_error(uniqueness_weights(purged_kfold(10, purge = 1)), "no end")
  expect_input_error(uniqueness_weights(purged_kfold(2e9, horizon = 1)), "fewer folds")
})
