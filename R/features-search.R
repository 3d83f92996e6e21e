# The search for leaks that touch few rows. Such a leak shows only to a cut just after one of them.

# The runs of `make` at which the search stops, unless something still needs a probe. A budget above
# the default buys a longer search.
usual_runs <- function(state) max(40, state$budget - 60)

is_open <- function(state) !has_moved(state, "ahead") & state$columns$is_repeatable

# The period of a sweep that each column needs: its look-back, an altered bar, and a row to judge.
sweep_periods <- function(state) apply(seen_in(state, "back"), 1, max, 0, na.rm = TRUE) + 2

# Tries every bar for the columns that look back only a little. Returns the period that it took.
sweep_every_bar <- function(state) {
  periods <- sweep_periods(state)[is_open(state)]
  longest <- min(usual_runs(state) - 18, length(state$axis$made) %/% 3)
  # Two bars more also show leaks of several bars, in the column that looks furthest back.
  period <- min(max(periods[periods <= longest] + 2, 0), longest)
  sweep_bars(state, period, seq_len(period))
  period
}

# Spends the rest of the usual runs: half on some bars of the columns that need a longer period than
# was `swept`, and half on the `targets`.
search_further <- function(state, targets, swept) {
  periods <- sweep_periods(state)[is_open(state)]
  period <- max(periods[periods <= length(state$axis$made) / 3], 0)
  spare <- max(usual_runs(state) - state$runs, 0)
  sweep_bars(state, period, if (period > swept) evenly_spaced(period - 1, ceiling(spare / 2)))
  probe_targets(state, targets, usual_runs(state))
}

# One cut a run cannot visit every bar. But a column that looks back only so far has forgotten an
# altered bar soon after it. So a sweep alters one bar in every `period`, and looks for a row that
# moved although the last of them is further back than its column looks. That row may have
# seen the next one, and a probe then says whether it did.
sweep_bars <- function(state, period, phases) {
  axis <- state$axis
  look_back <- sweep_periods(state) - 2
  if (all(lengths(lapply(state$tables, `[[`, "replacements")) == 0)) {
    return(invisible())
  }
  bars <- which(tabulate(axis$own_bars, length(axis$clock)) > 0)
  # Where series keep their own hours, a bar of each takes several shared ones.
  width <- round(length(bars) / max(axis$last - axis$first + 1))
  place <- findInterval(seq_along(axis$clock) - 1L, bars) %/% width
  for (phase in phases) {
    kind <- c("high", "low")[[phase %% 2 + 1]]
    is_altered <- place %% period == phase - 1
    result <- try_make(state, altered_frames(state, kind, is_altered, "back"), kind)
    if (is.null(result)) {
      next
    }
    rows <- find_rows(state, result)
    cuts <- which(diff(is_altered) > 0)
    since <- bars_since(state, cuts, which(diff(c(is_altered, FALSE)) < 0))
    judged <- which(is_open(state) & look_back < period - 1)
    for (least in unique(look_back[judged] + 1)) {
      pairs <- paired_rows(rows, since, least)
      for (j in judged[look_back[judged] + 1 == least]) {
        moved <- moved_in(state, j, result, pairs, "back")
        row <- moved[which.max(since[moved])]
        if (length(row) > 0 && is_open(state)[[j]]) {
          probe_at(state, "ahead", kind, cuts[cuts >= state$places$bar[[row]]][[1]])
          look_back[[j]] <- since[[row]]
        }
      }
    }
  }
}

# For each made row, its own bars since the last altered one. It is 0 for rows that are altered, or
# that nothing altered follows. Altered stretches begin after `cuts`, and end at `ends`.
bars_since <- function(state, cuts, ends) {
  axis <- state$axis
  ends <- c(0L, ends)[findInterval(cuts, ends) + 1L]
  series <- rep(seq_along(axis$first), each = 2 * length(cuts))
  edges <- matrix(own_bar(axis, c(rbind(ends, cuts)), series), 2)
  sizes <- edges[2, ] - edges[1, ]
  since <- integer(length(axis$own_bars))
  since[sequence(sizes, edges[1, ] + 1L)] <- sequence(sizes)
  since[state$places$own]
}

# The rows that a rare leak touches often stand out: a signal fires, a gap was filled, a figure came
# late. A target is a set of `bars` that stand out in the same way, to be cut after up to `visits`
# times. `column` is the made column that it is there for, or NA for all. Unless a target that
# `is_needed` was probed, no such column passes.
target <- function(bars, column = NA_integer_, is_needed = FALSE, visits = 3, kinds = NULL) {
  visits <- if (is_needed) 12 else visits
  list(bars = unique(bars), column = column, is_needed = is_needed, visits = visits, kinds = kinds)
}

