# How the engine makes folds of a table that R never holds.
#
# A sketch is a timeline of only the first and the last row of each bucket, with their true bar
# numbers. The engine applies its usual rules to that. Wherever one of its answers falls inside a
# bucket, that bucket is fetched in more detail and the engine is asked again. In the end every
# answer lies between two neighbouring bars, and so it holds for the whole table.

# `request` gives the margins, and a horizon, which overrides a column of label ends. In the result,
# `bucket_of` is the bucket of each place in the `timeline`, and `labelled` is that timeline before
# its margins were set. `settle_sketch()` fills in the `scheme`.
sketch_buckets <- function(table, buckets, request, call) {
  type <- table$start$type
  sizes <- pmin(buckets$rows, 2)
  bucket_of <- rep.int(seq_along(sizes), sizes)
  lasts <- cumsum(sizes)
  by_place <- function(first, last) replace(first[bucket_of], lasts, last)
  times <- function(first, last) new_times(key_times(by_place(first, last), type), type)
  starts <- times(buckets$first, buckets$last)
  ends <- if (!is.null(table$end) && is.null(request$horizon)) {
    times(buckets$earliest, buckets$latest)
  }
  labelled <- build_timeline(length(bucket_of), starts, ends, request$horizon, call)
  through <- cumsum(buckets$bars)
  labelled$lookup$numbers <- as.integer(by_place(through - buckets$bars, through - 1))
  labelled$bars <- as.integer(sum(buckets$bars))
  list(
    table = table,
    buckets = buckets,
    bucket_of = bucket_of,
    labelled = labelled,
    timeline = with_margins(labelled, request, call),
    scheme = NULL
  )
}

# Refines a sketch until the scheme `propose(timeline)` is exact, and adds that scheme.
# `too_coarse(sketch)` says which buckets hide something that a scheme would not ask about.
settle_sketch <- function(sketch, request, propose, too_coarse, call) {
  repeat {
    wanted <- has_several_bars(sketch$buckets) & too_coarse(sketch)
    if (!any(wanted)) {
      proposal <- watch_proposal(sketch, propose)
      sketch["scheme"] <- list(proposal$scheme)
      wanted <- doubtful_buckets(sketch, proposal$edges, request, call)
    }
    if (!any(wanted)) {
      return(sketch)
    }
    buckets <- refine_buckets(sketch$table, sketch$buckets, wanted, call)
    sketch <- sketch_buckets(sketch$table, buckets, request, call)
  }
}

# The `scheme`, and all the `edges` that it asked the timeline for. If it raises an error while one
# of those is inside a bucket, the sketch may be to blame. The scheme is then NULL, for another try.
watch_proposal <- function(sketch, propose) {
  edges <- integer()
  timeline <- sketch$timeline
  timeline$lookup$on_edges <- function(found) edges <<- c(edges, found)
  scheme <- rlang::try_fetch(
    propose(timeline),
    purgefold_error_input = function(error) if (!any(buckets_cut_by(sketch, edges))) rlang::zap()
  )
  list(scheme = scheme, edges = edges)
}

# With a column of label ends, a run keeps its deadline, which becomes a condition on that column.
# Any other end follows from the prediction time, so the engine can say which rows meet it.
sketch_runs <- function(timeline, scheme) {
  fold_runs(new_plan(timeline, scheme), resolves = !has_end_column(timeline$labels))
}

# A scheme whose folds test the next `sizes` of these runs each, and offer all other rows.
run_scheme <- function(runs, sizes = rep(1L, nrow(runs))) {
  tests <- list(offsets = c(0L, cumsum(sizes)), begins = runs$begin, ends = runs$end)
  new_scheme("blocks", length(sizes), tests)
}

# Which buckets must be fetched in more detail before the sketch's folds can be trusted. `asked` has
# the edges that the scheme asked for.
doubtful_buckets <- function(sketch, asked, request, call) {
  timeline <- sketch$timeline
  if (is.null(sketch$scheme)) {
    return(buckets_cut_by(sketch, asked))
  }
  is_exact <- !any(has_several_bars(sketch$buckets))
  if (is_exact && !has_end_column(timeline$labels)) {
    return(FALSE)
  }
  made <- sketch_runs(timeline, sketch$scheme)
  tests <- vctrs::vec_unique(vctrs::vec_slice(made[c("begin", "end")], made$set == "test"))
  # Each stretch of test rows is purged on its own, so that none hides the edges of another. The
  # labels and the purge are also applied one at a time, since each starts where the other ends.
  alone <- run_scheme(tests)
  runs <- sketch_runs(timeline, alone)
  edges <- c(runs$begin, runs$end)
  if (!is_exact && is_positive(timeline$margins$purge)) {
    unlabelled <- replace(sketch$table, "end", list(NULL))
    purge_only <- replace(request, c("horizon", "embargo"), list(NULL))
    purged <- sketch_buckets(unlabelled, sketch$buckets, purge_only, call)$timeline
    for (stage in list(sketch_runs(sketch$labelled, alone), sketch_runs(purged, alone))) {
      edges <- c(edges, stage$begin, stage$end)
    }
  }
  wanted <- buckets_cut_by(sketch, c(asked, made$begin, made$end, edges))
  if (any(wanted)) wanted else buckets_out_of_order(sketch, edges, tests, runs$deadline, call)
}

