#' Weigh training rows by how much their labels overlap
#'
#' Labels that overlap repeat one another's information. A label's average uniqueness is the mean,
#' over the bars from its own to its reach without purge, of one over the number of labels that
#' cover the bar. It is worked out from each fold's training rows alone: weights cut from the whole
#' sample would let test labels shape the training.
#'
#' @inheritParams audit_splitter
#' @param normalize `TRUE` scales each fold's weights to a mean of 1. `FALSE` gives the average
#'   uniqueness itself, above 0 and at most 1.
#' @returns A list with a numeric vector for each fold, in the order of its training rows. Weights
#'   have no unit. For tidymodels, wrap one in `hardhat::importance_weights()`.
#' @references Lopez de Prado (2018). *Advances in Financial Machine Learning*, chapter 4. Wiley.
#' @family backtests
#' @export
#' @examples
#' stocks <- stock_panel()
#' folds <- purged_kfold(stocks, prediction_times = date, evaluation_times = label_end)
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
  horizon = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("folds", call)
  check_flag(normalize, "normalize", call)
  spec <- new_label_spec(enquo(prediction_times), enquo(evaluation_times), horizon, call = call)
  parts <- judged_parts(folds, new_request(data, spec), call, with_inner = FALSE)
  unlist(lapply(parts, part_weights, normalize, call), recursive = FALSE)
}

part_weights <- function(part, normalize, call) {
  if (!has_label_end(part$timeline$labels)) {
    stop_input(
      "The labels have no end, so their overlap is not known.",
      i = "Give {.arg evaluation_times} or {.arg horizon}.",
      call = call
    )
  }
  if (sum(as.double(lengths(part$train))) > max_rows) {
    stop_input(
      "There would be over {big_number(max_rows)} weights.",
      i = "Work on fewer folds at a time, such as {.code folds[1:10]}.",
      call = call
    )
  }
  step_reporter("Reading labels", 1, part$timeline$labels$n)(0)
  bars <- label_bars(with_margins(part$timeline, new_margin_spec(), call), call)
  map_with_progress(part$train, stage = "Weighing rows", function(train) {
    rows <- fresh_rows(train)
    uniqueness <- average_uniqueness(bars$own[rows], bars$reach[rows])
    if (normalize) uniqueness / mean(uniqueness) else uniqueness
  })
}
