# Compares the installed package with other tools' results.
#
#   Rscript tools/parity.R <folder>
#
# The folder holds fynance-folds.json, purgedcv-folds.json, purgedcv-checks.json and pbo_*.csv.
# Rows there are [from, to] runs, and times are days from 2020-01-01.

source("tools/setup.R")
use_private_library()
install_missing("jsonlite")
library(purgefold)

folder <- commandArgs(trailingOnly = TRUE)[[1]]
read_cases <- function(file) jsonlite::read_json(file.path(folder, file))
expand <- function(runs) as.integer(unlist(lapply(runs, function(run) run[[1]]:run[[2]])))
as_days <- function(days) as.Date("2020-01-01") + unlist(days)
in_days <- function(days) if (is.null(days)) 0 else paste(days, "days")
same <- function(ours, theirs) isTRUE(all.equal(ours, theirs, check.attributes = FALSE))
fails <- function(expr) inherits(tryCatch(expr, purgefold_error = identity), "error")

same_folds <- function(folds, expected) {
  rows <- lapply(fold_indices(folds), function(fold) list(fold$train, fold$test))
  identical(rows, lapply(expected, function(fold) list(expand(fold$train), expand(fold$test))))
}

embargo_of <- function(args) {
  counted <- c(args[["embargo_observations"]], args[["embargo_fraction"]])
  if (is.null(counted)) in_days(args[["embargo"]]) else counted
}

fynance_matches <- function(case) {
  args <- case$args
  names(args)[[1]] <- "data"
  if (case$fn == "combinatorial_purged_cv") {
    args$embargo_from <- "test"
  }
  if (case$error || length(case$folds) == 0) {
    return(fails(do.call(case$fn, args)))
  }
  same_folds(do.call(case$fn, args), case$folds)
}

purgedcv_folds <- function(case) {
  args <- case$args
  common <- list(
    data = case$n,
    purge = in_days(args$purge_horizon),
    prediction_times = as_days(case$prediction_times),
    evaluation_times = as_days(case$evaluation_times)
  )
  blocked <- c(common, embargo = embargo_of(args), embargo_from = "test")
  switch(
    case$splitter,
    PurgedKFold = do.call(purged_kfold, c(blocked, n_splits = args$n_splits)),
    PurgedGroupKFold = do.call(
      purged_group_kfold,
      c(blocked, list(n_splits = args$n_splits, groups = unlist(case$groups)))
    ),
    CombinatorialPurgedCV = do.call(
      combinatorial_purged_cv,
      c(blocked, n_groups = args$n_splits, n_test_groups = args$n_test_groups)
    ),
    WalkForwardSplit = do.call(
      walk_forward,
      c(
        common,
        n_splits = args$n_splits,
        test = args$test_size,
        train = args$train_size,
        window = if (args$window == "sliding") "refill" else "expanding"
      )
    )
  )
}

same_audit <- function(folds, expected) {
  audit <- audit_splitter(folds)
  all(vapply(
    names(expected),
    function(column) {
      theirs <- unlist(lapply(expected[[column]], function(value) {
        if (is.null(value)) NA else value
      }))
      ours <- audit[[column]]
      if (inherits(ours, "Date")) {
        ours <- ours - as_days(0)
      }
      same(as.double(ours), as.double(theirs))
    },
    NA
  ))
}

same_paths <- function(folds, expected) {
  paths <- backtest_paths(
    folds,
    Map(function(fold, i) rep(i, length(fold$test)), folds, seq_along(folds))
  )
  ours <- lapply(split(paths$.pred, paths$path), function(fold) rle(fold)$values)
  same(ours, lapply(expected, function(path) rle(unlist(path))$values))
}

purgedcv_matches <- function(case) {
  folds <- purgedcv_folds(case)
  same_folds(folds, case$folds) &&
    same_audit(folds, case$audit) &&
    (is.null(case$paths) || same_paths(folds, case$paths))
}

checks_match <- function(case) {
  fold <- list(
    expand(case$train),
    expand(case$test),
    as_days(case$prediction_times),
    as_days(case$evaluation_times)
  )
  purged <- c(fold, purge = in_days(case$args$purge_horizon))
  embargoed <- c(fold, embargo = embargo_of(case$args), embargo_from = "test")
  first_row <- function(check, args) {
    tryCatch(
      {
        do.call(check, args)
        NULL
      },
      purgefold_error = function(error) error$rows[[1]]
    )
  }
  raised <- list(
    assert_no_temporal_leakage = first_row(assert_no_temporal_leakage, purged),
    assert_embargo_respected = first_row(assert_embargo_respected, embargoed),
    assert_groups_disjoint = first_row(
      assert_groups_disjoint,
      c(fold[1:2], list(unlist(case$groups)))
    )
  )
  all(
    same(do.call(compute_overlap_fraction, purged), case$overlap_fraction),
    identical(do.call(apply_purge, purged), expand(case$purge)),
    identical(do.call(apply_embargo, embargoed), expand(case$apply_embargo)),
    same(lengths(raised[names(case$raises)]) > 0, unlist(case$raises)),
    same(raised[[1]], case$first_leak_row),
    same(raised[[2]], case$first_embargo_row)
  )
}

pbo_matches <- function(case) {
  read <- function(part) utils::read.csv(file.path(folder, paste0(case$case, "_", part, ".csv")))
  result <- probability_of_backtest_overfitting(read("returns"), case$n_blocks)
  theirs <- read("logits")[c("is_best", "is_sharpe", "oos_sharpe", "oos_rank", "logit_paper")]
  same(as.data.frame(result$splits[-1]), theirs) &&
    same(
      c(result$pbo, result$probability_of_loss, result$degradation),
      unlist(case[c("pbo_paper", "prob_loss", "slope", "intercept", "r_squared")])
    )
}

tally <- function(name, cases, matches) {
  passed <- vapply(cases, function(case) suppressWarnings(matches(case)), NA)
  cat(sprintf("%s: %d of %d match\n", name, sum(passed), length(passed)))
  if (!all(passed)) {
    cat("  differing, by position:", which(!passed), "\n")
  }
  all(passed)
}

summary <- utils::read.csv(file.path(folder, "pbo_summary.csv"))
passed <- c(
  tally("fynance folds", read_cases("fynance-folds.json"), fynance_matches),
  tally("purgedcv folds, audits and paths", read_cases("purgedcv-folds.json"), purgedcv_matches),
  tally("purgedcv checks", read_cases("purgedcv-checks.json"), checks_match),
  tally("pbo", split(summary, summary$case), pbo_matches)
)
quit(status = as.integer(!all(passed)))
