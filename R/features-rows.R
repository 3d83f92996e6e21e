# Whether the future decides which rows `make` keeps, as a filter on survivors does.

# The sentence for the first sign of that, or NULL.
selection_leak <- function(state) {
  repeat {
    leak <- first_selected_row(state)
    if (is.null(leak)) {
      return(NULL)
    }
    # The row's label may be longer than any seen so far. If so, other values at this cut show it.
    runs <- state$runs
    if (leak$probe$kind == "remove" && any(state$columns$is_outcome)) {
      lapply(c("high", "low"), function(kind) probe_at(state, "ahead", kind, leak$probe$cut))
    }
    if (state$runs == runs) break
  }
  describe_selection(state, leak$row, leak$is_lost, describe_probe(state$axis, leak$probe))
}

describe_selection <- function(state, row, is_lost, cause) {
  fates <- if (is_lost) c("kept", "dropped") else c("dropped", "kept")
  place <- describe_row(state, row$keys, row$bar)
  sprintf("the row at %s is %s, but %s %s", place, fates[[1]], fates[[2]], cause)
}

# Rows near the end of the data are dropped for want of a label, which is no leak. So this looks for
# a row that came or went further from the cut, and from the end, than any label reaches.
first_selected_row <- function(state) {
  axis <- state$axis
  tail <- unlabelled_tail(state)
  has_holes <- length(dropped_inside(axis)) > 0
  is_early <- function(rows, cut, own_cuts) {
    known <- axis$known[max(findInterval(cut, axis$known), 1)]
    own_cuts[rows$series] - rows$own >= tail$bars &
      axis$clock[[known]] - axis$clock[rows$bar] >= tail$time
  }
  for (probe in Filter(function(x) length(x$lost) + NROW(x$gained) > 0, state$probes)) {
    lost <- vctrs::vec_slice(state$places[c("bar", "series", "own")], as.integer(probe$lost))
    lost$keys <- vctrs::vec_slice(state$made[state$keys], as.integer(probe$lost))
    rows <- vctrs::vec_rbind(lost, probe$gained)
    is_lost <- seq_len(nrow(rows)) <= nrow(lost)
    bars <- bars_from_cut(probe, rows$own, rows$series)
    # A filter on the label loses rows near the cut, but so does a label made missing by odd values.
    is_filtered <- probe$kind == "shuffle" && has_holes
    # Keeping each period's last row keeps the last row of any data.
    is_sign <- ifelse(
      is_lost,
      is_filtered |
        is_early(rows, probe$cut, probe$own_cuts) |
        has_yet_to_begin(state, rows, probe),
      probe$kind != "remove" | bars > 1
    )
    at <- which(is_sign & is_early(rows, length(axis$clock), axis$last))
    if (length(at) > 0) {
      at <- at[[which.max(bars[at])]]
      return(list(row = vctrs::vec_slice(rows, at), is_lost = is_lost[[at]], probe = probe))
    }
  }
}

# Whether each of the lost `rows` is of a series that has no known row yet, while rows of others at
# that time are kept. Snapshots of every customer who ever buys have such rows.
has_yet_to_begin <- function(state, rows, probe) {
  if (state$axis$is_counted || probe$kind != "remove") {
    return(FALSE)
  }
  begun <- lapply(timed_tables(state), function(table) {
    if (table$has_series) table$series[table$bar <= probe$cut]
  })
  !series_in(state$naming, rows$keys) %in% unlist(begun) &
    !all(vapply(begun, is.null, NA)) &
    rows$bar %in% replace(state$places$bar, probe$lost, NA)
}

# The `bars` and the `time` before the end of the data in which rows may lack a label.
unlabelled_tail <- function(state) {
  axis <- state$axis
  last <- made_near(axis, axis$last)
  short <- which(last < axis$last)
  counts <- (axis$last - last)[short]
  times <- axis$clock[axis$own_bars[axis$last[short]]] - axis$clock[axis$own_bars[last[short]]]
  # The same few bars over very unlike times are a count, as of visits.
  is_timed <- length(short) > 0 && (any(counts != counts[[1]]) || max(times) <= 5 * min(times))
  time <- if (is_timed) stats::median(times) else 0
  if (!axis$is_counted) {
    made <- axis$clock[axis$made]
    time <- max(axis$clock) - max(made) + max(diff(made), 0)
  }
  reaches <- lapply(which(state$columns$is_outcome), function(j) reach_of(state, "ahead", j))
  bars <- vapply(reaches, function(reach) if (reach$is_unbounded) 0 else reach$bars, 1)
  list(bars = max(0, counts, bars), time = time)
}

# The first own bar of each stretch that `make` drops between rows that it keeps.
dropped_inside <- function(axis) {
  own <- axis$made_own
  at <- which(diff(own) > 1)
  own[at][findInterval(own[at], axis$first) == findInterval(own[at + 1], axis$first)] + 1L
}
