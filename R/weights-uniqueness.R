#' Weigh training rows by how much their labels overlap
#'
#' Labels that overlap repeat one another's information. A label's average uniqueness is the mean,
#' while it lasts, of one over the number of labels of its series that are running. It is worked
#' out from each fold's training rows alone: weights cut from the whole sample would let test
#' labels shape the training. [add_uniqueness_weights()] hands them to tidymodels.
#'
#' The mean is over elapsed time, so two 10-day labels that share a day have 0.95 each, however few
#' bars they hold. With a counted `horizon` it is over bars, up to the series' last. An open label
#' lasts until the latest time in the data. Without `series`, all rows are one series. The purge
#' plays no part.
#'
#' @inheritParams audit_splitter
#' @param normalize `TRUE` scales each fold's weights to a mean of 1. `FALSE` gives the average
#'   uniqueness itself, above 0 and at most 1.
#' @returns A list with a numeric vector for each fold, in the order of its training rows. Weights
#'   have no unit.
#' @references Lopez de Prado (2018). *Advances in Financial Machine Learning*, chapter 4. Wiley.
#' @family backtests
#' @export
#' @examples
#' stocks <- stock_panel()
#' folds <- purged_kfold(
#'   stocks,
#'   prediction_times = date, evaluation_times = label_end, series = asset
#' )
#' weights <- uniqueness_weights(folds)
#'
#' training <- rsample::analysis(folds$splits[[2]])
#' coef(lm(forward_return ~ momentum_20, training, weights = weights[[2]]))
uniqueness_weights <- function(
  folds,
  data = NULL,
  ...,
  normalize = TRUE,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  series = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("folds", call)
  check_flag(normalize, "normalize", call)
  request <- request_from_arguments(call, data)
  sets <- read_labelled_folds(folds, request, call, with_inner = FALSE)
  unlist(lapply(sets, set_weights, normalize, call), recursive = FALSE)
}

set_weights <- function(set, normalize, call) {
  if (sum(as.double(lengths(set$train))) > max_rows) {
    stop_input(
      "There would be over {big_number(max_rows)} weights.",
      i = "Work on fewer folds at a time, such as {.code folds[1:10]}.",
      call = call
    )
  }
  cover <- label_cover(set, call)
  weigh <- function(train) row_weights(cover, fresh_rows(train), normalize)
  map_with_progress(set$train, weigh, "Weighing rows")
}

row_weights <- function(cover, rows, normalize) {
  uniqueness <- average_uniqueness(cover, rows)
  if (normalize) uniqueness / mean(uniqueness) else uniqueness
}

# The time that each of the user's rows covers, as a list: its label lasts from `points[from]` to
# `points[to]`. Each series has its own stretch of ascending points, so that labels of different
# series never overlap. Weighted folds are saved with this list, so its names must stay.
label_cover <- function(set, call) {
  check_uncensored(set, call)
  timeline <- set$timeline
  labels <- timeline$labels
  if (!has_label_end(labels)) {
    stop_input(
      "The labels have no end, so their overlap is not known.",
      i = "Give {.arg evaluation_times} or {.arg horizon}.",
      call = call
    )
  }
  step_reporter("Reading labels", 1, labels$n)(0)
  series <- set$series
  series <- if (is.null(series) || isFALSE(series)) 1L else value_codes(series)
  places <- places_of(labels, seq_len(labels$n))
  span <- labels$horizon$span
  if (is_counted(span)) {
    counted_cover(series, bar_of(timeline, places), span$amount)
  } else {
    elapsed_cover(series, timeline, places)
  }
}

# A label covers its own bar and the next of its series, `count` in all, as far as there are any.
counted_cover <- function(series, bars, count) {
  # Each series gets one more point, at which its last labels end.
  from <- series_ranks(series, bars) + bare(series) - 1L
  lasts <- vapply(vctrs::vec_split(from, rep_len(series, length(from)))$val, max, 1L)
  to <- as.integer(pmin(from + max(count, 1), lasts[series] + 1))
  list(from = from, to = to, points = as.double(seq_len(max(to))))
}

elapsed_cover <- function(series, timeline, places) {
  labels <- timeline$labels
  n <- labels$n
  stored <- c(stored_starts(labels, places), label_ends(timeline, places))
  times <- elapsed_times(stored, labels$type)
  # A label that is no longer than rounding error ends where it starts.
  is_instant <- times[n + seq_len(n)] - times[seq_len(n)] <= labels$tolerance
  times[n + which(is_instant)] <- times[which(is_instant)]
  # An open label lasts until the latest time in the data.
  is_open <- is.infinite(times)
  times[is_open] <- max(times[!is_open])
  ranks <- series_ranks(if (length(series) > 1) c(series, series) else series, times)
  points <- double(max(ranks))
  points[ranks] <- times
  list(from = ranks[seq_len(n)], to = ranks[n + seq_len(n)], points = points)
}

# Ranks the rows by series and then by value. Rows that agree in both share a rank.
series_ranks <- function(series, values) {
  pairs <- if (length(series) > 1) vctrs::data_frame(series = series, value = values) else values
  vctrs::vec_rank(pairs, ties = "dense")
}
