# Every export, interface and awkward shape at several sizes. The last columns say what ten times
# the rows cost in time and in peak memory, from 1 to 10 million.

with_labels <- function(f, first, bars, ...) {
  f(first, ..., prediction_times = bars$starts, evaluation_times = bars$ends)
}

cpcv <- function(bars, ...) with_labels(combinatorial_purged_cv, bars$n, bars, ..., embargo = 0.01)
as_frame <- function(bars) {
  data.frame(starts = bars$starts, ends = bars$ends, y = stats::rnorm(bars$n))
}
quietly <- function(expr) suppressWarnings(utils::capture.output(expr))

with_open_labels <- function(bars) {
  bars$ends[stats::runif(bars$n) < 0.3] <- bars$starts[[bars$n]]
  bars
}

# Each job takes minute bars, prepares its input, and gives the function to time.
on_bars <- function(job, prepare = identity) {
  function(bars) {
    input <- prepare(bars)
    function() suppressWarnings(job(input))
  }
}

audited <- function(folds) audit_splitter(folds)
audited_cpcv <- function(prepare) on_bars(function(bars) audited(cpcv(bars)), prepare)

one_bar_windows <- function(bars) {
  with_labels(walk_forward, bars$n, bars, test = 1, n_splits = bars$n %/% 10, window = "expanding")
}

grouped <- function(make_groups) {
  on_bars(
    function(bars) {
      audited(with_labels(purged_group_kfold, bars$n, bars, bars$groups, time_blocks = 2))
    },
    function(bars) c(bars, list(groups = make_groups(bars$n)))
  )
}

shapes <- list(
  "sorted rows" = audited_cpcv(identity),
  "shuffled rows" = audited_cpcv(shuffle),
  "500 assets, sorted by asset" = audited_cpcv(function(bars) {
    starts <- rep(bars$starts[seq_len(max(bars$n / 500, 10))], length.out = bars$n)
    list(n = bars$n, starts = starts, ends = starts + 60)
  }),
  "a daily panel, with `series`" = on_bars(
    function(panel) {
      audited(purged_kfold(
        panel,
        embargo = 20,
        prediction_times = starts,
        horizon = 10,
        series = assets
      ))
    },
    function(bars) as.data.frame(daily_panel(bars$n)[-1])
  ),
  "monthly windows, without the tested groups" = on_bars(
    function(panel) {
      audited(walk_forward(
        panel,
        50,
        "1 month",
        n_splits = 10,
        window = "expanding",
        groups = seq_along(assets) %/% 20,
        prediction_times = starts,
        evaluation_times = ends
      ))
    },
    function(bars) as.data.frame(daily_panel(bars$n)[-1])
  ),
  "a fold's training rows" = on_bars(
    function(fold) audited(purged_kfold(fold)),
    function(bars) cpcv(bars)[[2]]
  ),
  "one label as long as the data" = audited_cpcv(function(bars) {
    bars$ends[[1]] <- bars$starts[[bars$n]]
    bars
  }),
  "30% of labels open" = audited_cpcv(with_open_labels),
  "one-bar windows, a tenth as many as rows" = on_bars(function(bars) {
    audited(one_bar_windows(bars))
  }),
  "the same, 30% of labels open" = on_bars(
    function(bars) audited(one_bar_windows(bars)),
    with_open_labels
  ),
  "100 interleaved groups" = grouped(function(n) rep_len(1:100, n)),
  "character groups, a tenth as many as rows" = grouped(function(n) {
    rep(paste0("id", seq_len(n / 10)), each = 10)
  }),
  "calendar spans in New York" = on_bars(
    function(starts) {
      audited(purged_kfold(
        length(starts),
        embargo = "1 day",
        prediction_times = starts,
        horizon = "1 day"
      ))
    },
    function(bars) .POSIXct(bars$starts, "America/New_York")
  ),
  "text times" = audited_cpcv(function(bars) {
    clock <- format(.POSIXct(60 * 0:1439, "UTC"), "%H:%M:%S")
    minutes <- seq_len(bars$n + 50) - 1
    text <- paste(format(.Date(18262 + 0:7000))[minutes %/% 1440 + 1], clock[minutes %% 1440 + 1])
    list(n = bars$n, starts = text[seq_len(bars$n)], ends = text[seq_len(bars$n) + 50])
  }),
  "nanotime" = audited_cpcv(function(bars) c(bars["n"], lapply(bars[-1], nanotime::as.nanotime)))
)
names(shapes) <- paste("split and audit:", names(shapes))

