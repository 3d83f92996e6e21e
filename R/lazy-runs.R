# Runs in a table's own terms, as filters and as counts of rows.

# A settled sketch's runs. Each holds the rows from the key `from` to the key `to` whose labels end
# before `late`. An instant reaches a bar at its very time, so it has to end before `onto`.
keyed_runs <- function(sketch, call) {
  runs <- sketch_runs(sketch$timeline, sketch$scheme)
  deadlines <- unique(runs$deadline[is.finite(runs$deadline)])
  limits <- end_limits(deadlines, sketch, call)
  limit <- match(runs$deadline, deadlines, nomatch = length(deadlines) + 1)
  vctrs::data_frame(
    fold = runs$fold,
    set = runs$set,
    from = sketch$cells$first[sketch$cell_of[runs$begin + 1]],
    to = sketch$cells$last[sketch$cell_of[runs$end]],
    onto = c(limits$onto, Inf)[limit],
    late = c(limits$late, Inf)[limit]
  )
}

# The runs of one set, in a list with an element for each fold of `numbers`.
runs_by_fold <- function(runs, set, numbers) {
  lines <- which(runs$set == set)
  folds <- unique(numbers)
  lines <- split(lines, factor(runs$fold[lines], folds))
  vctrs::vec_chop(runs, indices = unname(lines))[match(numbers, folds)]
}

# The user's table, filtered to one fold's runs of one set.
filter_runs <- function(source, runs) {
  start <- bquote(.data[[.(source$start$name)]])
  end <- bquote(.data[[.(source$end$name)]])
  ends_before <- function(key) bquote(.(end) < .(source$dialect$literal(key, source$end)))
  condition <- function(from, to, onto, late) {
    within <- between_keys(start, from, to, source)
    if (is.infinite(late)) {
      return(within)
    }
    within <- call("&", within, ends_before(late))
    if (onto == late) within else bquote(.(within) & (.(ends_before(onto)) | .(end) > .(start)))
  }
  conditions <- Map(condition, runs$from, runs$to, runs$onto, runs$late)
  dplyr::filter(source$data, !!(any_of_conditions(conditions) %||% FALSE))
}

# Cells, divided and joined until each is as large as it can be while every one of `runs` holds all
# of its rows or none. Pieces of one `stretch` of time differ in their labels' ends. `end` is the
# key of a piece's latest label end.
count_pieces <- function(sketch, runs, call) {
  cells <- sketch$cells
  timeline <- sketch$timeline
  cuts <- sort(unique(c(runs$onto, runs$late)))
  cuts <- cuts[is.finite(cuts)]
  is_touchy <- cuts %in% runs$onto[runs$onto < runs$late] | any(runs$late > runs$onto + 1)
  class_of <- function(ends) findInterval(ends, cuts)
  tells_instants <- function(ends) c(FALSE, is_touchy)[class_of(ends) + 1]
  is_mixed <- class_of(cells$earliest) != class_of(cells$latest) |
    (tells_instants(cells$earliest) & cells$earliest <= cells$last & cells$latest > cells$first)
  needed <- cuts > min(cells$earliest[is_mixed], Inf) & cuts <= max(cells$latest[is_mixed], -Inf)
  pieces <- divide_by_ends(sketch$source, cells, is_mixed, cuts[needed], call)

  cell <- findInterval(pieces$first, cells$first)
  pieces$end <- if (has_end_column(timeline$labels)) {
    pieces$latest
  } else {
    type <- timeline$labels$type
    time_keys(label_ends(timeline, findInterval(pieces$last, sketch_keys(sketch))), type)
  }
  pieces$is_instant <- tells_instants(pieces$latest) & pieces$latest <= pieces$last
  kinds <- vctrs::data_frame(
    zone = findInterval(pieces$first, sort(unique(c(runs$from, runs$to + 1)))),
    class = class_of(pieces$latest),
    is_instant = pieces$is_instant,
    divided = cell * is_mixed[cell]
  )
  join_pieces(pieces, kinds)
}

