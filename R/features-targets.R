# Where to cut. A leak that touches few rows shows only to a cut just after one of them, and such
# rows stand out: a signal fires, a gap was filled, a row was dropped. A target is a set of bars
# that stand out in the same way.

# `column` is the made column that the target is there for, or NA for all. Without a probe of an
# `is_needed` target, no such column passes.
new_target <- function(bars, column = NA_integer_, is_needed = FALSE, visits = 3, kinds = NULL) {
  if (length(bars) == 0) {
    return(NULL)
  }
  list(
    bars = unique(bars),
    column = column,
    is_needed = is_needed,
    visits = if (is_needed) 12 else visits,
    kinds = kinds
  )
}

find_targets <- function(subject, columns) {
  axis <- subject$axis
  places <- subject$places
  by_time <- order(places$own, method = "radix")
  raw <- .subset(subject$data, names(subject$palettes))
  shown <- subject$sources[!is.na(subject$sources)]
  is_shown <- tabulate(shown, nrow(subject$data)) > 0
  first_rows <- by_time[!duplicated(places$series[by_time])]
  own <- seq_along(axis$own_bars)
  dropped <- subject$dropped
  targets <- c(
    list(
      new_target(places$bar[sample.int(nrow(places), min(nrow(places), 500))], visits = 20),
      new_target(places$bar[first_rows], visits = 6),
      new_target(places$bar[is.na(subject$sources)], is_needed = TRUE),
      # The last bar before a halt.
      new_target(shared_bar(axis, own[c(diff(axis$own_bars) > 1, FALSE)])),
      new_target(
        dropped$bar[dropped$own < axis$last[dropped$series] - dropped_tail(subject)$bars],
        visits = 9,
        kinds = c("remove", changing_kinds)
      )
    ),
    unlist(lapply(raw, gap_targets, axis, is_shown), recursive = FALSE, use.names = FALSE),
    unlist(lapply(columns, column_targets, subject, by_time), recursive = FALSE),
    lapply(
      unlist(lapply(raw, function(x) unlist(odd_rows(x), FALSE)), FALSE, FALSE),
      function(rows) new_target(axis$places$bar[rows[is_shown[rows]]], visits = 2)
    )
  )
  # No cut comes after the last bar, or before the first.
  targets <- lapply(Filter(length, targets), function(target) {
    target$bars <- target$bars[target$bars >= 1 & target$bars < axis$bars]
    target
  })
  unname(Filter(function(target) length(target$bars) > 0, targets))
}

# The runs of missing values in a column that a value follows: the rows at which each starts and
# ends, the longest first.
gaps_in <- function(x, axis) {
  is_gap <- is_missing(x)[axis$order]
  series <- axis$places$series[axis$order]
  sizes <- vctrs::vec_run_sizes(2 * series + is_gap)
  last <- cumsum(sizes)
  first <- last - sizes + 1L
  is_inside <- function(place) (c(0L, series, 0L)[place + 1L] == series[last])
  gaps <- vctrs::data_frame(
    first = axis$order[first],
    last = axis$order[last],
    size = sizes,
    is_leading = !is_inside(first - 1L)
  )
  gaps <- vctrs::vec_slice(gaps, is_gap[last] & is_inside(last + 1L))
  vctrs::vec_slice(gaps, order(-gaps$size))
}

# A fill may treat leading, long and short gaps differently.
gap_targets <- function(x, axis, is_shown) {
  if (!vctrs::vec_any_missing(x)) {
    return(NULL)
  }
  gaps <- gaps_in(x, axis)
  gaps <- vctrs::vec_slice(gaps, is_shown[gaps$last])
  bars <- axis$places$bar[gaps$last]
  inside <- !gaps$is_leading
  list(
    new_target(bars[gaps$is_leading], is_needed = TRUE),
    new_target(bars[inside], is_needed = TRUE),
    new_target(bars[inside & gaps$size == max(gaps$size[inside], 0)]),
    new_target(bars[inside & gaps$size == min(gaps$size[inside], Inf)])
  )
}

column_targets <- function(j, subject, by_time) {
  x <- subject$made[[subject$columns$name[[j]]]]
  odd <- odd_rows(x)
  bars <- subject$places$bar
  # A value that holds for many bars was decided at the first of them.
  sizes <- vctrs::vec_run_sizes(vctrs::vec_slice(x, by_time))
  steps <- if (length(sizes) < length(by_time) / 3) cumsum(sizes)[-length(sizes)]
  others <- c(odd$notable, list(by_time[steps], by_time[steps + 1L]))
  c(
    lapply(c(odd$rare, edited_rows(x, subject)), function(rows) new_target(bars[rows], j, TRUE)),
    lapply(others, function(rows) new_target(bars[rows], j))
  )
}

# Sets of rows with `rare` values, and with `notable` ones: extremes, ties and missing values.
odd_rows <- function(x) {
  groups <- vctrs::vec_group_id(x)
  counts <- tabulate(groups)
  is_common <- counts > length(groups) / 2
  rare <- if (length(counts) <= 20) {
    lapply(utils::head(setdiff(order(counts), which.max(counts)), 3), function(g) {
      which(groups == g)
    })
  } else if (any(is_common)) {
    list(which(!is_common[groups]))
  }
  if (length(counts) <= 20) {
    return(list(rare = rare, notable = NULL))
  }
  missing <- is_missing(x)
  counts[groups[missing]] <- 0L
  numbers <- comparable(x)
  notable <- list(
    if (is_plain_number(numbers) && NCOL(x) == 1) which.max(numbers),
    if (is_plain_number(numbers) && NCOL(x) == 1) which.min(numbers),
    if (max(counts) > 1) which(groups == which.max(counts)),
    which(missing)
  )
  list(rare = rare, notable = notable)
}

