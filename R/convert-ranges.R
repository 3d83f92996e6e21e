#' The stretches of time in each fold
#'
#' Says what became of every row, without listing them.
#'
#' @inheritParams audit_splitter
#' @returns A data frame with a row for each run of bars in one role, in time order within each
#'   fold:
#'
#'   * `id`: the fold.
#'   * `role`: `"train"`, `"test"`, `"purged"`, `"embargoed"` or `"unused"`.
#'   * `start`, `end`: the times of the first and last bar. Without times they are row numbers, as
#'     they are for folds made elsewhere.
#'   * `rows`: how many rows have that role there. Runs overlap where one bar's rows differ.
#'
#'   The limit is 50 million runs.
#' @family audits
#' @export
#' @examples
#' days <- as.Date("2024-01-01") + 0:59
#' fold_ranges(purged_kfold(60, 3, embargo = 2, prediction_times = days, horizon = "1 week"))
fold_ranges <- function(folds) {
  call <- current_env()
  check_given("folds", call)
  fold_stretches(folds, call)
}

fold_stretches <- function(folds, call) UseMethod("fold_stretches")

#' @export
fold_stretches.default <- function(folds, call) {
  frames <- lapply(
    read_labelled_folds(folds, new_request(), call, with_inner = FALSE),
    function(set) {
      labels <- set$timeline$labels
      ranges <- set_ranges(set, call)
      vctrs::new_data_frame(list(
        id = set$id[ranges$fold],
        role = as.character(ranges$role),
        start = start_times(labels, ranges$first),
        end = start_times(labels, ranges$last),
        rows = ranges$rows
      ))
    }
  )
  bind_set_tables(frames, call)
}