buckets_cut_by <- function(sketch, edges) {
  bucket_of <- sketch$bucket_of
  edges <- edges[edges > 0 & edges < length(bucket_of)]
  cut <- bucket_of[edges][bucket_of[edges] == bucket_of[edges + 1]]
  has_several_bars(sketch$buckets) & tabulate(cut, nrow(sketch$buckets)) > 0
}

# A sketch can stand for its table because adding a span keeps times in order. Calendar spans do not
# always: 16:00 on 30 January and 10:00 on the 31st change places when a month is added, and so do
# the times of an hour that a clock change repeats when a day is. If an edge depends on such a time,
# every bar has to be fetched.
buckets_out_of_order <- function(sketch, edges, tests, deadlines, call) {
  timeline <- sketch$timeline
  labels <- timeline$labels
  extents <- c(labels["horizon"], timeline$margins[c("purge", "embargo")])
  has_calendar <- function(extent) !is.null(extent$span) && is_calendar(extent$span, labels$type)
  args <- names(Filter(has_calendar, extents))
  has_column <- has_end_column(labels)
  beside <- pmin(pmax(c(edges, edges + 1), 1), labels$n)
  for (arg in args) {
    origins <- switch(
      arg,
      horizon = bare(labels$start),
      purge = label_ends(timeline),
      embargo = embargo_origins(timeline)
    )
    times <- unlist(Map(function(begin, end) max(origins[(begin + 1):end]), tests$begin, tests$end))
    if (arg != "embargo" && !has_column) {
      times <- c(times, origins[beside])
    } else if (arg == "purge") {
      late <- end_limits(unique(deadlines[is.finite(deadlines)]), sketch, call)$late
      times <- c(times, key_times(c(late - 1, late), labels$type))
    }
    span <- extents[[arg]]$span
    if (!can_change_places(unique(times[is.finite(times)]), span, timeline, call)) {
      next
    }
    if (has_column || timeline$bars > bucket_limits()$held) {
      stop_input(
        "Cannot add {.val {span$text}} of calendar time in this lazy table.",
        x = "A fold's edge is near a month's end or a clock change, where times change places.",
        i = 'Give it as elapsed time, such as {.code "24 hours"} for a day or {.code "744 hours"}
             for a month.',
        call = call
      )
    }
    return(has_several_bars(sketch$buckets))
  }
  FALSE
}

# Whether adding `span` can take any of `times` past a later time, or behind an earlier one. For
# date-times, the sign of that is a time an hour or a day away that ends up at the same instant.
can_change_places <- function(times, span, timeline, call) {
  if (length(times) == 0) {
    return(FALSE)
  }
  type <- timeline$labels$type
  offsets <- if (type$kind == "date") 1:7 else 3600 * c(0.5, 1, 2, 23, 24, 25)
  offsets <- rep(c(offsets, -offsets), each = length(times))
  ends <- function(times) time_keys(shift_on(timeline, times, span, call), type)
  moves <- ends(times + offsets) - ends(times)
  any(if (type$kind == "date") moves * offsets < 0 else abs(moves) <= 1)
}

# The engine describes each set of a fold's rows (its test rows, its training rows, and the stages
# between) as runs of neighbouring places. This restates those as conditions on times. A line has
# the rows that are predicted from the key `from` to the key `to` and whose labels end before the
# key `late`. A label that ends as it starts also overlaps a test row at that very time, so it must
# end before `onto`, which is a little earlier.
keyed_runs <- function(sketch, call) {
  runs <- sketch_runs(sketch$timeline, sketch$scheme)
  deadlines <- unique(runs$deadline[is.finite(runs$deadline)])
  limits <- end_limits(deadlines, sketch, call)
  limit <- match(runs$deadline, deadlines, nomatch = length(deadlines) + 1)
  vctrs::data_frame(
    fold = runs$fold,
    set = runs$set,
    from = sketch$buckets$first[sketch$bucket_of[runs$begin + 1]],
    to = sketch$buckets$last[sketch$bucket_of[runs$end]],
    onto = c(limits$onto, Inf)[limit],
    late = c(limits$late, Inf)[limit]
  )
}

# The engine's deadlines apply to a label's end plus the purge, but a filter compares the end alone.
# For each deadline, `onto` is the first key that the purge carries as far as it, and `late` the
# first that it carries past it.
end_limits <- function(deadlines, sketch, call) {
  type <- sketch$table$start$type
  deadlines <- time_keys(deadlines, type)
  purge <- sketch$timeline$margins$purge
  if (purge$bars > 0 || !is_positive(purge) || length(deadlines) == 0) {
    return(list(onto = deadlines + 1, late = deadlines + 1))
  }
  purged <- function(keys) {
    time_keys(shift_on(sketch$timeline, key_times(keys, type), purge$span, call), type)
  }
  low <- rep(sketch$buckets$first[[1]] - 1, length(deadlines))
  list(
    onto = first_passing(low, deadlines + 1, function(keys) purged(keys) >= deadlines),
    late = first_passing(low, deadlines + 1, function(keys) purged(keys) > deadlines)
  )
}
