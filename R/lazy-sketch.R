# A sketch is a timeline of each cell's first and last row, with their true bar numbers. The engine
# applies its rules to that. Wherever an answer falls inside a cell, the cell is fetched in more
# detail, until every answer lies between two neighbouring bars and so holds for the whole table.
#
# cells     see `new_cells()`
# cell_of   the cell of each place in the timeline
# labelled  the timeline before its margins were set
new_sketch <- function(source, cells, cell_of, labelled, timeline, scheme = NULL) {
  list(
    source = source,
    cells = cells,
    cell_of = cell_of,
    labelled = labelled,
    timeline = timeline,
    scheme = scheme
  )
}

# `horizon` overrides a column of label ends, and `margins` is a margin request.
sketch_cells <- function(source, cells, horizon, margins, call) {
  type <- source$start$type
  sizes <- pmin(cells$rows, 2)
  cell_of <- rep.int(seq_along(sizes), sizes)
  lasts <- cumsum(sizes)
  by_place <- function(first, last) replace(first[cell_of], lasts, last)
  times <- function(first, last) new_times(key_times(by_place(first, last), type), type)
  ends <- if (!is.null(source$end) && is.null(horizon)) times(cells$earliest, cells$latest)
  labelled <- build_timeline(length(cell_of), times(cells$first, cells$last), ends, horizon, call)
  through <- cumsum(cells$bars)
  labelled$lookup$numbers <- as.integer(by_place(through - cells$bars, through - 1))
  labelled$bars <- as.integer(sum(cells$bars))
  new_sketch(source, cells, cell_of, labelled, with_margins(labelled, margins, call))
}

# Refines a sketch until the scheme `propose(timeline)` is exact, and adds that scheme.
# `too_coarse(sketch)` says which cells hide something that a scheme would not ask about.
settle_sketch <- function(sketch, horizon, margins, propose, too_coarse, call) {
  repeat {
    wanted <- is_coarse(sketch$cells) & too_coarse(sketch)
    if (!any(wanted)) {
      proposal <- watch_proposal(sketch, propose)
      sketch["scheme"] <- list(proposal$scheme)
      wanted <- doubtful_cells(sketch, proposal$edges, margins, call)
    }
    if (!any(wanted)) {
      return(sketch)
    }
    cells <- refine_cells(sketch$source, sketch$cells, wanted, call)
    sketch <- sketch_cells(sketch$source, cells, horizon, margins, call)
  }
}

# The `scheme`, and all the `edges` that it asked the timeline for. A refusal stands only if those
# were exact; until then there is no scheme.
watch_proposal <- function(sketch, propose) {
  edges <- integer()
  timeline <- sketch$timeline
  timeline$lookup$on_edges <- function(found) edges <<- c(edges, found)
  scheme <- rlang::try_fetch(
    propose(timeline),
    purgefold_error_input = function(error) if (!any(cells_cut_by(sketch, edges))) rlang::zap()
  )
  list(scheme = scheme, edges = edges)
}

# With a column of label ends, a deadline goes into the filter. Any other end follows from the
# prediction time, so the engine can say which rows meet it.
sketch_runs <- function(timeline, scheme) {
  fold_runs(new_plan(timeline, scheme), resolves = !has_end_column(timeline$labels))
}

# A scheme whose folds test the next `sizes` of these runs each, and offer all other rows.
run_scheme <- function(runs, sizes = rep(1L, nrow(runs))) {
  table <- list(offsets = c(0L, cumsum(sizes)), begins = runs$begin, ends = runs$end)
  new_scheme("blocks", length(sizes), table)
}

doubtful_cells <- function(sketch, asked, margins, call) {
  timeline <- sketch$timeline
  scheme <- sketch$scheme
  if (is.null(scheme)) {
    return(cells_cut_by(sketch, asked))
  }
  is_exact <- !any(is_coarse(sketch$cells))
  if (is_exact && !has_end_column(timeline$labels)) {
    return(FALSE)
  }
  made <- sketch_runs(timeline, scheme)
  tests <- vctrs::vec_unique(vctrs::vec_slice(made[c("begin", "end")], made$set == "test"))
  # Each test run goes alone, so that none hides the edges of another. So do the label and the
  # purge, since each is measured from where the other ends.
  alone <- run_scheme(tests)
  runs <- sketch_runs(timeline, alone)
  edges <- c(runs$begin, runs$end)
  if (!is_exact && is_positive(timeline$margins$purge)) {
    unlabelled <- sketch$source
    unlabelled["end"] <- list(NULL)
    purged <- sketch_cells(
      unlabelled,
      sketch$cells,
      NULL,
      margins[c("purge", "purge_arg")],
      call
    )$timeline
    for (stage in list(sketch_runs(sketch$labelled, alone), sketch_runs(purged, alone))) {
      edges <- c(edges, stage$begin, stage$end)
    }
  }
  wanted <- cells_cut_by(sketch, c(asked, made$begin, made$end, edges))
  if (any(wanted)) wanted else cells_out_of_order(sketch, edges, tests, runs$deadline, call)
}

cells_cut_by <- function(sketch, edges) {
  cell_of <- sketch$cell_of
  edges <- edges[edges > 0 & edges < length(cell_of)]
  cut <- cell_of[edges][cell_of[edges] == cell_of[edges + 1]]
  is_coarse(sketch$cells) & seq_len(nrow(sketch$cells)) %in% cut
}

# A sketch stands for its table because a later time plus a span is never earlier. Calendars break
# that: 16:00 on 30 January and 10:00 on the 31st change places a month on, as do the times of a
# repeated hour a day on. Where an edge depends on such a time, only every bar will do.
cells_out_of_order <- function(sketch, edges, tests, deadlines, call) {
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
    if (has_column || timeline$bars > cell_limits()$held) {
      stop_input(
        "Cannot add {.val {span$text}} of calendar time in this lazy table.",
        x = "A fold's edge is near a month's end or a clock change, where times change places.",
        i = 'Give it as elapsed time, such as {.code "24 hours"} for a day or {.code "744 hours"}
             for a month.',
        call = call
      )
    }
    return(is_coarse(sketch$cells))
  }
  FALSE
}

# Whether adding `span` can take any of `times` past a later time, or behind an earlier one. Two
# date-times that come to the same one show a stretch in which that happens.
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

# The engine's deadlines are for a label's end plus the purge, and a filter compares the end alone.
# For each deadline, these are the first keys that the purge carries `onto` it and makes `late`.
end_limits <- function(deadlines, sketch, call) {
  type <- sketch$source$start$type
  deadlines <- time_keys(deadlines, type)
  purge <- sketch$timeline$margins$purge
  if (purge$bars > 0 || !is_positive(purge) || length(deadlines) == 0) {
    return(list(onto = deadlines + 1, late = deadlines + 1))
  }
  first_key <- function(has_passed) {
    low <- rep(sketch$cells$first[[1]] - 1, length(deadlines))
    high <- deadlines + 1
    while (any(high - low > 1)) {
      middle <- low + ceiling((high - low) / 2)
      purged <- time_keys(
        shift_on(sketch$timeline, key_times(middle, type), purge$span, call),
        type
      )
      passed <- has_passed(purged, deadlines)
      high[passed] <- middle[passed]
      low[!passed] <- middle[!passed]
    }
    high
  }
  list(onto = first_key(`>=`), late = first_key(`>`))
}
