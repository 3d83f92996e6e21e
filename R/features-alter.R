# The ways to alter the rows that became known on one side of a cut. Each sees what another misses:
#
# remove     drops them. It shows any use of them, unless `make` then drops the rows that moved.
# skip       drops only each series' nearest bar. It shows a use of times, and few rows are lost.
# move       brings each series' nearest bar up to the cut. It shows a use of there being no event.
# end        drops those of every other series. It shows a use of which series go on.
# high, low  put values past each column's extremes, which moves maxima, medians and thresholds.
# shuffle    puts in the values of other rows, which no check in `make` can object to.
#
# The last three keep every row and every missing value, so random numbers fall as they did.

changing_kinds <- c("high", "low", "shuffle")

# The tables' frames, altered at the bars for which `is_altered`. "ahead" says that those come after
# the rows to be judged, and "back" that they come before. Rows are moved to the stored time `to`.
altered_frames <- function(state, kind, is_altered, direction, to = NULL) {
  lapply(state$tables, function(table) {
    rows <- which(is_altered[table[["bar"]]])
    if (length(rows) == 0 || (kind == "move" && !table$holds_events)) {
      return(copy_frame(table$frame))
    }
    if (kind %in% changing_kinds) {
      return(changed_frame(table, table$replacements, rows, kind, direction == "back"))
    }
    if (kind == "end") {
      rows <- rows[table$series[rows] %% 2 == 0]
    } else if (kind != "remove") {
      rows <- nearest_rows(table, is_altered, direction)
    }
    if (kind != "move") {
      return(vctrs::vec_slice(table$frame, replace(rep(TRUE, nrow(table$frame)), rows, FALSE)))
    }
    times <- table$frame[[table$time_columns]]
    to <- restore_times(to, table$times$type)
    times[rows] <- if (is.character(times)) format(to) else to
    copy_frame(table$frame, rlang::set_names(list(times), table$time_columns))
  })
}

nearest_rows <- function(table, is_altered, direction) {
  rows <- table$order[is_altered[table$bar][table$order]]
  sizes <- vctrs::vec_run_sizes(table$series[rows])
  nearest <- rows[cumsum(sizes) - if (direction == "ahead") sizes - 1L else 0L]
  rows[table$bar[rows] == rep.int(table$bar[nearest], sizes)]
}

# Whether a table holds events, which each series has at few of its times, in a column that other
# times can be written to.
holds_events <- function(table) {
  count <- function(x) sum(tabulate(x) > 0)
  times <- if (length(table$time_columns) == 1) table$frame[[table$time_columns]]
  is_writable <- if (is.character(times)) {
    table$times$type$kind == "date" && grepl("^....-..-..$", times[[1]])
  } else {
    !is.null(times) && identical(bare(times), bare(table$times$values))
  }
  is_writable &&
    clock_of(table$times$type) != "ticks" &&
    nrow(table$frame) < count(table$series) / 2 * count(table$bar)
}

# Where later rows are judged, values `are_scaled` to each series, since a running sum would keep
# the rounding error of a cheap series' leap to a dear one's prices.
changed_frame <- function(table, replacements, rows, kind, are_scaled = FALSE) {
  change <- function(x, replacement, rows) {
    if (replacement$has_missing) {
      rows <- rows[!is_missing(vctrs::vec_slice(x, rows))]
    }
    values <- replacement[[kind]]
    values <- vctrs::vec_slice(values, rep_len(seq_len(vctrs::vec_size(values)), length(rows)))
    if (are_scaled && !is.null(replacement$scales[[kind]])) {
      values <- values * replacement$scales[[kind]][table$series[rows]]
    }
    vctrs::vec_assign(x, rows, values)
  }
  columns <- .subset(table$frame, names(replacements))
  if (!is.list(rows)) {
    rows <- rep(list(rows), length(columns))
  }
  copy_frame(table$frame, Map(change, columns, replacements, rows))
}

# The columns of a table that do not say which row is which: code sorts, groups and joins by those,
# so a future row with another value would pose as a past one.
changeable_columns <- function(table, state) {
  frame <- table$frame
  is_joined <- function(name) {
    others <- compact(lapply(state$tables, function(other) .subset2(other$frame, name)))
    is_within <- function(other) mean(some_values(frame[[name]]) %in% other) > 0.5
    length(others) > 1 && is_discrete(frame[[name]]) && sum(vapply(others, is_within, NA)) > 1
  }
  keys <- intersect(c(table$time_columns, state$naming$series_columns), names(frame))
  held <- c(
    keys,
    state$keys,
    if (is.null(state$sources) && length(keys) > 0) distinct_keys(frame, keys, names(frame)),
    Filter(is_joined, names(frame)),
    if (inherits(frame, "data.table")) data.table::key(frame),
    if (inherits(frame, "grouped_df")) dplyr::group_vars(frame)
  )
  setdiff(names(frame), held)
}

# The columns whose values every probe changes. Other times are left, as are a series' fixed traits,
# counters and parts of the calendar, which code also sorts, groups and joins by.
free_columns <- function(table, state) {
  is_free <- function(name) {
    x <- table$frame[[name]]
    # Most columns show that they vary freely within their first rows.
    !holds_times(x) &&
      !(is_structural(x, table, utils::head(table$order, 2e4)) && is_structural(x, table))
  }
  if (!is.null(table$times)) Filter(is_free, changeable_columns(table, state))
}