splitters <- list(
  train_test_split = function(...) train_test_split(..., test_size = 0.2),
  walk_forward = function(...) walk_forward(..., train = 0.5, test = 0.05),
  purged_kfold = purged_kfold,
  combinatorial_purged_cv = combinatorial_purged_cv
)
interfaces <- list(
  "row count" = function(split) on_bars(function(bars) with_labels(split, bars$n, bars)),
  "data frame" = function(split) {
    on_bars(
      function(frame) split(frame, prediction_times = starts, evaluation_times = ends),
      as_frame
    )
  },
  xts = function(split) {
    on_bars(
      function(bars) split(bars$series, evaluation_times = bars$ends),
      function(bars) c(bars, list(series = xts::xts(double(bars$n), bars$starts)))
    )
  }
)
pairs <- expand.grid(
  interface = names(interfaces),
  splitter = names(splitters),
  stringsAsFactors = FALSE
)
splitting <- Map(
  function(splitter, interface) interfaces[[interface]](splitters[[splitter]]),
  pairs$splitter,
  pairs$interface
)
names(splitting) <- sprintf("`%s()`, %s", pairs$splitter, pairs$interface)

on_random_fold <- function(check, ...) {
  on_bars(
    function(fold) tryCatch(do.call(check, c(fold, list(...))), purgefold_error = identity),
    function(bars) {
      test <- sample.int(bars$n, bars$n / 50)
      list(seq_len(bars$n)[-test], test, bars$starts, bars$ends)
    }
  )
}

on_foreign <- function(f) {
  on_bars(
    function(folds) f(folds, prediction_times = "starts", evaluation_times = "ends"),
    function(bars) {
      rsample::rolling_origin(as_frame(bars), bars$n / 2, bars$n / 10, skip = bars$n / 10 - 1)
    }
  )
}

as_paths <- function(bars) {
  folds <- cpcv(bars, 4)
  list(folds, lapply(folds, function(fold) stats::rnorm(length(fold$test), sd = 0.001)))
}

as_results <- function(bars) {
  folds <- with_labels(purged_kfold, as_frame(bars), bars, 2)
  tune::fit_resamples(
    parsnip::null_model("regression"),
    y ~ starts,
    folds,
    metrics = yardstick::metric_set(yardstick::rmse),
    control = tune::control_resamples(save_pred = TRUE)
  )
}

as_trials <- function(bars) matrix(stats::rnorm(4 * bars$n, sd = 0.01), bars$n)
draw <- function(object) ggplot2::ggplot_build(ggplot2::autoplot(object))
many_folds <- function(bars) {
  with_labels(combinatorial_purged_cv, as.data.frame(bars[-1]), bars, 16, 8, censor = FALSE)
}

