# Each job against other ways to do it. A ratio above 1 means that purgefold is faster.

# `others` is a named list of jobs.
compare <- function(name, ours, others) {
  our_time <- seconds(ours)
  for (other in names(others)) {
    their_time <- seconds(others[[other]])
    ratio <- paste0(format(signif(their_time / our_time, 2), big.mark = ","), "x")
    table_row(name, format_seconds(our_time), other, format_seconds(their_time), ratio)
    name <- ""
  }
}

cpcv <- function(bars, n_groups = 10, n_test = 2) {
  purgefold::combinatorial_purged_cv(
    bars$n,
    n_groups,
    n_test,
    embargo = 0.01,
    prediction_times = bars$starts,
    evaluation_times = bars$ends
  )
}

each_side <- function(folds, use) {
  for (fold in folds) {
    use(fold$train)
    use(fold$test)
  }
}

rows_of <- function(folds) lapply(folds, function(fold) list(fold$train, fold$test))

million <- minute_bars(1e6)
small <- minute_bars(2500)
medium <- minute_bars(20000)
stopifnot(identical(rows_of(cpcv(medium)), rows_of(plain_cpcv(medium, 10, 2))))
sizes <- unlist(lapply(rows_of(cpcv(million)), lengths))
allocate <- function() {
  for (size in sizes) {
    integer(size)
  }
}
y <- stats::rnorm(1e6)

table_head("job", "purgefold", "against", "its time", "ratio")
compare(
  "10 choose 2, 1M rows",
  function() cpcv(million),
  list(
    `plain R` = function() plain_cpcv(million, 10, 2),
    `only allocating the output` = allocate,
    `one pass over both columns` = function() one_pass(million$starts, million$ends)
  )
)
compare(
  "the same, then expand every fold",
  function() each_side(cpcv(million), function(rows) rows[1]),
  list(
    `plain R` = function() plain_cpcv(million, 10, 2),
    `only allocating the output` = allocate
  )
)
compare(
  "the same, then `y[rows]` for every fold",
  function() each_side(cpcv(million), function(rows) y[rows]),
  list(
    `plain R` = function() each_side(plain_cpcv(million, 10, 2), function(rows) y[rows])
  )
)
compare(
  "the same, then `serialize()`",
  function() serialize(cpcv(million), NULL),
  list(
    `plain R` = function() serialize(plain_cpcv(million, 10, 2), NULL)
  )
)
folds <- cpcv(million)
compare(
  "its audit",
  function() audit_splitter(folds),
  list(
    `plain R, only splitting` = function() plain_cpcv(million, 10, 2)
  )
)
shuffled <- shuffle(million)
compare(
  "10 choose 2, 1M shuffled rows",
  function() cpcv(shuffled),
  list(
    `order()` = function() order(shuffled$starts)
  )
)
panel <- daily_panel(1e6)
sort_panel <- list(`order()` = function() order(panel$starts))
compare("10 choose 2, daily panel of 1M rows, sorted by asset", function() cpcv(panel), sort_panel)
assets <- as.data.frame(panel[-1])
on_assets <- function(...) {
  function() combinatorial_purged_cv(assets, 10, embargo = 0.01, prediction_times = "starts", ...)
}
compare("the same as an rset", on_assets(evaluation_times = "ends"), sort_panel)
compare(
  "the panel with `horizon = 10` and text `series`",
  function() {
    combinatorial_purged_cv(
      1e6,
      10,
      embargo = 0.01,
      prediction_times = panel$starts,
      horizon = 10,
      series = panel$assets
    )
  },
  sort_panel
)
compare("the same as an rset", on_assets(horizon = 10, series = "assets"), sort_panel)
rm(panel, assets)
by_horizon <- function(starts, horizon) {
  function() purged_kfold(1e6, prediction_times = starts, horizon = horizon)
}
compare(
  '5 folds, 1M rows, `horizon = "1 day"` in UTC',
  by_horizon(million$starts, "1 day"),
  list(`"24 hours"` = by_horizon(million$starts, "24 hours"))
)
new_york <- .POSIXct(million$starts, "America/New_York")
compare(
  "the same in New York",
  by_horizon(new_york, "1 day"),
  list(`only adding the day` = function() {
    timechange::time_add(new_york, day = 1, roll_dst = c("boundary", "post"))
  })
)
compare(
  "16 choose 8, 20,000 rows",
  function() cpcv(medium, 16, 8),
  list(
    `plain R` = function() plain_cpcv(medium, 16, 8)
  )
)
compare(
  "6 choose 2, 2,500 rows",
  function() cpcv(small, 6),
  list(
    `plain R` = function() plain_cpcv(small, 6, 2)
  )
)
compare(
  "the same, then expand every fold",
  function() each_side(cpcv(small, 6), function(rows) rows[1]),
  list(
    `plain R` = function() plain_cpcv(small, 6, 2)
  )
)

