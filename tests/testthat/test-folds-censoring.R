# Short labels on few days, so that ties and events on a cutoff are common.
short_labels <- function(seed) {
  set.seed(seed)
  n <- pick(60, 140)
  entry <- sample(pick(50, 90), n, TRUE)
  time <- sample(c(1:9, 12), n, TRUE)
  status <- sample(0:1, n, TRUE)
  is_open <- status == 0 & entry < 12 & stats::runif(n) < 0.3
  site <- sample(letters, n, TRUE)
  data.frame(id = seq_len(n), site, entry, end = ifelse(is_open, Inf, entry + time), time, status)
}

test_that("every splitter cuts as the oracle does", {
  for (seed in seq_len(cases(60))) {
    data <- short_labels(seed)
    purge <- pick(0, I(2), 2)
    bars <- sort(unique(data$entry))
    is_count <- identical(purge, 2)
    cutoff_of <- function(time) {
      if (is_count) bars[max(match(time, bars) - 2, 1)] else time - unclass(purge)
    }
    purged_end <- function(end) {
      if (is_count) {
        c(bars, Inf, Inf, Inf)[findInterval(end - 1, bars) + 3]
      } else {
        end + unclass(purge)
      }
    }
    kind <- seed %% 6 + 1
    if (kind %in% 3:5) {
      data$end <- data$entry + data$time
    }
    make <- list(
      function(data, ...) list(train_test_split(data, 0.3, gap = purge, groups = site, ...)),
      function(data, ...) walk_forward(data, 0.5, 0.2, purge = purge, window = "expanding", ...),
      function(data, ...) purged_kfold(data, 4, purge, ...),
      function(data, ...) combinatorial_purged_cv(data, 7, 2, purge, ...),
      function(data, ...) purged_group_kfold(data, site, 2, purge, time_blocks = 4, ...),
      function(data, ...) {
        late <- which(data$entry > 40)
        sides <- list(analysis = c(setdiff(data$id, late), 1L), assessment = late)
        list(purge_folds(rsample::make_splits(sides, data), purge, ...))
      }
    )[[kind]]
    folds <- suppressWarnings(censored_folds(make, data = data))
    for (split in if (is.data.frame(folds)) folds$splits else folds) {
      test <- split$out_id
      expect_same_frame(rsample::assessment(split), data[test, ])
      candidates <- sort(c(setdiff(data$id, test), if (kind == 6) 1L))
      if (kind <= 2) {
        candidates <- candidates[data$entry[candidates] < min(data$entry[test])]
      }
      if (kind == 1) {
        candidates <- candidates[!data$site[candidates] %in% data$site[test]]
      }
      if (kind == 5) {
        plain <- suppressWarnings(purged_group_kfold(data, site, 2, 0, time_blocks = 4, prediction_times = entry))
        same <- Find(function(other) identical(other$out_id, test), plain$splits)
        candidates <- same$in_id
      }
      expected <- oracle_censored(data, candidates, test, cutoff_of, purged_end)
      expect_same_frame(rsample::analysis(split), expected)
    }
    expect_true(all(audit_splitter(folds)$temporal_leakage_free))
  }
})

test_that("inner folds see nothing after the outer cutoff, however they are made", {
  data <- cohort()
  outer <- censored_folds(walk_forward, "4 years", "2 years", window = "expanding", data = data)
  split <- outer$splits[[1]]
  training <- rsample::analysis(split)
  inner <- train_test_split(split, 0.3)
  test <- match(rsample::testing(inner)$id, training$id)
  expect_same_frame(rsample::testing(inner), training[test, ])
  expected <- oracle_censored(training, setdiff(seq_len(nrow(training)), test), test)
  expect_same_frame(rsample::training(inner), expected)
  expect_same_frame(rsample::training(unserialize(serialize(inner, NULL))), expected)
  calibration <- rsample::internal_calibration_split(split)
  expect_lte(max(rsample::calibration(calibration)$end), min(rsample::assessment(split)$entry))

  nested <- rsample::nested_cv(
    data,
    outer,
    walk_forward(
      train = 0.6,
      test = 0.2,
      prediction_times = entry,
      evaluation_times = end,
      censor = c(time, status)
    )
  )
  expect_no_error(assert_no_leakage(nested))
  careless <- rsample::nested_cv(
    data[order(data$entry), ],
    rsample::rolling_origin(200, 50, skip = 49),
    rsample::rolling_origin(120, 40, skip = 39)
  )
  repaired <- censored_folds(purge_folds, data = careless)
  expect_no_error(assert_no_leakage(repaired))
  cutoff <- min(rsample::assessment(repaired$splits[[1]])$entry)
  first <- repaired$inner_resamples[[1]]$splits[[1]]
  expect_lte(max(rsample::assessment(first)$end), cutoff)
  expect_identical(max(rsample::analysis(first)$end), min(rsample::assessment(first)$entry))
})

test_that("the purge is biased where the hazard is known, and censoring is not", {
  skip_on_cran()
  hazards <- vapply(1:20, FUN.VALUE = c(1, 1), function(seed) {
    set.seed(seed)
    data <- data.frame(entry = stats::runif(1000, 0, 10), time = stats::rexp(1000, 0.1), status = 1)
    data$end <- data$entry + data$time
    vapply(list(FALSE, c("time", "status")), FUN.VALUE = 1, function(censor) {
      training <- rsample::training(censored_folds(
        train_test_split,
        0.2,
        data = data,
        censor = censor
      ))
      sum(training$status) / sum(training$time)
    })
  })
  expect_gt(mean(hazards[1, ]), 0.3)
  expect_equal(mean(hazards[2, ]), 0.1, tolerance = 0.04)
})

