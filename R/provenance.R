# What folds remember, as plain data.
#
# title, size  what the folds are called, and how many were made
# n            their rows, if known
# labels, margins, scheme  what they were derived from; NULL for folds made elsewhere
# ids          NULL for "Fold1" and so on
# spans        the spans of their windows, by argument
# groups       each row's group, in the user's order
new_provenance <- function(
  title,
  size,
  n = NULL,
  labels = NULL,
  margins = NULL,
  scheme = NULL,
  ids = NULL,
  spans = NULL,
  groups = NULL
) {
  list(
    title = title,
    size = size,
    n = n,
    labels = labels,
    margins = margins,
    scheme = scheme,
    ids = ids,
    spans = spans,
    groups = groups
  )
}

saved_format <- 1L

window_names <- c(train = "Train", test = "Test", step = "Step", test_size = "Test")

# An environment, so that all folds share one copy, in memory and on disk.
seal_provenance <- function(provenance, is_rsample = FALSE) {
  fields <- provenance[names(provenance) != "margins"]
  fields["labels"] <- list(c(provenance$labels, provenance$margins))
  fields$format <- saved_format
  # Reading a reference to our namespace loads the package, so a worker has the splits' methods.
  sealed <- list2env(fields, parent = if (is_rsample) topenv() else emptyenv(), hash = FALSE)
  lockEnvironment(sealed, bindings = TRUE)
  sealed
}

# A fold's provenance, checked as far as R reads it. The engine checks the rest.
open_provenance <- function(fold, call) {
  sealed <- attr(fold, "recipe")
  if (is.null(sealed)) {
    return(NULL)
  }
  fields <- if (is.environment(sealed)) as.list(sealed)
  if (!is_number(fields[["format"]])) {
    stop_damaged("their record is unreadable", call)
  }
  if (fields$format > saved_format) {
    stop_input(
      "These folds were saved by a later version of purgefold.",
      i = "Update the package to open them.",
      call = call
    )
  }
  if (!isTRUE(tryCatch(is_whole_provenance(fields), error = function(error) FALSE))) {
    stop_damaged("a part of their record is missing", call)
  }
  saved <- fields$labels
  is_margin <- names(saved) %in% names(no_margins)
  new_provenance(
    fields$title,
    fields$size,
    fields$n,
    saved[!is_margin],
    saved[is_margin],
    fields$scheme,
    fields$ids,
    fields$spans,
    fields$groups
  )
}

is_whole_provenance <- function(fields) {
  all(
    is_number(fields$size),
    rlang::is_string(fields$title),
    is.null(fields$ids) || (is.character(fields$ids) && length(fields$ids) == fields$size),
    is.null(fields$n) || (is.integer(fields$n) && fields$n > 0),
    is.null(fields$labels) || is_whole_labels(fields$labels, fields$n),
    is.null(fields$labels) || is.list(fields$scheme),
    vapply(fields$spans, is_whole_span, NA),
    names(fields$spans) %in% names(window_names)
  )
}

is_whole_labels <- function(labels, n) {
  type <- labels$type
  spans <- labels[c("horizon", "purge", "embargo")]
  is_resolved <- function(span) {
    is_number(span$bars) &&
      is_number(span$length) &&
      (is.null(span$span) || is_whole_span(span$span))
  }
  all(
    identical(labels$n, n),
    identical(labels$clock, clock_of(type)),
    rlang::is_bool(labels$follows_purge),
    is_number(type$scale),
    type$scale > 0,
    rlang::is_bool(type$is_integer),
    rlang::is_string(type$zone),
    rlang::is_string(type$kind),
    identical(time_kind(restore_times(0, type)), sub("row", "number", type$kind)),
    is.null(labels$start) == (type$kind == "row"),
    vapply(spans, is_resolved, NA),
    is.null(labels$order) || first_invalid(list(labels$order), n) == 0
  )
}

is_whole_span <- function(span) {
  is_time <- identical(span$kind, "time")
  amounts <- span[c("amount", if (is_time) c("months", "days", "seconds"))]
  rlang::is_string(span$kind, c("bars", "share", "own", "time", "column")) &&
    all(
      vapply(amounts, is_number, NA),
      unlist(amounts) >= 0,
      !is_time || rlang::is_string(span$text)
    )
}

fold_ids <- function(provenance, numbers) {
  if (is.null(provenance$ids)) default_ids(provenance$size, numbers) else provenance$ids[numbers]
}

default_ids <- function(size, numbers = seq_len(size)) {
  sprintf(paste0("Fold%0", nchar(as.integer(size)), "d"), numbers)
}

provenance_plan <- function(provenance, call) {
  if (!is.null(provenance$labels)) {
    new_plan(revive_timeline(provenance$labels, provenance$margins, call), provenance$scheme, call)
  }
}
