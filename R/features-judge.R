# The order of an audit's probes, and from those a verdict on each made column.

# Returns the audit's `rows`, and the names of the columns whose window is `timed`, not counted.
judge_features <- function(state) {
  columns <- state$columns
  state$tables[] <- lapply(state$tables, function(table) {
    table$holds_events <- holds_events(table)
    table$replacements <- replacements_for(table, free_columns(table, state))
    table
  })
  opening_probes(state)
  probe_carried_values(state)
  probe_longest_label(state)
  sources <- judge_sources(state)

  # What kind of reach each column has, once it is measured, and whether the runs ran out on it.
  kinds <- matrix(NA_character_, nrow(columns), 2, dimnames = list(NULL, c("ahead", "back")))
  is_short <- rep(state$refused > 0, nrow(columns))
  measure <- function(direction, is_wanted, is_longest = is_wanted) {
    for (j in which(is_wanted & is.na(kinds[, direction]) & columns$is_repeatable)) {
      refused <- state$refused
      kinds[j, direction] <<- measure_reach(state, direction, j, is_longest[[j]])
      is_short[[j]] <<- is_short[[j]] || state$refused > refused
    }
  }
  measure_ahead <- function(is_wanted) {
    measure("ahead", is_wanted & has_moved(state, "ahead"), columns$is_outcome)
  }
  measure_ahead(columns$is_outcome)
  targets <- find_targets(state)
  is_unserved <- probe_targets(state, targets, enough = 0)
  swept <- sweep_every_bar(state)
  is_sound <- is_open(state) | columns$is_outcome
  measure("back", TRUE, is_sound & is_longest_back(state, is_sound))
  measure_ahead(TRUE)
  search_further(state, targets, swept)
  # No column passes on less of a search than a larger budget would have made.
  is_short <- is_short | (is_open(state) & (is_unserved | state$refused > 0))
  measure_ahead(TRUE)
  selection <- selection_leak(state) %||% sources$selection

  reason <- first_reason(
    reason_if(
      !columns$is_repeatable,
      "differs between runs on the same data, even from the same random seed"
    ),
    reason_if(vapply(state$made[columns$name], is_empty_column, NA), "has no values"),
    reason_if(is_short & state$refused > 0, "showed no leak before `runs` ran out; raise that"),
    failure_reason(state),
    reason_if(is_short, "could not be compared at the rows where a rare leak would show"),
    sources$doubt
  )
  looks_ahead <- has_moved(state, "ahead") & columns$is_repeatable
  leaks <- (looks_ahead | sources$reads_outcome) & !columns$is_outcome & columns$is_repeatable
  reason[leaks | (looks_ahead & !is_short)] <- NA
  finding <- replace(reason, leaks, "reads the outcome of its own bar")
  finding[leaks & looks_ahead] <- vapply(which(leaks & looks_ahead), leak_example, "", state)
  reach <- lapply(c(ahead = "ahead", back = "back"), function(direction) {
    report <- function(j) reported_reach(state, direction, j, kinds[j, direction])
    reach <- vapply(seq_len(nrow(columns)), report, c(1, 1))
    reach[, !is.na(reason) & !is_short] <- NA
    reach[1, ] <- reach[1, ] * if (has_input_bars(state$axis)) 1 else NA
    reach
  })
  # The last row, if there is one, is for the selection of rows.
  and <- function(x, last = NA) c(x, if (!is.null(selection)) last)
  rows <- vctrs::data_frame(
    column = and(columns$name, selection_name),
    is_outcome = and(columns$is_outcome, FALSE),
    looks_ahead = and(reach$ahead[1, ]),
    looks_back = and(reach$back[1, ]),
    time_ahead = as_duration(and(reach$ahead[2, ]), state$axis$type),
    time_back = as_duration(and(reach$back[2, ]), state$axis$type),
    leakage_free = and(replace(!leaks, !is.na(reason), NA), FALSE),
    finding = and(finding, selection)
  )
  timed <- columns$name[rowSums(kinds == "time", na.rm = TRUE) > 0]
  list(rows = rows, timed = timed)
}

selection_name <- "(rows)"

# The columns that look back nearly as far as any other that stops somewhere.
is_longest_back <- function(state, is_sound) {
  reaches <- lapply(seq_along(is_sound), function(j) reach_of(state, "back", j))
  times <- vapply(reaches, function(reach) if (reach$is_unbounded) 0 else reach$time, 1)
  # Where made rows are far apart, a window may be longer than was seen by the time between two.
  gap <- if (has_input_bars(state$axis)) 0 else max(diff(state$axis$clock[state$axis$made]), 0)
  pmax(times / 0.75, times + gap) >= max(times[is_sound], 0)
}

as_duration <- function(time, type) {
  switch(
    type$kind,
    date = .difftime(time, "days"),
    datetime = ,
    nanotime = ,
    difftime = .difftime(time, "secs"),
    time
  )
}

