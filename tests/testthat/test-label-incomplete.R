# The call at the end of the error that `code` raises.
suggested_call <- function(code, env = parent.frame()) {
  message <- tryCatch(eval(code, env), purgefold_error_input = conditionMessage)
  str2lang(sub(".*run it:", "", message))
}

test_that("the first error of any splitter ends in a call that works", {
  skip_on_cran()
  withr::local_options(cli.condition_width = 40)
  stocks <- stock_panel()
  frames <- list(
    stocks,
    stocks[c("asset", "date")],
    transform(stocks[c("asset", "date")], date = format(date)),
    data.frame(shop = c("a", "b"), item = rep(c("x", "y"), each = 2), week = rep(1:80, each = 4)),
    data.frame(site = c("a", "b"), at = new_york("2024-01-01") + 3600 * 1:200)
  )
  splitters <- c(
    "train_test_split",
    "walk_forward",
    "purged_kfold",
    "purged_group_kfold",
    "combinatorial_purged_cv"
  )
  for (frame in frames) {
    for (splitter in splitters) {
      second <- suggested_call(call(splitter, quote(frame)))
      expect_true(all(audit_splitter(eval(second))$temporal_leakage_free))
    }
  }
})

test_that("the call keeps what was given, and adds the frame's own columns", {
  stocks <- stock_panel()
  odd <- stats::setNames(stocks[c("date", "asset")], c("{the} day", "my asset"))
  expect_snapshot({
    refusal(walk_forward(stocks, "2 years", "1 year"))
    refusal(purged_kfold(odd, horizon = 10))
    refusal(audit_splitter(rsample::initial_time_split(stocks), horizon = 10))
  })
})
