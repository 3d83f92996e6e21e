#' Audit predictors for look-ahead
#'
#' Folds cannot stop a predictor that was computed from the future. `audit_features()` runs your
#' own code again on data whose later, or earlier, bars were removed or changed, and sees which
#' values move. That finds the predictors that look ahead, and measures the `horizon` and `embargo`
#' that your folds need.
#'
#' `make` runs at most 100 times, however many columns it adds. The cuts are chosen from the data:
#' just after the rows where a signal fires, a gap is filled or a row is dropped. Columns that look
#' back up to 20 bars are also tried at every bar, as runs allow. `make` may sort, drop or add rows,
#' draw random numbers, and edit its argument in place. Your data and your random seed are left as
#' they were.
#'
#' If `make` fails on altered data, the result says why, and a column that the other runs cannot
#' vouch for gets no verdict.
#'
#' Rows are traced by their time and series. If those are not columns that tell the rows apart,
#' `make` is given one more column, `.purgefold_row`, which it must return.
#'
#' @section What it cannot see:
#' * **Revised data.** A figure that was restated, or published later than its row's time.
#' * **A bar's own close.** A predictor may use all of its own bar, so you must act after it.
#' * **Work done outside `make`.** Columns that come with `data` are taken as known at their row's
#'   time, and means or models that were fitted beforehand as constants. Join other tables to
#'   `data` first, by the time at which they were published.
#' * **Times behind random numbers.** A column that draws them is probed with other values only,
#'   which misses a use of later times or row counts alone.
#' * **A rare leak that leaves no mark.** A leak that was found is certain. One that touches a few
#'   rows, which stand out in no column, can fall between the cuts if its column looks far back.
#'
#' @param data A data frame of raw data, before predictors and labels are added.
#' @param make A function that takes such a data frame and returns it with predictors and labels.
#' @inheritParams purged_kfold
#' @param series Each row's series, given like `prediction_times`. Distances are then counted in
#'   the bars of the row's own series. A tsibble's key is the default.
#' @param outcome The names of the label columns, a character vector. They may look ahead. Include
#'   the label's end if `make` adds it, and the columns of `data` that are known only later.
#' @returns A data frame with a row for each column that `make` adds or changes. It prints its
#'   verdict first, also in R Markdown, and has a `plot()`.
#'
#'   | column | meaning |
#'   | --- | --- |
#'   | `column`, `is_outcome` | its name, and whether that is in `outcome` |
#'   | `looks_ahead` | the furthest later bar that it uses: 3 for `lead(x, 3)` |
#'   | `looks_back` | the same backwards: 19 for a 20-bar mean |
#'   | `leakage_free` | `FALSE` for a predictor that looks ahead; `NA` if it could not be judged |
#'   | `finding` | an example of the leak, or why there is no verdict |
#'
#'   A fixed window is measured exactly, and one that varies, such as a month, as the longest seen.
#'   `Inf` is the whole sample. An exponential mean looks back until a change fades to 1e-5 of the
#'   column's spread.
#'
#'   If the future decides which rows are kept, as after a survivorship filter, a last row named
#'   `"(rows)"` says so. Dropping the rows whose labels are missing is not counted.
#' @family audits
#' @export
#' @examples
#' prices <- data.frame(day = 1:200, close = EuStockMarkets[1:200, "DAX"])
#' make <- function(data) {
#'   ahead <- function(x, bars) x[seq_along(x) + bars]
#'   mean_of <- function(x, bars, sides) c(stats::filter(x, rep(1 / bars, bars), sides = sides))
#'   transform(
#'     data,
#'     gain = ahead(close, 5) / close - 1,
#'     trend = close / mean_of(close, 20, sides = 1),
#'     smooth = mean_of(close, 7, sides = 2),
#'     level = (close - mean(close)) / sd(close)
#'   )
#' }
#' audit_features(prices, make, prediction_times = day, outcome = "gain")
audit_features <- function(
  data,
  make,
  ...,
  prediction_times = NULL,
  series = NULL,
  outcome = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("data", "make"), call)
  check_feature_arguments(data, make, outcome, call)
  axis <- read_axis(data, enquo(prediction_times), enquo(series), call)
  subject <- new_subject(data, make, axis, call)
  audit <- with_own_seed({
    make_baseline(subject)
    check_made_columns(subject, outcome, call)
    judge_features(subject, outcome)
  })
  failures <- failures_of(subject)
  # A window often fails on the few rows that an early cut leaves, which printing is enough to say.
  if (any(failures$kinds != "remove")) {
    warn_purgefold(
      "{.arg make} failed in {failures$count} of {subject$runs} runs, on altered data.",
      x = "{failures$cause[[1]]}",
      i = "The verdict rests on the other runs."
    )
  }
  new_feature_audit(audit, subject, outcome, failures)
}

new_feature_audit <- function(rows, subject, outcome, failures) {
  axis <- subject$axis
  made <- c(subject$columns$name, subject$keys, axis$time_columns, axis$series_columns)
  probing <- list(
    rows = nrow(subject$data),
    bars = axis$bars,
    series = if (!is.null(axis$series_names)) length(axis$series_names),
    time_columns = axis$time_columns,
    series_columns = axis$series_columns,
    outcome = outcome,
    runs = subject$runs,
    failures = failures,
    given = setdiff(names(subject$data), subject$columns$name),
    untouched = setdiff(names(subject$made), made)
  )
  structure(rows, probing = probing, class = c("purgefold_features", "data.frame"))
}

check_feature_arguments <- function(data, make, outcome, call) {
  if (!is.data.frame(data)) {
    stop_input(
      "{.arg data} must be a data frame, not {describe(data)}.",
      i = if (inherits(data, c("zoo", "ts"))) "Convert it, with its times as a column.",
      call = call
    )
  }
  if (anyDuplicated(names(data)) || !all(nzchar(names(data)))) {
    stop_input("{.arg data} must have columns with distinct names.", call = call)
  }
  if (!is.function(make)) {
    stop_input(
      "{.arg make} must be a function of the data, not {describe(make)}.",
      i = "Wrap your code: {.code function(data) transform(data, ...)}.",
      call = call
    )
  }
  outcome <- rlang::try_fetch(outcome, error = function(error) {
    stop_input("{.arg outcome} must be names of columns, in quotes.", call = call, parent = error)
  })
  if (!is.null(outcome) && (!is.character(outcome) || anyNA(outcome))) {
    stop_input("{.arg outcome} must be the names of columns, not {describe(outcome)}.", call = call)
  }
}

check_made_columns <- function(subject, outcome, call) {
  unknown <- setdiff(outcome, c(names(subject$made), names(subject$data)))
  if (length(unknown) > 0) {
    stop_input(
      "{.arg outcome} names no column that {.arg make} returns: {describe(unknown[[1]])}.",
      call = call
    )
  }
  if (nrow(subject$columns) == 0 && nrow(subject$dropped) == 0) {
    stop_input(
      "{.arg make} adds no column, changes none and drops no row, so there is nothing to judge.",
      i = "Give the raw data, and have {.arg make} return it with the new columns.",
      call = call
    )
  }
}
