# A probe runs the user's code on data altered on one side of a cut, and looks for what moved on
# the other side. Whatever moves there depends on the altered bars.

# `distance`, `row` and `value` have an element for each made column: how many own bars from the
# cut its furthest moved row is (0 for none, NA where it could not be compared), that row, and its
# new value. `lost` and `gained` are the places of the rows that went and came.
new_probe <- function(
  direction,
  kind,
  cut,
  distance,
  row = rep(NA_integer_, length(distance)),
  value = vector("list", length(distance)),
  lost = NULL,
  gained = NULL,
  failure = NULL
) {
  list(
    direction = direction,
    kind = kind,
    cut = cut,
    distance = distance,
    row = row,
    value = value,
    lost = lost,
    gained = gained,
    failure = failure
  )
}

probes_in <- function(subject, direction) {
  Filter(function(probe) probe$direction == direction, subject$probes)
}

# Adds a probe to the subject's, unless it was made before, and returns it.
probe_at <- function(subject, direction, kind, cut) {
  name <- paste(direction, kind, cut)
  if (is.null(subject$probes[[name]])) {
    result <- try_make(subject, altered_data(subject, direction, kind, cut))
    subject$probes[[name]] <- if (inherits(result, "error")) {
      new_probe(direction, kind, cut, rep(NA_integer_, nrow(subject$columns)), failure = result)
    } else {
      read_probe(subject, result, direction, kind, cut)
    }
  }
  subject$probes[[name]]
}

# The result, or the error that `make` raised.
try_make <- function(subject, data) {
  force(data)
  tryCatch(
    {
      result <- run_make(subject, data)
      if (!all(subject$keys %in% names(result))) {
        rlang::abort("It returned no time or series column.", call = NULL)
      }
      result
    },
    error = identity
  )
}

read_probe <- function(subject, result, direction, kind, cut) {
  places <- subject$places
  is_changing <- kind %in% changing_kinds
  judged <- which(!is_altered(places, direction, cut))
  given <- if (!is_changing) !is_removed(places, subject$axis, direction, kind, cut)
  if (kind == "remove") {
    check_argument_used(subject, result, given)
  }
  found <- find_rows(subject, result, given)
  rows <- found$made[judged]
  lost <- judged[is.na(rows)]
  if (length(lost) > 0) {
    judged <- judged[!is.na(rows)]
    rows <- rows[!is.na(rows)]
  }
  edges <- own_bar(subject$axis, cut)
  distance_of <- function(places, rows) {
    ahead <- edges[places$series[rows]] - places$own[rows]
    if (direction == "ahead") ahead + 1L else pmax.int(-ahead, 1L)
  }
  placed <- function(places, rows) {
    vctrs::data_frame(
      bar = places$bar[rows],
      series = places$series[rows],
      distance = distance_of(places, rows)
    )
  }
  pairs <- new_row_pairs(judged, rows, distance_of(places, judged))
  tolerance <- if (direction == "ahead") ahead_tolerance else back_tolerance
  moved <- compare_columns(subject, result, pairs, tolerance)
  is_aligned <- is_changing && identical(random_state(), subject$random_state)
  moved[length(judged) == 0 | (subject$columns$is_random & !is_aligned)] <- NA
  at <- replace(moved, moved %in% 0, NA)
  tracks_rows <- direction == "ahead" && kind != "skip" && (is_aligned || !subject$drops_at_random)
  new_probe(
    direction,
    kind,
    cut,
    distance = ifelse(moved == 0, 0L, pairs$distance[at]),
    row = judged[at],
    value = Map(
      function(name, row) if (!is.na(row)) vctrs::vec_slice(result[[name]], row),
      subject$columns$name,
      rows[at]
    ),
    lost = if (tracks_rows) placed(places, lost[!is.na(subject$sources[lost])]),
    gained = if (tracks_rows) {
      placed(subject$dropped, which(found$dropped & subject$dropped$bar <= cut))
    }
  )
}

