# A list that lacks a field would answer for a longer one.
withr::local_options(
  warnPartialMatchDollar = TRUE,
  warnPartialMatchArgs = TRUE,
  warnPartialMatchAttr = TRUE,
  .local_envir = testthat::teardown_env()
)

withr::local_options(cli.progress_show_after = Inf, .local_envir = testthat::teardown_env())

# CRAN allows two cores. DuckDB and Arrow get the same limit where the tests connect to them.
withr::local_envvar(
  OMP_THREAD_LIMIT = 2,
  R_DATATABLE_NUM_THREADS = 2,
  .local_envir = testthat::teardown_env()
)
if (isNamespaceLoaded("data.table")) {
  data.table::setDTthreads(2)
}
