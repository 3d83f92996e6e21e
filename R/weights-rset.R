#' Give each fold's training rows their uniqueness weights
#'
#' Gives the `analysis()` set of every fold a column `.weight` with its [uniqueness_weights()], as
#' importance weights for [workflows::add_case_weights()]. The weights are worked out when the set
#' is read, so the folds stay compact.
#'
#' Test rows have a `.weight` of 1, and tune's metrics ignore it. `tune::fit_best()` trains on all
#' rows, and gets the weights of all rows. Inner folds of `nested_cv()` get their own. Add weights
#' last: [purge_folds()] and the splitters give folds without them.
#'
#' @param folds An rset, or one split such as that of [train_test_split()].
#' @param ... Must be empty.
#' @inheritParams uniqueness_weights
#' @returns `folds`, with the same rows and class.
#' @family backtests
#' @export
#' @examplesIf rlang::is_installed(c("hardhat", "parsnip", "tune", "workflows"))
#' set.seed(1)
#' folds <- stock_panel() |>
#'   purged_kfold(3, prediction_times = date, evaluation_times = label_end, series = asset) |>
#'   add_uniqueness_weights()
#' head(rsample::analysis(folds$splits[[1]])$.weight)
#'
#' workflows::workflow(forward_return ~ momentum_20, parsnip::linear_reg()) |>
#'   workflows::add_case_weights(.weight) |>
#'   tune::fit_resamples(folds) |>
#'   tune::collect_metrics()
add_uniqueness_weights <- function(
  folds,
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
  if (!inherits(folds, c("rset", "rsplit")) && !has_splits(folds)) {
    stop_input(
      "{.arg folds} must be an rset or a split, not {describe(folds)}.",
      i = "For folds of row numbers, use {.fn uniqueness_weights} or {.fn as_rset}.",
      call = call
    )
  }
  rlang::check_installed("hardhat", "to make case weights.")
  request <- request_from_arguments(call)
  sets <- read_labelled_folds(folds, request, call, with_inner = FALSE)
  weighings <- lapply(sets, function(set) {
    check_weighable(set$data, call)
    new_weighing(label_cover(set, call), normalize)
  })
  if (inherits(folds, "rsplit")) {
    return(with_weights(folds, weighings[[1]]))
  }
  weigh_rset(folds, rep(weighings, set_sizes(sets)), call)
}

# Taking some of an rset's rows leaves a plain tibble, which still has its splits.
has_splits <- function(x) is.data.frame(x) && "splits" %in% names(x) && !inherits(x, "tune_results")

check_weighable <- function(data, call) {
  check_data_frame(data, call)
  if (".weight" %in% names(data)) {
    stop_input(
      "The data of {.arg folds} has a column {.field .weight} already.",
      i = "Rename or drop it before you split.",
      call = call
    )
  }
}

# What the splits of one frame need to work out their weights. It is an environment, so that it is
# saved once for all of them. Its parent is our namespace, so that a worker that reads a split also
# loads the methods below.
new_weighing <- function(cover, normalize) {
  all_rows <- hardhat::importance_weights(row_weights(cover, seq_along(cover$from), normalize))
  list2env(list(cover = cover, normalize = normalize, all_rows = all_rows), parent = topenv())
}

# The same for an `inner` split, whose data is the training set of `split`.
inner_weighing <- function(split, inner, call) {
  weighing <- attr(split, "weighing")
  rows <- as.integer(split, data = "analysis")
  if (nrow(inner$data) != length(rows)) {
    stop_damaged("their inner folds were made for other training rows", call)
  }
  cover <- weighing$cover
  cover[c("from", "to")] <- list(cover$from[rows], cover$to[rows])
  new_weighing(cover, weighing$normalize)
}

weigh_rset <- function(rset, weighings, call) {
  columns <- unclass(rset)
  columns$splits <- Map(with_weights, columns$splits, weighings)
  if ("inner_resamples" %in% names(columns)) {
    weigh_inner <- function(inner, split) {
      weighing <- inner_weighing(split, inner$splits[[1]], call)
      weigh_rset(inner, rep(list(weighing), nrow(inner)), call)
    }
    columns$inner_resamples <- Map(weigh_inner, columns$inner_resamples, columns$splits)
  }
  structure(columns, class = class(rset))
}

with_weights <- function(split, weighing) {
  structure(split, class = union("purgefold_weighted", class(split)), weighing = weighing)
}

#' @export
as.data.frame.purgefold_weighted <- function(x, ..., data = "analysis") {
  frame <- as.data.frame(without_weights(x), ..., data = data)
  weighing <- attr(x, "weighing")
  weights <- if (match.arg(data, c("analysis", "assessment")) == "analysis") {
    row_weights(weighing$cover, x$in_id, weighing$normalize)
  } else {
    rep.int(1, nrow(frame))
  }
  frame[[".weight"]] <- hardhat::importance_weights(weights)
  frame
}

# tune takes a split's whole frame to fit the final model and to count its predictors.
with_weight_column <- function(value, split, name) {
  if (identical(name, "data")) {
    value[[".weight"]] <- attr(split, "weighing")$all_rows
  }
  value
}

#' @export
`$.purgefold_weighted` <- function(x, name) with_weight_column(NextMethod(), x, name)

#' @export
`[[.purgefold_weighted` <- function(x, i, ...) with_weight_column(NextMethod(), x, i)

#' @exportS3Method rsample::internal_calibration_split
internal_calibration_split.purgefold_weighted <- function(x, ...) {
  inner <- rsample::internal_calibration_split(without_weights(x), ...)
  # Our inner splits refer to the whole frame, and rsample's only to the training set.
  is_whole <- inherits(x, "purgefold_split")
  with_weights(inner, if (is_whole) attr(x, "weighing") else inner_weighing(x, inner, NULL))
}
