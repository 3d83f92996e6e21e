# Puts the rows of every table, and those that `make` returns, on one axis of time.

# How to find the time and the series of any row that `make` returns. The `request` is evaluated in
# `frame`, which with `is_plain` is the data and otherwise the baseline.
read_naming <- function(request, frame, call, is_plain) {
  if (is.null(request$prediction_times) && ".index" %in% names(frame)) {
    request$prediction_times <- rlang::quo(".index")
  }
  columns <- rlang::try_fetch(read_columns(request, frame, call), purgefold_error = function(e) {
    stop_input(
      "Cannot read the times and series of {if (is_plain) 'the data' else 'the result'}.",
      i = if (is_plain) {
        "If {.arg make} adds those columns, name the time of {.arg data} in {.arg known_at}."
      },
      call = call,
      parent = e
    )
  })
  if (is.null(columns$starts)) {
    stop_unnamed_times(frame, call)
  }
  check_length(columns$starts$values, nrow(frame), "prediction_times", call)
  check_series(columns$series, nrow(frame), call)
  series <- if (!isFALSE(columns$series)) columns$series
  list(
    frame = frame,
    request = request,
    times = columns$starts,
    time_columns = as.character(columns$sources$prediction_times$reads),
    time_column = columns$sources$prediction_times$column,
    series = series,
    series_codes = if (!is.null(series)) value_codes(series),
    series_columns = as.character(if (!is.null(series)) columns$sources$series$reads),
    call = call
  )
}

times_in <- function(naming, frame) {
  if (!is.null(naming$time_column)) {
    return(read_times(frame[[naming$time_column]], "prediction_times", naming$call))
  }
  # An expression may not give a row the same time among other rows, so known rows keep theirs.
  rows <- match_by(frame, naming$frame, naming$time_columns)
  if (!anyNA(rows)) {
    new_times(gather_times(naming$times$values, rows), naming$times$type)
  } else if (!row_tag %in% naming$time_columns) {
    read_columns(
      new_request(prediction_times = naming$request$prediction_times),
      frame,
      NULL
    )$starts
  }
}

# The number of each row's series, or NULL for a frame that lacks the columns. Series that `naming`
# has not seen share one number.
series_in <- function(naming, frame) {
  names <- naming$series_columns
  if (is.null(naming$series)) {
    return(rep(1L, nrow(frame)))
  }
  if (!all(names %in% names(frame))) {
    return(NULL)
  }
  # Panels are often sorted by series, so only one row of each run is looked up.
  sizes <- vctrs::vec_run_sizes(plain_frame(frame, names))
  firsts <- vctrs::vec_slice(plain_frame(frame, names), cumsum(sizes))
  rows <- cumsum(vctrs::vec_run_sizes(plain_frame(naming$frame, names)))
  known <- vctrs::vec_slice(plain_frame(naming$frame, names), rows)
  codes <- naming$series_codes[rows][match_by(firsts, known, names)]
  rep.int(replace(codes, is.na(codes), attr(naming$series_codes, "n") + 1L), sizes)
}

can_place <- function(naming, made) {
  names <- c(naming$time_columns, naming$series_columns)
  first <- function() vctrs::vec_slice(plain_frame(made, unique(names)), 1)
  length(naming$time_columns) > 0 &&
    all(names %in% names(made)) &&
    (is.null(naming$series) || length(naming$series_columns) > 0) &&
    tryCatch(
      identical(times_in(naming, made)$type$kind, naming$times$type$kind) &&
        series_in(naming, first()) <= (attr(naming$series_codes, "n") %||% 1),
      purgefold_error = function(error) FALSE
    )
}

# Sets the state's `axis` and `places`, and each table's `bar`, `series` and `order`. Here a bar is
# any distinct time, whether of a made row or of a row that became known.
place_rows <- function(state, is_plain) {
  naming <- state$naming
  times <- times_in(naming, state$made)
  timed <- lapply(timed_tables(state), `[[`, "times")
  for (name in names(timed)) {
    check_same_kind(timed[[name]], times$type, paste0("known_at$", name), state$call)
  }
  shared <- shared_bars(c(list(times), timed), state$call)
  stride <- length(shared$times) + 1
  # One number for a series and a bar, which sorts by both.
  code_of <- function(rows) rows$series * stride + rows$bar
  state$tables[] <- lapply(names(state$tables), function(name) {
    table <- state$tables[[name]]
    series <- series_in(naming, table$frame)
    table$has_series <- !is.null(series)
    table$series <- series %||% rep(1L, nrow(table$frame))
    table["bar"] <- list(shared$bars[-1][[name]])
    table$order <- order(table$series, table[["bar"]] %||% table$series, method = "radix")
    table
  })
  made <- list(bar = shared$bars[[1]], series = series_in(naming, state$made))
  codes <- code_of(made)
  # Distances are counted in the bars of the table that has most of the made rows' times, if one
  # has. Otherwise they are counted in the result's own times, as if it were one series.
  tables <- Filter(function(table) table$has_series, timed_tables(state))
  sorted <- lapply(tables, function(table) code_of(table)[table$order])
  found <- lapply(sorted, function(table) findInterval(codes, table))
  is_on <- Map(function(table, at) table[pmax.int(at, 1L)] == codes, sorted, found)
  best <- which.max(vapply(is_on, mean, 1))
  is_counted <- length(best) > 0 && mean(is_on[[best]]) >= 0.5
  if (is_counted) {
    own_codes <- c(sorted[[best]], codes[!is_on[[best]]])
  } else {
    made$series <- rep(1L, length(codes))
    own_codes <- codes <- code_of(made)
  }
  own_codes <- if (is.unsorted(own_codes)) sort(own_codes, method = "radix") else own_codes
  own_codes <- own_codes[cumsum(vctrs::vec_run_sizes(own_codes))]
  state$places <- vctrs::data_frame(!!!made, own = findInterval(codes, own_codes))
  state$places$is_added <- if (is_counted) !is_on[[best]] else FALSE
  state$axis <- new_axis(state, shared, own_codes, stride, is_counted)
  if (is_plain) {
    frame <- state$tables[[1]]$frame
    state$sources <- if (all(state$keys %in% names(frame))) {
      if (is_counted && length(own_codes) == nrow(frame) && all(is_on[[1]])) {
        state$tables[[1]]$order[found[[1]]]
      } else {
        match_by(state$made, frame, state$keys)
      }
    }
  }
}

