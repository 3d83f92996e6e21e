# A list that lacks a field would answer for a longer one. Other packages' partial matches are not
# ours to fix, and only warn.
withr::local_options(
  warnPartialMatchDollar = TRUE,
  warnPartialMatchArgs = TRUE,
  warnPartialMatchAttr = TRUE,
  .local_envir = testthat::teardown_env()
)
