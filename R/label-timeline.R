# All that the engine needs to know about the rows.
#
# labels   see `new_labels()`
# margins  see `new_margins()`
# lookup   tables that the engine builds from the two in one pass; never saved
# bars     the number of distinct prediction times
new_timeline <- function(labels, scan, margins = no_margins) {
  lookup <- list(
    openers = scan$openers,
    earlier = scan$earlier,
    numbers = NULL,
    on_edges = NULL,
    ends = scan$ends,
    limits = NULL,
    embargo_ends = NULL,
    memo = new.env(FALSE, emptyenv())
  )
  with_margin_lookup(list(labels = labels, margins = margins, lookup = lookup, bars = scan$bars))
}

# What is excluded around a test row, beyond its label.
#
# purge, embargo  extents
# follows_purge   whether the embargo starts where the purge ends
# cutoffs         NULL, unless labels that run into a later test row are cut instead of purged.
#                 Then it is an extent, whose `ends` are what `cutoff_times()` gives
new_margins <- function(
  purge = no_extent,
  embargo = no_extent,
  follows_purge = TRUE,
  cutoffs = NULL
) {
  list(purge = purge, embargo = embargo, follows_purge = follows_purge, cutoffs = cutoffs)
}

no_margins <- new_margins()

# Checks and sorts the labels of `n` rows. `starts` and `ends` come from `read_times()`, and
# `horizon` is a span. `is_kept` says that folds will hold the timeline after this call, so it needs
# its own copy of the times.
build_timeline <- function(n, starts = NULL, ends = NULL, horizon = NULL, call, is_kept = FALSE) {
  labels <- unsorted_labels(n, starts, ends, call)
  scan <- scan_labels(labels, call)
  if (!scan$is_sorted) {
    labels <- sort_labels(labels)
    scan <- scan_labels(labels, call)
  } else if (is_kept) {
    # data.table can reorder the user's columns in place.
    labels["start"] <- list(own_times(labels$start, labels$clock))
    labels$horizon["ends"] <- list(own_times(labels$horizon$ends, labels$clock))
  }
  if (length(scan$faults) > 0) {
    stop_bad_times(labels, scan$faults, call)
  }
  timeline <- new_timeline(labels, scan)
  if (is.null(horizon)) timeline else with_horizon(timeline, horizon, call)
}

# Builds the lookup tables again for labels and margins that are already sorted and checked.
revive_timeline <- function(labels, margins, call) {
  scan <- scan_labels(labels, call)
  if (!scan$is_sorted || length(scan$faults) > 0) {
    stop_damaged("their times were changed", call)
  }
  new_timeline(labels, scan, margins)
}

# Works out how far a span reaches on these times. A calendar span is added to each of the times
# that `origins()` gives, and `by_row` asks for that of any duration. A count steps through the
# series in `codes`, from each row's own bar, or with `from_reach` from the last bar that its label
# reaches.
span_extent <- function(span, timeline, arg, origins, codes, from_reach, call, by_row = FALSE) {
  if (is_counted(span)) {
    bars <- as.integer(min(span_bars(span, timeline), max_rows))
    ends <- if (is_count(span) && !is.null(codes)) {
      ends_labels <- arg == "horizon" || (arg != "embargo" && !has_label_end(timeline$labels))
      count_in_series(timeline, codes, bars, from_reach, call, ends_labels)
    }
    return(if (is.null(ends)) new_extent(span, bars) else counted_extent(span, ends))
  }
  type <- timeline$labels$type
  check_span_fits(span, timeline$labels, arg, call)
  if (is_calendar(span, type) || (by_row && span$amount > 0)) {
    new_extent(span, ends = shift_column(origins(), span, type, call, month_ends(timeline, span)))
  } else {
    new_extent(span, length = bare(span_length(span, type)))
  }
}

counted_extent <- function(span, ends) new_extent(span, ends = ends, is_counted = TRUE)