find_targets <- function(state) {
  axis <- state$axis
  places <- state$places
  firsts <- first_made(axis)
  targets <- c(
    list(
      target(axis$made, visits = Inf),
      target(axis$own_bars[firsts], visits = 6),
      target(places$bar[places$is_added], is_needed = TRUE),
      # The last bar before a halt.
      target(axis$own_bars[which(diff(axis$own_bars) > 1)]),
      # A series may have been dropped whole for ending too soon.
      target(axis$own_bars[axis$last[is.na(firsts)]], is_needed = TRUE, kinds = list("remove")),
      target(
        axis$own_bars[dropped_inside(axis)],
        visits = 20,
        kinds = list("shuffle", "remove", c("high", "low"))
      )
    ),
    unlist(lapply(timed_tables(state), table_targets, state), recursive = FALSE),
    unlist(lapply(which(is_open(state)), column_targets, state), recursive = FALSE)
  )
  targets <- lapply(unname(targets), function(target) {
    target$bars <- target$bars[which(target$bars >= 1 & target$bars < max(axis$known))]
    target
  })
  Filter(function(target) length(target$bars) > 0, targets)
}

table_targets <- function(table, state) {
  axis <- state$axis
  raw <- .subset(table$frame, as.character(names(table$replacements)))
  made_by <- function(rows, bars = table$bar[rows]) last_made_bar(axis, table, rows, bars)
  shown <- function(rows) table$bar[rows][which(made_by(rows) == table$bar[rows])]
  gap_targets <- function(x) {
    gaps <- gaps_in(x, table)
    inside <- gaps$last[!gaps$is_leading]
    list(
      target(shown(gaps$last[gaps$is_leading]), is_needed = TRUE),
      target(shown(inside), is_needed = TRUE),
      target(shown(utils::head(inside, 1)))
    )
  }
  # A row that carries an earlier time, such as its period, may be joined by that. If another row
  # carries the same time, it revises that one.
  late_targets <- function(times) {
    since <- if (times$type$kind == axis$type$kind) {
      time_since(axis$times[[1]], bare(times$values), axis$type)
    }
    rows <- which(since < axis$clock[table$bar])
    rows <- rows[order(table$bar[rows])]
    cuts <- made_by(rows, table$bar[rows] - 1L)
    is_early <- (since[rows] <= axis$clock[cuts]) %in% TRUE
    is_revised <- duplicated(vctrs::data_frame(a = table$series[rows], b = since[rows]))
    lapply(list(is_early, is_early & is_revised), function(is) target(cuts[is], is_needed = TRUE))
  }
  others <- .subset(table$frame, setdiff(names(table$frame), table$time_columns))
  rows <- evenly_spaced(nrow(table$frame), 2000)
  odd <- unlist(lapply(raw, function(x) c(rare_rows(x), notable_rows(x))), recursive = FALSE)
  c(
    list(target(made_by(rows, table$bar[rows] - 1L), is_needed = state$is_list)),
    unlist(lapply(time_columns(others), late_targets), recursive = FALSE),
    unlist(lapply(Filter(vctrs::vec_any_missing, raw), gap_targets), recursive = FALSE),
    lapply(odd, function(rows) target(shown(rows), visits = 2))
  )
}

# The runs of missing values in a column that a value follows: the rows at which each starts and
# ends, the longest first.
gaps_in <- function(x, table) {
  is_gap <- is_missing(x)[table$order]
  series <- table$series[table$order]
  sizes <- vctrs::vec_run_sizes(2 * series + is_gap)
  last <- cumsum(sizes)
  first <- last - sizes + 1L
  is_inside <- function(place) (c(0L, series, 0L)[place + 1L] == series[last])
  gaps <- vctrs::data_frame(
    first = table$order[first],
    last = table$order[last],
    is_leading = !is_inside(first - 1L)
  )
  kept <- which(is_gap[last] & is_inside(last + 1L))
  vctrs::vec_slice(gaps, kept[order(-sizes[kept])])
}

# The bar of the last made row that is no later than `bars`, in the series of a table's `rows`.
last_made_bar <- function(axis, table, rows, bars) {
  if (!axis$is_counted || !table$has_series) {
    return(c(NA, axis$made)[findInterval(bars, axis$made) + 1L])
  }
  series <- pmin(table$series[rows], length(axis$first))
  axis$own_bars[made_near(axis, own_bar(axis, bars, series), series)]
}

# A value that is carried forward is looked back to for as long as no newer one comes. So this cuts
# after the values that last longest: before a run of missing ones, and in a table of fewer rows.
probe_carried_values <- function(state, most = 4) {
  axis <- state$axis
  cuts <- lapply(timed_tables(state), function(table) {
    raw <- .subset(table$frame, as.character(names(table$replacements)))
    gaps <- lapply(Filter(vctrs::vec_any_missing, raw), gaps_in, table)
    cuts <- lapply(gaps, function(gaps) table$bar[gaps$first[!gaps$is_leading][1]] - 1L)
    if (state$is_list && nrow(table$frame) < nrow(state$made)) {
      rows <- table$order
      is_last <- c(diff(table$series[rows]) != 0, TRUE)
      ends <- replace(c(table$bar[rows[-1]] - 1L, 0L), is_last, length(axis$clock))
      lasts <- axis$clock[last_made_bar(axis, table, rows, ends)] - axis$clock[table$bar[rows]]
      cuts <- c(table$bar[rows[which.max(lasts)]], cuts)
    }
    cuts
  })
  for (cut in utils::head(setdiff(unlist(cuts), c(0L, NA)), most)) {
    probe_at(state, "back", "high", cut)
  }
}

