# Series and groups, and whose bars a count steps through.

# A number for each row's series or group, in time order, with their count as the attribute "n".
# NULL and FALSE, which count the bars of all rows together, give NULL.
id_codes <- function(ids, labels) {
  if (!is.null(ids) && !isFALSE(ids)) value_codes(ids, labels$order)
}

# The codes by which to count bars, or NULL if the bars of all rows serve. They do if no series
# ever halts, provided that none halted among last rows that were dropped. Folds that train only on
# the past can do without that assumption, at the cost of a few rows, so they are `strict`.
counting_codes <- function(series, timeline, strict = FALSE) {
  if (is.null(series) || isFALSE(series)) {
    return(NULL)
  }
  runs <- value_runs(series)
  if (strict || has_halts(timeline, runs)) value_codes(series, timeline$labels$order, runs)
}

# Each row's group in time order, numbered in the order in which the groups first appear.
group_codes <- function(groups, labels) {
  if (!is.null(groups)) {
    value_codes(if (is.null(labels$order)) groups else groups[labels$order])
  }
}

slice_series <- function(series, rows) if (isFALSE(series)) FALSE else series[rows]

# Several columns as one factor, with a level such as "north/tea" for each combination.
combine_ids <- function(columns) {
  frame <- vctrs::new_data_frame(columns)
  codes <- bare(value_codes(frame))
  distinct <- vctrs::vec_slice(frame, vctrs::vec_unique_loc(codes))
  levels <- make.unique(do.call(paste, c(unname(distinct), sep = "/")))
  codes[!vctrs::vec_detect_complete(frame)] <- NA
  structure(codes, levels = levels, class = "factor")
}

check_groups <- function(groups, n, call, arg = "groups") {
  if (
    !typeof(groups) %in% c("logical", "integer", "double", "character") || !is.null(dim(groups))
  ) {
    stop_input(
      "{.arg {arg}} must be a vector of names or numbers, not {describe(groups)}.",
      call = call
    )
  }
  check_length(groups, n, arg, call)
  if (anyNA(groups)) {
    stop_input(
      "{.arg {arg}} is missing in {in_rows(which(is.na(groups)))}.",
      i = "Drop those rows, or give each a {if (arg == 'groups') 'group' else arg}.",
      call = call
    )
  }
}

check_series <- function(series, n, call) {
  if (!is.null(series) && !isFALSE(series)) check_groups(series, n, call, "series")
}

# Whether times that came without `series` are taken to be one. Date-times never are, since markets
# that close six hours apart look just like one series. A lazy table's timeline holds only some of
# its `n_rows`, so it says for itself whether its times `are_whole` numbers.
is_one_series <- function(
  timeline,
  n_rows = timeline$labels$n,
  are_whole = has_whole_times(labels)
) {
  labels <- timeline$labels
  kind <- labels$type$kind
  if (timeline$bars < n_rows || !kind %in% c("row", "date", "month", "number", "integer64")) {
    return(FALSE)
  }
  if (kind %in% c("row", "date", "month")) {
    return(TRUE)
  }
  ends <- stored_starts(labels, c(1L, labels$n))
  time_between(ends[[1]], ends[[2]], labels$type) == n_rows - 1 && are_whole
}

has_whole_times <- function(labels) {
  labels$clock == "ticks" || is.integer(labels$start) || all(bare(labels$start) %% 1 == 0)
}

# The count of bars that ends the labels, if one does: the horizon, or else the purge.
ends_by_count <- function(timeline) {
  has_end <- has_label_end(timeline$labels)
  is_count(if (has_end) timeline$labels$horizon$span else timeline$margins$purge$span)
}

# On a panel, five bars of all rows together can be much less than five of one series' own.
needs_series <- function(timeline, series, is_one = is_one_series(timeline)) {
  is.null(series) && ends_by_count(timeline) && !is_one
}
