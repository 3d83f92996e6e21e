# A probe runs `make` on data that was altered on one side of a cut, and looks for what moved on the
# other side. Whatever moves there depends on the altered rows. The cut lies just after the bar
# `cut`. A probe "ahead" alters the rows known after it, and a probe "back" those known by then.

# Adds a probe to the state's, unless it was made before, and returns it. It is a list of:
#
# direction, kind, cut, and `own_cuts`, which has each series' last own bar before the cut
# edge     the altered bar nearest the cut
# time     its time on the axis' clock, or the time that events were moved to; also as `stored`. A
#          row that moved depends on that time, or on one further away.
# seen     what `furthest_moved()` gives for each made column, as the rows of a matrix
# value    for each column, the new value of the row in `seen`
# moved    for each outcome, all rows that moved
# lost, gained  the rows before the cut that went and came; see `changed_rows()`
# is_same  whether the whole result is as it was
probe_at <- function(state, direction, kind, cut, time = NULL) {
  name <- paste(direction, kind, cut, time)
  if (!is.null(state$probes[[name]])) {
    return(state$probes[[name]])
  }
  axis <- state$axis
  columns <- state$columns
  is_ahead <- direction == "ahead"
  edge <- c(NA, axis$known)[findInterval(cut, axis$known) + 1L + is_ahead]
  is_altered <- (seq_along(axis$clock) > cut) == is_ahead
  stored <- if (is.null(time)) axis$times[edge] else axis$times[[1]] + time
  result <- if (!is.na(edge)) {
    try_make(state, altered_frames(state, kind, is_altered, direction, stored), kind)
  }
  probe <- list(direction = direction, kind = kind, cut = cut, edge = edge)
  probe[c("time", "stored", "own_cuts")] <- list(
    time %||% axis$clock[edge],
    stored,
    own_bar(axis, cut)
  )
  moved <- vector("list", nrow(columns))
  if (!is.null(result)) {
    rows <- find_rows(state, result)
    bars <- if (is_ahead) c(1, cut) else c(cut + 1, max_rows)
    pairs <- paired_rows(rows, state$places$bar, bars[[1]], bars[[2]])
    # Random numbers can be compared only if as many were drawn as before.
    is_aligned <- kind %in% changing_kinds && identical(random_state(), state$random_state)
    compared <- which(is_aligned | !columns$is_random)
    moved[compared] <- lapply(compared, function(j) moved_in(state, j, result, pairs, direction))
    if (
      is_ahead && kind %in% c("remove", changing_kinds) && (is_aligned || !state$drops_at_random)
    ) {
      probe[c("lost", "gained")] <- changed_rows(state, result, rows, cut)
    }
    probe$is_same <- nrow(result) == nrow(state$made) &&
      kind == "remove" &&
      identical(plain_frame(result, names(result)), state$made)
  }
  probe$seen <- t(vapply(moved, furthest_moved, unseen, state, probe))
  probe$moved <- replace(moved, !is_ahead | !columns$is_outcome, list(NULL))
  probe$value <- Map(
    function(name, row) if (is_ahead && !is.na(row)) vctrs::vec_slice(result[[name]], rows[[row]]),
    columns$name,
    probe$seen[, "row"]
  )
  state$probes[[name]] <- probe
  probe
}

unseen <- c(bars = NA_real_, row = NA, time = NA, time_row = NA)

# How far from the cut the furthest of the `moved` rows is, in own `bars` and in `time`, and which
# rows those are. Distances are 0 if no row moved, and NA if none could be compared.
furthest_moved <- function(moved, state, probe) {
  if (length(moved) == 0) {
    return(replace(unseen, if (!is.null(moved)) c("bars", "time"), 0))
  }
  places <- state$places
  bars <- bars_from_cut(probe, places$own[moved], places$series[moved])
  rows <- moved[bars == max(bars)]
  # A row at the end of its series cannot show that the column reaches no further.
  row <- rows[[which.min(is.infinite(bars_to_next(state, rows, probe$direction)))]]
  furthest <- if (probe$direction == "ahead") which.min else which.max
  time_row <- moved[[furthest(places$bar[moved])]]
  time <- abs(state$axis$clock[[places$bar[[time_row]]]] - probe$time)
  c(bars = max(bars), row = row, time = time, time_row = time_row)
}

bars_from_cut <- function(probe, own, series) {
  edges <- probe$own_cuts
  if (probe$direction == "ahead") (edges + 1L)[series] - own else pmax.int(own - edges[series], 1L)
}

# The own bars from each of the made `rows` to the next one of its series, away from the cut. Inf if
# there is none.
bars_to_next <- function(state, rows, direction) {
  own <- state$places$own[rows]
  beyond <- made_near(state$axis, own, state$places$series[rows], -sign_of(direction))
  replace(abs(beyond - own), is.na(beyond), Inf)
}

