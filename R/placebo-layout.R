# Where each row lies in time and in its series, and which bars may change places.

# `rows`, `bar` and `series` are in time order. `by_series` orders those three by series and then
# time, and `is_first` marks each series' first row among them. With `by_row`, rows share their
# times but belong to no series, so each one is shuffled as a bar of its own.
lay_out_rows <- function(data, columns, named, call) {
  timeline <- build_timeline(nrow(data), columns$starts, call = call)
  places <- seq_len(nrow(data))
  rows <- timeline$labels$order %||% places
  bar <- as.integer(bar_of(timeline, places))
  series <- id_codes(columns$series, timeline$labels)
  by_row <- is.null(series) && timeline$bars < nrow(data)
  if (by_row) {
    check_rows_unrelated(data, named, rows, bar, isFALSE(columns$series), call)
    bar <- places
  }
  if (is.null(series)) {
    series <- rep.int(1L, nrow(data))
  } else {
    # Numbering the series by name keeps the placebos the same however the frame is sorted.
    a_row_of_each <- integer(attr(series, "n"))
    a_row_of_each[series] <- rows
    series <- vctrs::vec_rank(columns$series[a_row_of_each])[series]
  }
  by_series <- order(series, method = "radix")
  is_first <- logical(nrow(data))
  sizes <- tabulate(series)
  is_first[by_series[cumsum(sizes) - sizes + 1L]] <- TRUE
  is_repeat <- c(FALSE, diff(bar[by_series]) == 0) & !is_first[by_series]
  if (any(is_repeat)) {
    stop_input(
      "A series has the same time twice, in {in_rows(rows[by_series[is_repeat]])}.",
      i = "Drop the repeats, or name in {.arg series} all that tells the series apart.",
      call = call
    )
  }
  list(
    rows = rows,
    bar = bar,
    series = series,
    by_series = by_series,
    is_first = is_first,
    by_row = by_row
  )
}

# Each row's `previous` row in its series, or 0, and the `order` in which to rebuild the prices.
# That is NULL if the user's order will do, which reads memory in a straight line.
series_links <- function(layout) {
  rows <- layout$rows[layout$by_series]
  previous <- integer(length(rows))
  previous[rows] <- c(0L, rows[-length(rows)])
  previous[layout$rows[layout$is_first]] <- 0L
  list(previous = previous, order = if (any(previous > seq_along(previous))) rows)
}

# The rows that move, as `MovingRows` in src/engine/placebo.h describes them, and the share of them
# that is `kept` with its bar. A series' first row has no change of price, and its return is often
# missing, so it stays.
moving_rows <- function(layout, call) {
  moves <- layout$by_row | !layout$is_first
  series <- layout$series[moves]
  if (!anyDuplicated(series)) {
    stop_input(
      "There is nothing to shuffle, since no series has more than two rows.",
      i = "For rows that have nothing to do with each other, leave {.arg series} out.",
      call = call
    )
  }
  sizes <- tabulate(layout$bar[moves])
  groups <- group_bars(layout$bar[moves], series)
  bars <- lapply(groups, `[[`, "bars")
  list(
    rows = layout$rows[moves],
    series = series,
    bar_edges = c(0L, cumsum(sizes)),
    bars = unlist(bars),
    group_sizes = lengths(bars),
    series_count = max(series),
    kept = sum(vapply(groups, `[[`, 1, "kept")) / length(series)
  )
}

# A series that lacks the bar to which it is sent takes another bar's change, and so no longer moves
# with the other series. Placebos of a very ragged panel would then vary much less than real
# histories do, and luck would look like skill. So bars are shuffled in groups that hold nearly the
# same series. A group is split in two for as long as that keeps clearly more rows with their bars.
#
# `bar` and `series` describe rows in time order. Each group has its `bars`, and the number of its
# rows that are expected to be `kept` with their bar.
group_bars <- function(bar, series, least_bars = 10, least_gain = 1.015) {
  sizes <- vctrs::vec_run_sizes(bar)
  counts <- tabulate(series)
  kept <- expected_kept(counts, length(sizes))
  whole <- list(list(bars = bar[cumsum(sizes)], kept = kept))
  if (kept * least_gain > length(bar)) {
    return(whole)
  }
  # The two splits to try: into halves, and by whether a bar has the series that is nearest to
  # being in half of them.
  is_chosen <- series == which.min(abs(counts - length(sizes) / 2))
  splits <- list(
    seq_along(sizes) <= length(sizes) / 2,
    diff(c(0L, cumsum(is_chosen)[cumsum(sizes)])) > 0
  )
  kept_by <- vapply(splits, FUN.VALUE = 1, function(is_left) {
    if (min(sum(is_left), sum(!is_left)) < max(least_bars, length(sizes) / 50)) {
      return(0)
    }
    left <- tabulate(series[rep.int(is_left, sizes)], length(counts))
    expected_kept(left, sum(is_left)) + expected_kept(counts - left, sum(!is_left))
  })
  if (max(kept_by) <= kept * least_gain) {
    return(whole)
  }
  is_left <- rep.int(splits[[which.max(kept_by)]], sizes)
  c(group_bars(bar[is_left], series[is_left]), group_bars(bar[!is_left], series[!is_left]))
}

# A row stays with its bar if its series also has the other bar to which that one is sent.
expected_kept <- function(counts, n_bars) sum(counts * (counts - 1)) / (n_bars - 1)

# Groups cannot mend gaps that are scattered over many series. This measures what is lost: how many
# times more the sum of a bar's changes varies in the real data than in a placebo. The spread of a
# score that is pooled over rows can be understated by up to the same factor. `changes` has a number
# for each of the user's rows.
lost_comovement <- function(changes, moving) {
  by_series <- order(moving$series, method = "radix")
  rows <- moving$rows[by_series]
  changes[rows] <- less_series_mean(changes[rows], moving$series[by_series])
  changes[is.na(changes)] <- 0
  variation <- function(rows) sum(diff(c(0, cumsum(changes[rows]))[moving$bar_edges + 1L])^2)
  sources <- draw_sources(moving, length(changes), seed = 1L)
  ratio <- variation(moving$rows) / variation(sources[moving$rows])
  # Two series both keep a bar about `kept^2` of the time, so any loss beyond that is chance.
  max(1, min(ratio, 1 / moving$kept^2), na.rm = TRUE)
}

layout_notes <- function(layout, moving, widening) {
  sizes <- moving$group_sizes
  c(
    if (layout$by_row) {
      "Rows share their times and have no series, so they were taken to be independent."
    },
    if (length(sizes) > 1) {
      paste0(
        "The series have different bars, so bars were shuffled within ",
        count_of(length(sizes), "group"),
        " that hold nearly the same series. A pattern that lasts as long as a group, typically ",
        count_of(round(sum(as.double(sizes)^2) / sum(sizes)), "bar"),
        ", can survive in the placebos."
      )
    },
    if (widening > 1) {
      paste0(
        "Gaps make the series move together less in the placebos than they really do, so the ",
        "p-values take the placebos to vary ",
        sprintf("%.2f", widening),
        " times as much as they did. Filling the gaps gives more power."
      )
    }
  )
}
