# From probes to a verdict on each made column.

# A row for each made column, with `finding`: the example of a leak, or why there is no verdict.
judge_features <- function(subject, outcome) {
  names <- subject$columns$name
  is_outcome <- names %in% outcome
  subject$palettes <- column_palettes(subject)
  opening_probes(subject)
  probe_gaps_back(subject)
  is_looked_up <- find_lookups(subject)
  outcome_use <- find_outcome_use(subject, setdiff(outcome, names))

  is_unprobed <- hunt_rare_leaks(subject)
  ahead <- measure_ahead(subject, is_outcome)
  back <- measure_back(subject, ahead)

  reason <- first_reason(
    ifelse(
      subject$columns$is_repeatable,
      NA,
      "differs between runs on the same data, even from the same random seed"
    ),
    reason_if(vapply(subject$made[names], function(x) all(is_missing(x)), NA), "has no values"),
    failure_reason(subject),
    reason_if(is_looked_up, "is looked up by time in something outside `data`; join that first"),
    reason_if(
      outcome_use == 1 & !is_outcome,
      "reads earlier outcomes, and `make` does not show how far they look ahead; build them in it"
    ),
    reason_if(is_unprobed, "needs more probes than are left; audit fewer columns at a time")
  )
  has_moved <- ahead > 0 & subject$columns$is_repeatable
  reads_outcome <- outcome_use == 2 & !is_outcome & subject$columns$is_repeatable
  reason[has_moved | reads_outcome] <- NA
  leaks <- (has_moved & !is_outcome) | reads_outcome
  finding <- reason
  finding[reads_outcome] <- "reads the outcome of its own bar"
  finding[leaks & has_moved] <- vapply(which(leaks & has_moved), leak_example, "", subject)
  vctrs::vec_rbind(
    new_feature_rows(
      column = names,
      is_outcome = is_outcome,
      looks_ahead = replace(as.double(ahead), !is.na(reason), NA),
      looks_back = replace(as.double(back), !is.na(reason), NA),
      leakage_free = replace(!leaks, !is.na(reason), NA),
      finding = finding
    ),
    selection_row(subject)
  )
}

feature_columns <- c("column", "is_outcome", "looks_ahead", "looks_back", "leakage_free", "finding")

new_feature_rows <- function(column, is_outcome, looks_ahead, looks_back, leakage_free, finding) {
  vctrs::new_data_frame(mget(feature_columns, environment()))
}

reason_if <- function(applies, reason) unname(ifelse(applies, reason, NA_character_))

first_reason <- function(...) {
  as.character(Reduce(function(first, other) ifelse(is.na(first), other, first), list(...)))
}

# Spends all runs but those kept for measuring. Returns which columns needed more.
hunt_rare_leaks <- function(subject) {
  # An outcome that has not moved yet is rare, and needs its targets as much as a predictor.
  open <- function() reach_of(subject, "ahead")$distance == 0 & subject$columns$is_repeatable
  last_run <- most_runs - 12
  targets <- find_targets(subject, which(open()))
  probe_targets(subject, targets, open(), last_run, enough = subject$runs + 24)
  sweep_bars(subject, open(), last_run)
  probe_targets(subject, targets, open(), last_run)
}

measure_ahead <- function(subject, is_outcome) {
  reach <- reach_of(subject, "ahead")
  is_unsure <- reach$distance == 1 |
    (reach$distance > 0 & reach$sightings < 3 & !spans_sample(subject, reach))
  unsure <- which(is_unsure & subject$columns$is_repeatable)
  reaches_end <- logical(length(is_outcome))
  # Outcomes go first, since they set the horizon.
  for (j in unsure[order(!is_outcome[unsure], reach$sightings[unsure])]) {
    reaches_end[[j]] <- follow_leak(subject, j, reach, runs = 14)
  }
  reach <- reach_of(subject, "ahead")
  ifelse(reaches_end | spans_sample(subject, reach), Inf, reach$distance)
}

# A column passes only if it was compared both without later rows and with other values in them,
# and at all cuts but those where `make` may have had too few rows to work with.
failure_reason <- function(subject) {
  probes <- probes_in(subject, "ahead")
  kinds <- vapply(probes, `[[`, "", "kind")
  is_compared <- !is.na(do.call(cbind, lapply(probes, `[[`, "distance")))
  compared_in <- function(is_wanted) rowSums(is_compared[, is_wanted, drop = FALSE]) > 0
  is_random <- subject$columns$is_random
  is_covered <- compared_in(kinds %in% changing_kinds) &
    (is_random | (compared_in(kinds == "remove") & compared_in(kinds == "skip")))
  cause <- failures_of(subject)$cause
  reason <- if (length(cause) > 0) {
    paste("could not be probed, as `make` failed on altered data:", cause[[1]])
  } else {
    ifelse(
      is_random,
      "draws random numbers that change with the data",
      "is not returned for altered data"
    )
  }
  reason_if(!is_covered, reason)
}

