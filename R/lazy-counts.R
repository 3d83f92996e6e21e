# How many rows each fold's filters keep, worked out from one histogram of the table.

# Counts the table's rows in bins, by prediction time and by label end. Each bin is as large as it
# can be while every one of `runs` keeps all of its rows or none. The bins are in time order:
#
# first, last  the keys of the earliest and latest prediction times
# stretch      numbers the stretches of time; bins that share one differ in their labels' ends
# rows         how many rows the bin holds
# latest       a key that the filters treat as they do each of its evaluation times
# end          the key of its latest label end, whether that comes from a column or a horizon
# is_instant   whether its labels end as they start; only filled in where a filter depends on it
count_bins <- function(sketch, runs, call) {
  buckets <- sketch$buckets
  cuts <- sort(unique(c(runs$onto, runs$late)))
  cuts <- cuts[is.finite(cuts)]
  rank_of <- function(ends) findInterval(ends, cuts)
  # Being an instant matters only to a label that ends between some run's `onto` and its `late`.
  opens_doubt <- cuts %in% runs$onto[runs$onto < runs$late] | any(runs$late > runs$onto + 1)
  instants_matter <- function(ends) c(FALSE, opens_doubt)[rank_of(ends) + 1]
  may_have_both <- buckets$earliest <= buckets$last & buckets$latest > buckets$first
  is_mixed <- rank_of(buckets$earliest) != rank_of(buckets$latest) |
    (instants_matter(buckets$earliest) & may_have_both)
  is_needed <- cuts > min(buckets$earliest[is_mixed], Inf) &
    cuts <= max(buckets$latest[is_mixed], -Inf)
  bins <- divide_by_ends(sketch$table, buckets, is_mixed, cuts[is_needed], call)

  labels <- sketch$timeline$labels
  bins$end <- if (has_end_column(labels)) {
    bins$latest
  } else {
    places <- findInterval(bins$last, time_keys(bare(labels$start), labels$type))
    time_keys(label_ends(sketch$timeline, places), labels$type)
  }
  bins$is_instant <- instants_matter(bins$latest) & bins$latest <= bins$last
  bucket <- findInterval(bins$first, buckets$first)
  join_bins(
    bins,
    period = findInterval(bins$first, sort(unique(c(runs$from, runs$to + 1)))),
    rank = rank_of(bins$latest),
    divided = bucket * is_mixed[bucket]
  )
}

# Joins neighbouring bins that no filter tells apart. `period` says between which edges of the
# filters each bin lies, and `rank` between which of their limits its labels end. `divided` is the
# bucket that a bin was divided from, or 0.
join_bins <- function(bins, period, rank, divided) {
  kinds <- vctrs::data_frame(period = period, rank = rank, instant = bins$is_instant, of = divided)
  # The bins of a divided bucket are all neighbours, whatever their order.
  neighbours <- vctrs::vec_identify_runs(kinds) * (divided == 0)
  joined <- vctrs::vec_group_id(vctrs::data_frame(kinds, neighbours = neighbours))
  firsts <- which(!duplicated(joined))
  divided <- divided[firsts]
  vctrs::data_frame(
    stretch = cumsum(divided == 0 | !duplicated(divided)),
    first = bins$first[firsts],
    last = greatest_by(bins$last, joined),
    rows = total_by(bins$rows, joined),
    latest = bins$latest[firsts],
    end = greatest_by(bins$end, joined),
    is_instant = bins$is_instant[firsts]
  )
}

# In these two, `ids` numbers the groups of `x` from 1.
greatest_by <- function(x, ids) x[order(ids, x, method = "radix")[cumsum(tabulate(ids))]]

total_by <- function(x, ids) diff(c(0, cumsum(x[order(ids)])[cumsum(tabulate(ids))]))

# The runs of one set in the folds `numbers`, with their times as the edges of `bins`.
filters_on_bins <- function(runs, set, numbers, bins) {
  runs <- runs_of(runs, set, numbers)
  vctrs::data_frame(
    fold = runs$fold,
    begin = findInterval(runs$from, bins$first, left.open = TRUE),
    end = findInterval(runs$to, bins$first),
    onto = runs$onto,
    late = runs$late
  )
}

# An edge of a fold's bins, on one number line that holds all folds end to end.
on_one_line <- function(fold, edge, bins) as.double(fold) * (nrow(bins) + 1) + edge

# Filters that keep what both `a` and `b` keep in each fold.
intersect_filters <- function(a, b, bins) {
  at <- function(filters, edge) on_one_line(filters$fold, filters[[edge]], bins)
  before <- findInterval(at(a, "begin"), at(b, "end"))
  sizes <- pmax(findInterval(at(a, "end"), at(b, "begin"), left.open = TRUE) - before, 0L)
  a <- vctrs::vec_rep_each(a, sizes)
  b <- vctrs::vec_slice(b, sequence(sizes, before + 1L))
  vctrs::data_frame(
    fold = a$fold,
    begin = pmax(a$begin, b$begin),
    end = pmin(a$end, b$end),
    onto = pmin(a$onto, b$onto),
    late = pmin(a$late, b$late)
  )
}

