test_that("batches give what one call would", {
  double_all <- function(x) in_batches(x, function(x) x * 2, "Doubling", size = 3)
  expect_identical(double_all(1:10), 1:10 * 2)
})

test_that("the stages of a call share a bar, which ends with the call", {
  withr::local_options(cli.progress_show_after = Inf)
  before <- cli::cli_progress_num()
  bars_in_stages <- function(before) {
    count <- function(x) cli::cli_progress_num() - before
    c(map_with_progress(1:2, count, "First"), map_with_progress(1, count, "Second"))
  }
  environment(bars_in_stages) <- asNamespace("purgefold")
  expect_equal(unlist(bars_in_stages(before)), c(1, 1, 1))
  expect_identical(cli::cli_progress_num(), before)
})

test_that("only large inputs pay for a bar", {
  withr::local_options(cli.progress_show_after = Inf)
  bars_made <- function(size) {
    before <- cli::cli_progress_num()
    step_reporter("Sorting", 2, size)(0)
    cli::cli_progress_num() - before
  }
  environment(bars_made) <- asNamespace("purgefold")
  expect_equal(c(bars_made(1e3), bars_made(1e8)), c(0, 1))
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
