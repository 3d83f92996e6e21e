skip_without_workers("mirai", "callr")

test_that("two daemons give the same result as none, from the user's workspace and packages", {
  results <- callr::r(function() {
    evalq(envir = globalenv(), {
      library(purgefold)
      library(tools)
      set.seed(1)
      data <- data.frame(day = 1:100, close = exp(cumsum(rnorm(100, 0, 0.01))))
      bars <- 2
      follow <- function(changes) cor(head(changes, -bars), tail(changes, -bars))
      study <- function(x) {
        cat(Sys.getpid(), "\n", file = log, append = TRUE)
        scores <- c(follow(diff(x$close)), weighted.mean(x$close, runif(100)))
        setNames(scores, toTitleCase(c("follow", "random")))
      }
      run <- function(study) {
        set.seed(2)
        result <- tryCatch(
          placebo_test(data, study, prediction_times = day, prices = close, better = "higher"),
          purgefold_error_study = function(error) error[c("run", "data")]
        )
        list(result, runif(1))
      }
      failing <- function(x) if (x$close[[50]] > 1.05 * data$close[[50]]) stop("high") else 1
      log <- tempfile()
      alone <- list(run(study), run(failing))
      mirai::daemons(2)
      shared <- list(run(study), run(failing))
      crashing <- function(x) if (mirai::on_daemon()) quit("no") else 1
      crashed <- run(crashing)
      mirai::daemons(0)
      list(alone = alone, shared = shared, crashed = crashed, pids = unique(scan(log)))
    })
  })
  expect_s3_class(results$alone[[1]][[1]], "purgefold_placebo")
  expect_gt(results$alone[[2]][[1]]$run, 0)
  expect_identical(results$shared, results$alone)
  expect_length(results$pids, 3)
  expect_equal(results$crashed[[1]]$run, 1)
})

test_that("an interrupt leaves nothing running on the daemons", {
  skip_on_os(c("windows", "mac"))
  started <- withr::local_tempfile()
  session <- callr::r_bg(args = list(started), function(started) {
    mirai::daemons(2)
    on.exit(mirai::daemons(0))
    study <- function(x) {
      if (mirai::on_daemon()) {
        file.create(started)
        # Many short sleeps, since a daemon notices a cancellation between them.
        for (i in 1:6000) {
          Sys.sleep(0.05)
        }
      }
      1
    }
    data <- data.frame(day = 1:20, y = sin(1:20 * 2))
    outcome <- tryCatch(
      purgefold::placebo_test(data, study, prediction_times = day, values = y, better = "lower"),
      interrupt = function(condition) "interrupted"
    )
    # This would wait behind any placebo that was still queued or running.
    free <- mirai::mirai("free", .timeout = 20000)[]
    busy <- function() sum(mirai::info()[c("awaiting", "executing")])
    for (i in 1:200) {
      if (busy() > 0) Sys.sleep(0.1)
    }
    list(outcome, free, busy())
  })
  withr::defer(session$kill())
  for (i in 1:600) {
    if (!file.exists(started)) Sys.sleep(0.1)
  }
  # A shell's background job hands on an ignored SIGINT, which is the second bit of this mask.
  status <- readLines(sprintf("/proc/%d/status", session$get_pid()))
  skip_if(any(grepl("^SigIgn:.*[2367abef]$", status)), "interrupts are ignored here")
  session$interrupt()
  session$wait(60000)
  expect_identical(session$get_result(), list("interrupted", "free", 0L))
})
