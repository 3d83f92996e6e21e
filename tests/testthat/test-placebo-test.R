# The result for a study that returns the rows of `scores` in turn, the real data's first.
scripted <- function(scores, better = "higher", times = NROW(scores) - 1) {
  run <- 0
  study <- function(data) {
    run <<- run + 1
    if (is.matrix(scores)) scores[run, ] else scores[[run]]
  }
  test_on_placebos(placebo_walk(10), study, better = better, times = times)
}

test_that("the p-value counts the placebos that do as well, and the real run", {
  result <- scripted(c(97, 1:99))
  expect_equal(
    as.list(bare_tibble(result)),
    list(model = "study", estimate = 97, placebo = 50, lower = 3.45, upper = 96.55, p_value = 0.04)
  )
  expect_identical(scripted(c(2.5, 1:99), "lower")$p_value, 0.03)
})

test_that("it stops at the twentieth placebo that does as well", {
  result <- scripted(c(0, rep(c(-1, -1, -1, 1), 50)))
  expect_identical(nrow(placebo_runs(result)$placebos), 80L)
  expect_identical(result$p_value, 20 / 80)
})

test_that("several scores are adjusted, each on its own scale", {
  set.seed(1)
  scores <- cbind(honest = c(3, rnorm(99)), leaky = rnorm(100, 50, 10), still = 1)
  result <- scripted(scores)
  z <- apply(scores[, 1:2], 2, function(x) (x - mean(x)) / sd(x))
  best <- pmax(z[, 1], z[, 2])[-1]
  expected <- c((1 + sum(best >= z[1, 1])) / 100, (1 + sum(best >= z[1, 2])) / 100, 1)
  expect_equal(result$p_value, expected)
  expect_lte(result$p_value[[1]], 0.05)
  reordered <- scripted(list(c(a = 1, b = 2), c(b = 5, a = 0)))
  expect_identical(reordered$placebo, c(0, 5))
})

test_that("real skill stands out, and a leak scores as well on placebos", {
  set.seed(2)
  expect_identical(test_on_placebos(placebo_walk(memory = 0.3), times = 99)$p_value, 0.01)
  peeking <- function(x) cor(diff(x$close), diff(stats::runmed(x$close, 5)))
  result <- test_on_placebos(placebo_walk(), peeking)
  expect_gt(result$lower, 0.2)
  expect_gt(result$p_value, 0.05)
})

test_that("on noise the p-values are valid, and take about a third of the runs", {
  skip_on_cran()
  set.seed(3)
  study <- function(x) {
    c(next_day = following_study(x), middle = x$close[[25]], late = x$close[[40]])
  }
  results <- replicate(300, test_on_placebos(placebo_walk(50), study), simplify = FALSE)
  smallest <- vapply(results, function(x) min(x$p_value), 1)
  expect_lt(mean(smallest <= 0.05), 0.08)
  expect_lt(abs(mean(smallest <= 0.5) - 0.5), 0.08)
  runs <- vapply(results, function(x) nrow(placebo_runs(x)$placebos), 1)
  expect_lt(abs(mean(runs) / 199 - 1 / 3), 0.05)
})

test_that("set.seed() fixes the result, even if the study sets a seed of its own", {
  data <- placebo_walk(50)
  study <- function(x) {
    noise <- runif(1)
    set.seed(5, "L'Ecuyer-CMRG")
    following_study(x) + noise
  }
  run <- function(seed) {
    set.seed(seed)
    list(test_on_placebos(data, study, times = 10), RNGkind(), runif(1))
  }
  kind <- RNGkind()
  expect_identical(run(1), run(1))
  expect_identical(run(1)[[2]], kind)
  expect_false(identical(run(1)[[1]], run(2)[[1]]))
  expect_length(unique(placebo_runs(run(1)[[1]])$placebos), 10)
})