sign_of <- function(direction) if (direction == "ahead") 1L else -1L

# The baseline's rows before the cut that `result` has `lost`, and its own that were `gained`. Rows
# that `make` adds to fill holes come and go with the rows around them, so they do not count.
changed_rows <- function(state, result, rows, cut) {
  axis <- state$axis
  places <- state$places
  absent <- if (anyNA(rows)) which(is.na(rows))
  lost <- absent[places$bar[absent] <= cut & !places$is_added[absent]]
  gained <- NULL
  if (nrow(result) > length(rows) - length(absent)) {
    keys <- vctrs::vec_slice(plain_frame(result, state$keys), !seq_len(nrow(result)) %in% rows)
    times <- tryCatch(times_in(state$naming, keys), purgefold_error = function(error) NULL)
    time <- time_since(axis$times[[1]], as.double(bare(times$values)), axis$type)
    is_before <- which(time <= axis$clock[[cut]])
    keys <- vctrs::vec_slice(keys, is_before)
    series <- if (axis$is_counted && nrow(keys) > 0) series_in(state$naming, keys) else 1L
    series <- pmin(series, length(axis$first))
    bar <- pmax(findInterval(time[is_before], axis$clock), 1L)
    own <- own_bar(axis, bar, series)
    gained <- vctrs::data_frame(bar = bar, series = series, own = own, keys = keys)
  }
  list(lost = lost, gained = gained)
}

probes_in <- function(state, direction) {
  Filter(function(probe) probe$direction == direction, state$probes)
}

# For each made column and each probe in one direction, a field of what was seen.
seen_in <- function(state, direction, field = "bars") {
  seen <- lapply(probes_in(state, direction), function(probe) probe$seen[, field])
  matrix(as.double(unlist(seen)), nrow(state$columns), length(seen))
}

has_moved <- function(state, direction) rowSums(seen_in(state, direction) > 0, na.rm = TRUE) > 0

# The same few cuts for any code, as shares of the longest series. Cuts near an end leave room for
# long windows, and a second cut confirms their length. Each is put next to a made row.
opening_probes <- function(state) {
  axis <- state$axis
  longest <- which.max(axis$last - axis$first)
  bars <- axis$own_bars[axis$first[[longest]]:axis$last[[longest]]]
  probe <- function(direction, kinds, share) {
    bar <- bars[[max(min(round(share * length(bars)), length(bars) - 1), 1)]]
    made <- findInterval(bar, axis$made)
    cut <- if (direction == "ahead") {
      axis$made[[max(made, 1)]]
    } else {
      axis$made[[min(made + axis$is_counted, length(axis$made))]] - 1L
    }
    cut <- max(min(cut, max(axis$known) - 1L), if (direction == "back") axis$known[[1]], 1L)
    lapply(kinds, function(kind) probe_at(state, direction, kind, cut))
  }
  has_events <- any(vapply(state$tables, `[[`, NA, "holds_events"))
  probe("ahead", "remove", 0.5)
  probe("ahead", c("high", "low", if (has_events) "move"), 0.88)
  probe("ahead", c("skip", if (has_events) "move"), 0.65)
  probe("back", c("high", "low", if (has_events) "move"), 0.12)
  probe("back", "remove", 0.05)
  probe("ahead", "remove", 0.95)
  probe("back", c("skip", if (has_events) "move"), 0.45)
  probe("ahead", "shuffle", 0.3)
  # A backward fill leaks only in the first rows, as does a row for a series that has yet to begin.
  probe("ahead", c("low", if (!axis$is_counted) "remove"), 0)
  # Where rows are dropped at some series' ends, the others may show which series those are.
  if (
    length(unique(axis$own_bars[axis$last])) > 1 && length(axis$made_own) < length(axis$own_bars)
  ) {
    probe("ahead", "end", 0.4)
  }
  removals <- Filter(function(probe) probe$kind == "remove" && !is.na(probe$edge), state$probes)
  if (length(removals) > 1 && all(vapply(removals, function(probe) isTRUE(probe$is_same), NA))) {
    stop_input(
      "{.arg make} returns the same rows when it is given fewer, so it does not use its argument.",
      i = "It must start from the data that it is given, not from a copy outside it.",
      call = state$call
    )
  }
}

# The data that a probe was given, to end a sentence.
describe_probe <- function(axis, probe) {
  template <- switch(
    probe$kind,
    remove = "without the data after %s",
    skip = "without the bar that follows %s",
    move = "if the next event after %s comes sooner",
    end = "if some series end at %s",
    "with other values after %s"
  )
  sprintf(template, describe_bar(axis, probe$cut))
}
