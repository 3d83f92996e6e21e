# The rows of one path as a book of series, and whether its bars are periods of a portfolio.

# One path's rows, in order of series and then of time.
#
# order    their positions in the path
# series   a code for each; all 1 where the series are not told apart
# bars     the bar of each
# starts   the stored time of each bar
# type     the type of those times
new_book <- function(order, series, bars, starts, type) {
  list(order = order, series = series, bars = bars, starts = starts, type = type)
}

# `series` is NULL where they are not told apart.
open_book <- function(stored, type, series, call) {
  found <- distinct_times(stored, type, call)
  codes <- if (is.null(series)) rep.int(1L, length(stored)) else vctrs::vec_group_id(series)
  order <- order(codes, found$bars, method = "radix")
  new_book(order, codes[order], found$bars[order], found$starts, type)
}

has_ties <- function(book) length(book$bars) > length(book$starts)

has_hours <- function(type) type$kind %in% c("datetime", "nanotime", "difftime")

# An early close or a change of the clocks leaves daily bars further apart than this.
shortest_day <- 20 * 3600

# Whether bars with these `gaps` are a day or more apart.
is_daily <- function(gaps, type) {
  type$kind %in% c("date", "month") || (has_hours(type) && all(gaps >= shortest_day))
}

# Whether the times alone show that all series share their bars.
times_show_shared_bars <- function(starts, type, is_tied) {
  gaps <- diff(elapsed_times(starts, type))
  if (length(gaps) == 0 || max(gaps) - min(gaps) <= 1e-6 * max(gaps)) {
    return(TRUE)
  }
  if (!is_daily(gaps, type) || !is_tied) {
    return(is_daily(gaps, type))
  }
  # Weekends pass. Weekly or monthly series on different days do not.
  usual <- stats::quantile(gaps, c(0.05, 0.75), names = FALSE, type = 1)
  usual[[2]] <= 4 * usual[[1]]
}

keeps_same_hours <- function(book) {
  times <- elapsed_times(book$starts, book$type)
  clashes <- count_clashes(book, times)
  # Between days, holidays and sparse rows make handovers too. Plain numbers could be either.
  most_handovers <- if (is_daily(diff(times), book$type)) {
    Inf
  } else if (has_hours(book$type)) {
    0
  } else {
    length(times) / 4
  }
  clashes$skips == 0 && clashes$handovers <= most_handovers
}

# The distinct `books`, and the `index` of each group's. Paths nearly always share one.
open_books <- function(paths, groups, times, series, arg, call) {
  books <- list()
  last <- NULL
  rows <- if (is.null(series)) paths[[".row"]]
  index <- map_with_progress(groups, stage = "Reading paths", function(lines) {
    own <- list(
      times = gather_times(times$values, lines),
      series = series[lines],
      rows = rows[lines]
    )
    if (!identical(own, last, num.eq = FALSE, single.NA = FALSE)) {
      book <- open_book(own$times, times$type, own$series, call)
      check_rows_once(book, own$series, paths[[".row"]][lines], arg, call)
      books[[length(books) + 1]] <<- book
      last <<- own
    }
    length(books)
  })
  list(books = books, index = unlist(index))
}

check_rows_once <- function(book, series, rows, arg, call) {
  sizes <- vctrs::vec_run_sizes(vctrs::data_frame(series = book$series, bar = book$bars))
  is_tied <- any(sizes > 1)
  if (!is_tied) {
    return(invisible())
  }
  if (is.null(rows) && is.null(series)) {
    stop_input(
      "{.arg {arg}} has lost {.field .row}, so rows at one time cannot be told from copies.",
      i = "Keep that column, or give {.arg series}.",
      call = call
    )
  }
  if (is.null(rows) || anyDuplicated(rows) > 0) {
    stop_stacked(arg, "A row", call)
  }
  if (!is.null(series)) {
    tie <- cumsum(sizes)[sizes > 1][[1]]
    time <- restore_times(book$starts[book$bars[[tie]]], book$type)
    stop_tied(series[book$order[[tie]]], time, call)
  }
}

stop_tied <- function(series, time, call) {
  stop_input(
    "The series {.val {as.character(series)}} has several rows at {format_time(time)}.",
    i = "Give a {.arg series} that names each position, or `FALSE` for the mean of each bar.",
    call = call
  )
}

