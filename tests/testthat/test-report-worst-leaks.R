test_that("the worst leaks are those that comparing every pair finds", {
  set.seed(1)
  for (n_folds in c(1, 3, 14)) {
    starts <- stats::runif(80, 0, 100)
    ends <- starts + stats::rexp(80, 1 / 5)
    folds <- replicate(n_folds, list(test = sample(80, 8)), simplify = FALSE)
    overlap <- outer(ends, ends, pmin) - outer(starts, starts, pmax)
    longest <- lapply(folds, function(fold) apply(overlap[-fold$test, fold$test], 1, max))
    request <- new_request(80, rlang::quo(starts), rlang::quo(ends))
    sets <- read_labelled_folds(folds, request, NULL)
    worst <- worst_leaks(sets, audit_sets(sets, NULL), NULL)
    expect_equal(overlap[cbind(worst$row, worst$test_row)], sort(unlist(longest), TRUE)[1:10])
  }
})
