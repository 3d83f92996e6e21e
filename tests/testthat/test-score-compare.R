test_that("both tests match their definitions", {
  skip_on_cran()
  set.seed(1)
  for (models in c(2, 3, 7)) {
    x <- noise(27, models) + rep(seq(0, 0.012, length.out = models), each = 27) + noise(27, 1)[, 1]
    expected <- oracle_comparison(rowsum(x, rep(1:9, each = 3)), 1)
    found <- compared(x, better = "higher", benchmark = "model1", block = 3, times = 200001)
    expect_equal(found$estimate, colMeans(x))
    expect_lt(max(abs(found$p_best - expected$p_best)), 0.005)
    expect_lt(max(abs(found$p_benchmark - expected$p_benchmark)[-1]), 0.005)
    expect_identical(found$p_benchmark[[1]], NA_real_)
    expect_identical(found$in_best_set, found$p_best > 0.05)
  }
})

test_that("intervals are Student's for symmetric scores, and longer on a skewed side", {
  set.seed(1)
  half <- rnorm(20)
  found <- compare_models(c(half, -half) + 3, better = "lower", block = 1, confidence = 0.9)
  expected <- t.test(c(half, -half) + 3, conf.level = 0.9)$conf.int
  expect_equal(c(found$lower, found$upper), c(expected), tolerance = 1e-6)
  skewed <- compare_models(half^2, better = "lower", block = 1)
  expect_equal(skewed$lower, t.test(half^2)$conf.int[[1]])
  expect_gt(skewed$upper, t.test(half^2)$conf.int[[2]])
})

test_that("the result is the same whatever the direction, scale, form or common shocks", {
  set.seed(1)
  x <- noise(200, 4) + rep(c(0, 0.001, 0.002, 0.004), each = 200)
  colnames(x) <- letters[1:4]
  run <- function(x, better = "higher") compared(x, better = better, benchmark = "a")
  tests <- c("p_best", "in_best_set", "p_benchmark")
  expected <- figures_of(run(x))
  expect_equal(figures_of(run(as.data.frame(x))), expected)
  expect_equal(figures_of(run(x[, 4:1])), expected)
  expect_equal(figures_of(run(-x, "lower"))[tests], expected[tests])
  expect_equal(figures_of(run(x * 1e-30))[tests], expected[tests])
  expect_equal(figures_of(run(x + sin(1:200 / 2)))[tests], expected[tests])
  expect_identical(compare_models(x, better = "higher")$model, letters[order(-colMeans(x))])
  expect_false(identical(compare_models(x, better = "lower"), compare_models(x, better = "lower")))
})

test_that("copies tie within rounding error, and a sure gain wins", {
  set.seed(1)
  loss <- rexp(100)
  x <- cbind(a = loss, b = loss * (1 + 1e-15), c = loss + 1e-6)
  found <- compared(x, better = "lower", benchmark = "b")
  expect_identical(found$p_best, c(1, 1, 1 / 1001))
  expect_identical(found$p_benchmark, c(1, NA, 1))
  constant <- compared(cbind(a = rep(0, 50), b = 0), better = "lower", benchmark = 0)
  expect_identical(unlist(constant[1, -1], use.names = FALSE), c(0, 0, 0, 1, 1, 1))
})

test_that("a benchmark series is tested like a model, but not ranked", {
  set.seed(1)
  x <- noise(200, 3) + rep(c(0, 0.002, 0.003), each = 200)
  named <- compared(x, better = "higher", benchmark = "model1")
  given <- compared(x[, -1], better = "higher", benchmark = x[, 1])
  expect_identical(given$p_benchmark, named$p_benchmark[-1])
  skip_without("xts")
  longer <- xts::xts(c(9, x[, 1], 9), days(0:201))
  timed <- compared(xts::xts(x[, -1], days(1:200)), better = "higher", benchmark = longer)
  expect_identical(timed$p_benchmark, given$p_benchmark)
})

test_that("blocks grow with the memory of the differences, and give NA when they cannot", {
  set.seed(1)
  blocks <- function(x) attr(compare_models(x, better = "lower", times = 19), "grounds")$blocks
  expect_identical(blocks(unskilled(2000, 5, "independent")), 200)
  expect_lt(blocks(unskilled(2000, 5, "overlap", 20)), 25)
  expect_lt(blocks(unskilled(2000, 5, "overlap", 20) + 3 * unskilled(2000, 5, "independent")), 50)
  expect_identical(
    blocks(unskilled(2000, 5, "independent") + c(unskilled(2000, 1, "ar", 0.9))),
    200
  )
  expect_untested(compare_models(unskilled(200, 5, "overlap", 100), better = "lower"), "drift")

  # One drifting model does not silence the comparison of the others.
  x <- cbind(unskilled(200, 3, "independent") + rep(c(0, 1, 1), each = 200), 2 + 1:200 / 10)
  found <- compared(x, better = "lower")
  expect_identical(found$in_best_set[1:3], c(TRUE, FALSE, FALSE))
  expect_identical(is.na(found$lower), c(FALSE, FALSE, FALSE, TRUE))
})

