# How far each column reaches, ahead or back. A probe only shows that it reaches at least so far, so
# more probes look for where it stops.

# What the probes so far show of column `j`:
#
# bars, time    the furthest that it was seen to reach
# row, kinds    the row that showed those bars, and the kinds of probe that moved it
# to_next       the bars from that row to the next further one, or Inf at the end of its series
# is_window     whether several rows, none at the end of its series, stop at those bars
# is_timed      the same, for that time
# beyond        for a window, the fewest bars that it is known not to reach
# is_unbounded  whether it reaches through the whole sample
reach_of <- function(state, direction, j) {
  axis <- state$axis
  is_ahead <- direction == "ahead"
  probes <- Filter(function(probe) isTRUE(probe$seen[j, "bars"] > 0), probes_in(state, direction))
  if (length(probes) == 0) {
    return(list(bars = 0, time = 0, is_window = FALSE, is_timed = FALSE, is_unbounded = FALSE))
  }
  seen <- as.data.frame(t(vapply(probes, function(probe) probe$seen[j, ], unseen)))
  kinds <- vapply(probes, `[[`, "", "kind")
  places <- vctrs::vec_slice(state$places, seen$row)
  best <- which.max(seen$bars)
  bars <- seen$bars[[best]]
  time <- max(seen$time)

  # A probe agrees with the longest distance if it has no row in between that failed to move.
  beyond <- seen$bars + bars_to_next(state, seen$row, direction)
  agrees <- is.finite(beyond) & beyond > bars
  is_window <- length(unique(places$own[agrees] - axis$first[places$series[agrees]])) > 1
  edges <- vapply(probes, `[[`, 1L, "edge")
  is_timed <- agree_in_time(state, direction, seen, edges)

  # The whole sample is reached by a cut near one end, from a row at the other.
  series <- places$series[[best]]
  all <- if (axis$is_counted) {
    axis$own_bars[axis$first[[series]]:axis$last[[series]]]
  } else {
    axis$known
  }
  altered <- vapply(edges, function(edge) sum(if (is_ahead) all >= edge else all <= edge), 1)
  is_outer <- altered <= max(0.15 * length(all), 1) & (bars > 1 | !axis$is_counted)
  share <- if (axis$is_counted) bars / max(axis$last - axis$first) else time / max(axis$clock)
  # A cap by a quantile moves only rows here and there, and so needs less of the sample to count. An
  # exponential mean takes long to forget, and so needs more.
  is_far <- (is.infinite(beyond[[best]]) && is_outer[[best]]) ||
    (axis$is_counted && any(is_outer) && share > if (is_ahead) 0.2 else 0.7)
  list(
    bars = bars,
    time = time,
    row = seen$row[[best]],
    kinds = unique(kinds[order(-seen$bars)]),
    to_next = beyond[[best]] - bars,
    is_window = is_window,
    is_timed = is_timed,
    beyond = if (is_window) min(beyond[agrees]) else Inf,
    is_unbounded = (share > 0.85 && bars > 30) || (is_far && !is_window && !is_timed)
  )
}

# Whether the probes that were `seen` to move a column show one length of time. Events are uneven,
# so their times need only nearly agree, but at rows and at `edges` that are well apart.
agree_in_time <- function(state, direction, seen, edges) {
  clock <- state$axis$clock
  made <- state$axis$made
  time <- max(seen$time)
  bars <- state$places$bar[seen$time_row]
  to_next <- abs(c(NA, clock[made])[match(bars, made) + 1L - sign_of(direction)] - clock[bars])
  is_inner <- is.finite(bars_to_next(state, seen$time_row, direction))
  close <- which(is_inner & seen$time + to_next > 0.9 * time)
  are_apart <- function(bars) diff(range(clock[bars[close]])) > time / 4
  length(close) > 0 && time < max(clock) / 2 && are_apart(bars) && are_apart(edges)
}

# Probes until column `j` is measured. Returns "all" for one that reaches through the whole sample,
# "time" for one whose window is a length of time, and otherwise "bars". With `is_longest`, the
# column may set the horizon or the embargo, so the longest time that it can take is found too.
measure_reach <- function(state, direction, j, is_longest) {
  reach <- reach_of(state, direction, j)
  x <- state$made[[state$columns$name[[j]]]]
  is_outcome <- state$columns$is_outcome[[j]]
  rare <- if (!reach$is_window && !is_outcome && !has_moved(state, "ahead")[[j]]) rare_row(state, x)
  # One change of values may leave a sign or a class as it was, but not both.
  has_few_values <- !is.null(rare) || vctrs::vec_unique_count(some_values(x)) <= 20
  kinds <- reach$kinds[1] %||% "high"
  if (!is.null(rare) || (has_few_values && kinds %in% changing_kinds)) {
    kinds <- union(intersect(kinds, changing_kinds), c("high", "low"))
  }
  is_unsure <- if (reach$is_window) {
    reach$beyond > reach$bars + 1 || (has_few_values && is_outcome)
  } else {
    !is.null(rare) || (reach$bars > 0 && (direction == "ahead" || is_longest && !reach$is_timed))
  }
  if (state$axis$is_counted && is_unsure && !reach$is_unbounded) {
    if (follow_bars(state, direction, j, rare %||% reach$row, kinds)) {
      return("all")
    }
    reach <- reach_of(state, direction, j)
  }
  if (reach$is_unbounded || reach$bars == 0) {
    return(if (reach$is_unbounded) "all" else "bars")
  }
  measure_time(state, direction, j, kinds, is_longest)
}

