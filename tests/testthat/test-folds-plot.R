skip_without("ggplot2")

test_that("folds are drawn as runs on a time axis", {
  plot <- ggplot2::autoplot(purged_kfold(
    12,
    3,
    embargo = 1,
    prediction_times = days(1:12),
    horizon = 2
  )[[2]])
  expect_identical(
    as.character(plot$data$role),
    c("train", "purged", "test", "purged", "embargoed", "train")
  )
  expect_identical(plot$data$from, days(c(1, 4, 5, 9, 10, 11)))
  expect_identical(plot$data$to, days(c(4, 5, 9, 10, 11, 13)))
  expect_length(unique(ggplot2::layer_data(plot)$fill), 4)
  expect_s3_class(ggplot2::layer_scales(plot)$x, "ScaleContinuousDate")
})

test_that("the picture's size does not follow the rows", {
  rectangles <- function(n) nrow(ggplot2::autoplot(combinatorial_purged_cv(n, purge = 0.01))$data)
  expect_identical(rectangles(1e6), rectangles(1e3))
  times <- seq_len(1e5)
  ragged <- suppressWarnings(purged_kfold(
    1e5,
    prediction_times = times,
    evaluation_times = times + 1e5 * (times %% 3 == 0)
  ))
  expect_lt(nrow(ggplot2::autoplot(ragged)$data), 50)
  many <- ggplot2::autoplot(walk_forward(2010, 10, 1))
  expect_length(unique(many$data$fold), 500)
  expect_identical(many$labels$caption, "500 of 2,000 folds")
})

test_that("roles that share bars share the band", {
  folds <- fold_indices(list(train = c(1:3, 5:7), test = c(4, 8)))
  bands <- ggplot2::autoplot(folds, prediction_times = rep(1:2, each = 4), horizon = I(1))$data
  expect_identical(as.character(bands$role), c("test", "leaking"))
  expect_equal((bands$bottom - bands$top) / 0.8, c(0.25, 0.75))
})

test_that("an audit shows where the rows went, and marks the folds that leak", {
  folds <- purged_kfold(30, 3, embargo = 1, horizon = 2)
  folds[[3]]$train <- 1:20
  plot <- ggplot2::autoplot(audit_splitter(folds))
  third <- plot$data[plot$data$fold == 3, ]
  expect_equal(
    stats::setNames(third$to - third$from, third$role),
    c(train = 19, leaking = 1, purged = 1, test = 10)
  )
  expect_equal(abs(as.double(ggplot2::layer_data(plot, 2)$y)), 3)
  expect_input_error(ggplot2::autoplot(audit_splitter(folds)[1:3]), "lost rows or columns")
})

test_that("plot() draws each kind of object", {
  withr::local_pdf(NULL)
  folds <- study_folds()
  for (object in list(folds, folds$splits[[1]], fold_indices(folds), audit_splitter(folds))) {
    expect_identical(expect_invisible(plot(object))$data, ggplot2::autoplot(object)$data)
  }
})

test_that("a small tested group gets a lane of its own, and is named", {
  groups <- replace(rep("{large}", 3000), c(10, 1500), "small")
  folds <- purged_group_kfold(3000, groups, 2, purge = 0)
  plot <- ggplot2::autoplot(folds)
  labels <- ggplot2::layer_scales(plot)$y$labels
  expect_setequal(sub(".*\n", "", labels), c("tests {large}", "tests small"))
  small <- plot$data[plot$data$fold == grep("small", labels), ]
  tested <- small[small$role == "test", ]
  expect_equal(tested$from, c(10, 1500))
  expect_equal(tested$to - tested$from, c(10, 10))
  expect_true(all(tested$bottom - tested$top > 0.25))
  expect_equal(sum(small$role == "train"), 1)
})
