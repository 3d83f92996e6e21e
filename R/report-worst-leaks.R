# The offending training rows whose labels share the most time with a test label, over all folds.

# A line for each, the worst first: `id`, `kind`, `row`, `test_row`, their labels, and `group`.
# Broken embargoes follow overlaps, the nearest first, and shared groups come last.
worst_leaks <- function(sets, audit, call, most = 10) {
  faulty <- which(Reduce(`|`, audit_faults(audit)[c("temporal", "embargo", "group")]))
  faulty <- faulty[order(-audit$leaking_rows[faulty])]
  worst_in <- function(fold, most) fold_worst_leaks(slice_sets(sets, fold)[[1]], most, call)
  rank <- function(leaks) utils::head(order(leaks$rank, -leaks$overlap), most)
  if (length(faulty) > most) {
    # Only the folds with the worst single leaks can supply a line, so the others are not listed.
    firsts <- map_with_progress(faulty, function(fold) worst_in(fold, 1), "Ranking leaks")
    faulty <- faulty[sort(rank(bind_set_tables(firsts, call)))]
  }
  if (length(faulty) == 0) {
    return(NULL)
  }
  leaks <- bind_set_tables(lapply(faulty, worst_in, most), call)
  vctrs::vec_slice(leaks, rank(leaks))
}

fold_worst_leaks <- function(set, most, call) {
  timeline <- set$timeline
  labels <- timeline$labels
  codes <- group_codes(set$groups, labels)
  found <- list_leaks(timeline, set$train, set$test, codes, can_judge(timeline), call)
  spans <- function(places) {
    vctrs::data_frame(
      place = places,
      start = suppressWarnings(as.double(start_times(labels, places))),
      end = suppressWarnings(as.double(end_times(timeline, places)))
    )
  }
  is_overlap <- found$kind == "temporal"
  tested <- places_of(labels, as.integer(fresh_rows(set$test[[1]])))
  longest <- longest_overlaps(
    spans(sort(unique(found$place[is_overlap]))),
    spans(sort(unique(tested))),
    most
  )
  places <- c(longest$train, found$place[!is_overlap])
  test_places <- c(longest$test, found$test_place[!is_overlap])
  kinds <- c(rep("temporal", length(longest$train)), as.character(found$kind[!is_overlap]))
  rank <- match(kinds, names(fault_kinds))
  overlap <- shared_time(spans(places), spans(test_places))
  worst <- utils::head(order(rank, -overlap), most)
  label <- function(places) format_label(start_times(labels, places), end_times(timeline, places))
  rows <- row_numbers(labels, places[worst])
  vctrs::data_frame(
    id = set$id,
    kind = kinds[worst],
    row = rows,
    label = label(places[worst]),
    test_row = row_numbers(labels, test_places[worst]),
    test_label = label(test_places[worst]),
    group = if (!is.null(set$groups)) as.character(set$groups[rows]),
    rank = rank[worst],
    overlap = overlap[worst]
  )
}

# The time that two labels share. It is negative for labels that are apart.
shared_time <- function(a, b) pmin(a$end, b$end) - pmax(a$start, b$start)

# The places of the `most` training rows with the longest overlap, and of the test rows that give
# it. Both sides are in time order.
longest_overlaps <- function(train, test, most) {
  found <- list(train = integer(), test = integer())
  for (i in seq_len(min(most, nrow(train)))) {
    later_train <- best_pair(train, test)
    later_test <- best_pair(test, train)
    pair <- if (later_train$overlap >= later_test$overlap) {
      later_train$rows
    } else {
      rev(later_test$rows)
    }
    found$train[[i]] <- train$place[[pair[[1]]]]
    found$test[[i]] <- test$place[[pair[[2]]]]
    train <- vctrs::vec_slice(train, -pair[[1]])
  }
  found
}

# The row of `later` and the row of `earlier` that share the most time, among the pairs in which
# `earlier` starts no later. For each row of `later`, that is the one of those that ends last.
best_pair <- function(later, earlier) {
  ends <- cummax(earlier$end)
  before <- findInterval(later$start, earlier$start)
  overlap <- pmin(later$end, c(-Inf, ends)[before + 1L]) - later$start
  best <- which.max(overlap)
  list(overlap = overlap[[best]], rows = c(best, match(ends[max(before[[best]], 1L)], ends)))
}