# For each fold of `numbers`: its `test` rows and `candidates`, how many of those were `purged`,
# `embargoed` and `dropped` by a window, and the rest, `train`.
count_runs <- function(runs, bins, numbers) {
  rows <- function(set) {
    summarise_kept(bins, filters_on_bins(runs, set, numbers, bins), length(numbers))$rows
  }
  sizes <- lapply(rlang::set_names(setdiff(run_sets, "embargo_hull")), rows)
  vctrs::data_frame(
    test = sizes$test,
    candidates = sizes$candidates,
    purged = sizes$candidates - sizes$after_purge,
    embargoed = sizes$after_purge - sizes$after_embargo,
    dropped = sizes$after_embargo - sizes$train,
    train = sizes$train
  )
}

# For each fold of `numbers`, how many rows were purged for running into a later test span, although
# a row that starts no earlier is kept. Rows that share a stretch with the last kept row all count.
count_skipped_bins <- function(runs, bins, numbers) {
  filters <- filters_on_bins(runs, "train", numbers, bins)
  filters <- vctrs::vec_slice(filters, is.finite(filters$late))
  folds <- factor(filters$fold, seq_along(numbers))
  filters$fold <- seq_along(folds)
  kept <- summarise_kept(bins, filters, length(folds), as.double(bins$stretch))
  ends <- pmax(findInterval(kept$greatest, bins$stretch), filters$begin)
  rows_before <- c(0, cumsum(bins$rows))
  skipped <- rows_before[ends + 1] - rows_before[filters$begin + 1] - kept$rows
  as.vector(tapply(skipped, folds, sum, default = 0))
}

# For each fold of `numbers`, the ranges of neighbouring stretches that have rows in one role: the
# `fold`'s position, the `role`, the keys `first` and `last`, `rows`, and the stretches `from` and
# `to`. Ranges that are less than `least_gap` keys apart are joined.
lazy_ranges <- function(runs, bins, numbers, least_gap = 0) {
  blocks <- role_blocks(runs, bins, numbers)
  rank <- match(blocks$role, c("train", "test", "purged", "embargoed", "unused"))
  blocks <- vctrs::vec_slice(blocks, order(blocks$fold, rank))
  n <- nrow(blocks)
  each_alone <- vctrs::data_frame(
    fold = seq_len(n),
    blocks[c("begin", "end")],
    onto = Inf,
    late = Inf
  )
  kept <- summarise_kept(bins, each_alone, n, bins$last)
  first <- bins$first[kept$first]
  from <- bins$stretch[kept$first]
  to <- bins$stretch[blocks$end]

  is_near <- from[-1] - to[-n] <= 1 | first[-1] - kept$greatest[-n] < least_gap
  is_alike <- diff(vctrs::vec_identify_runs(blocks[c("fold", "role")])) == 0
  range <- cumsum(c(TRUE, !(is_alike & is_near)))
  firsts <- which(!duplicated(range))
  ranges <- vctrs::data_frame(
    vctrs::vec_slice(blocks[c("fold", "role")], firsts),
    first = first[firsts],
    last = greatest_by(kept$greatest, range),
    rows = total_by(kept$rows, range),
    from = from[firsts],
    to = greatest_by(to, range)
  )
  vctrs::vec_slice(ranges, order(ranges$fold, ranges$first))
}

# Cuts each fold's bins into blocks that have one `role`, between the edges `begin` and `end`. A bin
# has the role that goes with the last set that keeps it. For example, a candidate that is in no
# later set was purged.
role_blocks <- function(runs, bins, numbers) {
  roles <- c(
    candidates = "purged",
    after_purge = "embargoed",
    after_embargo = "unused",
    train = "train",
    test = "test"
  )
  edges_of <- function(set) {
    blocks <- kept_blocks(bins, filters_on_bins(runs, set, numbers, bins))
    on_one_line(rep(blocks$fold, each = 2), c(rbind(blocks$begin, blocks$end)), bins)
  }
  edges <- lapply(names(roles), edges_of)
  limits <- on_one_line(rep(seq_along(numbers), each = 2), c(0, nrow(bins)), bins)
  cuts <- sort(unique(c(limits, unlist(edges))))
  role <- rep("unused", length(cuts))
  for (i in seq_along(roles)) {
    role[findInterval(cuts, edges[[i]]) %% 2 == 1] <- roles[[i]]
  }
  edge <- as.integer(cuts %% (nrow(bins) + 1))
  opens <- which(edge < nrow(bins))
  vctrs::data_frame(
    fold = as.integer(cuts[opens] %/% (nrow(bins) + 1)),
    role = role[opens],
    begin = edge[opens],
    end = edge[opens + 1]
  )
}

# Counts are integers, as in memory, unless they are too large.
as_counts <- function(x) if (all(x <= max_rows, na.rm = TRUE)) as.integer(x) else x
