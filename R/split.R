# What every splitter does once its arguments are checked. `spec` is a label spec.
split_data <- function(data, spec, design, call) UseMethod("split_data")

#' @export
split_data.default <- function(data, spec, design, call) {
  n <- row_count(data, call)
  columns <- read_columns(spec, data, call)
  if (is.null(columns$starts)) {
    check_times_named(data, call)
  }
  timeline <- build_timeline(n, columns$starts, columns$ends, spec$horizon, call, is_kept = TRUE)
  is_frame <- is.data.frame(data)
  needs_end <- design$kind %in% c("blocks", "groups") && is.null(design$margins$purge)
  if (needs_end && (is_frame || !is.null(columns$starts))) {
    check_label_end(timeline, call)
  }
  if (design$kind == "groups") {
    check_groups(columns$groups, n, call)
  }
  check_shares(timeline, design$margins, call)
  timeline <- with_margins(timeline, design$margins, call)
  scheme <- design_scheme(design, timeline, columns$groups, is_frame, call)
  folds <- derive_folds(
    timeline,
    scheme,
    design$title,
    call,
    spans = design$spans,
    groups = snapshot(columns$groups)
  )
  if (design$kind == "holdout") {
    dress_fold(folds, data, design$way_out, call)
  } else {
    dress_folds(folds, data, design$way_out, call)
  }
}