frame <- data.frame(starts = million$starts, ends = million$ends, y = y)
rset <- function() {
  purged_kfold(frame, 10, embargo = 0.01, prediction_times = starts, evaluation_times = ends)
}
analyse <- function(folds) {
  for (split in folds$splits) {
    rsample::analysis(split)
  }
}
compare("10-fold rset, 1M rows", rset, list(`vfold_cv()` = function() rsample::vfold_cv(frame, 10)))
compare(
  "the same, then `analysis()` of each",
  function() analyse(rset()),
  list(
    `vfold_cv()` = function() analyse(rsample::vfold_cv(frame, 10))
  )
)

# Each fold has a window of 2,000 rows, so ten times the rows make ten times the folds.
split_each <- function(n_folds) {
  rows <- seq_len(2000 + 990 * n_folds)
  walk <- walk_forward(frame[rows, ], 2000, 990, prediction_times = starts, evaluation_times = ends)
  function() lapply(walk$splits, train_test_split, 0.2)
}
compare(
  "an inner split of each of 100 folds",
  split_each(100),
  list(`of 1,000, on ten times the rows` = split_each(1000))
)

cohort <- data.frame(
  entry = as.Date("2000-01-01") + sort(sample(3650, 1e6, TRUE)),
  time = ceiling(stats::rexp(1e6, 1 / 2000)),
  status = 1L,
  matrix(stats::rnorm(16e6), 1e6)
)
cohort$end <- cohort$entry + cohort$time
by_end <- function(censor, ends = "end") {
  walk_forward(
    cohort,
    0.5,
    0.1,
    window = "expanding",
    prediction_times = entry,
    evaluation_times = ends,
    censor = censor
  )
}
compare(
  "a censored walk, 1M rows of 20 columns",
  function() by_end(c("time", "status")),
  list(`the same, purged` = function() by_end(FALSE))
)
censored <- by_end(c("time", "status"))
cohort$X1 <- cohort$entry + 1
uncut <- by_end(FALSE, "X1")
compare(
  "`analysis()` of each of its folds",
  function() analyse(censored),
  list(`the same rows, not cut` = function() analyse(uncut))
)
rm(cohort, censored, uncut)

test <- sort(sample.int(1e6, 2e5))
train <- seq_len(1e6)[-test]
overlap <- function() compute_overlap_fraction(train, test, million$starts, million$ends)
stopifnot(all.equal(overlap(), plain_overlap(million, train, test)))
compare(
  "overlap of a random 80/20 split, 1M rows",
  overlap,
  list(
    `plain R` = function() plain_overlap(million, train, test)
  )
)

trials <- matrix(stats::rnorm(2000 * 200, sd = 0.01), 2000)
pbo <- function() probability_of_backtest_overfitting(trials, 16)
stopifnot(all.equal(pbo()$pbo, plain_pbo(trials, 16)))
compare(
  "PBO: 2,000 rows, 200 trials, 16 groups",
  pbo,
  list(`plain R` = function() plain_pbo(trials, 16))
)

large <- minute_bars(1e7)
compare(
  "10 choose 2, 10M rows",
  function() cpcv(large),
  list(
    `one pass over both columns` = function() one_pass(large$starts, large$ends)
  )
)
shuffled <- shuffle(large)
compare(
  "10 choose 2, 10M shuffled rows",
  function() cpcv(shuffled),
  list(
    `order()` = function() order(shuffled$starts)
  )
)

held <- function(name, job) table_row(name, sprintf("%.1f MB", megabytes_held(job)))
table_head("held at 1M rows", "heap")
held("16 choose 8 (12,870 folds)", function() cpcv(million, 16, 8))
held("the same and its audit", function() {
  folds <- cpcv(million, 16, 8)
  list(folds, audit_splitter(folds))
})
held("10 choose 2, after `y[rows]` for every fold", function() {
  folds <- cpcv(million)
  each_side(folds, function(rows) y[rows])
  folds
})
held("the same in plain R", function() plain_cpcv(million, 10, 2))

tested <- sample.int(large$n, large$n / 50)
trained <- seq_len(large$n)[-tested]
fail <- function() {
  tryCatch(
    assert_no_temporal_leakage(trained, tested, large$starts, large$ends),
    purgefold_error_temporal_leakage = identity
  )
}
table_head("at 10M rows", "time", "peak memory")
cost <- cold_cost(fail)
table_row("a failing assertion", format_seconds(cost[[1]]), sprintf("%.0f MB", cost[[2]]))
