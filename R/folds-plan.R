# A scheme says which rows each fold tests, and which are its candidates for training. It is saved
# with the folds. Rows are given as edges, which count the rows before a place in time order.
#
# kind       fields                        a fold tests
# "blocks"   a run table                   one entry of the table
# "cells"    the same, `entries`, windows  an entry's rows within a window
# "windows"  `test_begins`, `test_ends`    a window, trained from `train_begins` on
# "listed"   `drafts`, packed              the rows listed
#
# The run table is `offsets`, `begins` and `ends`. It follows from the `edges` of blocks and
# `n_tested`, or from `group_runs`, the entry that tests each group, in order of first appearance.
# A draft is one fold's candidates and test rows, packed into integers. `within` is a draft whose
# candidates are the only rows that inner folds may use. `drops_groups` says that a tested
# group's rows are not trained on.
new_scheme <- function(
  kind,
  size,
  table = NULL,
  edges = NULL,
  n_tested = NULL,
  group_runs = NULL,
  entries = NULL,
  test_begins = NULL,
  test_ends = NULL,
  train_begins = NULL,
  drafts = NULL,
  within = NULL,
  drops_groups = FALSE
) {
  list(
    kind = kind,
    size = size,
    offsets = table$offsets,
    begins = table$begins,
    ends = table$ends,
    edges = edges,
    n_tested = n_tested,
    group_runs = group_runs,
    entries = entries,
    test_begins = test_begins,
    test_ends = test_ends,
    train_begins = train_begins,
    drafts = drafts,
    within = within,
    drops_groups = drops_groups
  )
}

table_fields <- c("offsets", "begins", "ends")

window_scheme <- function(test_begins, test_ends, train_begins = integer(length(test_begins))) {
  new_scheme(
    "windows",
    length(test_begins),
    test_begins = test_begins,
    test_ends = test_ends,
    train_begins = train_begins
  )
}

listed_scheme <- function(timeline, candidates, tests, call, drops_groups = FALSE) {
  drafts <- pack_drafts(timeline, candidates, tests, call)
  new_scheme("listed", length(tests), drafts = drafts, drops_groups = drops_groups)
}

# The part of a scheme that is saved once for all folds. Listed rows are left out, since each fold
# carries its own, and so is a run table that can be built again from the other fields.
shared_scheme <- function(scheme) {
  is_derived <- !is.null(scheme$edges) || !is.null(scheme$group_runs)
  scheme[c("drafts", if (is_derived) table_fields)] <- list(NULL)
  scheme
}

# A timeline and a whole scheme, from which the engine derives any fold. `codes` has each place's
# group, if the scheme drops groups.
new_plan <- function(timeline, scheme, groups = NULL) {
  labels <- timeline$labels
  if (is.null(scheme$offsets) && !is.null(scheme$edges)) {
    scheme[table_fields] <- combination_table(scheme$edges, scheme$n_tested)
  }
  if (is.null(scheme$offsets) && !is.null(scheme$group_runs)) {
    runs <- scheme$group_runs[id_codes(groups, labels)]
    scheme[table_fields] <- class_table(runs, max(scheme$group_runs))
  }
  codes <- if (scheme$drops_groups) id_codes(groups, labels)
  list(timeline = timeline, scheme = scheme, codes = codes)
}

# Puts back into a plan the listed rows, or `drafts`, that its folds `numbers` carried.
with_drafts <- function(plan, numbers, drafts) {
  if (identical(plan$scheme$kind, "listed") && all(lengths(drafts) > 0)) {
    plan$scheme$drafts <- replace(vector("list", plan$scheme$size), numbers, drafts)
  }
  plan
}

# Inner folds are planned on a timeline of the outer training `rows` alone. This turns that scheme
# into one on the whole timeline, so that they keep the outer row numbers.
lift_scheme <- function(scheme, rows, timeline, groups, call) {
  labels <- timeline$labels
  outer_edges <- c(sort(places_of(labels, rows)) - 1L, labels$n)
  for (field in c("edges", "test_begins", "test_ends", "train_begins")) {
    if (!is.null(scheme[[field]])) scheme[[field]] <- outer_edges[scheme[[field]] + 1L]
  }
  if (!is.null(scheme$edges)) {
    scheme$edges[[1]] <- 0L
  }
  if (!is.null(scheme$group_runs)) {
    known <- vctrs::vec_match(vctrs::vec_unique(groups), vctrs::vec_unique(groups[rows]))
    scheme$group_runs <- scheme$group_runs[replace(known, is.na(known), 1L)]
  }
  scheme$within <- pack_drafts(timeline, list(rows), list(integer()), call)[[1]]
  scheme
}
