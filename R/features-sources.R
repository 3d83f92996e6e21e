# What a column is made from, where cuts in time cannot show it: tables outside the data, outcomes
# that came with it, and columns that are otherwise never changed.

# No probe can move a column that is joined by time from a table outside `data`. But it empties
# when the times are moved far away, where a weekday or a month does not.
find_lookups <- function(subject) {
  names <- subject$columns$name
  n_series <- length(subject$axis$first)
  varies <- vapply(subject$made[names], vctrs::vec_unique_count, 1L) > 2 * n_series
  for (sign in c(1L, -1L)) {
    result <- try_make(subject, shifted_data(subject, sign))
    if (is.data.frame(result) && nrow(result) > 0) {
      is_emptied <- function(name, varies) {
        x <- .subset2(result, name)
        is.null(x) || all(is_missing(x)) || (varies && vctrs::vec_unique_count(x) <= n_series)
      }
      return(as.logical(Map(is_emptied, names, varies)))
    }
  }
  # An inner join, or a filter on dates, left nothing. Then suspect what no value of `data` moves.
  distance <- rep(1L, nrow(subject$places))
  varies & moves_with(subject, subject$palettes, 0L, distance) == 0
}

# For the `palettes` of outcomes that come with the data: 2 for a column that reads that of its own
# bar, 1 for one that reads earlier ones.
find_outcome_use <- function(subject, palettes) {
  if (length(palettes) == 0) {
    return(integer(nrow(subject$columns)))
  }
  bars <- subject$places$bar
  bar <- middle_bar(subject)
  # That a date of death is missing tells as much as its value.
  kinds <- c("high", "low", if (any(vapply(palettes, `[[`, NA, "has_missing"))) "blank")
  moves_with(subject, palettes, bar - 1L, (bars >= bar) + (bars == bar), kinds)
}

# A row that was dropped for the value of such an outcome, as `selection_leak()` would give it.
find_outcome_selection <- function(subject, palettes) {
  dropped <- subject$dropped
  if (length(palettes) == 0 || nrow(dropped) == 0 || subject$drops_at_random) {
    return(NULL)
  }
  for (kind in c("high", "low")) {
    data <- changed_data(subject, seq_len(nrow(subject$data)), kind, is_scaled = FALSE, palettes)
    result <- try_make(subject, data)
    at <- if (is.data.frame(result)) which(find_rows(subject, result)$dropped)
    if (length(at) > 0) {
      return(c(vctrs::vec_slice(dropped[c("bar", "series")], at[[1]]), is_lost = FALSE))
    }
  }
  NULL
}

# Labels that need no other bar have their future in some columns of the data, as in a time to
# death. This gives their palettes. To tell which in one run, each is changed in rows of its own.
find_label_sources <- function(subject, labels) {
  candidates <- if (length(labels) > 0) changeable_columns(subject, with_times = TRUE)
  palettes <- palettes_of(subject, candidates)
  if (length(palettes) == 0) {
    return(NULL)
  }
  columns <- .subset(subject$data, names(palettes))
  turns <- sample(rep_len(seq_along(palettes), nrow(subject$data)))
  altered <- split(seq_along(turns), factor(turns, seq_along(palettes)))
  moved <- lapply(c("high", "low"), function(kind) {
    changed <- Map(changed_column, columns, palettes, altered, kind)
    result <- try_make(subject, copy_frame(subject$data, changed))
    if (is.data.frame(result) && all(labels %in% names(result))) {
      rows <- find_rows(subject, result)$made
      after <- vctrs::vec_slice(plain_frame(result, labels), rows)
      is_same <- tryCatch(
        vctrs::vec_equal(subject$made[labels], after, na_equal = TRUE),
        vctrs_error = function(error) FALSE
      )
      which(!is_same & !is.na(rows))
    }
  })
  palettes[sort(unique(turns[subject$sources[unlist(moved)]]))]
}

# Only removing rows shows a use of the columns that are never changed, such as a patient's fate,
# and random numbers then fall differently. So those columns are changed after all. That may regroup
# the rows, so a random column that moves is in doubt, and no more.
find_masked <- function(subject) {
  is_random <- subject$columns$is_random
  held <- setdiff(changeable_columns(subject), names(subject$palettes))
  if (!any(is_random) || length(held) == 0) {
    return(logical(length(is_random)))
  }
  bar <- middle_bar(subject)
  is_past <- as.integer(subject$places$bar <= bar)
  is_random & moves_with(subject, palettes_of(subject, held), bar, is_past) > 0
}

middle_bar <- function(subject) sort(subject$places$bar)[[ceiling(nrow(subject$places) / 2)]]

# The greatest `score` among each column's rows that move when `palettes` are put in after `cut`.
moves_with <- function(subject, palettes, cut, score, kinds = c("high", "low")) {
  altered <- which(is_altered(subject$axis$places, "ahead", cut))
  scores <- lapply(kinds, function(kind) {
    result <- try_make(subject, changed_data(subject, altered, kind, is_scaled = FALSE, palettes))
    if (!is.data.frame(result)) {
      return(0L)
    }
    rows <- find_rows(subject, result)$made
    found <- which(!is.na(rows) & score > 0)
    pairs <- new_row_pairs(found, rows[found], score[found])
    moved <- compare_columns(subject, result, pairs, ahead_tolerance)
    c(0L, pairs$distance)[pmax(moved, 0L, na.rm = TRUE) + 1L]
  })
  rep_len(do.call(pmax, scores), nrow(subject$columns))
}
