# The engine's work on training rows whose labels run into a later test span.

# For each of the plan's folds `numbers`: how many rows were purged for running into a later test
# span, although a row that starts no earlier is trained on.
count_skipped <- function(plan, numbers, call) with_engine(cpp_count_skipped(plan, numbers), call)

# Of the training `rows`, those that are cut before these `test` rows: their `positions` in `rows`,
# and their `cutoffs` as stored times.
find_cuts <- function(timeline, rows, test, call) {
  with_engine(cpp_find_cuts(timeline, rows, test), call)
}

# Cuts the columns `time`, `status` and `end` of the training `rows` in place, so they must have
# just been sliced. `status` is NULL if `time` is a `Surv`, and `end` may be NULL.
cut_in_place <- function(timeline, rows, test, time, status, end, censor, call) {
  with_engine(
    cpp_cut_columns(timeline, rows, test, time, status, end, censor$unit, censor$no_event),
    call
  )
}

# The rows whose follow-up is not `unit` times the length of their labels, to within `slack`.
disagreeing_rows <- function(labels, follow_up, no_event, unit, slack) {
  with_engine(cpp_disagreeing_rows(labels, follow_up$time, follow_up$status, no_event, unit, slack))
}
