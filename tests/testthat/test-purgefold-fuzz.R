test_that("any text is a span or our error", {
  skip_on_cran()
  set.seed(1)
  pieces <- c(
    "1",
    "0",
    "25",
    "9999999999999999999",
    ".",
    "-",
    "+",
    " ",
    "e",
    "d",
    "M",
    "min",
    "DAYS",
    "month",
    "y",
    "ns",
    "w",
    "{",
    "}",
    "%s",
    "\n",
    "\u00b5",
    "\xff",
    "NA",
    ","
  )
  times <- new_york("2024-01-01") + 3600 * 1:50
  outcomes <- replicate(600, {
    text <- paste(sample(pieces, sample(0:4, 1), TRUE, c(6, 2, 6, rep(1, 22))), collapse = "")
    outcome_of(purged_kfold(50, purge = text, prediction_times = times))
  })
  expect_identical(sort(unique(outcomes)), c("refusal", "result"))
})

odd_values <- function() {
  list(
    NULL,
    NA,
    NA_integer_,
    NA_character_,
    NaN,
    Inf,
    -1,
    0,
    1,
    2L,
    0.5,
    2.5,
    30,
    2^31,
    1e308,
    TRUE,
    "",
    "x",
    "{x}",
    "1 day",
    "1 month",
    "2024-01-10",
    "\xff",
    I(2),
    I("a"),
    I(NA),
    1i,
    as.raw(1),
    integer(),
    character(),
    list(),
    list(1),
    list(NULL),
    list(list(test = "a")),
    list(test = NULL),
    1:30,
    30:1,
    c(1:29, NA),
    rep(1, 30),
    rep(NA, 30),
    rep(NA_character_, 30),
    letters,
    factor(1:30),
    as.list(1:30),
    days(5),
    days(NA),
    days(1:30),
    new_york("2024-01-01") + 1:30,
    as.POSIXlt(days(1:30)),
    as.difftime(1, units = "days"),
    as.difftime(NA_real_, units = "days"),
    lubridate::days(-1),
    lubridate::days(NA),
    matrix(1),
    matrix(1:60, 30),
    matrix(0, 0, 0),
    array(1:30, c(30, 1, 1)),
    matrix("a", 30, 2),
    data.frame(),
    study_data(30),
    mean,
    quote(x),
    y ~ x,
    emptyenv(),
    structure(1, class = "unknown"),
    purged_kfold(30, horizon = 2)
  )
}

# NULL stands for a call that needs a package which is not installed.
fuzz_calls_folds <- function() {
  data <- study_data(30)
  labels <- list(prediction_times = data$day, evaluation_times = data$day + 2)
  folds <- purged_kfold(30, 3, prediction_times = data$day, horizon = 2)
  fold <- c(list(train = 1:9, test = 11:20), labels)
  trials <- matrix(sin(1:120), 30)
  predictions <- rep(list(1:10 / 100), 3)
  list(
    train_test_split = c(list(data = data, test_size = 5), labels),
    walk_forward = c(list(data = 30, train = 10, test = 5), labels),
    walk_forward = c(list(data = data, train = "10 days", test = "1 week"), labels),
    purged_kfold = list(data = data, prediction_times = "day", horizon = 2),
    purged_group_kfold = c(list(data = 30, groups = rep(1:6, each = 5)), labels),
    combinatorial_purged_cv = c(list(data = 30), labels),
    purge_folds = c(list(folds = list(list(test = 1:5))), labels),
    purged_kfold = list(data = folds[[1]], n_splits = 2),
    walk_forward = list(data = as_rset(folds, data)$splits[[1]], train = 8, test = 4),
    audit_splitter = list(folds = folds),
    assert_no_leakage = list(folds = folds),
    find_leaks = list(folds = fold[1:2], horizon = 2),
    fold_indices = list(folds = folds),
    fold_ranges = list(folds = folds),
    as_rset = list(folds = folds, data = data),
    as_xgboost_folds = list(folds = folds),
    as_mlr3_resampling = if (rlang::is_installed("mlr3")) {
      list(folds = folds, task = mlr3::as_task_regr(data[c("x", "y")], target = "y"))
    },
    audit_report = if (rlang::is_installed(c("ggplot2", "htmltools", "knitr"))) {
      list(folds = folds, file = tempfile())
    },
    apply_purge = fold,
    compute_overlap_fraction = fold,
    assert_no_temporal_leakage = fold,
    apply_embargo = c(fold, embargo = 2),
    assert_embargo_respected = c(fold, embargo = 2),
    assert_groups_disjoint = c(fold[1:2], list(groups = 1:30)),
    backtest_paths = list(folds = folds, predictions = predictions),
    path_metrics = list(paths = backtest_paths(folds, predictions), returns = ".pred"),
    probabilistic_sharpe_ratio = list(returns = trials),
    min_track_record_length = list(returns = trials),
    deflated_sharpe_ratio = list(returns = trials, trials = trials),
    effective_n_trials = list(trials = trials),
    min_backtest_length = list(n_trials = 5),
    uniqueness_weights = list(folds = folds),
    probability_of_backtest_overfitting = list(trials = trials, n_groups = 4),
    choose_cpcv_groups = list(n = 100, train_size = 50, n_paths = 5),
    stock_panel = list()
  )
}

good_calls <- function() {
  topics <- unlist(lapply(c(environment(), rlang::env_parents()), ls, pattern = "^fuzz_calls_"))
  calls <- unlist(lapply(unique(topics), function(topic) get(topic)()), recursive = FALSE)
  exports <- grep("^[a-z0-9_]+$", getNamespaceExports("purgefold"), value = TRUE)
  testthat::expect_setequal(names(calls), exports)
  Filter(Negate(is.null), calls[grep(Sys.getenv("PURGEFOLD_FUZZ_EXPORTS"), names(calls))])
}

test_that("every call that the fuzzer starts from is valid", {
  skip_on_cran()
  withr::local_dir(withr::local_tempdir())
  calls <- good_calls()
  outcomes <- Map(
    function(name, args) outcome_of(do.call(name, args, quote = TRUE)),
    names(calls),
    calls
  )
  expect_identical(outcomes, lapply(calls, function(args) "result"))
})

test_that("any value of any argument gives a result or our error", {
  skip_on_cran()
  set.seed(1)
  withr::local_dir(withr::local_tempdir())
  calls <- good_calls()
  values <- odd_values()
  tries <- min(length(values), as.integer(Sys.getenv("PURGEFOLD_FUZZ", "3")))
  outcomes <- character()
  for (i in seq_along(calls)) {
    name <- names(calls)[[i]]
    for (arg in setdiff(names(formals(name)), "...")) {
      for (value in sample(values, tries)) {
        # What a user's own function does is up to the user.
        if (is.function(value) && arg %in% c("finalize", "metric", "make", "study")) {
          next
        }
        args <- calls[[i]]
        args[arg] <- list(value)
        outcome <- outcome_of(do.call(name, args, quote = TRUE))
        if (!outcome %in% c("result", "refusal")) {
          outcome <- paste(name, arg, deparse(value)[[1]], outcome)
        }
        outcomes <- c(outcomes, outcome)
      }
    }
  }
  expect_identical(sort(unique(outcomes)), c("refusal", "result"))
})
