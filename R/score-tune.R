# The forecasts of tune results, of a workflow set or of a named list of tune results.

is_tuned <- function(x) {
  is_results <- function(x) inherits(x, c("tune_results", "workflow_set"))
  is_results(x) ||
    (is_plain_list(x) && length(x) > 0 && all(vapply(x, inherits, NA, "tune_results")))
}

tuned_forecasts <- function(x, horizon, call) {
  tuned <- tuned_results(x, call)
  sets <- lapply(tuned, function(results) {
    only_set(read_labelled_folds(results, new_request(), call, with_inner = FALSE), call)
  })
  bars <- lapply(sets, function(set) row_bars(set$timeline, horizon, call))
  rows <- bars[[1]]
  if (all(vapply(sets, has_same_rows, NA, sets[[1]]))) {
    rows$reach <- Reduce(pmax, lapply(bars, `[[`, "reach"))
    ids <- rep(list(vctrs::vec_rank(rows$bar, ties = "sequential")), length(sets))
  } else {
    ids <- forecast_ids(sets, call)
  }
  frames <- Map(model_frames, tuned, names(tuned), sets, ids, list(call))
  frames <- without_unfinished(frames, sets)
  names(frames) <- make.unique(names(frames))
  first <- sets[[1]]
  alike <- identical_to_first(ids)
  rows$series <- Find(function(series) length(series) > 1, lapply(sets[alike], `[[`, "series"))
  rows$group <- Find(length, Map(fold_groups, tuned[alike], sets[alike]))
  unit <- if (is.null(first$timeline$labels$start)) "row" else "bar"
  match_forecasts(frames, rows, first$data, ids[[1]], call, unit, tuned)
}

identical_to_first <- function(x) vapply(x, identical, NA, x[[1]])

# A list of tune results. The name of a single one is "".
tuned_results <- function(x, call) {
  if (inherits(x, "workflow_set")) {
    x <- stats::setNames(x$result, x$wflow_id)
  } else if (inherits(x, "tune_results")) {
    x <- stats::setNames(list(x), "")
  } else if (!rlang::is_named(x)) {
    stop_input(
      "A list of tune results must name each of them.",
      i = "Write {.code list(short = fits_1, long = fits_2)}.",
      call = call
    )
  }
  is_saved <- vapply(x, has_predictions, NA)
  if (!any(is_saved)) {
    stop_input(
      "{.arg x} holds no predictions.",
      i = "Fit with {.code save_pred = TRUE} in tune's {.arg control}.",
      call = call
    )
  }
  warn_left_out(names(x)[!is_saved], "no saved predictions")
  x[is_saved]
}

# Folds of the same rows are matched by row number, which also tells tied rows apart.
has_same_rows <- function(set, other) {
  fields <- c("n", "start", "order")
  identical(set$timeline$labels[fields], other$timeline$labels[fields]) &&
    (is.null(set$series) || is.null(other$series) || identical(set$series, other$series))
}

# For folds of different data, each row's forecast, numbered in time order across all `sets`.
forecast_ids <- function(sets, call) {
  keys <- lapply(unname(sets), function(set) {
    labels <- set$timeline$labels
    given <- given_times(labels)
    vctrs::data_frame(
      time = if (is.null(given$starts)) seq_len(set$n) else comparable_times(given$starts),
      series = if (!isFALSE(set$series) && !is.null(set$series)) as.character(set$series),
      end = if (!is.null(given$ends)) comparable_times(given$ends)
    )
  })
  kinds <- lapply(sets, function(set) set$timeline$labels$type$kind)
  if (!all(identical_to_first(kinds), identical_to_first(lapply(keys, names)))) {
    stop_input(
      "The models' folds are of different rows, and do not describe them in the same way.",
      i = "Give them all the same kind of {.arg prediction_times}, {.arg series} and label end.",
      call = call
    )
  }
  if (any(vapply(keys, vctrs::vec_duplicate_any, NA))) {
    stop_input(
      "The models' folds are of different rows, and some rows share a time, series and label end.",
      i = "Give the folds a {.arg series} that tells such rows apart, such as a patient's number.",
      call = call
    )
  }
  ids <- vctrs::vec_rank(vctrs::vec_rbind(!!!keys), ties = "dense")
  vctrs::vec_chop(ids, sizes = vapply(keys, nrow, 1L))
}

# Each model's predictions, as `match_forecasts()` takes them. `ids` has each row's forecast.
model_frames <- function(results, workflow, set, ids, call) {
  outcome <- attr(results, "outcomes")
  if (!rlang::is_string(outcome)) {
    stop_input("{.arg x} must have one outcome, not {length(outcome)}.", call = call)
  }
  # The bootstrap's apparent sample tests on its own training rows. Racing shuffles the folds.
  folds <- setdiff(order(rset_ids(results), method = "radix"), which(results$id == "Apparent"))
  saved <- vctrs::vec_rbind(!!!saved_predictions(results, set, call)[folds])
  if (!outcome %in% names(saved)) {
    stop_input("The predictions of {.arg x} lack the outcome, {.field {outcome}}.", call = call)
  }
  frame <- saved[startsWith(names(saved), ".pred") | names(saved) == ".case_weights"]
  frame$.truth <- saved[[outcome]]
  frame$.forecast <- ids[saved$.row]
  configs <- sorted_groups(saved$.config)
  models <- if (!nzchar(workflow)) {
    configs$key
  } else if (nrow(configs) == 1) {
    workflow
  } else {
    paste(workflow, configs$key, sep = " / ")
  }
  stats::setNames(vctrs::vec_chop(frame, indices = configs$loc), models)
}

# One list of all models. `frames` has a list of them for each of `sets`. A model that lacks more of
# its folds than others do is left out, since it would shrink what all are scored on.
without_unfinished <- function(frames, sets) {
  share_done <- function(frames, set) {
    is_counted <- !duplicated(set$id) & set$id != "Apparent"
    vapply(frames, nrow, 1L) / sum(lengths(set$test)[is_counted])
  }
  done <- unlist(Map(share_done, frames, sets))
  frames <- unlist(unname(frames), recursive = FALSE)
  warn_left_out(names(frames)[done < max(done)], "folds missing, as after racing or a failed fit")
  frames[done == max(done)]
}

# Our folds remember their groups, and rsample's the name of their column.
fold_groups <- function(results, set) {
  column <- unname(attr(results, "rset_info")$att[["group"]])
  set$groups %||% if (rlang::is_string(column)) set$data[[column]]
}
