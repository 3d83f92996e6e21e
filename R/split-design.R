# A splitter's checked arguments, from which a scheme follows for any timeline.
#
# kind        "holdout", "walk", "blocks" or "groups"
# title       what the folds are called
# way_out     advice for when a fold is left without training rows
# n_blocks    the blocks of time, of which a fold tests `n_tested`; `blocks_arg` names it
# n_splits    the walk's windows, or the sets of groups
# spans       the spans of windows, by argument
# window, partial, test_start  as the arguments; `start_arg` is the name of the last
new_design <- function(
  kind,
  title,
  way_out = "Use a shorter purge, embargo or label.",
  n_blocks = NULL,
  n_tested = NULL,
  blocks_arg = NULL,
  n_splits = NULL,
  spans = NULL,
  window = NULL,
  partial = NULL,
  test_start = NULL,
  start_arg = "test_start"
) {
  mget(names(formals()))
}

# Lays a design out on a timeline. `needs_test` says that the result cannot hold an empty test set.
design_scheme <- function(design, timeline, groups, needs_test, call) {
  scheme <- switch(
    design$kind,
    holdout = holdout_scheme(design, timeline, needs_test, call),
    walk = walk_scheme(design, timeline, call),
    blocks = block_scheme(timeline, design$n_blocks, design$n_tested, design$blocks_arg, call),
    groups = group_scheme(design, timeline, groups, call),
    cli::cli_abort("Unknown design {.val {design$kind}}.", .internal = TRUE)
  )
  scheme$drops_groups <- !is.null(groups) && design$kind != "groups"
  scheme
}

block_scheme <- function(timeline, n_blocks, n_tested, arg, call) {
  check_block_count(n_blocks, timeline, arg, call)
  size <- as.integer(choose(n_blocks, n_tested))
  new_scheme("blocks", size, edges = block_edges(timeline, n_blocks), n_tested = n_tested)
}

check_block_count <- function(n_blocks, timeline, arg, call) {
  if (n_blocks > timeline$bars) {
    stop_input(
      "{.arg {arg}} is {big_number(n_blocks)}, but the data has only
       {count_of(timeline$bars, 'bar')}.",
      i = "A bar is a distinct prediction time, and each block needs one.",
      call = call
    )
  }
}

group_scheme <- function(design, timeline, groups, call) {
  check_block_count(design$n_blocks, timeline, design$blocks_arg, call)
  runs <- group_runs(groups, design$n_splits, timeline, call)
  by_group <- runs[places_of(timeline$labels, vctrs::vec_unique_loc(groups))]
  if (design$n_blocks == 1) {
    return(new_scheme("blocks", as.integer(design$n_splits), group_runs = by_group))
  }
  cell_scheme(by_group, runs, design$n_splits, block_edges(timeline, design$n_blocks))
}

# For each row in time order, which of the `n_splits` sets of groups its own group is in. Groups are
# dealt out in order of their first time, and ties in order of their names.
group_runs <- function(groups, n_splits, timeline, call) {
  codes <- group_codes(groups, timeline$labels)
  n_groups <- attr(codes, "n")
  if (n_splits > n_groups) {
    stop_input(
      "{.arg n_splits} is {big_number(n_splits)}, but there are only
       {count_of(n_groups, 'group')}.",
      i = "Each fold needs a group to test.",
      call = call
    )
  }
  edges <- even_edges(n_groups, n_splits)
  runs <- rep.int(seq_len(n_splits), diff(edges))

  # Codes are in order of first appearance, so only a tie across an edge can change a run.
  first_places <- findInterval(seq_len(n_groups) - 1L, cummax(codes)) + 1L
  first_bars <- bar_of(timeline, first_places)
  cuts <- edges[-c(1, n_splits + 1)]
  tied <- which(first_bars %in% first_bars[cuts][first_bars[cuts] == first_bars[cuts + 1]])
  values <- groups[row_numbers(timeline$labels, first_places[tied])]
  if (is.factor(values) || is.character(values)) {
    values <- enc2utf8(as.character(values))
  }
  if (inherits(values, "integer64")) {
    values <- vctrs::vec_rank(values)
  }
  runs[tied[order(first_bars[tied], values, method = "radix")]] <- runs[tied]
  runs[codes]
}

# A fold for each set of groups in each block of time in which it has rows.
cell_scheme <- function(by_group, runs, n_runs, edges) {
  n_blocks <- length(edges) - 1L
  cells <- (runs - 1L) * n_blocks + rep.int(seq_len(n_blocks), diff(edges))
  is_filled <- tabulate(cells, n_runs * n_blocks) > 0
  if (!all(is_filled)) {
    warn_purgefold(
      "Dropped {sum(!is_filled)} of {length(is_filled)} folds, whose groups have no rows in their
       time block."
    )
  }
  filled <- which(is_filled) - 1L
  new_scheme(
    "cells",
    length(filled),
    group_runs = by_group,
    entries = filled %/% n_blocks,
    test_begins = edges[filled %% n_blocks + 1L],
    test_ends = edges[filled %% n_blocks + 2L]
  )
}
