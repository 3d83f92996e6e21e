# What folds remember, as plain data.
#
# title, size  what the folds are called, and how many were made
# n            their rows, if known
# labels, margins, scheme  what they were derived from; NULL for folds made elsewhere
# ids          NULL for "Fold1" and so on
# spans        the spans of their windows, by argument
# series, groups  each row's, in the user's order; `series` may be FALSE
# binding      see `new_binding()`
# censor       see `new_censor()`
new_provenance <- function(
  title,
  size,
  n = NULL,
  labels = NULL,
  margins = NULL,
  scheme = NULL,
  ids = NULL,
  spans = NULL,
  series = NULL,
  groups = NULL,
  binding = NULL,
  censor = NULL
) {
  mget(names(formals()))
}

fold_ids <- function(provenance, numbers) {
  if (is.null(provenance$ids)) default_ids(provenance$size, numbers) else provenance$ids[numbers]
}

default_ids <- function(size, numbers = seq_len(size)) {
  sprintf(paste0("Fold%0", nchar(as.integer(size)), "d"), numbers)
}

window_names <- c(train = "Train", test = "Test", step = "Step", test_size = "Test")

# Checks a saved provenance as far as R reads it. The engine checks the rest.
is_valid_provenance <- function(x) {
  is_made <- !is.null(x$labels)
  all(
    is_number(x$size),
    rlang::is_string(x$title),
    is.null(x$ids) || (is.character(x$ids) && length(x$ids) == x$size),
    is.null(x$n) || (is.integer(x$n) && x$n > 0),
    !is_made || is_valid_labels(x$labels, x$n),
    !is_made || is_valid_margins(x$margins),
    !is_made || is_valid_scheme(x$scheme, x),
    is.null(x$groups) || (can_checksum(x$groups) && length(x$groups) == x$n),
    is.null(x$series) || isFALSE(x$series) || (can_checksum(x$series) && length(x$series) == x$n),
    is.null(x$binding) || is_valid_binding(x$binding),
    is_valid_censor(x$censor, x$margins),
    vapply(x$spans, is_valid_span, NA),
    names(x$spans) %in% names(window_names)
  )
}

has_fields <- function(x, model) is.list(x) && setequal(names(x), names(model))

is_valid_labels <- function(labels, n) {
  type <- labels$type
  all(
    has_fields(labels, new_labels(1L)),
    identical(labels$n, n),
    identical(labels$clock, clock_of(type)),
    is_number(type$scale),
    type$scale > 0,
    rlang::is_bool(type$is_integer),
    rlang::is_string(type$zone),
    rlang::is_string(type$kind),
    identical(time_kind(restore_times(0, type)), sub("row", "number", type$kind)),
    is.null(labels$start) == (type$kind == "row"),
    is_valid_extent(labels$horizon),
    is.null(labels$order) || first_invalid(list(labels$order), n) == 0
  )
}

is_valid_margins <- function(margins) {
  is_valid_extent(margins$purge) &&
    is_valid_extent(margins$embargo) &&
    rlang::is_bool(margins$follows_purge)
}

is_valid_extent <- function(extent) {
  has_fields(extent, no_extent) &&
    is_number(extent$bars) &&
    is_number(extent$length) &&
    rlang::is_bool(extent$is_counted) &&
    (is.null(extent$span) || is_valid_span(extent$span))
}

is_valid_scheme <- function(scheme, provenance) {
  edges <- scheme$edges
  runs <- scheme$group_runs
  n_blocks <- length(edges) - 1
  all(
    has_fields(scheme, new_scheme("", 0L)),
    identical(scheme$size, as.integer(provenance$size)),
    rlang::is_bool(scheme$drops_groups),
    is.null(edges) || (is.integer(edges) && !is.unsorted(edges) && is_number(scheme$n_tested)),
    is.null(edges) || scheme$n_tested %in% seq_len(n_blocks - 1),
    is.null(edges) || choose(n_blocks, scheme$n_tested) == scheme$size,
    is.null(runs) ||
      (is.integer(runs) && length(runs) == vctrs::vec_unique_count(provenance$groups)),
    is.null(runs) || first_invalid(list(runs), length(runs)) == 0
  )
}

is_valid_binding <- function(binding) {
  is_names <- function(x) is.null(x) || is.character(x)
  is_source <- function(x) has_fields(x, new_source()) && is_names(x$column) && is_names(x$reads)
  has_fields(binding, new_binding()) && all(vapply(binding$sources, is_source, NA))
}

is_valid_span <- function(span) {
  is_time <- identical(span$kind, "time")
  amounts <- span[c("amount", if (is_time) c("months", "days", "seconds"))]
  rlang::is_string(span$kind, c("bars", "share", "own", "time", "column")) &&
    all(
      vapply(amounts, is_number, NA),
      unlist(amounts) >= 0,
      !is_time || rlang::is_string(span$text)
    )
}

is_valid_censor <- function(censor, margins) {
  if (!is_censoring(censor)) {
    return(is.null(margins$cutoffs) && (is.null(censor) || isFALSE(censor)))
  }
  has_fields(censor, formals(new_censor)) &&
    is.character(cut_columns(censor)) &&
    length(censor$columns) %in% 1:2 &&
    is_number(censor$unit) &&
    isTRUE(censor$no_event %in% 0:1) &&
    is_valid_extent(margins$cutoffs)
}
