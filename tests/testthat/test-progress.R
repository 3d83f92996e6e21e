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

test_that("the engine can be interrupted", {
  skip_without_workers("callr")
  skip_on_os("windows")
  session <- callr::r_session$new()
  withr::defer(session$close())
  session$run(function() loadNamespace("purgefold"))
  session$call(function() {
    trials <- matrix(stats::rnorm(48 * 20000), 48)
    tryCatch(purgefold::probability_of_backtest_overfitting(trials, 24), interrupt = function(e) {
      "stopped"
    })
  })
  Sys.sleep(2)
  session$interrupt()
  expect_identical(session$poll_process(20000), "ready")
  expect_identical(session$read()$result, "stopped")
})