# Where a column departs from another that it mostly copies, as when outliers are replaced.
edited_rows <- function(x, subject) {
  if (!is_plain_number(x) || NCOL(x) > 1) {
    return(NULL)
  }
  rows <- evenly_spaced(length(x), 200)
  departures <- function(columns, sources) {
    is_copy <- function(other) {
      is_plain_number(other) &&
        NCOL(other) == 1 &&
        sum(x[rows] == other[sources[rows]], na.rm = TRUE) > length(rows) / 2
    }
    copied <- utils::head(Filter(is_copy, unname(columns)), 2)
    lapply(copied, function(other) which(!vctrs::vec_equal(c(x), other[sources], TRUE)))
  }
  # Two signals agree wherever neither fires, which makes neither a copy.
  is_varied <- vctrs::vec_unique_count(x[rows]) > 20
  c(
    departures(as.list(subject$data), subject$sources),
    if (is_varied) departures(.subset(subject$made, subject$columns$name), seq_along(x))
  )
}

# Probes the targets in turn, the least probed first, until each has had its visits. It stops after
# `enough` runs if none still needs one, and at `last_run` whatever is left. One cut serves every
# target that has its bar. Returns which columns still need a probe.
probe_targets <- function(subject, targets, is_open, last_run, enough = last_run) {
  field <- function(name, type) vapply(targets, `[[`, type, name)
  column <- field("column", 1L)
  is_needed <- field("is_needed", NA)
  wanted <- field("visits", 1)
  bars <- lapply(targets, `[[`, "bars")
  owners <- rep(seq_along(targets), lengths(bars))
  all_bars <- unlist(bars)
  kinds <- c("remove", "skip", changing_kinds)
  usual <- usual_kinds(subject)
  tried <- served <- matrix(0, length(targets), length(kinds), dimnames = list(NULL, kinds))
  record <- function(probe) {
    hit <- owners[all_bars == probe$cut]
    tried[hit, probe$kind] <<- tried[hit, probe$kind] + 1
    is_compared <- !is.na(probe$distance)
    hit <- hit[ifelse(is.na(column[hit]), any(is_compared), is_compared[column[hit]])]
    served[hit, probe$kind] <<- served[hit, probe$kind] + 1
    is_open[which(probe$distance > 0)] <<- FALSE
  }
  is_served <- function() {
    (usual[[1]] == "remove" & served[, "remove"] > 0) |
      (served[, "high"] > 0 & served[, "low"] > 0) |
      (rowSums(served[, c("skip", "shuffle"), drop = FALSE]) > 1)
  }
  lapply(probes_in(subject, "ahead"), record)
  while (subject$runs < last_run) {
    visits <- rowSums(tried)
    is_waiting <- is_needed & !is_served()
    urgency <- wanted^0.5 / (visits + 1)^2 + 100 * is_waiting / (visits + 1)^0.1
    urgency[visits >= wanted | is_open[column] %in% FALSE] <- 0
    if (!any(urgency > 0 & (subject$runs < enough | is_waiting))) {
      break
    }
    i <- which.max(urgency)
    # A filter may drop the very rows that extreme values were meant to move.
    choices <- targets[[i]]$kinds %||% union(usual, if (is_waiting[[i]]) "shuffle")
    kind <- choices[[which.min(tried[i, choices])]]
    done <- Filter(function(probe) probe$kind == kind, probes_in(subject, "ahead"))
    free <- setdiff(bars[[i]], vapply(done, `[[`, 1, "cut"))
    if (length(free) == 0) {
      tried[i, kind] <- tried[i, kind] + 1
      next
    }
    record(probe_at(subject, "ahead", kind, busiest_bar(free, all_bars, urgency[owners])))
  }
  unserved <- column[is_needed & !is_served()]
  anyNA(unserved) | seq_along(is_open) %in% unserved
}

# Of a few of `bars`, the one whose targets are the most urgent.
busiest_bar <- function(bars, all_bars, urgency) {
  bars <- bars[sample.int(length(bars), min(length(bars), 200))]
  at <- match(all_bars, bars)
  scores <- rowsum(urgency[!is.na(at)], at[!is.na(at)])
  bars[[which.max(scores)]]
}

# Removing the future is the surest probe, unless `make` then fails, draws other random numbers or
# drops the rows before the cut.
usual_kinds <- function(subject) {
  probes <- probes_in(subject, "ahead")
  works <- function(kind) {
    any(vapply(probes, function(probe) probe$kind == kind && is.null(probe$failure), NA))
  }
  hides <- function(probe) probe$kind == "remove" && any(probe$lost$distance == 1)
  is_plain <- works("remove") && !any(vapply(probes, hides, NA)) && !any(subject$columns$is_random)
  changing <- if (works("high") && works("low")) c("high", "low") else "shuffle"
  if (is_plain) c("remove", changing) else c(changing, "skip")
}

# A forward fill looks back as far as the longest gap.
probe_gaps_back <- function(subject, most = 3) {
  axis <- subject$axis
  raw <- Filter(vctrs::vec_any_missing, .subset(subject$data, names(subject$palettes)))
  longest <- lapply(unname(raw), function(x) {
    gaps <- gaps_in(x, axis)
    utils::head(gaps$first[!gaps$is_leading], 1)
  })
  for (cut in utils::head(setdiff(axis$places$bar[unlist(longest)] - 1L, 0L), most)) {
    probe_at(subject, "back", "high", cut)
  }
}
