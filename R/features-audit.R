#' Audit predictors for look-ahead
#'
#' Folds cannot stop a predictor that was computed from the future. `audit_features()` runs your
#' own code again on data whose later, or earlier, rows were removed or changed, and sees which
#' values move. A value leaks if it depends on a row that became known after its own time. The audit
#' also measures the `horizon` and `embargo` that your folds need.
#'
#' `make` may sort, join, aggregate, drop or add rows, draw random numbers, and edit its argument in
#' place. Your data and your random seed are left as they were. If it fails on altered data, the
#' result says why, and a column that the other runs cannot vouch for gets no verdict.
#'
#' Give the result to [assert_no_leakage()], [audit_splitter()] or [audit_report()] as `features`,
#' to judge folds by it.
#'
#' @section When rows became known:
#' The rows of a single data frame are known at their `prediction_times`. Otherwise `known_at` says
#' when, for each table, and `prediction_times` and `series` name columns of `make`'s result.
#'
#' * For a filing or a lab result, name the time at which it was published or reported.
#' * For figures that get revised, keep a row for each version, with the time at which it came out.
#' * For current attributes, such as an address, name the time of the last change.
#' * A table that `known_at` leaves out is taken as fixed, and the verdict says so. An xts is known
#'   at its index.
#'
#' A row that is known at a prediction's own time counts as known. With dates, that is the same day.
#'
#' The rows of the result are told apart by their time and series, and if need be by one more
#' column, such as a forecast's step. Where that fails for a single frame, `make` is given a column
#' `.purgefold_row`, which it must return.
#'
#' @section The runs:
#' A usual audit runs `make` 40 times, however many columns it adds. The cuts are chosen from the
#' data: just after the rows where a signal fires, a gap is filled, a figure comes late or a row is
#' dropped. Columns that look back up to 20 bars are also tried at every bar. Rare signals, and
#' windows that are hard to measure, take more runs, up to `runs`.
#'
#' If `runs` is too few, the leaks that were found still stand, but no predictor passes, and the
#' print says so. Each run above 100 tries every bar of columns that look back one bar further.
#'
#' @section What it cannot see:
#' * **Figures revised in place**, whose earlier versions are not in the data, and rows whose
#'   recorded time is earlier than the true one.
#' * **A bar's own close.** A predictor may use all that is known at its time, so act after it.
#' * **Work done outside `make`.** The columns of a row are taken as known when it is, fixed tables
#'   as always known, and means or models that were fitted beforehand as constants. Series that were
#'   left out of the data, such as firms that failed, are not missed.
#' * **Times behind random numbers.** A column that draws them is probed with other values only,
#'   which misses a use of later times or row counts alone.
#' * **A rare leak that leaves no mark.** A leak that was found is certain. One that touches a few
#'   rows, which stand out in no column, can fall between the cuts if its column looks far back.
#' * **The longest of uneven windows.** Labels that end at a barrier, say, are measured in the rows
#'   that were probed. Return each label's end, and name it in `outcome`: the longest is then one.
#'
#' @param data The raw data, before predictors and labels are added: a data frame, an xts, or a
#'   named list of them.
#' @param make A function that takes such data, and returns one data frame or xts with the
#'   predictors and labels.
#' @inheritParams purged_kfold
#' @param series Each row's series, given like `prediction_times` or as `c(a, b)`. Bars are then
#'   counted within the row's own series. A tsibble's key is the default.
#' @param outcome The label columns, bare or quoted, as in `c(gain, end)`. They may look ahead.
#'   Include the label's end if `make` adds it, and the columns of `data` that are known only later.
#' @param known_at A named character vector: for each table of `data`, the column that says when a
#'   row became known. For a single data frame, one name. All times must be of one kind, such as
#'   dates.
#' @param runs The most times that `make` may run, a whole number from 10.
#' @returns A data frame with a row for each column that `make` adds or changes; with `known_at`,
#'   for each that it returns. It prints its verdict first, also in R Markdown, and has a `plot()`.
#'
#'   | column | meaning |
#'   | --- | --- |
#'   | `column`, `is_outcome` | its name, and whether that is in `outcome` |
#'   | `looks_ahead` | the furthest later bar that it uses: 3 for `lead(x, 3)` |
#'   | `looks_back` | the same backwards: 19 for a 20-bar mean |
#'   | `time_ahead`, `time_back` | the same in time |
#'   | `leakage_free` | `FALSE` for a predictor that looks ahead; `NA` if it could not be judged |
#'   | `finding` | an example of the leak, or why there is no verdict |
#'
#'   Bars are `NA` unless the result has most of the bars of a table, which snapshots and sampled
#'   events do not. Times are difftimes, in days for dates and in seconds for date-times, rounded
#'   up. For months and plain numbers they are numbers.
#'
#'   A fixed window of bars is measured exactly, and so is the time of the outcomes and of the
#'   longest look-back. Other reaches are the longest seen. `Inf` is the whole sample. An
#'   exponential mean looks back until a change fades to 1e-5 of the column's spread.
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
#' audit_features(prices, make, prediction_times = day, outcome = gain)
#'
#' # A profit is known when it is published, 30 days after its period.
#' filings <- data.frame(period = c(0, 60, 120), published = c(30, 90, 150), profit = c(3, 1, 4))
#' join <- function(tables) {
#'   filings <- tables$filings
#'   as_of <- function(times) c(NA, filings$profit)[findInterval(tables$prices$day, times) + 1]
#'   transform(tables$prices, early = as_of(filings$period), right = as_of(filings$published))
#' }
#' audit_features(
#'   list(prices = prices, filings = filings), join,
#'   prediction_times = day, known_at = c(prices = "day", filings = "published")
#' )
audit_features <- function(
  data,
  make,
  ...,
  prediction_times = NULL,
  series = NULL,
  outcome = NULL,
  known_at = NULL,
  runs = 100
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("data", "make"), call)
  check_count(runs, "runs", call, least = 10, most = 1e4)
  if (!is.function(make)) {
    stop_input(
      "{.arg make} must be a function of the data, not {describe(make)}.",
      i = "Wrap your code: {.code function(data) transform(data, ...)}.",
      call = call
    )
  }
  known_at <- rlang::try_fetch(known_at, error = function(error) {
    stop_input("{.arg known_at} must be in quotes.", i = known_at_hint, call = call, parent = error)
  })
  request <- request_from_arguments(call)
  state <- new_audit_state(read_tables(data, known_at, call), make, !is_table(data), runs, call)
  if (state$is_list && length(timed_tables(state)) == 0) {
    stop_input("A list of tables needs {.arg known_at}.", i = known_at_hint, call = call)
  }
  judged <- with_own_seed({
    make_baseline(state, request, enquo(outcome), is_plain = !state$is_list && is.null(known_at))
    judge_features(state)
  })
  # Code often fails on too few rows, or on times out of order, which printing is enough to say.
  if (any(!names(state$failures) %in% c("remove", "move", "end", "shift"))) {
    warn_purgefold(
      "{.arg make} failed in {length(state$failures)} of {state$runs} runs, on altered data.",
      x = "{state$failures[[1]]}",
      i = "The verdict rests on the other runs."
    )
  }
  new_feature_audit(judged, state)
}