# The second half of `measure_reach()`, for a column whose bars are known.
measure_time <- function(state, direction, j, kinds, is_longest) {
  axis <- state$axis
  reach <- reach_of(state, direction, j)
  is_steady <- is_longest && (reach$is_window || reach$is_timed)
  is_count <- axis$is_counted && (!is_steady || holds_count(state, direction, j, kinds))
  kinds <- if ("move" %in% reach$kinds) "move" else kinds
  if (!is_count && (is_longest || is.infinite(reach$to_next))) {
    bars <- if (reach$is_timed) axis$made else state$places$bar[[reach$row]]
    if (follow_time(state, direction, j, kinds, bars) && !reach$is_timed) {
      return("all")
    }
  }
  if (is_longest && !has_input_bars(axis)) {
    follow_time(state, direction, j, kinds, slowest_bar(state, direction, j))
  }
  if (is_count) "bars" else "time"
}

# A window may count the result's own rows, such as months. Then it is longest from the made bar
# after which that many take the most time.
slowest_bar <- function(state, direction, j) {
  made <- state$axis$made
  times <- state$axis$clock[made]
  time <- reach_of(state, direction, j)$time
  steps <- min(max(findInterval(times + time, times) - seq_along(times), 1), length(made) - 1)
  first <- if (steps > 0) which.max(diff(times, steps)) else 1
  made[[first + if (direction == "back") steps else 0]]
}

# A signal that seldom fires shows its whole window only from a row where it does. This is the one
# with the most bars before it.
rare_row <- function(state, x) {
  rows <- unlist(rare_rows(x, with_missing = FALSE)[1])
  places <- state$places
  if (length(rows) > 0) rows[[which.max(places$own[rows] - state$axis$first[places$series[rows]])]]
}

# Whether a probe of any of the `kinds`, which alters `bar` and all beyond it, shows a reach of
# `distance` in that `field`.
shows_reach <- function(state, direction, j, kinds, bar, field, distance) {
  cut <- bar - (direction == "ahead")
  shows <- function(kind) isTRUE(probe_at(state, direction, kind, cut)$seen[j, field] >= distance)
  !is.null(Find(shows, kinds))
}

# Searches for the greatest whole distance that `reaches()`, given one that is `near` enough and one
# that is `beyond` it, which may be Inf. Returns whether it reaches nearly as `far` as the data.
bisect_reach <- function(near, beyond, far, reaches) {
  if (is.infinite(beyond) || beyond == near + 1) {
    near <- near + 1
    if (near > far || !reaches(near)) {
      return(FALSE)
    }
    beyond <- max(ceiling(0.9 * far), near)
    if (reaches(beyond)) {
      return(beyond > 2 * near || reaches(far))
    }
  }
  while (beyond - near > 1) {
    middle <- min(2 * near, (near + beyond) %/% 2)
    if (reaches(middle)) near <- middle else beyond <- middle
  }
  FALSE
}

# Moves the cut away from one `row`, bar by bar of its series.
follow_bars <- function(state, direction, j, row, kinds) {
  axis <- state$axis
  reach <- reach_of(state, direction, j)
  place <- vctrs::vec_slice(state$places, row)
  sign <- sign_of(direction)
  far <- abs((if (sign > 0) axis$last else axis$first)[[place$series]] - place$own)
  reaches <- function(bars) {
    bars <= far &&
      shows_reach(
        state,
        direction,
        j,
        kinds,
        axis$own_bars[[place$own + sign * bars]],
        "bars",
        bars
      )
  }
  bisect_reach(reach$bars, reach$beyond %||% Inf, far, reaches) && far > 2 * (reach$bars + 1)
}

