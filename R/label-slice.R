# Part of a timeline, in which every row keeps the label, purge and embargo that it has in the
# whole. Counting bars again would give other ones.

# The same timeline, with each count of bars turned into a time for each row.
resolve_by_row <- function(timeline, call) {
  # Each of a thousand folds may ask this of one timeline, so the last answer is kept.
  memo <- timeline$lookup$memo
  key <- timeline[c("labels", "margins")]
  if (!identical(memo$key, key, single.NA = FALSE)) {
    memo$resolved <- resolve_counts(timeline, call)
    memo$key <- key
  }
  memo$resolved
}

resolve_counts <- function(timeline, call) {
  resolve <- function(extent, on, from_reach) {
    if (extent$bars == 0) {
      return(extent)
    }
    ends <- count_in_series(on, NULL, extent$bars, from_reach, call)
    counted_extent(new_span("bars", as.double(extent$bars)), ends)
  }
  labels <- timeline$labels
  margins <- timeline$margins
  if (
    labels$horizon$bars + margins$purge$bars + margins$embargo$bars == 0 &&
      !margins$purge$is_counted
  ) {
    return(timeline)
  }
  labels$horizon <- resolve(labels$horizon, timeline, FALSE)
  purge <- resolve(margins$purge, with_margins(timeline, new_request(), call), TRUE)
  embargo <- resolve(margins$embargo, timeline, margins$follows_purge)
  if (embargo$length != 0 && purge$is_counted) {
    ends <- shift_column(embargo_origins(timeline), embargo$span, labels$type, call)
    embargo <- new_extent(embargo$span, ends = ends)
  }
  revive_timeline(labels, new_margins(purge, embargo, margins$follows_purge, margins$cutoffs), call)
}

# The timeline of the user's `rows`, in that order, from one that is resolved by row.
slice_timeline <- function(timeline, rows, call) {
  labels <- timeline$labels
  margins <- timeline$margins
  places <- places_of(labels, rows)
  type <- if (is.null(labels$start)) number_type else labels$type
  start <- stored_starts(labels, places)
  order <- NULL
  if (is.unsorted(places)) {
    sorted <- sort_labels(new_labels(length(rows), type, start))
    start <- sorted$start
    order <- if (is.unsorted(sorted$order)) sorted$order
    places <- places[sorted$order]
  }
  revive_timeline(
    new_labels(length(rows), type, start, slice_extent(labels$horizon, places), order),
    new_margins(
      slice_extent(margins$purge, places),
      slice_extent(margins$embargo, places),
      margins$follows_purge,
      slice_extent(margins$cutoffs, places)
    ),
    call
  )
}

slice_extent <- function(extent, places) {
  if (!is.null(extent$ends)) {
    extent$ends <- gather_times(extent$ends, places)
  }
  extent
}
