# The ways to alter the bars on one side of a cut. Each sees what another misses:
#
# remove     drops them. It shows any use of them, unless `make` then drops the rows that moved.
# skip       drops only each series' nearest bar. It shows a use of times, and few rows are lost.
# high, low  put values past each column's extremes, which moves maxima, medians and thresholds.
# shuffle    puts in the values of other rows, which no check in `make` can object to.
#
# The last three keep every row and every missing value, so random numbers fall as they did.

changing_kinds <- c("high", "low", "shuffle")

# The cut lies after the shared bar `cut`. "ahead" alters what follows it, "back" what precedes it.
is_altered <- function(places, direction, cut) {
  if (direction == "ahead") places$bar > cut else places$bar <= cut
}

is_removed <- function(places, axis, direction, kind, cut) {
  altered <- is_altered(places, direction, cut)
  if (kind == "remove") {
    return(altered)
  }
  altered & places$own == (own_bar(axis, cut) + (direction == "ahead"))[places$series]
}

altered_data <- function(subject, direction, kind, cut) {
  data <- subject$data
  places <- subject$axis$places
  if (!kind %in% changing_kinds) {
    kept <- which(!is_removed(places, subject$axis, direction, kind, cut))
    return(ready_frame(vctrs::vec_slice(data, kept)))
  }
  changed_data(subject, which(is_altered(places, direction, cut)), kind, direction == "back")
}

# Where later rows are judged, values are scaled to each series, since a running sum would keep the
# rounding error of a cheap series' leap to a dear one's prices.
changed_data <- function(subject, altered, kind, is_scaled, palettes = subject$palettes) {
  columns <- .subset(subject$data, names(palettes))
  series <- if (is_scaled) subject$axis$places$series
  changed <- Map(changed_column, columns, palettes, list(altered), kind, list(series))
  copy_frame(subject$data, changed)
}

changed_column <- function(x, palette, altered, kind, series = NULL) {
  rows <- if (palette$has_missing) altered[!is_missing(vctrs::vec_slice(x, altered))] else altered
  values <- palette[[kind]]
  values <- vctrs::vec_slice(values, rep_len(seq_len(vctrs::vec_size(values)), length(rows)))
  scales <- if (!is.null(series)) palette$scales[[kind]]
  if (!is.null(scales)) {
    values <- values * scales[series[rows]]
  }
  vctrs::vec_assign(x, rows, values)
}

# The columns whose values can change with no row claiming to belong to another time or series.
column_palettes <- function(subject) {
  is_free <- function(name) !is_structural(subject$data[[name]], subject$axis)
  palettes_of(subject, Filter(is_free, changeable_columns(subject)))
}

changeable_columns <- function(subject, with_times = FALSE) {
  data <- subject$data
  axis <- subject$axis
  held <- c(
    subject$keys,
    axis$time_columns,
    axis$series_columns,
    if (inherits(data, "data.table")) data.table::key(data),
    if (inherits(data, "grouped_df")) dplyr::group_vars(data)
  )
  Filter(function(name) with_times || !is_time_column(data[[name]]), setdiff(names(data), held))
}

palettes_of <- function(subject, names) {
  columns <- Filter(function(x) !all(is_missing(x)), .subset(subject$data, names))
  lapply(columns, new_palette, series = subject$axis$places$series)
}

# A series' fixed traits, counters and parts of the calendar. Code sorts, groups and joins
# by these, so a future row with another value would pose as a past one.
is_structural <- function(x, axis) {
  if (!is.atomic(x) || !is.null(dim(x))) {
    return(FALSE)
  }
  x <- vctrs::vec_slice(x, axis$order)
  codes <- vctrs::vec_group_id(x)
  is_inside <- diff(axis$places$series[axis$order]) == 0
  steps <- diff(codes)[is_inside]
  steps <- steps[steps != 0]
  count <- attr(codes, "n")
  if (length(steps) == 0) {
    return(any(is_inside))
  }
  if (count == 2) {
    bars <- split(axis$places$bar[axis$order], codes)
    return(max(bars[[1]]) < min(bars[[2]]) || max(bars[[2]]) < min(bars[[1]]))
  }
  is_rising <- is_plain_number(x) && !anyNA(x) && all(diff(as.double(x))[is_inside] >= 0)
  is_rising || (is_discrete(x) && count <= length(x) / 2 && mean(steps == 1) >= 0.7)
}

is_time_column <- function(x) {
  inherits(x, c(setdiff(time_classes, "difftime"), "clock_rcrd")) || is_dated_text(x)
}

is_dated_text <- function(x) {
  (is.character(x) || is.factor(x)) &&
    all(grepl("^ *[0-9]{4}[-/][0-9]{2}|^$", stats::na.omit(utils::head(x, 100)), useBytes = TRUE))
}

# Values to put in a column, which are recycled along the altered rows.
new_palette <- function(x, series, size = 4099) {
  present <- which(!is_missing(x))
  drawn <- vctrs::vec_slice(x, present[sample.int(length(present), size, replace = TRUE)])
  palette <- list(
    high = drawn,
    low = vctrs::vec_slice(drawn, size:1),
    shuffle = drawn,
    blank = vctrs::vec_init(x),
    scales = NULL,
    has_missing = length(present) < vctrs::vec_size(x)
  )
  if (!is.atomic(x) || !is.null(dim(x)) || is.complex(x) || is.raw(x)) {
    return(palette)
  }
  distinct <- vctrs::vec_unique(vctrs::vec_slice(x, present))
  is_measure <- is_plain_number(x) &&
    sum(is.finite(distinct)) > 1 &&
    (length(distinct) > 20 || !is_whole(distinct))
  if (!is_measure) {
    distinct <- vctrs::vec_sort(distinct)
    palette$high <- vctrs::vec_slice(distinct, length(distinct))
    palette$low <- vctrs::vec_slice(distinct, 1)
    return(palette)
  }
  limits <- as.double(range(distinct, finite = TRUE))
  is_counted <- is_whole(distinct)
  palette[c("high", "low")] <- lapply(beyond(limits, size), function(values) {
    values <- if (is_counted) round(values) else values
    if (is.integer(x)) as.integer(pmax(pmin(values, max_rows), -max_rows)) else values
  })
  if (limits[[1]] > 0 && !is_counted) {
    own_limits <- function(x) if (any(is.finite(x))) range(x, finite = TRUE) else limits
    own <- unname(vapply(split(x, series), own_limits, limits))
    palette$scales <- list(high = own[2, ] / limits[[2]], low = own[1, ] / limits[[1]])
  }
  palette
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

# The data with its times moved by whole cycles of the calendar, which keep weekdays and months.
shifted_data <- function(subject, sign) {
  cycle_days <- 146097L
  shift <- function(x) {
    if (is_dated_text(x)) {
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
    years <- year_unit(x) %||% (diff(as.double(range(values, na.rm = TRUE))) %/% 400 + 1)
    values <- values + sign * if (is_in_days) cycle_days else 400L * years
    `oldClass<-`(values, oldClass(x))
  }
  data <- subject$data
  is_dated <- function(x) is_time_column(x) || !is.null(year_unit(x))
  others <- setdiff(names(data), c(names(subject$palettes), subject$axis$series_columns))
  names <- union(subject$axis$time_columns, names(Filter(is_dated, .subset(data, others))))
  copy_frame(data, lapply(.subset(data, names), shift))
}