test_that("one outlying difference is not taken for a drift, wherever it falls", {
  for (at in c(1, 250, 497:500)) {
    found <- compared(cbind(a = 0, b = replace(numeric(500), at, 1)), better = "lower")
    expect_identical(found$in_best_set, c(TRUE, TRUE))
  }
})

test_that("a history of under eight horizons gives NA and the reason", {
  set.seed(1)
  x <- cbind(a = rnorm(40), b = rnorm(40) + 5)
  expect_identical(compared(x, better = "lower", horizon = 5)$in_best_set, c(TRUE, FALSE))
  found <- expect_untested(compared(x, better = "lower", horizon = 6), "8 label lengths")
  expect_equal(found$estimate, unname(colMeans(x)))
  expect_untested(compared(x[1:3, ], better = "lower"), "fewer than 8 bars")
  weekly <- data.frame(time = days(7 * 1:40), x)
  expect_untested(compared(weekly, better = "lower", horizon = "6 weeks"), "label lengths")
  expect_identical(
    compared(weekly, better = "lower", horizon = "4 weeks"),
    compared(x, better = "lower", horizon = 4)
  )
})

test_that("losses of one time are averaged, in any order", {
  set.seed(1)
  losses <- expand.grid(time = days(1:60), series = 1:12)[sample(720, 600), ]
  losses$a <- rnorm(600) + rnorm(60)[losses$time - days(0)]
  losses$b <- rnorm(600)
  by_day <- aggregate(cbind(a, b) ~ time, losses, mean)
  expect_equal(compared(losses, better = "lower"), compared(by_day[-1], better = "lower"))
  expect_equal(
    compared(losses[1:3], better = "lower", benchmark = losses$b)$p_benchmark,
    compared(losses, better = "lower", benchmark = "b")$p_benchmark[[1]]
  )
  expect_input_error(compare_models(losses[-1], better = "lower"), "needs a column time")
  expect_input_error(compare_models(losses, better = "lower", over = "rows"), "series has several")
  expect_input_error(compare_models(by_day, better = "lower", over = "series"), "has none")
  losses$b <- cbind(losses$a, losses$b)
  expect_input_error(compare_models(losses, better = "lower"), "b is a matrix")
})

test_that("independent patients give evidence where their few bars cannot", {
  set.seed(1)
  patients <- data.frame(time = rep(2020:2022, each = 60), a = rnorm(180))
  patients$b <- rnorm(180, 0.6)
  expect_untested(compared(patients, better = "lower"), "fewer than 8 bars")
  by_rows <- compared(patients, better = "lower", over = "rows")
  expect_identical(by_rows$in_best_set, c(TRUE, FALSE))
  expect_equal(by_rows$lower[[1]], t.test(patients$a)$conf.int[[1]], tolerance = 0.05)
  expect_match(comparison_notes(by_rows), "these periods only", all = FALSE)

  # Copies of a patient's row are not more evidence.
  visits <- cbind(patients, series = 1:180)[rep(1:180, 4), ]
  expect_equal(
    figures_of(compared(visits, better = "lower", over = "series")),
    figures_of(by_rows)
  )
})

test_that("each group of `by` is compared by itself, and the error rate is shared", {
  set.seed(1)
  losses <- data.frame(time = days(1:100), shop = rep(c("z", "{y}"), each = 100), a = rnorm(200))
  losses$b <- rnorm(200, rep(c(0.2, -1), each = 100))
  found <- compare_models(losses, better = "lower", by = shop, times = 20000)
  expect_named(found[1:2], c("shop", "model"))
  expect_identical(paste(found$shop, found$model), c("z a", "z b", "{y} b", "{y} a"))
  alone <- compare_models(losses[1:100, -2], better = "lower", times = 20000)
  expect_equal(found$upper[1:2], alone$upper)
  expect_lt(abs(found$p_best[[2]] - min(2 * alone$p_best[[2]], 1)), 0.03)

  # Sixty groups of ten bars need smaller p-values than any flips of ten signs can give.
  clear <- data.frame(group = rep(1:60, each = 10), a = rnorm(600), b = rnorm(600, 20))
  found <- compare_models(clear, better = "lower", by = "group", block = 1)
  expect_identical(found$in_best_set, found$model == "a")

  expect_warning(
    found <- compare_models(
      losses[1:105, ],
      better = "lower",
      by = c(shop, late = time > days(50))
    ),
    "for shop / late \\{y\\} / FALSE: there are fewer"
  )
  expect_identical(is.na(found$p_best), rep(c(FALSE, TRUE), c(4, 2)))
  expect_input_error(compare_models(losses[-2], better = "lower", by = 1:3), "by")
})