# Asks for what is ambiguous. Returns whether each position can be followed from row to row.
check_book <- function(book, periods, rows, strategy, call) {
  if (!is.null(rows$series)) {
    if (is.null(strategy$period) && !keeps_same_hours(book)) {
      stop_input(
        "The series keep different hours, so one bar is not one period of the portfolio.",
        i = 'Give a {.arg period} in which each has its turn, such as {.code "1 day"}.',
        i = "Or write {.code series = FALSE} if all the capital moves from bar to bar.",
        call = call
      )
    }
    return(TRUE)
  }
  is_shared <- rows$is_shared || times_show_shared_bars(book$starts, book$type, has_ties(book))
  merges_bars <- length(periods$starts) < length(book$starts)
  if (!is_shared && (is.null(strategy$period) || (merges_bars && is.null(rows$weights)))) {
    stop_input(
      "These times could be those of several series that keep different hours.",
      i = "Name each row's series, as in {.code series = data$asset[.row]}, and if their hours
           differ give a {.arg period}.",
      i = "Or write {.code series = FALSE} if there is one series, or all share their bars.",
      call = call
    )
  }
  is_followed <- is_shared && !has_ties(book)
  if (!is_followed && strategy$cost > 0) {
    stop_input(
      "{.arg cost} needs {.arg series}, to follow each position from row to row.",
      i = "Name each row's series, as in {.code series = data$asset[.row]}.",
      call = call
    )
  }
  is_followed
}

# Without weights, the series that have a row in a period share all the capital. A period that is
# too short, or whose midnight parts the markets' Friday, hands it to a few of them.
warn_of_turns <- function(book, periods) {
  if (book$series[[length(book$series)]] == 1 || keeps_same_hours(book)) {
    return(invisible())
  }
  turns <- vctrs::vec_unique(
    vctrs::data_frame(series = book$series, bars = periods$period[book$bars])
  )
  n <- length(periods$starts)
  if (count_clashes(turns, as.double(seq_len(n)))$handovers > n / 10) {
    warn_purgefold(
      "Many periods share no series with the next, and each gives its own all the capital.",
      i = "Give a {.arg period}, and times in a zone, in which each series has its turn. Or give
           {.arg weights}."
    )
  }
}

# What paths keep so that rows filtered out of them can be told from holidays. `steps` numbers the
# user's rows by series and then time or, `by_bar` where the series are not known, by bar.
new_path_terms <- function(layout, series, n) {
  by_bar <- is.null(series) || is.logical(series)
  steps <- rep.int(NA_integer_, n)
  if (by_bar) {
    steps[layout$rows] <- vctrs::vec_identify_runs(layout$starts)
  } else {
    steps[layout$rows[order(vctrs::vec_group_id(series), method = "radix")]] <- seq_along(series)
  }
  list(steps = steps, by_bar = by_bar)
}

# Whether no series has lost rows between the `rows` that it kept. Whether it was held over them
# cannot be known, unless no two neighbours are left: then the rows were thinned to rebalance on.
check_unbroken <- function(book, rows, paths, cost, call) {
  terms <- attr(paths, "purgefold_terms", exact = TRUE)
  if (!is.numeric(rows) || length(rows) >= sum(!is.na(terms$steps))) {
    return(TRUE)
  }
  steps <- terms$steps[match(rows, seq_along(terms$steps))]
  if (anyNA(steps)) {
    return(TRUE)
  }
  moves <- diff(steps)[diff(book$series) == 0]
  has_lost <- sum(terms$steps >= min(steps) & terms$steps <= max(steps), na.rm = TRUE) >
    length(rows)
  is_broken <- has_lost && any(moves > 1) && any(moves == 1)
  if (is_broken && cost > 0) {
    stop_input(
      "Rows were filtered out in the midst of a series, so the trades that {.arg cost} is paid on
       are not known.",
      i = "Keep them. A weight of 0 closes a position, as in {.code weights = (.pred > 0) / 4}, and
           a return of 0 holds it for no gain.",
      i = if (terms$by_bar && has_ties(book)) {
        "If these are holidays, give {.arg series} to {.fn backtest_paths} already."
      },
      call = call
    )
  }
  !is_broken
}
