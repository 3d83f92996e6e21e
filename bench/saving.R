# What folds cost to save and to send to workers, against rsample's.

wide_frame <- function(n, n_columns = 20) {
  bars <- minute_bars(n)
  predictors <- matrix(stats::rnorm(n * (n_columns - 3)), n)
  data.frame(starts = bars$starts, ends = bars$ends, y = stats::rnorm(n), predictors)
}

cpcv <- function(frame, ...) {
  combinatorial_purged_cv(frame, ..., prediction_times = starts, evaluation_times = ends)
}

# The same rows, as rsample would hold them.
plain_rset <- function(folds, frame) {
  splits <- lapply(fold_indices(folds), function(fold) {
    rsample::make_splits(list(analysis = fold$train + 0L, assessment = fold$test + 0L), frame)
  })
  rsample::manual_rset(splits, folds$id)
}

fit <- function(folds) {
  formula <- stats::as.formula("y ~ X1 + X2", baseenv())
  metrics <- yardstick::metric_set(yardstick::rmse)
  tune::fit_resamples(parsnip::linear_reg(), formula, folds, metrics = metrics)
}

bytes <- function(x) length(serialize(x, NULL))

frame <- wide_frame(1e5)
folds <- cpcv(frame, 10)
plain <- plain_rset(folds, frame)
relative <- function(x) sprintf("%.2fx", bytes(x) / bytes(frame))
table_head("saved size, against a frame of 100,000 rows and 20 columns", "purgefold", "rsample")
table_row("an rset of 45 folds", relative(folds), relative(plain))
table_row("tune's results from it", relative(fit(folds)), relative(fit(plain)))
repaired <- purge_folds(folds, embargo = 100)
table_row("one repaired split", relative(repaired$splits[[1]]), relative(plain$splits[[1]]))

file <- tempfile()
round_trip <- function(x) {
  function() {
    saveRDS(x, file, compress = FALSE)
    readRDS(file)
  }
}
large <- wide_frame(1e6, 4)
many <- cpcv(large, 16, 8)
table_head("saved and read back, 1M rows", "time")
table_row("the frame", format_seconds(seconds(round_trip(large))))
table_row("an rset of 12,870 folds", format_seconds(seconds(round_trip(many))))
table_row(
  "the same, then one `analysis()`",
  format_seconds(seconds(function() {
    rsample::analysis(round_trip(many)()$splits[[1]])
  }))
)

# Each kind of folds gets a new process with new workers, so that peak memory is its own. Linux only.
on_workers <- function(make_folds) {
  callr::r(
    args = list(make_folds, fit, cpcv, plain_rset, frame),
    function(make, fit, cpcv, plain_rset, frame) {
      library(purgefold)
      list2env(list(cpcv = cpcv, plain_rset = plain_rset), globalenv())
      peak <- function(pid) {
        status <- readLines(sprintf("/proc/%d/status", pid))
        as.double(gsub("[^0-9]", "", grep("VmHWM", status, value = TRUE))) / 1000
      }
      set.seed(1)
      mirai::daemons(2)
      fit(cpcv(frame[1:1000, ], 4))
      folds <- make(frame)
      time <- system.time(fit(folds))[["elapsed"]]
      workers <- unlist(mirai::everywhere(Sys.getpid())[])
      dispatcher <- ps::ps_children(ps::ps_handle(), recursive = TRUE)
      pids <- unique(c(Sys.getpid(), workers, vapply(dispatcher, ps::ps_pid, 1L)))
      memory <- sum(vapply(pids, peak, 1))
      mirai::daemons(0)
      c(time, memory)
    }
  )
}

kinds <- list(
  ours = function(frame) cpcv(frame, 12),
  `ours, repaired` = function(frame) purge_folds(cpcv(frame, 12), embargo = 100),
  `rsample's` = function(frame) plain_rset(cpcv(frame, 12), frame)
)
table_head(
  "`fit_resamples()` of 66 folds on two mirai workers",
  "time",
  "peak memory of all processes"
)
for (kind in names(kinds)) {
  cost <- on_workers(kinds[[kind]])
  table_row(kind, format_seconds(cost[[1]]), sprintf("%.0f MB", cost[[2]]))
}