# Whether the column's window is a count of bars. It is, if it holds where that many bars take the
# longest, as over a holiday. That probe also measures the longest time.
holds_count <- function(state, direction, j, kinds) {
  axis <- state$axis
  reach <- reach_of(state, direction, j)
  is_regular <- length(axis$own_bars) == length(axis$first) * length(axis$clock) &&
    diff(range(diff(axis$clock))) == 0
  if (is_regular) {
    return(TRUE)
  }
  steps <- as.integer(reach$bars) * sign_of(direction)
  own <- axis$made_own
  ends <- own + steps
  ends[findInterval(ends, c(axis$first, max(axis$last) + 1)) != findInterval(own, axis$first)] <- NA
  times <- abs(axis$clock[axis$own_bars[ends]] - axis$clock[axis$own_bars[own]])
  longest <- which.max(times)
  max(times[longest], 0) <= reach$time ||
    shows_reach(
      state,
      direction,
      j,
      kinds,
      axis$own_bars[[ends[[longest]]]],
      "time",
      times[[longest]]
    )
}

# Looks for the window's length in whole units of time, from the made rows at `bars`. Events are
# moved to just that far from one. Other rows stay, so the cut goes where one of them is that far.
follow_time <- function(state, direction, j, kinds, bars) {
  axis <- state$axis
  reach <- reach_of(state, direction, j)
  unit <- round_unit(reach$time, axis)
  sign <- sign_of(direction)
  known <- if (sign > 0) axis$known else rev(axis$known)
  from <- sign * axis$clock[bars]
  to <- sign * axis$clock[known]
  reaches <- function(units) {
    least <- (units - 1) * unit + if (unit == 1 && is_whole(axis$clock)) 1 else unit / 10
    if (identical(kinds, "move")) {
      time <- sign * (from[[ceiling(length(from) / 2)]] + least)
      cut <- findInterval(time, axis$clock, left.open = sign > 0)
      seen <- probe_at(state, direction, "move", cut, time)$seen[j, "time"]
      return(isTRUE(seen > (units - 0.95) * unit))
    }
    at <- findInterval(from + least, to, left.open = TRUE) + 1L
    best <- which.min(to[at] - from)
    time <- (to[at] - from)[best] * (1 - 1e-9)
    length(best) > 0 && shows_reach(state, direction, j, kinds, known[[at[[best]]]], "time", time)
  }
  near <- ceiling(reach$time / unit - 1e-6)
  far <- floor((max(to) - min(from)) / unit)
  # A probe may have had no made row between that time and the window's true end.
  beyond <- near + ceiling(max(diff(axis$clock[axis$made]), 0) / unit)
  if (length(bars) == 1 || beyond == near + 1 || reaches(beyond)) {
    beyond <- Inf
  }
  bisect_reach(near, beyond, far, reaches)
}

# The unit to which a `time` is rounded up: the largest usual one of which it has ten.
round_unit <- function(time, axis) {
  if (axis$type$kind %in% c("datetime", "nanotime", "difftime") && time >= 10) {
    Find(function(unit) time >= 10 * unit, c(86400, 3600, 60, 1))
  } else if (is_whole(axis$clock)) {
    1
  } else {
    10^(floor(log10(time)) - 1)
  }
}

# A label's end among the outcomes says which label is the longest, so that one is probed.
probe_longest_label <- function(state) {
  axis <- state$axis
  outcomes <- state$made[state$columns$name[state$columns$is_outcome]]
  for (ends in time_columns(outcomes)) {
    if (ends$type$kind == axis$type$kind) {
      ends <- time_since(axis$times[[1]], bare(ends$values), axis$type)
      end <- ends[which.max(replace(ends, !is.finite(ends), NA) - axis$clock[state$places$bar])]
      last <- c(NA, axis$known)[findInterval(end, axis$clock[axis$known]) + 1L]
      if (isTRUE(last > 1)) probe_at(state, "ahead", "high", last - 1L)
    }
  }
}

# The `bars` and the `time` to report for a column whose reach is of this `kind`.
reported_reach <- function(state, direction, j, kind) {
  axis <- state$axis
  reach <- reach_of(state, direction, j)
  if (reach$is_unbounded || kind %in% "all" || reach$bars == 0) {
    return(rep(if (reach$bars == 0) 0 else Inf, 2))
  }
  unit <- round_unit(reach$time, axis)
  # A day with a clock change is longer.
  slack <- if (unit == 86400 && is_calendar(time_span("", days = 1), axis$type)) 3600 else 0
  time <- unit * ceiling((reach$time + slack) / unit - 1e-6)
  if (kind %in% "time" && axis$is_counted) {
    # The most bars that so much time holds, so that the count is enough too.
    ends <- findInterval(axis$clock + time, axis$clock)[axis$own_bars]
    within <- findInterval(axis$own_codes - axis$own_bars + ends, axis$own_codes)
    reach$bars <- max(reach$bars, within - seq_along(within))
  }
  c(reach$bars, time)
}
