# The engine's answers about a timeline. Only the engine-*.R files call it. Places, bars and folds
# count from 1. An edge is a count of the rows before some place.

# One pass over the labels: `is_sorted`, the places of `faults`, `bars`, and tables for a lookup.
scan_labels <- function(labels, call = NULL) with_engine(cpp_scan(labels), call)

margin_maxima <- function(timeline) with_engine(cpp_margin_maxima(timeline))

are_valid_times <- function(labels, times) with_engine(cpp_are_valid_times(labels, times))

# The stored values of a time column at `rows`, without its attributes.
gather_times <- function(column, rows) with_engine(cpp_copy_times(column, as.integer(rows), FALSE))

# A copy of a time column at `rows`, or of all of it, as integers where they fit the `clock`.
own_times <- function(column, clock, rows = NULL) {
  if (!is.null(column)) with_engine(cpp_copy_times(column, rows, clock != "ticks"))
}

# The places in time order of the user's rows.
places_of <- function(labels, rows) {
  if (is.null(labels$order)) rows else with_engine(cpp_places_of(labels, rows))
}

# Stored times for each of `places`, or for all.
label_ends <- function(timeline, places = NULL) {
  with_engine(cpp_label_times(timeline, places, FALSE))
}

embargo_origins <- function(timeline) with_engine(cpp_label_times(timeline, NULL, TRUE))

# For each of the user's rows, its `own` bar and its `reach`.
label_bars <- function(timeline, call) with_engine(cpp_label_bars(timeline), call)

bar_of <- function(timeline, places) with_engine(cpp_bar_of(timeline, places))

# The edge after the first `counts` bars.
rows_in_bars <- function(timeline, counts) {
  report_edges(timeline, with_engine(cpp_rows_in_bars(timeline, counts)))
}

# The edge before each stored time, or with `or_at` after it.
rows_before <- function(timeline, times, or_at = FALSE) {
  report_edges(timeline, with_engine(cpp_rows_before(timeline, times, or_at)))
}

# A lazy table's timeline holds only some rows, and must fetch more wherever a scheme puts an edge.
# So it is told of every edge that is looked up.
report_edges <- function(timeline, edges) {
  if (!is.null(timeline$lookup$on_edges)) {
    timeline$lookup$on_edges(edges)
  }
  edges
}

# Windows of `length` start at `origin + i * step`, for every whole `i` from `first` on. This gives
# the last `most` of the `i` whose windows may hold a row, ascending.
occupied_steps <- function(timeline, origin, step, length, first, most) {
  rev(with_engine(cpp_occupied_steps(timeline, origin, step, length, first, most)))
}

# For each place, the stored time `bars` bars of its own series after its own bar, or after its
# reach. `codes` has each place's series, or is NULL for one. A count past a series' last row is
# open if it `ends_labels`. The result is NULL if there are codes and every series has every bar.
count_in_series <- function(timeline, codes, bars, from_reach, call, ends_labels = FALSE) {
  n_series <- attr(codes, "n") %||% 1L
  with_engine(cpp_count_in_series(timeline, codes, n_series, bars, from_reach, ends_labels), call)
}

# Whether some series lacks a bar between its own first and last. `runs` is what `value_runs()`
# gives for the rows' series.
has_halts <- function(timeline, runs) {
  with_engine(cpp_has_halts(timeline, runs$ids, runs$sizes, attr(runs$ids, "n")))
}

# A checksum for each `size` values of an atomic vector, or for the chunks from `first` to `last`.
checksums <- function(x, size, first = 1, last = ceiling(length(x) / size)) {
  with_engine(cpp_checksums(x, size, first, last))
}

# Sorts labels by counting them, which is quick when many rows share each time. Gives their `order`
# and the sorted `start`, or NULL if they have many distinct times.
count_into_order <- function(labels) with_engine(cpp_count_into_order(labels))

# Adds to each time the offset of the step that it falls in, on a grid of `width` that starts at
# `from`. Times whose step has no offset go to `add_exactly()`.
add_on_grid <- function(times, from, width, offsets, add_exactly) {
  with_engine(cpp_add_on_grid(times, from, width, offsets, add_exactly))
}

# One string in two encodings makes two runs, which does no harm where the runs are then hashed.
text_run_sizes <- function(text) cpp_text_run_sizes(text)