is_structural <- function(x, table, rows = table$order) {
  if (!is.atomic(x) || !is.null(dim(x))) {
    return(FALSE)
  }
  x <- vctrs::vec_slice(x, rows)
  codes <- vctrs::vec_group_id(x)
  is_inside <- diff(table$series[rows]) == 0
  steps <- diff(codes)[is_inside]
  steps <- steps[steps != 0]
  count <- attr(codes, "n")
  if (length(steps) == 0) {
    return(any(is_inside))
  }
  if (count == 2) {
    bars <- split(table$bar[rows], codes)
    return(max(bars[[1]]) < min(bars[[2]]) || max(bars[[2]]) < min(bars[[1]]))
  }
  is_rising <- is_plain_number(x) && !anyNA(x) && all(diff(as.double(x))[is_inside] >= 0)
  is_rising || (is_discrete(x) && count <= length(x) / 2 && mean(steps == 1) >= 0.7)
}

# For each of a table's columns `names`, the values that each kind of change puts in it.
replacements_for <- function(table, names) {
  columns <- Filter(Negate(is_empty_column), .subset(table$frame, as.character(names)))
  lapply(columns, replacement_values, table)
}

# The values are recycled along the altered rows.
replacement_values <- function(x, table, size = 4099) {
  has_missing <- vctrs::vec_any_missing(x)
  present <- if (has_missing) vctrs::vec_slice(x, !is_missing(x)) else x
  drawn <- vctrs::vec_slice(present, sample.int(vctrs::vec_size(present), size, replace = TRUE))
  values <- list(
    high = drawn,
    low = vctrs::vec_slice(drawn, size:1),
    shuffle = drawn,
    blank = vctrs::vec_init(x),
    scales = NULL,
    has_missing = has_missing
  )
  if (!is.atomic(x) || !is.null(dim(x)) || is.complex(x) || is.raw(x)) {
    return(values)
  }
  distinct <- vctrs::vec_unique(if (vctrs::vec_unique_count(drawn) > 100) drawn else present)
  is_measure <- is_plain_number(x) &&
    sum(is.finite(distinct)) > 1 &&
    (length(distinct) > 20 || !is_whole(distinct))
  if (!is_measure) {
    distinct <- vctrs::vec_sort(vctrs::vec_unique(present))
    values$high <- vctrs::vec_slice(distinct, length(distinct))
    values$low <- vctrs::vec_slice(distinct, 1)
    return(values)
  }
  finite_range <- function(x) {
    limits <- as.double(c(min(x), max(x)))
    if (all(is.finite(limits))) limits else suppressWarnings(range(x, finite = TRUE))
  }
  limits <- finite_range(present)
  are_counts <- is_whole(distinct)
  values[c("high", "low")] <- lapply(beyond(limits, size), function(values) {
    values <- if (are_counts) round(values) else values
    if (is.integer(x)) as.integer(pmax(pmin(values, max_rows), -max_rows)) else values
  })
  if (limits[[1]] > 0 && !are_counts) {
    series <- structure(table$series, levels = paste(seq_len(max(table$series))), class = "factor")
    scales <- unname(vapply(split(x, series), function(x) finite_range(c(x, x[1])), limits)) /
      limits
    scales[!is.finite(scales)] <- 1
    values$scales <- list(high = scales[2, ], low = scales[1, ])
  }
  values
}

# Values above and below `limits` that keep a sign or a bound of one, which logs and shares need.
beyond <- function(limits, size) {
  ends <- limits + c(-1, 1) * diff(limits)
  if (all(abs(limits) <= 1)) {
    ends <- pmin(pmax(ends, -1), 1)
  }
  if (limits[[1]] >= 0) {
    ends[[1]] <- max(ends[[1]], 0)
  }
  draw <- function(side) limits[[side]] + stats::runif(size, 0.1, 0.6) * (ends - limits)[[side]]
  list(high = draw(2), low = draw(1))
}

# The tables with their times moved by whole cycles of the calendar, which keep weekdays and months.
shifted_frames <- function(state, sign) {
  cycle_days <- 146097L
  length <- max(state$axis$clock)
  shift <- function(x) {
    if (is_iso_text(x)) {
      text <- trimws(x)
      year <- suppressWarnings(as.integer(substr(text, 1, 4))) + 400L * sign
      return(ifelse(is.na(year), text, paste0(year, substring(text, 5))))
    }
    if (inherits(x, "POSIXt")) {
      return(as.POSIXct(x) + sign * 86400 * cycle_days)
    }
    values <- unclass(x)
    if (!is.numeric(values) || is.factor(x) || inherits(x, "integer64") || isS4(x)) {
      return(NULL)
    }
    is_in_days <- inherits(x, c("Date", "yearmonth", "yearquarter", "yearweek"))
    years <- year_unit(x) %||% (length %/% 400 + 1)
    `oldClass<-`(values + sign * if (is_in_days) cycle_days else 400L * years, oldClass(x))
  }
  is_dated <- function(x) holds_times(x) || !is.null(year_unit(x))
  lapply(state$tables, function(table) {
    frame <- table$frame
    others <- setdiff(names(frame), c(names(table$replacements), state$naming$series_columns))
    names <- union(table$time_columns, names(Filter(is_dated, .subset(frame, others))))
    copy_frame(frame, lapply(.subset(frame, as.character(names)), shift))
  })
}
