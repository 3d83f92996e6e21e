moved <- "no longer agrees"

test_that("folds refuse a frame in another order, however their times were given", {
  data <- study_data(60)
  times <- data$day + 0
  made <- list(
    fold_indices(study_folds(data = data)),
    fold_indices(purged_kfold(data, prediction_times = day + 1, horizon = 4)),
    fold_indices(purged_kfold(data, prediction_times = .row, horizon = 4)),
    fold_indices(purged_kfold(data, prediction_times = rev(60:1), horizon = 4)),
    purged_kfold(60, prediction_times = data$day, horizon = 4),
    purged_kfold(60, prediction_times = times, horizon = 4)
  )
  changed <- transform(data, x = x * 2, z = 1)
  for (folds in made) {
    for (use in list(as_rset, audit_splitter, fold_indices, function(x, data) {
      purge_folds(x, data = data)
    })) {
      expect_input_error(use(folds, data[order(data$x), ]), moved)
      expect_no_error(use(folds, changed))
    }
    expect_identical(both_of(as_rset(folds, changed)), both_of(folds))
  }
})

test_that("a frame that has lost its time column is still recognised", {
  data <- study_data(60)
  folds <- fold_indices(study_folds(data = data))
  expect_s3_class(as_rset(folds, data[c("x", "y")]), "rset")
  expect_s3_class(as_rset(folds, transform(data[c("x", "y")], x = rev(x))), "rset")
  expect_input_error(as_rset(folds, data[60:1, c("x", "y")]), moved)
})

test_that("a label column may change its class, but not its values", {
  data <- transform(study_data(60), end = day + 3, site = rep(letters[1:6], each = 10))
  folds <- fold_indices(purged_group_kfold(
    data,
    site,
    3,
    prediction_times = day,
    evaluation_times = end
  ))
  recoded <- transform(data, day = format(day), site = as.integer(factor(site)))
  rset <- unserialize(serialize(as_rset(folds, recoded), NULL))
  expect_identical(both_of(rset), both_of(folds))
  expect_snapshot(refusal(as_rset(folds, transform(data, end = end + 1))))
  expect_input_error(as_rset(folds, transform(data, site = rep(letters[1:6], 10))), "site")
})

test_that("labels that are given again are judged on the frame as it is", {
  data <- study_data(60)
  shuffled <- data[order(data$x), ]
  folds <- fold_indices(study_folds(data = data))
  rules <- oracle(shuffled$row, shuffled$row + 4)
  expected <- vapply(folds, function(fold) sum(meets(rules$overlaps, fold$train, fold$test)), 1L)
  expect_identical(audit_splitter(folds, shuffled, prediction_times = day)$leaking_rows, expected)
})

test_that("a frame that is sorted in place gives an error, never other rows", {
  skip_without("data.table")
  for (times in c("day", ".row")) {
    data <- data.table::copy(study_data(9000))
    folds <- purged_kfold(data, prediction_times = times, horizon = 4)
    indices <- purged_kfold(9000, prediction_times = data$day, horizon = 4)
    data.table::set(data, j = "y", value = 0)
    expect_identical(rsample::assessment(folds$splits[[5]])$row, 7201:9000)
    data.table::setorderv(data, "x")
    expect_input_error(rsample::analysis(folds$splits[[1]]), moved)
    expect_input_error(rsample::assessment(folds$splits[[5]]), moved)
    expect_input_error(folds$splits[[1]]$data, moved)
    expect_input_error(audit_splitter(folds), moved)
    expect_input_error(audit_splitter(unserialize(serialize(folds, NULL))), moved)
    expect_identical(indices[[5]]$train, 1:7197)
  }
})

test_that("a split whose data was replaced is checked too", {
  split <- study_folds()$splits[[1]]
  split$data$x <- 0
  expect_identical(rsample::assessment(split)$x, rep(0, 32))
  split$data <- split$data[160:1, ]
  expect_input_error(rsample::assessment(split), moved)
})

test_that("an mlr3 task in another order is refused", {
  skip_without("mlr3")
  task <- mlr3::as_task_regr(study_data()[160:1, c("x", "y")], target = "y")
  expect_input_error(as_mlr3_resampling(study_folds(), task), moved)
})

# Each slip takes folds and the frame that the user has, and gives both as they then are.
slips <- list(
  sorted = function(folds, data) list(folds, data[order(data$x), ]),
  by_time = function(folds, data) list(folds, data[order(data$time), ]),
  merged = function(folds, data) {
    list(folds, merge(data, data.frame(asset = rev(letters), size = 1:26)))
  },
  trimmed = function(folds, data) list(folds, data[-1, ]),
  edited = function(folds, data) list(folds, transform(data, x = -x, z = 0)),
  delayed = function(folds, data) {
    late <- 86400 * 9 * (data$asset == "a")
    list(folds, transform(data, time = time + late, end = end + late))
  },
  subset = function(folds, data) list(folds[sample(length(folds), 1)], data),
  combined = function(folds, data) list(c(folds, train_test_split(nrow(data), 40)), data),
  stretched = function(folds, data) {
    folds[[1]]$train <- setdiff(seq_len(nrow(data)), folds[[1]]$test)
    list(folds, data)
  },
  sent = function(folds, data) {
    list(do.call(c, lapply(folds, function(fold) unserialize(serialize(fold, NULL)))), data)
  }
)

