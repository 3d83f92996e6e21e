# The engine's making and reading of folds.

# These two give a run table: for each entry, the runs of rows that it tests. Entry `i` has the runs
# from `offsets[i] + 1` to `offsets[i + 1]` of `begins` and `ends`.
combination_table <- function(edges, n_chosen) with_engine(cpp_combination_table(edges, n_chosen))

class_table <- function(classes, n_classes) with_engine(cpp_class_table(classes, n_classes))

# For each fold, its candidates and test rows as runs, packed into one integer vector.
pack_drafts <- function(timeline, candidates, tests, call) {
  report <- progress_reporter("Reading folds", length(tests))
  with_engine(cpp_pack_drafts(timeline, candidates, tests, report), call)
}

# For each fold, the edge at which its last `bars` bars with training rows begin.
refill_edges <- function(plan, bars, call) {
  report <- progress_reporter("Filling windows", plan$scheme$size)
  with_engine(cpp_refill_begins(plan, min(bars, max_rows), report), call)
}

# For the plan's folds `numbers`: their `train` and `test` index vectors, unexpanded, the `digests`
# of their rows, and the share of their candidates that is `kept` by the purge and the embargo.
run_pipeline <- function(plan, call, numbers = seq_len(plan$scheme$size)) {
  with_engine(cpp_derive(plan, numbers, progress_reporter("Making folds", length(numbers))), call)
}

# The same digests, of any rows.
row_digests <- function(timeline, train, test, call) {
  report <- progress_reporter("Reading folds", length(train))
  with_engine(cpp_digests(timeline, train, test, report), call)
}

# Folds store index vectors that are expanded when R first reads them, and then stay so. Reading
# this copy instead leaves the stored one small.
fresh_rows <- function(rows) cpp_fresh(rows)

are_derived <- function(vectors) cpp_are_derived(vectors)

# The first of `vectors` that holds anything but numbers of rows up to `n`, or 0.
first_invalid <- function(vectors, n, call = NULL) with_engine(cpp_first_invalid(vectors, n), call)

# Makes a copy of the list `model` for each fold, quickly. From its element `first` on, copy `i`
# holds element `i` of each of `columns`. Its attributes "fold" and "draft" are element `i` of
# `numbers` and `drafts`.
copy_template <- function(model, columns, first = 1L, numbers = NULL, drafts = NULL) {
  with_engine(cpp_copy_template(model, columns, first - 1L, numbers, drafts))
}

# The reverse. Gives each item's `train` and `test` from the elements named `sides`, their `numbers`
# and `drafts`, and the `sizes` of the stretches of items that share a seal. NULL unless all are
# lists of `class`.
read_fold_fields <- function(items, sides, class = NULL) {
  with_engine(cpp_read_fold_fields(items, sides[[1]], sides[[2]], class))
}

run_sets <- c("test", "candidates", "after_purge", "after_embargo", "train", "embargo_hull")

# A line for each run of each `fold` and `set`: its edges `begin` and `end`, and the `deadline` by
# which its labels and their purge are over. `resolves` breaks runs up until none has a deadline.
fold_runs <- function(plan, resolves) {
  runs <- with_engine(cpp_fold_runs(plan, resolves))
  runs$set <- run_sets[runs$set]
  vctrs::new_data_frame(runs)
}

# Holds any value in memory, but is saved as `integer()`. After loading, its value is NULL.
unsaved_cache <- function(contents) cpp_cache(contents)

cached_value <- function(cache) cpp_cached(cache)