# Sets the `horizon`, if there is one, and the margins. `codes` is as for `span_extent()`.
with_spans <- function(timeline, horizon, margins, codes, call) {
  if (!is.null(horizon)) {
    timeline <- with_horizon(timeline, horizon, call, codes)
  }
  with_margins(timeline, margins, call, codes)
}

with_horizon <- function(timeline, span, call, codes = NULL) {
  labels <- timeline$labels
  is_daily <- labels$type$kind == "date"
  if (is_daily && span$kind == "time" && span$months + span$days + span$seconds / 86400 < 1) {
    stop_input(
      "{.arg horizon} is shorter than a day, but {.arg prediction_times} are dates.",
      i = 'Write {.code "1 day"}, or give date-times.',
      call = call
    )
  }
  origins <- function() labels$start
  labels$horizon <- span_extent(span, timeline, "horizon", origins, codes, FALSE, call)
  if (is.null(labels$horizon$ends)) {
    timeline$labels <- labels
    return(timeline)
  }
  scan <- scan_labels(labels, call)
  if (length(scan$faults) > 0) {
    stop_input("{.arg horizon} runs past the last time that these times can hold.", call = call)
  }
  new_timeline(labels, scan)
}

# Sets the purge and the embargo that a request gives. What it leaves out is none.
with_margins <- function(timeline, request, call, codes = NULL) {
  timeline$margins <- no_margins
  if (!is.null(request$purge)) {
    origins <- function() label_ends(timeline)
    purge <- span_extent(request$purge, timeline, request$purge_arg, origins, codes, TRUE, call)
    timeline$margins$purge <- purge
  }
  with_embargo(timeline, request$embargo, request$follows_purge %||% TRUE, codes, call)
}

with_embargo <- function(timeline, span, follows_purge, codes, call) {
  timeline$margins <- new_margins(timeline$margins$purge, follows_purge = follows_purge)
  if (!is.null(span)) {
    # A later label's purge can end earlier if it goes row by row, so the embargo must then too.
    by_row <- !is.null(timeline$margins$purge$ends)
    origins <- function() embargo_origins(timeline)
    timeline$margins$embargo <-
      span_extent(span, timeline, "embargo", origins, codes, follows_purge, call, by_row)
  }
  with_margin_lookup(timeline)
}

# Margins that are given row by row need lookup tables of their own.
with_margin_lookup <- function(timeline) {
  margins <- timeline$margins
  is_by_row <- !is.null(margins$purge$ends) || !is.null(margins$embargo$ends)
  if (!is_by_row && is.null(timeline$lookup$limits)) {
    return(timeline)
  }
  timeline$lookup[c("limits", "embargo_ends")] <- if (is_by_row) {
    margin_maxima(timeline)
  } else {
    list(NULL)
  }
  timeline
}

# Warns if the purge or the embargo is a share so small that it comes to no bars.
check_shares <- function(timeline, request, call) {
  check <- function(span, arg) {
    if (is.null(span) || span$kind != "share" || span_bars(span, timeline) > 0) {
      return(invisible())
    }
    if (arg == "gap") {
      window_bars(span, timeline, arg, call)
    }
    warn_purgefold(comes_to_none, i = "Give a whole number of bars to remove some.")
  }
  check(request$purge, request$purge_arg)
  check(request$embargo, "embargo")
}

# Without a label end or a purge, no two rows can be said to overlap or not.
can_judge <- function(timeline) {
  has_label_end(timeline$labels) || is_positive(timeline$margins$purge)
}

has_embargo <- function(timeline) is_positive(timeline$margins$embargo)

end_times <- function(timeline, places) {
  restore_times(label_ends(timeline, places), timeline$labels$type)
}

# The edge before each of `n_blocks` blocks, and then all rows. The first blocks are one bar longer.
block_edges <- function(timeline, n_blocks) {
  rows_in_bars(timeline, even_edges(timeline$bars, n_blocks))
}