test_that("any unit, coding and class of time is cut in its own terms", {
  skip_without("survival")
  data <- cohort()
  cut <- function(data, ...) {
    rsample::training(censored_folds(train_test_split, 0.3, data = data, ...))
  }
  expected <- cut(data)
  expect_identical(data, cohort())
  expect_identical(cut(transform(data, status = status + 1))$status, expected$status + 1)
  expect_identical(cut(transform(data, status = status == 1))$status, expected$status == 1)
  expect_identical(cut(transform(data, time = as.integer(time)))$time, as.integer(expected$time))
  expect_equal(cut(transform(data, time = end - entry))$time, expected$end - expected$entry)
  expect_equal(
    cut(transform(data, time = round(time / 30.44)))$time,
    expected$time / 30.44,
    tolerance = 0.02
  )
  expect_identical(cut(transform(data, end = format(end)))$end, format(expected$end))
  local <- transform(data, entry = new_york(format(entry)), end = new_york(format(end)))
  expect_identical(cut(local)$end, new_york(format(expected$end)))
  data$years <- survival::Surv(data$time / 365.25, data$status)
  years <- survival::Surv(expected$time / 365.25, expected$status)
  expect_equal(cut(data, censor = "years")$years, years)
  computed <- train_test_split(
    data,
    0.3,
    prediction_times = entry,
    evaluation_times = entry + time,
    censor = Surv(time, status)
  )
  expect_equal(rsample::training(computed)$time, expected$time)
  skip_without("bit64")
  as_whole <- function(dates) bit64::as.integer64(as.double(dates))
  ticks <- transform(data, entry = as_whole(entry), end = as_whole(end))
  expect_same_frame(cut(ticks)[c("time", "status")], expected[c("time", "status")])
})

test_that("a calendar purge comes off the cutoff", {
  split <- censored_folds(train_test_split, test_start = "2029-06-01", gap = "1 year")
  start <- min(rsample::testing(split)$entry)
  expect_identical(max(rsample::training(split)$end), start - lubridate::years(1))
})

test_that("follow-up that cannot be cut is refused", {
  skip_without("survival")
  data <- cohort()
  data$late <- survival::Surv(data$time / 2, data$time, data$status)
  data$between <- survival::Surv(data$time, data$time + 1, type = "interval2")
  split <- function(data, ...) censored_folds(train_test_split, 0.3, data = data, ...)
  expect_snapshot({
    refusal(split(data, censor = "late"))
    refusal(split(data, censor = "between"))
    refusal(split(data, censor = "time"))
    refusal(split(data, censor = TRUE))
    refusal(split(data, censor = c("status", "time")))
    refusal(split(transform(data, status = replace(status, 7, NA))))
    refusal(split(transform(data, time = replace(time, 7, 9000))))
    refusal(train_test_split(
      data,
      0.3,
      prediction_times = entry,
      horizon = "1 year",
      censor = c(time, status)
    ))
    refusal(train_test_split(9, 0.3, horizon = 1, censor = c(time, status)))
  })
  no_events <- split(transform(data[1:6], status = 1 + (entry > days(2700))))
  expect_input_error(rsample::training(no_events), "all events")
})

test_that("the question is asked when many rows are skipped, or any of survival data", {
  skip_without("survival")
  data <- cohort(600)
  split <- function(data, ...) {
    train_test_split(data, 0.3, prediction_times = entry, evaluation_times = end, ...)
  }
  expect_snapshot(refusal(split(data)))
  declined <- split(data, censor = FALSE)
  cutoff <- min(rsample::testing(declined)$entry)
  skipped <- sum(data$end > cutoff & data$entry <= max(rsample::training(declined)$entry))
  expect_output(print(audit_splitter(declined)), paste("Skipped: +", skipped, "rows"))
  expect_no_error(train_test_split(unserialize(serialize(declined, NULL)), 0.5))
  expect_input_error(
    purge_folds(
      rsample::initial_time_split(data[order(data$entry), ]),
      prediction_times = entry,
      evaluation_times = end
    ),
    "censor"
  )
  few <- data[1:60, ]
  expect_no_error(split(few))
  few$y <- survival::Surv(few$time, few$status)
  expect_input_error(split(few), "censor = y")
  expect_no_error(split(transform(few, end = entry + 400)))
})

test_that("censored rows cannot leave as row numbers", {
  data <- cohort()
  folds <- censored_folds(walk_forward, "4 years", "2 years", data = data)
  uses <- list(
    fold_indices,
    as_xgboost_folds,
    rsample::rsample2caret,
    function(folds) as_rset(folds, data),
    function(folds) as.integer(folds$splits[[1]]),
    function(folds) purge_folds(folds$splits)
  )
  for (use in uses) {
    expect_input_error(use(folds), "numbers")
  }
  rows <- lapply(folds$splits, function(split) list(train = split$in_id, test = split$out_id))
  expect_false(any(
    audit_splitter(
      rows,
      data,
      prediction_times = entry,
      evaluation_times = end
    )$temporal_leakage_free
  ))
  split <- folds$splits[[1]]
  split$data$status <- 1L
  expect_input_error(rsample::analysis(split), "status")
})

test_that("a saved rset holds its data once, and is still cut", {
  data <- cohort(5000)
  folds <- censored_folds(walk_forward, "2 years", "6 months", data = data)
  saved <- serialize(folds, NULL)
  expect_lt(length(saved), 1.1 * length(serialize(data, NULL)))
  expect_identical(
    rsample::analysis(unserialize(saved)$splits[[3]]),
    rsample::analysis(folds$splits[[3]])
  )
})