# Where each row of the baseline is in `result`, and whether each row that it dropped is there.
find_rows <- function(subject, result, given = NULL) {
  keys <- plain_frame(result, subject$keys)
  made <- subject$made[subject$keys]
  # Most code returns the rows that it was given in the same order, which needs no hashing.
  if (identical(keys, if (is.null(given)) made else vctrs::vec_slice(made, given))) {
    rows <- if (is.null(given)) seq_len(nrow(made)) else cumsum(given)
    return(list(made = rows, dropped = FALSE))
  }
  rows <- if (nrow(keys) > 0) vctrs::vec_match(keys, made) else integer()
  places <- rep(NA_integer_, nrow(made))
  places[rows[!is.na(rows)]] <- which(!is.na(rows))
  others <- vctrs::vec_slice(keys, is.na(rows))
  list(made = places, dropped = nrow(others) > 0 & vctrs::vec_in(subject$dropped$keys, others))
}

check_argument_used <- function(subject, result, given) {
  is_unmoved <- nrow(result) == length(given) &&
    !all(given | is.na(subject$sources)) &&
    identical(plain_frame(result, names(result)), subject$made)
  if (is_unmoved) {
    stop_input(
      "{.arg make} returns the same rows when it is given fewer, so it does not use its argument.",
      i = "It must start from the data frame that it is given, not from one outside it.",
      call = subject$call
    )
  }
}

# The same few cuts for any code, as shares of the longest series. Fixed windows are measured here:
# cuts near an end leave room for long ones, and a second cut confirms them.
opening_probes <- function(subject) {
  axis <- subject$axis
  longest <- which.max(axis$last - axis$first)
  length <- axis$last[[longest]] - axis$first[[longest]] + 1
  probe_all <- function(direction, shares, kinds) {
    own <- axis$first[[longest]] - 1 + pmax(pmin(round(shares * length), length - 1), 1)
    for (cut in pmin(shared_bar(axis, own), axis$bars - 1L)) {
      for (kind in kinds) {
        probe_at(subject, direction, kind, cut)
      }
    }
  }
  probe_all("ahead", 0.5, c("remove", "skip", changing_kinds))
  probe_all("ahead", c(0.88, 0.95), c("remove", "high", "low"))
  probe_all("ahead", 0.2, "remove")
  probe_all("ahead", 1, "high")
  probe_all("back", 0.45, c("remove", "skip", "high", "low"))
  probe_all("back", c(0.05, 0.12), c("remove", "high", "low"))
  probe_all("back", 0, "high")
}

# What the probes in one direction show of each column. `probe` is the first to show `distance`.
# A fixed window shows the same distance from different rows; a statistic of the whole sample always
# reaches the same outermost row.
reach_of <- function(subject, direction) {
  probes <- probes_in(subject, direction)
  axis <- subject$axis
  ends <- if (direction == "ahead") axis$first else axis$last
  field <- function(name) do.call(cbind, lapply(probes, `[[`, name))
  distances <- field("distance")
  rows <- field("row")
  reach <- lapply(seq_len(nrow(subject$columns)), function(j) {
    distance <- max(distances[j, ], 0L, na.rm = TRUE)
    best <- which(distances[j, ] == distance & distance > 0)
    places <- vctrs::vec_slice(subject$places, rows[j, best])
    vctrs::data_frame(
      distance = distance,
      row = rows[j, best[1]],
      probe = names(probes)[best[1]],
      sightings = vctrs::vec_unique_count(places$own - ends[places$series])
    )
  })
  none <- vctrs::data_frame(distance = 0L, row = 0L, probe = "", sightings = 0L)[0, ]
  vctrs::vec_rbind(!!!reach, .ptype = none)
}

# Whether each column depends on the whole sample: a distance seen from one row alone is much of
# the stretch in which it has values. One that `may_fade` must have nearly all of it, since an
# exponential mean takes long to forget.
spans_sample <- function(subject, reach, may_fade = FALSE) {
  places <- subject$places
  longest <- max(subject$axis$last - subject$axis$first)
  spans <- function(name, distance, row, sightings, may_fade) {
    if (distance <= 1 || sightings > 1) {
      return(distance > max(0.85 * longest, 30))
    }
    is_own <- places$series == places$series[[row]]
    own <- places$own[is_own]
    present <- own[!is_missing(vctrs::vec_slice(subject$made[[name]], is_own))]
    warm_up <- if (length(present) > length(own) / 4) diff(range(own)) - diff(range(present)) else 0
    usable <- longest - warm_up
    distance > if (may_fade) 0.8 * usable else min(usable / 2, max(usable / 5, 30))
  }
  may_fade <- rep_len(may_fade, nrow(reach))
  as.logical(Map(spans, subject$columns$name, reach$distance, reach$row, reach$sightings, may_fade))
}

