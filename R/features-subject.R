# The subject of a feature audit: the user's data and code, what the code makes of the whole data,
# and where each row lies in time. It is an environment, since it counts the runs.

most_runs <- 100

new_subject <- function(data, make, axis, call) {
  rlang::env(
    rlang::empty_env(),
    data = data,
    make = make,
    axis = axis,
    call = call,
    runs = 0,
    report = progress_reporter("Running `make`", most_runs),
    # The columns that tell rows apart.
    keys = NULL,
    # What `make` returns for the whole data, and for each of its rows the row of `data`, or NA.
    made = NULL,
    sources = NULL,
    # The places of its rows, and the places and keys of the rows that it drops.
    places = NULL,
    dropped = NULL,
    # A row for each column that it adds or changes: `name`, `spread`, `is_random`, `is_repeatable`.
    columns = NULL,
    drops_at_random = FALSE,
    random_state = NULL,
    palettes = NULL,
    probes = list()
  )
}

# Every run draws the same random numbers, unless it is given another generator. That also reaches
# code which sets its own seed.
run_make <- function(subject, data, generator = "Mersenne-Twister", is_quiet = TRUE) {
  force(data)
  subject$report(subject$runs)
  subject$runs <- subject$runs + 1
  set.seed(1, kind = generator)
  make <- subject$make
  made <- if (is_quiet) suppressMessages(suppressWarnings(make(data))) else make(data)
  if (!is.data.frame(made)) {
    rlang::abort(paste0("It must return a data frame, not ", describe(made), "."), call = NULL)
  }
  made
}

run_on_whole <- function(subject, ...) {
  rlang::try_fetch(
    run_make(subject, copy_frame(subject$data), ...),
    error = function(error) {
      stop_input("{.arg make} failed on {.arg data}.", call = subject$call, parent = error)
    }
  )
}

# Runs `make` on the whole data, and finds the source of each row that it returns.
make_baseline <- function(subject) {
  keys <- natural_keys(subject$data, subject$axis)
  made <- if (!is.null(keys)) run_on_whole(subject, is_quiet = FALSE)
  if (is.null(keys) || !has_keys(made, subject$data, keys)) {
    # Not a number, so that code for every numeric column leaves it alone.
    tag <- .difftime(as.double(seq_len(nrow(subject$data))), "secs")
    subject$data <- ready_frame(`[[<-`(copy_frame(subject$data), ".purgefold_row", value = tag))
    made <- run_on_whole(subject, is_quiet = !is.null(keys))
    keys <- ".purgefold_row"
  }
  subject$random_state <- random_state()
  check_made(made, subject, keys)
  subject$keys <- keys
  subject$made <- plain_frame(made, names(made))
  place_made_rows(subject)
  subject$columns <- made_columns(subject)
  find_randomness(subject)
}

# The time and series columns and, where those have ties, a column of names that breaks them.
natural_keys <- function(data, axis) {
  if (length(axis$time_columns) == 0) {
    return(NULL)
  }
  keys <- union(axis$time_columns, axis$series_columns)
  are_unique <- function(keys) !vctrs::vec_duplicate_any(plain_frame(data, keys))
  if (are_unique(keys)) {
    return(keys)
  }
  others <- Filter(is_discrete, .subset(data, setdiff(names(data), keys)))
  counts <- vapply(others, vctrs::vec_unique_count, 1L)
  is_number <- vapply(others, is.numeric, NA)
  for (name in names(others)[order(is_number, counts)]) {
    if (counts[[name]] <= nrow(data) / 2 && are_unique(c(keys, name))) {
      return(c(keys, name))
    }
  }
  NULL
}

is_discrete <- function(x) {
  is.null(dim(x)) &&
    (is.character(x) || is.factor(x) || is.logical(x) || (is_plain_number(x) && is_whole(x)))
}

is_whole <- function(x) is.integer(x) || all(x == trunc(x), na.rm = TRUE)

has_keys <- function(made, data, keys) {
  all(keys %in% names(made)) &&
    tryCatch(
      any(vctrs::vec_in(plain_frame(made, keys), plain_frame(data, keys))),
      vctrs_error = function(error) FALSE
    )
}