test_that("a user's slips give an error, clean folds, or an audit that is not clean", {
  skip_on_cran()
  outcomes <- vapply(1:150, FUN.VALUE = "", function(seed) {
    panel <- untidy_panel(seed, 4, ends_early = FALSE)
    labels <- pick(
      rlang::exprs(prediction_times = time, horizon = 4, series = asset),
      rlang::exprs(prediction_times = time, evaluation_times = .POSIXct(end, "UTC")),
      rlang::exprs(prediction_times = panel$time, horizon = 4, series = panel$asset)
    )
    kept <- labels[seq_along(labels) != pick(0, 0, 0, 0, 1, 2, 3)]
    try_out <- function() {
      data <- if (identical(kept$prediction_times, quote(panel$time))) nrow(panel) else panel
      state <- list(fold_indices(rlang::inject(any_splitter()(data, !!!kept))), panel)
      for (slip in sample(slips, sample(0:2, 1))) {
        state <- slip(state[[1]], state[[2]])
      }
      folds <- if (pick(TRUE, FALSE)) as_rset(state[[1]], state[[2]]) else state[[1]]
      is_cleared <- audit_splitter(folds, state[[2]])$temporal_leakage_free %in% TRUE
      is_clean <- panel_leaks(folds, state[[2]]) == 0
      if (any(is_cleared & !is_clean)) {
        paste("missed", seed)
      } else if (all(is_clean)) {
        "clean"
      } else {
        "found"
      }
    }
    tryCatch(try_out(), purgefold_error = function(error) "refused")
  })
  expect_setequal(outcomes, c("clean", "found", "refused"))
})

test_that("renamed or rescaled columns do not hide another order", {
  data <- study_data(60)[-1]
  shuffled <- data[order(data$x), ]
  folds <- fold_indices(study_folds(data = data))
  in_order <- fold_indices(purged_kfold(data, prediction_times = .row, horizon = 4))
  rename <- function(frame) stats::setNames(frame, toupper(names(frame)))
  expect_input_error(as_rset(folds, rename(shuffled)), moved)
  expect_output(print(as_rset(folds, rename(data))), "Times: +DAY")
  expect_s3_class(as_rset(in_order, rename(data)), "rset")
  expect_input_error(as_rset(in_order, shuffled[-1] * 2), "Nothing in the data")
  expect_input_error(audit_splitter(folds, as.matrix(shuffled[-1])), moved)
  steps <- 1:60 + 0L
  by_step <- purged_kfold(60, prediction_times = steps, horizon = 4)
  expect_input_error(as_rset(by_step, data.frame(step = 60:1)), moved)
})

test_that("every way to edit a label column shows, and recoding a flag does not", {
  data <- transform(study_data(60), end = day + 2, text = factor(day), flag = as.integer(x > 0))
  name <- "end"
  folds <- purged_kfold(data, prediction_times = text, evaluation_times = .data[[name]] + 1)
  expect_input_error(as_rset(folds, transform(data, end = day + 20)), "end")
  levels(data$text) <- rev(levels(data$text))
  expect_input_error(as_rset(folds, data), "text")
  flags <- data.frame(a = data$flag, b = data$y > 0)
  folds <- purged_kfold(flags, prediction_times = .row, horizon = 2)
  expect_s3_class(as_rset(folds, transform(flags, a = 1L - a)), "rset")
})

test_that("an index that contradicts the labels is refused", {
  skip_without("xts", "tsibble")
  folds <- purged_kfold(xts::xts(1:60, days(1:60)), horizon = "5 days")
  expect_no_error(audit_splitter(folds, xts::xts(60:1, days(1:60))))
  expect_input_error(audit_splitter(folds, xts::xts(1:60, days(2 * 1:60))), "the index")
  expect_input_error(
    train_test_split(tsibble::tourism, 0.2, prediction_times = .row, horizon = 3),
    "not in time order"
  )
})

test_that("a split that gives up its data does not keep it in its seal", {
  data <- data.frame(day = days(1:500), matrix(stats::rnorm(500 * 40), 500))
  splits <- lapply(study_folds(data = data)$splits, function(split) {
    split$data <- split$data[0, ]
    split
  })
  expect_lt(length(serialize(splits, NULL)), length(serialize(data, NULL)) / 5)
  expect_identical(unserialize(serialize(splits, NULL))[[5]]$out_id, 401:500)
})

test_that("folds of a row count find their times in a frame in any class, or refuse it", {
  data <- transform(study_data(60), end = day + 3)
  starts <- data$day
  ends <- data$end
  folds <- purged_kfold(60, 3, prediction_times = starts, evaluation_times = ends)
  named <- purged_kfold(60, 3, prediction_times = data$day, evaluation_times = data$end)
  converted <- transform(data, day = new_york(format(day)), end = new_york(format(end)))
  for (made in list(folds, named, purged_kfold(60, 3, horizon = 3))) {
    rset <- unserialize(serialize(as_rset(made, converted), NULL))
    expect_identical(both_of(rset), both_of(made))
    expect_no_match(audit_checks(audit_splitter(rset))[["Not checked"]], "row order")
    expect_input_error(as_rset(made, converted[order(data$x), ]), moved)
    expect_output(print(audit_splitter(made, data[c("x", "y")])), "Not checked: .*row order")
  }
  expect_input_error(as_rset(folds, data.frame(day = days(2 * 1:60))), moved)
})

test_that("an edit behind an expression shows, in folds of a row count too", {
  data <- transform(study_data(60), end = day + 3)
  folds <- purged_kfold(60, 3, prediction_times = data$day, evaluation_times = data$end + 1)
  expect_no_error(assert_no_leakage(as_rset(folds, data)))
  data$end <- data$end + 20
  expect_input_error(as_rset(folds, data), "end")
})
