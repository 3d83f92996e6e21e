test_that("paths and returns keep their class and groups through dplyr verbs", {
  skip_on_cran()
  skip_without("dplyr", "generics")
  set.seed(1)
  paths <- noise_paths(12, 2)
  verbs <- list(
    function(x) dplyr::mutate(x, extra = 1),
    function(x) dplyr::filter(x, time > 0),
    function(x) dplyr::arrange(x, -time),
    function(x) dplyr::select(x, dplyr::everything()),
    function(x) dplyr::rename(dplyr::mutate(x, a = 1), b = a),
    function(x) dplyr::left_join(x, data.frame(path = 1:3, extra = 1), by = "path"),
    function(x) dplyr::bind_rows(x[1:5, ], x[-(1:5), ]),
    function(x) `$<-`(x, "extra", 1),
    function(x) `[[<-`(x, "extra", value = 1),
    function(x) `[<-`(x, "extra", value = 1)
  )
  returns <- path_returns(paths, .pred)
  expected <- generics::tidy(returns)
  for (verb in verbs) {
    for (groups in list(character(), ".config")) {
      change <- function(x) verb(dplyr::group_by(x, !!!rlang::syms(groups)))
      expect_identical(dplyr::group_vars(change(paths)), groups)
      expect_identical(generics::tidy(change(paths), .pred), expected)
      expect_identical(generics::tidy(change(returns)), expected)
      expect_identical(class(dplyr::ungroup(change(returns))), class(returns))
    }
  }
  by_row <- function(x) dplyr::ungroup(dplyr::mutate(dplyr::rowwise(x), extra = 1))
  expect_identical(generics::tidy(by_row(paths), .pred), expected)
  expect_identical(generics::tidy(by_row(returns)), expected)
  expect_identical(class(dplyr::select(paths, -time)), class(tibble::tibble()))
})