exports <- list(
  "`purged_group_kfold()`, data frame" = on_bars(
    function(frame) {
      purged_group_kfold(frame, group, prediction_times = starts, evaluation_times = ends)
    },
    function(bars) cbind(as_frame(bars), group = seq_len(bars$n) %/% 100L)
  ),
  "`purge_folds()`, rsample's folds" = on_foreign(purge_folds),
  "`audit_splitter()`, rsample's folds" = on_foreign(audit_splitter),
  "`find_leaks()`, rsample's folds" = on_foreign(find_leaks),
  "`audit_splitter()`, tune results" = on_bars(audit_splitter, as_results),
  "`backtest_paths()`, tune results" = on_bars(backtest_paths, as_results),
  "`fold_indices()` and `as_rset()`" = on_bars(
    function(input) fold_indices(do.call(as_rset, input)),
    function(bars) list(cpcv(bars), as_frame(bars))
  ),
  "`assert_no_leakage()`" = on_bars(assert_no_leakage, cpcv),
  "`analysis()` of a small window" = on_bars(
    rsample::analysis,
    function(bars) {
      walk_forward(
        as_frame(bars),
        100,
        100,
        n_splits = 2,
        prediction_times = starts,
        evaluation_times = ends
      )$splits[[2]]
    }
  ),
  "`fold_ranges()`" = on_bars(fold_ranges, cpcv),
  "`as_xgboost_folds()`" = on_bars(as_xgboost_folds, cpcv),
  "`audit_report()`" = on_bars(function(folds) audit_report(folds, tempfile()), cpcv),
  "`compute_overlap_fraction()`" = on_random_fold(compute_overlap_fraction),
  "`apply_purge()`" = on_random_fold(apply_purge),
  "`apply_embargo()`" = on_random_fold(apply_embargo, embargo = "5 min"),
  "`assert_no_temporal_leakage()`, failing" = on_random_fold(assert_no_temporal_leakage),
  "`assert_embargo_respected()`, failing" = on_random_fold(assert_embargo_respected, embargo = 5),
  "`assert_groups_disjoint()`" = on_bars(
    function(args) do.call(assert_groups_disjoint, args),
    function(bars) {
      list(seq_len(bars$n / 2), seq(bars$n / 2 + 1, bars$n), (seq_len(bars$n) - 1L) %/% 100L)
    }
  ),
  "`backtest_paths()`, 3 paths" = on_bars(function(args) do.call(backtest_paths, args), as_paths),
  "`path_metrics()`, 3 paths" = on_bars(
    function(paths) path_metrics(paths, .pred),
    function(bars) do.call(backtest_paths, as_paths(bars))
  ),
  "`uniqueness_weights()`, 6 folds" = on_bars(uniqueness_weights, function(bars) cpcv(bars, 4)),
  "`probabilistic_sharpe_ratio()`, 4 series" = on_bars(probabilistic_sharpe_ratio, as_trials),
  "`min_track_record_length()`, 4 series" = on_bars(min_track_record_length, as_trials),
  "`deflated_sharpe_ratio()`, 4 trials" = on_bars(
    function(x) deflated_sharpe_ratio(x, trials = x),
    as_trials
  ),
  "`effective_n_trials()`, 4 trials" = on_bars(effective_n_trials, as_trials),
  "`probability_of_backtest_overfitting()`, 4 trials" = on_bars(
    probability_of_backtest_overfitting,
    as_trials
  ),
  "`choose_cpcv_groups()`" = on_bars(function(bars) choose_cpcv_groups(bars$n, bars$n / 2, 20)),
  "12,870 folds as an rset" = on_bars(many_folds),
  "`print()` of them" = on_bars(function(folds) quietly(print(folds)), many_folds),
  "`autoplot()` of them" = on_bars(draw, many_folds),
  "`mutate()`, `arrange()` and `filter()` of them" = on_bars(
    function(folds) {
      dplyr::filter(dplyr::arrange(dplyr::mutate(folds, z = 1), dplyr::desc(id)), id > "Fold1")
    },
    many_folds
  )
)

jobs <- c(shapes, splitting, exports)
jobs <- jobs[grepl(c(args, ".", ".")[[2]], names(jobs))]
sizes <- c(1e3, 1e5, 1e6, 1e7)
table_head("job", "1,000 rows", "100,000", "1M", "10M", "time, 1M to 10M", "peak MB, 1M and 10M")
for (name in names(jobs)) {
  figures <- vapply(sizes, FUN.VALUE = double(2), function(n) {
    job <- jobs[[name]](minute_bars(n))
    if (n < 1e6) c(seconds(job, budget = 0.1), NA) else cold_cost(job)
  })
  growth <- sprintf("%.1fx", figures[1, 4] / figures[1, 3])
  table_row(name, format_seconds(figures[1, ]), growth, toString(round(figures[2, 3:4])))
}
