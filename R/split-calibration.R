#' @exportS3Method rsample::internal_calibration_split
internal_calibration_split.purgefold_split <- function(x, ...) {
  call <- current_env()
  set <- read_labelled_folds(x, new_request(), call)[[1]]
  if (is.null(set$provenance$labels)) {
    stop_input(
      "This split does not know its labels, so it cannot be split again without a leak.",
      i = "Pass the folds through {.fn purge_folds} first.",
      call = call
    )
  }
  set <- as_of_fold(set, 1, call)
  set <- with_censor(set, new_request(), set$data, call)
  timeline <- set$timeline
  sides <- calibration_sides(fresh_rows(set$train[[1]]), timeline, set$provenance)
  scheme <- listed_scheme(timeline, list(sides$candidates), list(sides$test), call)
  folds <- derive_from_set(set, scheme, "Calibration split", set$data, call, ids = set$id)
  way_out <- "The fold is too small to spare a calibration set. Use fewer folds or more data."
  single_fold_object(folds, set$data, way_out, call, class = "internal_calibration_split")
}

# Holds out the last quarter of the training bars, of the training groups, or of both where the
# outer folds separate both.
calibration_sides <- function(rows, timeline, provenance) {
  places <- places_of(timeline$labels, rows)
  in_last_quarter <- function(keys) {
    distinct <- sort(unique(keys))
    keys >= distinct[floor(0.75 * length(distinct)) + 1]
  }
  bars <- bar_of(timeline, places)
  if (is.null(provenance$groups)) {
    is_test <- in_last_quarter(bars)
    return(list(candidates = rows[!is_test], test = rows[is_test]))
  }
  is_held <- in_last_quarter(group_codes(provenance$groups, timeline$labels)[places])
  test <- rows[is_held]
  if (provenance$scheme$kind %in% c("cells", "windows")) {
    test <- test[in_last_quarter(bars[is_held])]
  }
  is_earlier <- provenance$scheme$kind != "windows" | bars < min(bars[rows %in% test])
  list(candidates = rows[!is_held & is_earlier], test = test)
}