# `probing` says what was probed, and holds what folds are later judged by. Audits that were saved
# by purgefold 0.2.0 lack its fields from `type` on, and the columns `time_ahead` and `time_back`.
new_feature_audit <- function(judged, state) {
  naming <- state$naming
  timed <- timed_tables(state)
  failures <- unlist(state$failures[names(state$failures) != "shift"], use.names = FALSE)
  given <- setdiff(c(names(state$made), names(naming$frame)), state$columns$name)
  named <- c(naming$time_columns, naming$series_columns, timed[[1]]$time_columns)
  probing <- list(
    rows = sum(vapply(timed, function(table) nrow(table$frame), 1L)),
    bars = length(state$axis$known),
    series = attr(naming$series_codes, "n"),
    time_columns = unlist(lapply(timed, `[[`, "time_columns")),
    series_columns = setdiff(naming$series_columns, row_tag),
    outcome = state$outcome,
    runs = state$runs,
    failures = list(count = length(failures), cause = unique(failures)),
    given = given,
    untouched = setdiff(intersect(given, names(state$made)), c(named, row_tag)),
    type = state$axis$type,
    tables = if (state$is_list) names(timed),
    fixed = setdiff(names(state$tables), names(timed)),
    is_coarse = state$refused > 0,
    timed = judged$timed,
    labels = probed_labels(state)
  )
  structure(judged$rows, probing = probing, class = c("purgefold_features", "data.frame"))
}
