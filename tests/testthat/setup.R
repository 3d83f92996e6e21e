# A list that lacks a field would answer for a longer one.
withr::local_options(
  warnPartialMatchDollar = TRUE,
  warnPartialMatchArgs = TRUE,
  warnPartialMatchAttr = TRUE,
  .local_envir = testthat::teardown_env()
)

withr::local_options(cli.progress_show_after = Inf, .local_envir = testthat::teardown_env())