reason_if <- function(applies, reason) unname(ifelse(applies, reason, NA_character_))

first_reason <- function(...) {
  as.character(Reduce(function(first, other) ifelse(is.na(first), other, first), list(...)))
}

# For each column, whether it `reads_outcome` that came with the data, and any `doubt` about what it
# is made from. `selection` is as for `selection_leak()`.
judge_sources <- function(state) {
  columns <- state$columns
  is_predictor <- !columns$is_outcome
  is_looked_up <- find_lookups(state)
  is_ready_made <- columns$is_outcome & !has_moved(state, "ahead") & !has_moved(state, "back")
  # Without `sources`, a column that is only passed on counts as made.
  built <- columns$name[!is.null(state$sources) | !is_ready_made]
  given <- lapply(state$tables, function(table) {
    replacements_for(table, intersect(names(table$frame), setdiff(state$outcome, built)))
  })
  use <- find_outcome_use(state, given)
  labels <- if (sum(lengths(given)) == 0) which(is_ready_made)
  shared <- Map(find_label_sources, state$tables, names(state$tables), list(state), list(labels))
  doubt <- first_reason(
    reason_if(is_looked_up, "is made from a table or a list of times outside `data`; add that"),
    reason_if(
      use == 1 & is_predictor,
      "reads earlier outcomes, and `make` does not show how far they look ahead; build them in it"
    ),
    reason_if(
      find_outcome_use(state, shared) > 0 & is_predictor,
      paste0(
        "reads what the outcome is made from (",
        quoted_names(as.character(unlist(lapply(shared, names)))),
        "); add those that are known only later to `outcome`"
      )
    ),
    reason_if(
      find_masked(state),
      "draws random numbers, which hide how it uses later rows; leave them out"
    )
  )
  list(reads_outcome = use == 2, doubt = doubt, selection = find_outcome_selection(state, given))
}

# A column passes only if it was compared both without later rows and with other values in them.
failure_reason <- function(state) {
  kinds <- vapply(probes_in(state, "ahead"), `[[`, "", "kind")
  is_compared <- !is.na(seen_in(state, "ahead"))
  compared_in <- function(wanted) rowSums(is_compared[, kinds %in% wanted, drop = FALSE]) > 0
  is_random <- state$columns$is_random
  is_covered <- compared_in(changing_kinds) &
    (is_random | (compared_in("remove") & compared_in("skip")))
  reason <- if (length(state$failures) > 0) {
    paste("could not be probed, as `make` failed on altered data:", state$failures[[1]])
  } else if (state$axis$made[[1]] >= max(state$axis$known)) {
    "could not be probed, as no row of `data` is known after its time"
  } else {
    ifelse(
      is_random,
      "draws random numbers that change with the data",
      "is not returned for altered data"
    )
  }
  reason_if(!is_covered, reason)
}

leak_example <- function(j, state) {
  probe <- Find(function(probe) isTRUE(probe$seen[j, "bars"] > 0), probes_in(state, "ahead"))
  at <- probe$seen[j, "row"]
  row <- vctrs::vec_slice(state$made, at)
  # With as many digits as show the difference.
  for (digits in c(4, 8, 15)) {
    show <- function(x) shorten(toString(trimws(format(x, digits = digits))), 40)
    values <- c(show(row[[state$columns$name[[j]]]]), show(probe$value[[j]]))
    if (values[[1]] != values[[2]]) break
  }
  place <- describe_row(state, row, state$places$bar[[at]])
  sprintf(
    "is %s at %s, but %s %s",
    values[[1]],
    place,
    values[[2]],
    describe_probe(state$axis, probe)
  )
}

# For each row whose outcome was seen to move: the outcome's `column`, the row's `keys` and `start`,
# and the latest time that the outcome `needs`, both as stored. At most the `most` longest are kept.
probed_labels <- function(state, most = 1e4) {
  axis <- state$axis
  probes <- Filter(function(probe) !is.na(probe$edge), probes_in(state, "ahead"))
  probes <- probes[order(vapply(probes, `[[`, 1, "time"))]
  keys <- state$made[setdiff(state$keys, c(state$naming$time_columns, row_tag))]
  labels <- lapply(which(state$columns$is_outcome), function(j) {
    latest <- integer(nrow(keys))
    for (i in seq_along(probes)) {
      latest[probes[[i]]$moved[[j]]] <- i
    }
    rows <- which(latest > 0)
    field <- function(name) vapply(probes, `[[`, 1, name, USE.NAMES = FALSE)[latest[rows]]
    lengths <- field("time") - axis$clock[state$places$bar[rows]]
    rows <- utils::head(rows[order(-lengths)], most)
    vctrs::data_frame(
      column = state$columns$name[[j]],
      keys = vctrs::vec_slice(keys, rows),
      start = axis$times[state$places$bar[rows]],
      needs = field("stored")
    )
  })
  vctrs::vec_rbind(!!!labels)
}
