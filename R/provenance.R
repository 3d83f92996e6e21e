# What folds remember: labels, the scheme that made them, groups and ids. It is an environment so
# that all folds share one copy, in memory and on disk. It holds plain data only.

recipe_format <- 1L

new_recipe <- function(fields, is_rsample = FALSE) {
  # Reading a reference to our namespace loads the package, so a worker has the splits' methods.
  parent <- if (is_rsample) topenv() else emptyenv()
  fields$format <- recipe_format
  recipe <- list2env(fields, parent = parent, hash = FALSE)
  lockEnvironment(recipe, bindings = TRUE)
  recipe
}

# A recipe as a list, checked as far as R reads it. The engine checks the rest.
open_recipe <- function(recipe, call) {
  if (is.null(recipe)) {
    return(NULL)
  }
  fields <- if (is.environment(recipe)) as.list(recipe)
  if (!is_number(fields[["format"]])) {
    stop_damaged("their record is unreadable", call)
  }
  if (fields$format > recipe_format) {
    stop_input(
      "These folds were saved by a later version of purgefold.",
      i = "Update the package to open them.",
      call = call
    )
  }
  if (!isTRUE(tryCatch(is_whole_recipe(fields), error = function(error) FALSE))) {
    stop_damaged("a part of their record is missing", call)
  }
  fields
}

is_whole_recipe <- function(fields) {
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
    is.null(labels$order) || cpp_first_invalid(list(labels$order), n) == 0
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

fold_ids <- function(recipe, numbers) {
  if (!is.null(recipe$ids)) {
    return(recipe$ids[numbers])
  }
  sprintf(paste0("Fold%0", nchar(as.integer(recipe$size)), "d"), numbers)
}

recipe_plan <- function(recipe, call) {
  list(timeline = revive_timeline(recipe$labels, call), scheme = recipe$scheme)
}
