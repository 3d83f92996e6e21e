# A panel as users have them, with each row's true label end worked out before any row was dropped:
# the time of the `horizon`-th later row of its own series. With `ends_early`, series may be
# delisted, and may halt among the last rows, which are dropped.
untidy_panel <- function(seed, horizon, has_holes = TRUE, ends_early = TRUE) {
  set.seed(seed)
  weekdays <- which(0:139 %% 7 < 5) - 1
  is_staggered <- has_holes && pick(TRUE, FALSE)
  one_series <- function(name) {
    day <- weekdays
    if (has_holes) {
      day <- day[pick(1, 1, 25):pick(100, 100, 100, if (ends_early) 70 else 100)]
      halt <- sample(8:(length(day) - if (ends_early) 15 else 30), 1) + seq_len(pick(0, 3, 12))
      day <- day[!seq_along(day) %in% c(halt, sample(length(day) - 15, 3))]
    }
    time <- 86400 * day + 3600 * if (is_staggered) sample(23, 1) else 16
    end <- time[seq_along(time) + horizon]
    data.frame(asset = name, time = .POSIXct(time, "UTC"), end = end)[!is.na(end), ]
  }
  panel <- do.call(rbind, lapply(letters[seq_len(sample(2:6, 1))], one_series))
  panel$x <- stats::rnorm(nrow(panel))
  panel[pick(seq_len(nrow(panel)), sample(nrow(panel))), ]
}

# How many of the `train` rows of a panel have a true label that overlaps one of the `test` rows'.
true_leaks <- function(train, test) {
  starts_before <- function(a, b) outer(as.double(a$time), b$end, `<`)
  sum(rowSums(starts_before(train, test) & t(starts_before(test, train))) > 0)
}

# The same for each fold, from the rows that a model would get.
panel_leaks <- function(folds, panel = NULL) {
  if (inherits(folds, c("rsplit", "purgefold_fold"))) {
    folds <- list(folds)
  }
  vapply(if (is.data.frame(folds)) folds$splits else folds, FUN.VALUE = 1L, function(fold) {
    if (inherits(fold, "rsplit")) {
      true_leaks(rsample::analysis(fold), rsample::assessment(fold))
    } else {
      true_leaks(panel[fold$train, ], panel[fold$test, ])
    }
  })
}

any_splitter <- function() {
  pick(
    function(data, ...) purged_kfold(data, 4, ...),
    function(data, ...) combinatorial_purged_cv(data, 4, ...),
    function(data, ...) walk_forward(data, 0.5, 0.1, ...),
    function(data, ...) train_test_split(data, 0.3, ...)
  )
}