# For a list of what `read_times()` gives: the distinct `times` of all, and the `bars` of each.
shared_bars <- function(columns, call) {
  type <- columns[[1]]$type
  stored <- function(times) if (clock_of(type) == "ticks") as_ticks(times) else bare(times)
  ids <- lapply(columns, function(column) vctrs::vec_group_id(stored(column$values)))
  distinct <- Map(
    function(column, ids) {
      rows <- integer(attr(ids, "n"))
      rows[ids] <- seq_along(ids)
      gather_times(column$values, rows)
    },
    columns,
    ids
  )
  # The same check again on a whole column names the user's rows.
  check_rows <- function(error) {
    lapply(columns, function(column) build_timeline(length(column$values), column, call = call))
  }
  all <- new_times(unlist(distinct, use.names = FALSE), type)
  timeline <- withCallingHandlers(
    build_timeline(length(all$values), all, call = call),
    purgefold_error = check_rows
  )
  if (timeline$bars < 3) {
    stop_input(
      "{.arg data} needs at least 3 bars to tell past from future, not {timeline$bars}.",
      call = call
    )
  }
  bars <- as.integer(bar_of(timeline, places_of(timeline$labels, seq_along(all$values))))
  list(
    type = type,
    times = all$values[match(seq_len(timeline$bars), bars)],
    bars = Map(function(ids, own) bars[own][ids], ids, stretches(lengths(distinct)))
  )
}

# type, times   the class of the times, and each bar's stored time
# clock         the time from the first bar to each
# known, made   the bars at which some row became known, and those of some made row
# own_codes     the bars of each series, one series after another. An own bar is a position in
#               this, so a distance within a series is a difference. `own_bars` has their bars.
# first, last   each series' first and last own bar
# made_own      the own bars that have a made row, and `made_count` how many come before each
# is_counted    whether the own bars are the bars of a table
new_axis <- function(state, shared, own_codes, stride, is_counted) {
  n_series <- max(state$places$series, own_codes[[length(own_codes)]] %/% stride)
  last <- findInterval(seq_len(n_series) * stride + stride - 1, own_codes)
  first <- c(0L, last[-n_series]) + 1L
  is_made <- tabulate(state$places$own, length(own_codes)) > 0
  present <- function(x, n) which(tabulate(x, n) > 0)
  known <- lapply(timed_tables(state), function(table) present(table$bar, stride))
  list(
    type = shared$type,
    times = shared$times,
    clock = time_since(shared$times[[1]], shared$times, shared$type),
    known = sort(unique(unlist(known, use.names = FALSE))),
    made = present(state$places$bar, stride),
    stride = stride,
    own_codes = own_codes,
    own_bars = as.integer(own_codes - rep.int(seq_len(n_series) * stride, last - first + 1L)),
    first = first,
    last = last,
    made_own = which(is_made),
    made_count = c(0L, cumsum(is_made)),
    is_counted = is_counted
  )
}

# In days for dates, months for months, and seconds for times of day.
time_since <- function(from, to, type) {
  time_between(from, to, type) / if (type$kind == "nanotime") 1e9 else 1
}

# The last own bar of `series` that is no later than `bar`.
own_bar <- function(axis, bar, series = seq_along(axis$first)) {
  findInterval(series * axis$stride + bar, axis$own_codes)
}

# The own bar of the last made row at or before `own`, or of the one `steps` rows later. NA if that
# is not in `series`.
made_near <- function(axis, own, series = seq_along(axis$first), steps = 0L) {
  at <- axis$made_count[own + 1L] + steps
  found <- axis$made_own[replace(at, at < 1L, NA)]
  replace(found, found < axis$first[series] | found > axis$last[series], NA)
}

first_made <- function(axis) made_near(axis, axis$first - 1L, steps = 1L)

# Whether the result has nearly all of a table's bars, apart from each series' first and last few.
has_input_bars <- function(axis) {
  spanned <- sum(made_near(axis, axis$last) - first_made(axis) + 1, na.rm = TRUE)
  axis$is_counted && length(axis$made_own) >= 0.8 * spanned
}

describe_bar <- function(axis, bar) {
  time <- restore_times(axis$times[[max(bar, 1)]], axis$type)
  paste0(if (axis$type$kind %in% c("number", "integer64")) "time ", format_time(time))
}

# The time and series of a `row` that `make` returned, which is at `bar`.
describe_row <- function(state, row, bar) {
  naming <- state$naming
  first <- if (!is.null(naming$series)) match(series_in(naming, row), naming$series_codes)
  series <- if (length(first) > 0 && !is.na(first)) {
    as.character(naming$series[first])
  } else {
    unlist(lapply(plain_frame(row, naming$series_columns), as.character))
  }
  paste0(
    describe_bar(state$axis, bar),
    if (length(series) > 0) paste(" in series", shorten(toString(series)))
  )
}