measure_back <- function(subject, ahead) {
  reach <- reach_of(subject, "back")
  ifelse(spans_sample(subject, reach, may_fade = is.finite(ahead)), Inf, reach$distance)
}

# A rare signal moves only when it fires, so the probes may have cut closer to it than it looks.
# This moves the cut away from such a `row` of column `j`, beyond the `known` distance. Returns
# whether the row depends on the outermost bar.
follow_row <- function(subject, j, direction, row, known, kinds, runs = 14) {
  axis <- subject$axis
  place <- vctrs::vec_slice(subject$places, row)
  is_ahead <- direction == "ahead"
  last_run <- min(subject$runs + runs, most_runs)
  reaches <- function(distance) {
    cut <- shared_bar(axis, place$own + if (is_ahead) distance else -distance) - is_ahead
    for (kind in kinds) {
      seen <- if (subject$runs < last_run) probe_at(subject, direction, kind, cut)$distance[[j]]
      if (isTRUE(seen >= distance)) {
        # What undoes a signal from one bar back does so from any, which halves the runs.
        if (!is_ahead) {
          kinds <<- kind
        }
        return(TRUE)
      }
    }
    FALSE
  }
  near <- known + 1L
  far <- abs((if (is_ahead) axis$last else axis$first)[[place$series]] - place$own)
  if (near > far || !reaches(near)) {
    return(FALSE)
  }
  if (reaches(far)) {
    return(far > 2 * near)
  }
  while (far - near > 1 && subject$runs < last_run) {
    middle <- min(2L * near, (near + far) %/% 2L)
    if (reaches(middle)) near <- middle else far <- middle
  }
  FALSE
}

# The first sign that a row's presence depends on later bars: its `bar`, `series` and `distance`,
# whether it `is_lost`, and the probe. Rows dropped for want of a label are no such sign.
selection_leak <- function(subject) {
  tail <- dropped_tail(subject)
  for (probe in probes_in(subject, "ahead")) {
    lost <- probe$lost
    gained <- probe$gained
    if (is.null(lost)) {
      next
    }
    # A filter on the label loses these rows too, but so does a label made missing by odd values.
    if (probe$kind != "shuffle" || !tail$has_holes) {
      elapsed <- tail$clock[[probe$cut]] - tail$clock[lost$bar]
      lost <- vctrs::vec_slice(lost, lost$distance > tail$bars & elapsed >= tail$time)
    }
    # Keeping each period's last row keeps the last row of any data.
    if (probe$kind == "remove") {
      gained <- vctrs::vec_slice(gained, gained$distance > 1)
    }
    rows <- vctrs::vec_rbind(lost, gained)
    if (nrow(rows) > 0) {
      at <- which.max(rows$distance)
      return(c(vctrs::vec_slice(rows, at), list(is_lost = at <= nrow(lost), probe = probe)))
    }
  }
  NULL
}

# How much `make` drops from the end of a series, in bars and in time, and whether it drops rows
# between those that it keeps.
dropped_tail <- function(subject) {
  axis <- subject$axis
  clock <- suppressWarnings(as.double(axis$bar_times))
  places <- vctrs::vec_slice(subject$places, order(subject$places$own, method = "radix"))
  first <- last <- rep(NA_integer_, length(axis$last))
  last[places$series] <- places$own
  first[rev(places$series)] <- rev(places$own)
  short <- which(last < axis$last)
  counts <- (axis$last - last)[short]
  time_of <- function(own) clock[shared_bar(axis, pmax(own[short], 1L))]
  times <- time_of(axis$last) - time_of(last)
  # The same few bars over very unlike times are a count, as of visits.
  is_timed <- length(short) > 0 && (any(counts != counts[[1]]) || max(times) <= 5 * min(times))
  dropped <- subject$dropped
  is_hole <- dropped$own > first[dropped$series] & dropped$own < last[dropped$series]
  list(
    bars = max(0L, counts),
    time = if (isTRUE(is_timed)) stats::median(times) else 0,
    clock = clock,
    has_holes = any(is_hole, na.rm = TRUE)
  )
}