failures_of <- function(subject) {
  errors <- Filter(length, lapply(subject$probes, `[[`, "failure"))
  causes <- vapply(errors, function(error) cli::ansi_strip(conditionMessage(error)), "")
  list(
    count = length(errors),
    kinds = vapply(subject$probes[names(errors)], `[[`, "", "kind", USE.NAMES = FALSE),
    cause = unique(trimws(gsub("\\s+", " ", unname(causes))))
  )
}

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

# For outcomes that come with the data: 2 for a column that reads that of its own bar, 1 for one
# that reads earlier ones.
find_outcome_use <- function(subject, outcomes) {
  if (length(outcomes) == 0) {
    return(integer(nrow(subject$columns)))
  }
  places <- subject$places
  columns <- .subset(subject$data, setdiff(outcomes, subject$keys))
  columns <- Filter(function(x) !all(is_missing(x)), columns)
  palettes <- lapply(columns, new_palette, series = subject$axis$places$series)
  bar <- sort(places$bar)[[ceiling(nrow(places) / 2)]]
  moves_with(subject, palettes, bar - 1L, (places$bar >= bar) + (places$bar == bar))
}

# The greatest `score` among each column's rows that move when `palettes` are put in after `cut`.
moves_with <- function(subject, palettes, cut, score) {
  scores <- lapply(c("high", "low"), function(kind) {
    result <- try_make(subject, altered_data(subject, "ahead", kind, cut, palettes))
    if (!is.data.frame(result)) {
      return(0L)
    }
    rows <- find_rows(subject, result)$made
    found <- which(!is.na(rows) & score > 0)
    pairs <- new_row_pairs(found, rows[found], score[found])
    moved <- compare_columns(subject, result, pairs, ahead_tolerance)
    c(0L, pairs$distance)[pmax(moved, 0L, na.rm = TRUE) + 1L]
  })
  rep_len(pmax(scores[[1]], scores[[2]]), nrow(subject$columns))
}

leak_example <- function(j, subject) {
  probe <- Find(function(probe) isTRUE(probe$distance[[j]] > 0), probes_in(subject, "ahead"))
  row <- probe$row[[j]]
  before <- vctrs::vec_slice(subject$made[[subject$columns$name[[j]]]], row)
  values <- format_apart(before, probe$value[[j]])
  sprintf(
    "is %s at %s, but %s %s",
    values[[1]],
    describe_place(subject$axis, vctrs::vec_slice(subject$places, row)),
    values[[2]],
    describe_probe(subject$axis, probe)
  )
}

selection_row <- function(subject) {
  leak <- selection_leak(subject)
  if (is.null(leak)) {
    return(NULL)
  }
  finding <- sprintf(
    "the row at %s is %s, but %s %s",
    describe_place(subject$axis, leak),
    if (leak$is_lost) "kept" else "dropped",
    if (leak$is_lost) "dropped" else "kept",
    describe_probe(subject$axis, leak$probe)
  )
  new_feature_rows(selection_name, FALSE, NA_real_, NA_real_, FALSE, finding)
}

selection_name <- "(rows)"

# With as many digits as show the difference.
format_apart <- function(before, after) {
  for (digits in c(4, 8, 15)) {
    text <- vapply(
      list(before, after),
      function(x) shorten(toString(trimws(format(x, digits = digits))), 40),
      ""
    )
    if (text[[1]] != text[[2]]) {
      break
    }
  }
  text
}

describe_bar <- function(axis, bar) {
  time <- vctrs::vec_slice(axis$bar_times, max(bar, 1))
  paste0(if (is.numeric(time)) "time ", format_time(time))
}

describe_place <- function(axis, place) {
  series <- axis$series_names[place$series]
  paste0(
    describe_bar(axis, place$bar),
    if (length(series) > 0) paste(" in series", shorten(series))
  )
}

describe_probe <- function(axis, probe) {
  template <- switch(
    probe$kind,
    remove = "without the data after %s",
    skip = "without the bar that follows %s",
    "with other values after %s"
  )
  sprintf(template, describe_bar(axis, probe$cut))
}