column_targets <- function(j, state) {
  x <- state$made[[state$columns$name[[j]]]]
  bars <- state$places$bar
  c(
    lapply(c(rare_rows(x), edited_rows(x, state)), function(rows) target(bars[rows], j, TRUE)),
    lapply(notable_rows(x), function(rows) target(bars[rows], j))
  )
}

# The rows of a numeric column's extremes, and of the value that it most often repeats.
notable_rows <- function(x) {
  x <- comparable(x)
  if (is_plain_number(x) && NCOL(x) == 1) {
    common <- vctrs::vec_count(stats::na.omit(some_values(x)))[1, ]
    list(which.max(x), which.min(x), if (isTRUE(common$count > 2)) which(x == common$key))
  }
}

# Where a column departs from another that it mostly copies, as when outliers are replaced.
edited_rows <- function(x, state) {
  if (!is_plain_number(x) || NCOL(x) > 1) {
    return(NULL)
  }
  rows <- evenly_spaced(length(x), 200)
  departures <- function(columns, sources) {
    is_copy <- function(other) {
      is_plain_number(other) &&
        NCOL(other) == 1 &&
        !rlang::is_reference(other, x) &&
        sum(x[rows] == other[sources[rows]], na.rm = TRUE) > length(rows) / 2
    }
    copied <- utils::head(Filter(is_copy, unname(columns)), 2)
    lapply(copied, function(other) which(!vctrs::vec_equal(c(x), other[sources], TRUE)))
  }
  # Two signals agree wherever neither fires, which makes neither a copy.
  is_varied <- vctrs::vec_unique_count(x[rows]) > 20
  c(
    if (!is.null(state$sources)) departures(as.list(state$tables[[1]]$frame), state$sources),
    if (is_varied) departures(.subset(state$made, state$columns$name), seq_along(x))
  )
}

# Probes every target that is needed, and then the others, the least visited first, until there
# have been `enough` runs. One cut serves every target that has its bar. Returns which columns
# still need a probe.
probe_targets <- function(state, targets, enough) {
  field <- function(name, type) vapply(targets, `[[`, type, name)
  column <- field("column", 1L)
  wanted <- field("visits", 1)
  bars <- lapply(targets, `[[`, "bars")
  owners <- rep(seq_along(targets), lengths(bars))
  bars <- unlist(bars)
  usual <- usual_kinds(state)
  is_waiting <- field("is_needed", NA) & enough == 0
  visits <- as.double(field("is_needed", NA) & enough > 0)
  refused <- state$refused
  while (state$refused == refused) {
    urgency <- sqrt(pmin(wanted, 20)) / (visits + 1)^2 + 100 * (is_waiting & visits < 4)
    urgency[visits >= pmin(wanted, 3 * tabulate(owners)) | is_open(state)[column] %in% FALSE] <- 0
    if (!any(urgency > if (state$runs < enough) 0 else 100)) {
      break
    }
    i <- which.max(urgency)
    choices <- targets[[i]]$kinds %||% usual
    kinds <- choices[[visits[[i]] %% length(choices) + 1]]
    kinds <- if (is_waiting[[i]]) kinds else utils::head(sample(kinds), enough - state$runs)
    cut <- busiest_bar(
      targets[[i]]$bars,
      bars,
      urgency[owners] * stats::runif(length(owners), 1, 2)
    )
    seen <- Reduce(`+`, lapply(kinds, function(kind) probe_at(state, "ahead", kind, cut)$seen[, 1]))
    hit <- owners[bars == cut]
    visits[hit] <- visits[hit] + 1
    is_waiting[hit[ifelse(
      is.na(column[hit]),
      !all(is.na(seen)),
      !is.na(seen[column[hit]])
    )]] <- FALSE
  }
  anyNA(column[is_waiting]) | seq_len(nrow(state$columns)) %in% column[is_waiting]
}

# Of a few of `bars`, the one whose targets are the most urgent.
busiest_bar <- function(bars, all_bars, urgency) {
  bars <- bars[sample.int(length(bars), min(length(bars), 200))]
  at <- match(all_bars, bars)
  bars[[which.max(rowsum(urgency[!is.na(at)], at[!is.na(at)]))]]
}

# The kinds of probe for each visit to a target in turn. Removing the future is the surest, unless
# `make` then fails, draws other random numbers or drops the rows before the cut.
usual_kinds <- function(state) {
  hides <- function(probe) probe$kind == "remove" && probe$cut %in% state$places$bar[probe$lost]
  works <- function(kind) {
    any(vapply(probes_in(state, "ahead"), function(x) x$kind == kind && !all(is.na(x$seen)), NA))
  }
  is_plain <- works("remove") &&
    !any(vapply(probes_in(state, "ahead"), hides, NA)) &&
    !any(state$columns$is_random)
  c(
    if (is_plain) list("remove"),
    if (works("high") && works("low")) list(c("high", "low")),
    if (!is_plain) list(c("shuffle", "skip"))
  )
}