test_that("paths count once, by their mean return or Sharpe ratio", {
  set.seed(1)
  returns <- path_returns(noise_paths(edge = 0.004), .pred)
  by_period <- tapply(returns$return, returns[c("time", ".config")], mean)
  expect_equal(
    figures_of(compared(returns, benchmark = 0)),
    figures_of(compared(by_period, better = "higher", benchmark = 0))
  )
  metrics <- path_metrics(returns)
  sharpe <- compared(returns, metric = "sharpe", benchmark = 0)
  expect_equal(sharpe$estimate, as.vector(tapply(metrics$sharpe, metrics$.config, mean)))
  expect_identical(sharpe$p_benchmark < 0.05, c(TRUE, FALSE, FALSE))

  halves <- compare_models(returns, metric = "sharpe", by = time > 60)
  late <- compare_models(returns[returns$time > 60, ], metric = "sharpe")
  expect_equal(halves$estimate[4:6], late$estimate)
  expect_input_error(compare_models(returns, by = path), "differs")

  last <- returns[sample(which(returns$.config == "m3")), ]
  expect_equal(
    compared(
      returns[returns$.config != "m3", ],
      benchmark = last
    )$p_benchmark,
    compared(returns, benchmark = "m3")$p_benchmark[1:2]
  )
  expect_input_error(compare_models(returns, benchmark = last[last$time > 3, ]), "no value at 3")
  expect_input_error(compare_models(returns, benchmark = returns), "several values")
  expect_input_error(compare_models(returns, better = "lower"), "worse for mean return")
  expect_input_error(compare_models(noise_paths()), "path_returns")
})

test_that("comparisons print and draw their verdict", {
  set.seed(1)
  x <- noise(200, 3) + rep(c(0, 0.004, 0.005), each = 200)
  colnames(x) <- c("naive", "{tree}", "linear")
  result <- compare_models(x, better = "higher", benchmark = "naive")
  expect_snapshot(result)
  expect_no_match(capture.output(print(result[1, ])), "Best set")
  expect_no_match(capture.output(print(result["model"])), "Best set")
  skip_without("ggplot2")
  points <- ggplot2::layer_data(ggplot2::autoplot(result), 3)
  expect_equal(points$x, result$estimate)
  expect_equal(points$shape == 19, result$in_best_set)
  many <- ggplot2::autoplot(compare_models(noise(50, 60), better = "lower"))
  expect_identical(nrow(ggplot2::layer_data(many, 2)), 40L)
  expect_input_error(ggplot2::autoplot(result["model"]))
})

test_that("a comparison by groups prints, and draws a line for each model", {
  set.seed(1)
  losses <- data.frame(step = rep(c(1, 3, 9), c(100, 100, 4)), a = rnorm(204), b = rnorm(204, 1))
  result <- suppressWarnings(compare_models(losses, better = "lower", benchmark = "b", by = step))
  expect_snapshot(result)
  skip_on_cran()
  skip_without("ggplot2")
  lines <- ggplot2::layer_data(ggplot2::autoplot(result), 1)
  expect_equal(lines$y[lines$group == 1], result$estimate[result$model == "a"])
  expect_equal(lines$x[lines$group == 1], c(1, 3, 9))
})

test_that("a comparison knits as a table under its verdict", {
  skip_without("knitr")
  set.seed(1)
  x <- noise(200, 3) + rep(c(0, 0.004, 0.005), each = 200)
  colnames(x) <- c("naive", "a|<b>", "*linear*")
  result <- compare_models(x, better = "higher", benchmark = "naive")
  expect_s3_class(knitr::knit_print(result), "knit_asis")
  expect_snapshot(cat(knitr::knit_print(result)))
  short <- suppressWarnings(compare_models(x[1:5, ], better = "higher"))
  expect_match(knitr::knit_print(short), "too little evidence.*fewer than 8 bars")
})

test_that("a comparison that 0.2.0 saved still prints, knits and draws", {
  saved <- readRDS(test_path("fixtures", "comparison-0.2.0.rds"))
  expect_identical(capture.output(print(saved$comparison))[1:4], saved$printed)
  skip_on_cran()
  skip_without("knitr", "ggplot2")
  expect_match(knitr::knit_print(saved$comparison), "beaten by (linear, tree|tree, linear)")
  points <- ggplot2::layer_data(ggplot2::autoplot(saved$comparison), 3)
  expect_equal(points$x, saved$comparison$estimate)
})

test_that("bad comparisons are refused", {
  x <- cbind(a = sin(1:30 * 2), b = cos(1:30 * 2))
  expect_snapshot({
    refusal(compare_models(x))
    refusal(compare_models(x, better = "low"))
    refusal(compare_models(x, better = "lower", metric = "rmse"))
    refusal(compare_models(data.frame(date = days(1:30), x), better = "lower"))
    refusal(compare_models(replace(x, 4, NA), better = "lower"))
    refusal(compare_models(matrix(0, 4, 10001), better = "lower"))
    refusal(compare_models(x, better = "lower", benchmark = "c"))
    refusal(compare_models(x, better = "lower", benchmark = 2))
    refusal(compare_models(x, better = "lower", benchmark = 1:5))
    refusal(compare_models(x, better = "lower", benchmark = x))
    refusal(compare_models(x, better = "lower", block = 16))
    refusal(compare_models(x, better = "lower", times = 10))
    refusal(compare_models(list(1, 2)))
  })
})