test_that("a study that no placebo moves is refused", {
  data <- placebo_walk(50)
  holding <- function(x) mean(diff(log(x$close))) / sd(diff(log(x$close)))
  expect_input_error(test_on_placebos(data, holding), "the same on the real data and on 20")
  expect_input_error(test_on_placebos(data, function(x) cor(data$close, runif(50))), "the same")
})

test_that("a run that fails says which, and hands back its data", {
  data <- placebo_walk(20)
  seen <- list()
  study <- function(x) {
    seen[[length(seen) + 1]] <<- x
    if (length(seen) == 4) stop("no {fit}") else length(seen)
  }
  error <- expect_error(test_on_placebos(data, study), "placebo 3", class = "purgefold_error_study")
  expect_equal(error$run, 3)
  expect_identical(error$data, seen[[4]])
  expect_identical(conditionMessage(error$parent), "no {fit}")
  error <- expect_input_error(test_on_placebos(data, function(x) stop()), "sees only the columns")
  expect_identical(error[c("run", "data")], list(run = 0, data = data))
})

test_that("a result that is no score says which run gave it", {
  expect_study_error <- function(results, pattern) {
    expect_error(scripted(results), pattern, class = "purgefold_error_study")
  }
  expect_study_error(list(1, 2, NA), "returned NA on placebo 2")
  expect_study_error(list(c(a = 1, `{b}` = Inf), 1), "Inf for `\\{b\\}` on the real data")
  expect_study_error(list(c(a = 1, b = 2), c(a = 1, c = 2)), "`a`, `c` on placebo 1")
  expect_study_error(list(1, c(a = 1)), "none on the real data")
  expect_study_error(list(1, 1:2), "name of its own, but did not on placebo 1")
  expect_study_error(list(data.frame(.estimate = 1), 1), "Take the column")
  expect_study_error(list(1, NULL), "On placebo 1 it returned NULL")
})

test_that("only the real run shows its warnings", {
  study <- function(x) {
    warning("noisy")
    following_study(x)
  }
  expect_length(testthat::capture_warnings(test_on_placebos(placebo_walk(20), study, times = 5)), 1)
})

test_that("the arguments are checked", {
  data <- placebo_walk(20)
  expect_input_error(placebo_test(data, following_study, prices = close), "`better` must say")
  expect_input_error(test_on_placebos(data, 1), "must be a function")
  expect_input_error(test_on_placebos(data, times = 1e6), "`times`")
  expect_input_error(test_on_placebos(as.matrix(data)), "data frame")
})

test_that("the print gives the verdict in sentences", {
  expect_snapshot({
    scripted(c(0.715, rep(c(0.69, 0.7, 0.71, 0.72), 50)))
    scripted(cbind(`{tree}` = c(30, 1:39), line = 40:1), "lower")
    scripted(c(9, 1:5))
  })
  result <- scripted(cbind(a = c(30, 1:19), b = 1:20))
  expect_output(print(result[2, ]), "none of these 1.*allowing for 2 models")
  expect_no_match(capture_output(print(result["model"])), "placebos")
})

test_that("tidy() and the plot show every placebo", {
  skip_without("ggplot2", "generics")
  result <- scripted(cbind(a = c(30, 1:19), b = 1:20))
  expect_equal(
    generics::tidy(result),
    tibble::tibble(model = rep(c("a", "b"), each = 19), run = rep(1:19, 2), score = c(1:19, 2:20))
  )
  layers <- ggplot2::ggplot_build(ggplot2::autoplot(result))$data
  expect_equal(sum(layers[[1]]$count), 38)
  expect_equal(layers[[2]]$xintercept, c(30, 1))
  withr::local_pdf(NULL)
  many <- matrix(sin(1:200), 20, dimnames = list(NULL, letters[1:10]))
  expect_identical(plot(scripted(many))$labels$caption, "The 8 smallest p-values of 10 models")
  expect_input_error(ggplot2::autoplot(result[1:2]), "with its columns")
})
