# What proposes each fold's test rows and candidates. Rows are given as edges.
#
# kind       fields                                   a fold tests
# "blocks"   `offsets`, `begins`, `ends`: a run table one entry of the table
# "cells"    the table, `entries` and test windows    an entry's rows within a window
# "windows"  `test_begins`, `test_ends`               a window, trained from `train_begins` on
# "listed"   `candidates`, `tests`, and as `drafts`   the rows listed
new_scheme <- function(
  kind,
  size,
  table = NULL,
  entries = NULL,
  test_begins = NULL,
  test_ends = NULL,
  train_begins = NULL,
  candidates = NULL,
  tests = NULL,
  drafts = NULL
) {
  list(
    kind = kind,
    size = size,
    offsets = table$offsets,
    begins = table$begins,
    ends = table$ends,
    entries = entries,
    test_begins = test_begins,
    test_ends = test_ends,
    train_begins = train_begins,
    candidates = candidates,
    tests = tests,
    drafts = drafts
  )
}

table_scheme <- function(table) new_scheme("blocks", length(table$offsets) - 1L, table)

window_scheme <- function(test_begins, test_ends, train_begins = integer(length(test_begins))) {
  new_scheme(
    "windows",
    length(test_begins),
    test_begins = test_begins,
    test_ends = test_ends,
    train_begins = train_begins
  )
}

listed_scheme <- function(candidates, tests) {
  new_scheme("listed", length(tests), candidates = candidates, tests = tests)
}

# A timeline and a scheme, from which the engine derives any fold.
new_plan <- function(timeline, scheme, call = NULL) {
  if (identical(scheme$kind, "listed")) {
    scheme$drafts <- pack_drafts(timeline, scheme$candidates, scheme$tests, call)
  }
  list(timeline = timeline, scheme = scheme)
}