check_made <- function(made, subject, keys) {
  refuse <- function(...) stop_input(..., call = subject$call, env = caller_env())
  if (nrow(made) == 0) {
    refuse("{.arg make} returned no rows, so there is nothing to judge.")
  }
  if (anyDuplicated(names(made)) || !all(nzchar(names(made)))) {
    refuse("{.arg make} must return columns with distinct names.")
  }
  if (!has_keys(made, subject$data, keys)) {
    refuse(
      "The rows that {.arg make} returns cannot be traced to those of {.arg data}.",
      i = "Have it return the columns that it was given, beside its new ones.",
      i = "If it selects columns, keep those of {.arg prediction_times} and {.arg series}."
    )
  }
  if (vctrs::vec_duplicate_any(plain_frame(made, keys))) {
    refuse(
      "{.arg make} returns some rows more than once, or adds rows that cannot be told apart.",
      i = "Look for a join with several matches. Each time and series needs one row."
    )
  }
}

place_made_rows <- function(subject) {
  keys <- plain_frame(subject$data, subject$keys)
  sources <- vctrs::vec_match(subject$made[subject$keys], keys)
  places <- vctrs::vec_slice(subject$axis$places, sources)
  added <- which(is.na(sources))
  if (length(added) > 0) {
    vctrs::vec_slice(places, added) <- added_places(subject, vctrs::vec_slice(subject$made, added))
  }
  dropped <- which(tabulate(sources, nrow(keys)) == 0)
  subject$sources <- sources
  subject$places <- places
  subject$dropped <- vctrs::vec_slice(subject$axis$places, dropped)
  subject$dropped$keys <- vctrs::vec_slice(keys, dropped)
}

# A row that `make` adds, to fill a hole, belongs to the last bar at or before its time.
added_places <- function(subject, added) {
  axis <- subject$axis
  source_by <- function(names) vctrs::vec_match(added[names], plain_frame(subject$data, names))
  is_placeable <- all(c(axis$time_columns, axis$series_columns) %in% subject$keys) &&
    (length(axis$first) == 1 || length(axis$series_columns) > 0)
  if (is_placeable) {
    series <- axis$places$series[source_by(axis$series_columns)]
    times <- axis$times_of(added)
  }
  if (!is_placeable || anyNA(series) || length(times) != nrow(added) || anyNA(times)) {
    stop_input(
      "{.arg make} adds {count_of(nrow(added), 'row')} whose time or series is not known.",
      i = "Add those rows to {.arg data} first.",
      call = subject$call
    )
  }
  ranks <- vctrs::vec_rank(vctrs::vec_c(axis$bar_times, times))
  bars <- seq_len(axis$bars)
  new_places(axis, findInterval(ranks[-bars], ranks[bars]), series)
}

made_columns <- function(subject) {
  made <- subject$made
  kept <- which(!is.na(subject$sources))
  is_made <- function(name) {
    given <- .subset2(subject$data, name)
    is.null(given) ||
      !all(is_missing(vctrs::vec_slice(made[[name]], is.na(subject$sources)))) ||
      furthest_moved(made[[name]], given, kept, subject$sources[kept], kept, 0) > 0
  }
  names <- Filter(is_made, setdiff(names(made), subject$keys))
  vctrs::data_frame(
    name = names,
    spread = vapply(made[names], spread_of, 1, USE.NAMES = FALSE),
    is_random = FALSE,
    is_repeatable = TRUE
  )
}

# A typical difference between a column's values, which outliers do not inflate.
spread_of <- function(x) {
  x <- comparable(x)
  if (!is.double(x) || is.object(x)) {
    return(0)
  }
  x <- x[is.finite(x)]
  x <- unique(x[evenly_spaced(length(x), min(length(x), 1e4))])
  if (length(x) > 1) stats::mad(x, constant = 1) else 0
}

find_randomness <- function(subject) {
  differences <- function(...) {
    again <- run_on_whole(subject, ...)
    rows <- vctrs::vec_match(subject$made[subject$keys], plain_frame(again, subject$keys))
    found <- which(!is.na(rows))
    pairs <- new_row_pairs(found, rows[found], found)
    list(
      columns = !compare_columns(subject, again, pairs, ahead_tolerance) %in% 0,
      rows = anyNA(rows) || nrow(again) != length(rows)
    )
  }
  random <- differences(generator = "L'Ecuyer-CMRG")
  subject$columns$is_random <- random$columns
  subject$drops_at_random <- random$rows
  if (!any(unlist(random))) {
    return(invisible())
  }
  unsteady <- differences()
  subject$columns$is_repeatable <- !unsteady$columns
  if (unsteady$rows) {
    stop_input(
      "{.arg make} returns different rows each time, even from the same random seed.",
      i = "Take out what depends on the clock or on earlier calls.",
      call = subject$call
    )
  }
}
