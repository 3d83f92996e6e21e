# What a column is made from, where cuts in time cannot show it: tables outside the data, outcomes
# that came with it, and columns that are otherwise never changed. In this file, `replacements` is
# a list with what `replacements_for()` gives for each table.

# No probe can move a column that is joined by time from a table outside `data`. But it empties
# when the times are moved far away, where a weekday or a month does not.
find_lookups <- function(state) {
  names <- state$columns$name
  n_series <- attr(state$naming$series_codes, "n") %||% 1
  has_more <- function(x, n) {
    vctrs::vec_unique_count(some_values(x, 4 * n)) > n || vctrs::vec_unique_count(x) > n
  }
  varies <- vapply(state$made[names], has_more, NA, 2 * n_series)
  is_unmoved <- !has_moved(state, "ahead") & !has_moved(state, "back")
  for (sign in c(1L, -1L)) {
    result <- try_make(state, shifted_frames(state, sign), "shift")
    if (NROW(result) == 0) {
      next
    }
    times <- plain_frame(result, state$naming$time_columns)
    is_shifted <- anyNA(match_by(
      some_values(state$made, 1),
      vctrs::vec_unique(times),
      names(times)
    ))
    if (row_tag %in% state$keys || is_shifted) {
      is_emptied <- function(name, varies) {
        x <- .subset2(result, name)
        is.null(x) || is_empty_column(x) || (varies && !has_more(x, n_series))
      }
      return(as.logical(Map(is_emptied, names, varies)))
    }
    # `make` has its own list of times, so what moved now is made from those of the data.
    rows <- find_rows(state, result)
    is_unmoved <- is_unmoved & lengths(moved_columns(state, result, rows, rows)) == 0
    break
  }
  # That, an inner join or a filter on dates hid the answer. Then suspect what no value moves.
  is_suspect <- varies & is_unmoved
  if (!any(is_suspect)) {
    return(is_suspect)
  }
  replacements <- lapply(state$tables, `[[`, "replacements")
  is_suspect & moves_with(state, replacements, 0L, state$places$bar) == 0
}

moved_columns <- function(state, result, rows, scores) {
  pairs <- paired_rows(rows, scores)
  lapply(seq_len(nrow(state$columns)), function(j) moved_in(state, j, result, pairs))
}

# The tables with `replacements` in the rows known after the bar `cut`, and in all of a fixed table.
replaced_after <- function(state, replacements, cut, kind) {
  change <- function(table, replacements) {
    rows <- if (is.null(table$times)) seq_len(nrow(table$frame)) else which(table$bar > cut)
    changed_frame(table, replacements, rows, kind)
  }
  try_make(state, Map(change, state$tables, replacements), kind)
}

# The greatest of the `scores` among each column's rows that move with those replacements.
moves_with <- function(state, replacements, cut, scores, kinds = c("high", "low")) {
  found <- integer(nrow(state$columns))
  for (kind in if (sum(lengths(replacements)) > 0) kinds) {
    result <- replaced_after(state, replacements, cut, kind)
    if (!is.null(result)) {
      moved <- moved_columns(state, result, find_rows(state, result), scores)
      found <- pmax(found, vapply(moved, function(rows) max(scores[rows], 0L), 1L))
    }
  }
  found
}

middle_bar <- function(state) {
  stats::quantile(some_values(state$places$bar), 0.5, names = FALSE, type = 1)
}

# For the `replacements` of outcomes that come with the data: 2 for a column that reads that of its
# own bar, 1 for one that reads earlier ones.
find_outcome_use <- function(state, replacements) {
  bars <- state$places$bar
  bar <- middle_bar(state)
  # That a date of death is missing tells as much as its value.
  has_missing <- vapply(unlist(replacements, recursive = FALSE), `[[`, NA, "has_missing")
  kinds <- c("high", "low", if (any(has_missing)) "blank")
  moves_with(state, replacements, bar - 1L, (bars >= bar) + (bars == bar), kinds)
}

# The sentence for a row that was dropped for the value of such an outcome, or NULL.
find_outcome_selection <- function(state, replacements) {
  for (kind in if (sum(lengths(replacements)) > 0 && !state$drops_at_random) c("high", "low")) {
    result <- replaced_after(state, replacements, 0L, kind)
    last <- length(state$axis$clock)
    gained <- if (!is.null(result)) {
      changed_rows(state, result, find_rows(state, result), last)$gained
    }
    if (NROW(gained) > 0) {
      return(describe_selection(state, vctrs::vec_slice(gained, 1), FALSE, "with another outcome"))
    }
  }
}

# Labels that need no other bar have their future in some columns of the data, as in a time to
# death. This gives the replacements of those in one table. To tell which they are in one run, each
# column is changed in rows of its own.
find_label_sources <- function(table, name, state, labels) {
  replacements <- replacements_for(table, if (length(labels) > 0) changeable_columns(table, state))
  if (length(replacements) == 0) {
    return(replacements)
  }
  place_of <- function(series, bar) {
    (if (table$has_series) series * state$axis$stride else 0) + if (is.null(table$times)) 0 else bar
  }
  places <- rep_len(place_of(table$series, table[["bar"]]), nrow(table$frame))
  distinct <- unique(places)
  turns <- rep_len(seq_along(replacements), length(distinct))[sample.int(length(distinct))]
  altered <- split(
    seq_along(places),
    factor(turns[match(places, distinct)], seq_along(replacements))
  )
  moved <- lapply(c("high", "low"), function(kind) {
    frames <- lapply(state$tables, function(table) copy_frame(table$frame))
    frames[[name]] <- changed_frame(table, replacements, altered, kind)
    result <- try_make(state, frames, kind)
    rows <- if (!is.null(result)) find_rows(state, result)
    if (!is.null(result)) moved_columns(state, result, rows, rows)[labels]
  })
  moved <- unlist(moved)
  places <- place_of(series_in(state$naming, state$made)[moved], state$places$bar[moved])
  # A table with neither series nor times cannot say which of its columns it was.
  is_source <- seq_along(replacements) %in% turns[match(places, distinct)]
  replacements[length(moved) > 0 & (is_source | length(distinct) == 1)]
}

# Only removing rows shows a use of the columns that are never changed, such as a patient's fate,
# and random numbers then fall differently. So those columns are changed after all. That may regroup
# the rows, so a random column that moves is in doubt, and no more.
find_masked <- function(state) {
  is_random <- state$columns$is_random
  if (!any(is_random)) {
    return(is_random)
  }
  held <- lapply(state$tables, function(table) {
    names <- setdiff(changeable_columns(table, state), names(table$replacements))
    names <- Filter(function(name) !holds_times(table$frame[[name]]), names)
    replacements_for(table, if (!is.null(table$times)) names)
  })
  bar <- middle_bar(state)
  is_random & moves_with(state, held, bar, as.integer(state$places$bar <= bar)) > 0
}
