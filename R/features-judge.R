# From probes to a verdict on each made column.

# A row for each made column, with `finding`: the example of a leak, or why there is no verdict.
judge_features <- function(subject, outcome) {
  names <- subject$columns$name
  is_outcome <- names %in% outcome
  subject$palettes <- column_palettes(subject)
  opening_probes(subject)
  probe_gaps_back(subject)
  is_looked_up <- find_lookups(subject)
  given_outcomes <- palettes_of(subject, setdiff(outcome, c(names, subject$keys)))
  outcome_use <- find_outcome_use(subject, given_outcomes)
  outcome_selection <- find_outcome_selection(subject, given_outcomes)
  is_ready_made <- is_outcome &
    reach_of(subject, "ahead")$distance == 0 &
    reach_of(subject, "back")$distance == 0
  sources <- if (length(given_outcomes) == 0) find_label_sources(subject, names[is_ready_made])
  shares_source <- find_outcome_use(subject, sources) > 0 & !is_outcome
  is_masked <- find_masked(subject)

  is_unprobed <- hunt_rare_leaks(subject)
  ahead <- measure_ahead(subject, is_outcome)
  reaches_start <- follow_signals_back(subject, ahead == 0)
  back <- replace(measure_back(subject, ahead), reaches_start, Inf)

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
    reason_if(
      shares_source & all(ahead[is_ready_made] == 0),
      paste0(
        "reads what the outcome is made from (",
        quoted_names(as.character(names(sources))),
        "); add those that are known only later to `outcome`"
      )
    ),
    reason_if(is_masked, "draws random numbers, which hide how it uses later rows; leave them out"),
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
    selection_row(subject, selection_leak(subject) %||% outcome_selection)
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
    kind <- subject$probes[[reach$probe[[j]]]]$kind
    kinds <- switch(kind, remove = , skip = kind, union(kind, c("high", "low")))
    reaches_end[[j]] <- follow_row(subject, j, "ahead", reach$row[[j]], reach$distance[[j]], kinds)
  }
  reach <- reach_of(subject, "ahead")
  ifelse(reaches_end | spans_sample(subject, reach), Inf, reach$distance)
}

# A signal that seldom fires shows its whole window only from a row where it does. Returns which
# columns depend on the first bar.
follow_signals_back <- function(subject, is_sound) {
  reach <- reach_of(subject, "back")
  places <- subject$places
  reaches_start <- logical(length(is_sound))
  unsure <- which(is_sound & reach$sightings < 3 & !spans_sample(subject, reach, may_fade = TRUE))
  for (j in unsure[order(-reach$distance[unsure])]) {
    x <- subject$made[[subject$columns$name[[j]]]]
    present <- which(!is_missing(x))
    rows <- present[unlist(odd_rows(vctrs::vec_slice(x, present))$rare[1])]
    if (length(rows) > 0) {
      row <- rows[[which.max(places$own[rows] - subject$axis$first[places$series[rows]])]]
      kinds <- c("high", "low")
      reaches_start[[j]] <- follow_row(subject, j, "back", row, reach$distance[[j]], kinds)
    }
  }
  reaches_start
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

selection_row <- function(subject, leak) {
  if (is.null(leak)) {
    return(NULL)
  }
  finding <- sprintf(
    "the row at %s is %s, but %s %s",
    describe_place(subject$axis, leak),
    if (leak$is_lost) "kept" else "dropped",
    if (leak$is_lost) "dropped" else "kept",
    if (is.null(leak$probe)) "with another outcome" else describe_probe(subject$axis, leak$probe)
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
