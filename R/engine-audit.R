# The engine's judgement of folds. `train` and `test` are lists with a vector of row numbers for
# each fold, and `codes` has each row's group in time order.

# For each of the plan's folds `numbers`: its `candidates`, and how many were `purged`,
# `embargoed`, `dropped` and `added` on the way to `train`.
count_stages <- function(plan, numbers, train, call) {
  report <- progress_reporter("Counting removed rows", length(numbers))
  with_engine(cpp_count_stages(plan, numbers, train, report), call)
}

# For each fold: a summary of its `train` and `test` rows, how many training rows are
# `overlapping` and `embargoed`, and whether the groups are `disjoint`.
measure_folds <- function(timeline, train, test, codes, call) {
  report <- progress_reporter("Auditing folds", length(train))
  with_engine(cpp_measure(timeline, train, test, codes, report), call)
}

# For each offending training row: its `fold`, `kind`, `place` and a `test_place` that it meets.
list_leaks <- function(timeline, train, test, codes, checks_overlap, call) {
  report <- progress_reporter("Finding leaks", length(train))
  with_engine(cpp_leaks(timeline, train, test, codes, checks_overlap, report), call)
}

# For each run of bars in one `role`: its `fold`, `first` and `last` place, and `rows`. Without a
# `plan`, removed rows are "unused". Runs closer than `resolution`, a share of all time, are joined.
role_ranges <- function(
  timeline,
  train,
  test,
  call,
  plan = NULL,
  numbers = NULL,
  marks_leaks = FALSE,
  resolution = 0
) {
  report <- progress_reporter("Reading folds", length(train))
  with_engine(
    cpp_ranges(timeline, plan, as.integer(numbers), train, test, marks_leaks, resolution, report),
    call
  )
}

# These two take one fold's vectors.
count_overlapping <- function(timeline, train, test, call) {
  with_engine(cpp_count_overlapping(timeline, train, test), call)
}

survivors <- function(timeline, train, test, of_embargo, call) {
  with_engine(cpp_survivors(timeline, train, test, of_embargo), call)
}

# The distinct training rows with one `kind` of leak, ascending.
offenders <- function(timeline, train, test, codes, kind, call) {
  with_engine(cpp_offenders(timeline, train, test, codes, kind), call)
}
