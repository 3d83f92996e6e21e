test_that("batches give what one call would", {
  expect_identical(in_batches(1:10, function(x) x * 2, "Doubling", size = 3), 1:10 * 2)
})

test_that("a long run shows a progress bar", {
  skip_without_workers("callr")
  script <- withr::local_tempfile(
    lines = c(
      "options(cli.progress_show_after = 0)",
      "slow <- function(x) c(Sys.sleep(0.02), colMeans(x))",
      "purgefold::probability_of_backtest_overfitting(matrix(sin(1:80), 40), 8, metric = slow)"
    )
  )
  run <- callr::rscript(script, env = c(CLI_TICK_TIME = "20", R_CLI_DYNAMIC = "true"), show = FALSE)
  expect_match(paste(run$stdout, run$stderr), "Ranking trials")
})

# A time limit strikes where Ctrl-C does, and also in a job that ignores signals.
test_that("the engine can be interrupted", {
  skip_without_workers("callr")
  outcome <- callr::r(function() {
    options(cli.progress_show_after = Inf)
    trials <- matrix(stats::rnorm(48 * 20000), 48)
    purgefold::probability_of_backtest_overfitting(trials, 2)
    setTimeLimit(elapsed = 1, transient = TRUE)
    tryCatch(
      purgefold::probability_of_backtest_overfitting(trials, 24),
      interrupt = function(condition) "stopped",
      error = function(condition) if (grepl("time limit", conditionMessage(condition))) "stopped"
    )
  })
  expect_identical(outcome, "stopped")
})