sketch_keys <- function(sketch) {
  labels <- sketch$timeline$labels
  time_keys(bare(labels$start), labels$type)
}

# Joins neighbours of one kind. Pieces of one divided cell stay one stretch.
join_pieces <- function(pieces, kinds) {
  sizes <- vctrs::vec_run_sizes(kinds)
  lasts <- cumsum(sizes)
  firsts <- lasts - sizes + 1
  greatest <- function(x) x[order(rep.int(seq_along(sizes), sizes), x, method = "radix")][lasts]
  divided <- kinds$divided[lasts]
  vctrs::data_frame(
    stretch = cumsum(divided == 0 | !duplicated(divided)),
    first = pieces$first[firsts],
    last = greatest(pieces$last),
    rows = diff(c(0, cumsum(pieces$rows)[lasts])),
    latest = pieces$latest[lasts],
    end = greatest(pieces$end),
    is_instant = pieces$is_instant[lasts]
  )
}

# Which pieces one fold's runs of one set hold.
held_pieces <- function(runs, pieces) {
  is_held <- logical(nrow(pieces))
  before <- findInterval(runs$from, pieces$first, left.open = TRUE)
  sizes <- findInterval(runs$to, pieces$first) - before
  inside <- sequence(sizes, before + 1L)
  run <- rep.int(seq_along(sizes), sizes)
  limit <- ifelse(pieces$is_instant[inside], runs$onto[run], runs$late[run])
  is_held[inside] <- pieces$latest[inside] < limit | is.infinite(limit)
  is_held
}

# For each fold of `numbers`: its `test` rows and `candidates`, how many of those were `purged`,
# `embargoed` and `dropped` by a window, and the rest, `train`.
count_runs <- function(runs, pieces, numbers) {
  rows <- function(set) {
    count <- function(runs) sum(pieces$rows[held_pieces(runs, pieces)])
    vapply(runs_by_fold(runs, set, numbers), count, 1)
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

# For each fold of `numbers`, the ranges of neighbouring stretches that have rows in one role: the
# `fold`'s position, the `role`, the keys `first` and `last`, `rows`, and the stretches `from` and
# `to`. Ranges that are less than `least_gap` keys apart are joined.
piece_ranges <- function(runs, pieces, numbers, least_gap = 0) {
  roles <- c(
    candidates = "purged",
    after_purge = "embargoed",
    after_embargo = "unused",
    train = "train",
    test = "test"
  )
  sets <- lapply(names(roles), runs_by_fold, runs = runs, numbers = numbers)
  ranges <- lapply(seq_along(numbers), function(i) {
    role <- rep("unused", nrow(pieces))
    for (j in seq_along(roles)) {
      role[held_pieces(sets[[j]][[i]], pieces)] <- roles[[j]]
    }
    lines <- order(match(role, c("train", "test", "purged", "embargoed", "unused")))
    ranges <- join_roles(vctrs::vec_slice(pieces, lines), role[lines], least_gap)
    vctrs::data_frame(fold = i, vctrs::vec_slice(ranges, order(ranges$first)))
  })
  vctrs::vec_rbind(!!!ranges)
}

join_roles <- function(pieces, role, least_gap) {
  n <- length(role)
  is_near <- diff(pieces$stretch) <= 1 | pieces$first[-1] - pieces$last[-n] < least_gap
  range <- cumsum(c(TRUE, role[-1] != role[-n] | !is_near))
  firsts <- which(!duplicated(range))
  lasts <- c(firsts[-1] - 1L, n)
  vctrs::data_frame(
    role = role[firsts],
    first = pieces$first[firsts],
    last = pieces$last[order(range, pieces$last)][lasts],
    rows = diff(c(0, cumsum(pieces$rows)[lasts])),
    from = pieces$stretch[firsts],
    to = pieces$stretch[lasts]
  )
}

# Counts are integers, as in memory, unless they are too large.
as_counts <- function(x) if (all(x <= max_rows, na.rm = TRUE)) as.integer(x) else x
