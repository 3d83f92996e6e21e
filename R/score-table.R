# What models are compared on, whatever it came from, and its cutting into blocks.

most_models <- 10000
fewest_bars <- 4

# Blocks span this many label lengths, or this many memories measured in the data. Below
# `fewest_blocks` a test has no power, and beyond `most_blocks` it gains under a point.
overlaps_per_block <- 5
memories_per_block <- 4
fewest_blocks <- 8
most_blocks <- 200
most_given_blocks <- 1000

# name      in words, such as "rmse"
# is_lower  whether lower is better
# range     what the scores cannot leave
# report    turns a score into the metric, keeping their order: `sqrt` for rmse
new_measure <- function(name, is_lower, range = c(-Inf, Inf), report = identity) {
  list(name = name, is_lower = is_lower, range = range, report = report)
}

# The models' scores, cut into parts in time order.
#
# parts     a column for each model, which sums to its score. A row covers one or more units
# weights   each row's share of the evidence
# n, unit   the number of units and their name: bars, periods, rows or groups
# overlap   the number of units that a label covers
new_scores <- function(parts, weights, n = nrow(parts), unit = "bar", overlap = 1) {
  list(parts = parts, weights = weights, n = n, unit = unit, overlap = overlap)
}

# scores     `new_scores()` by time, and perhaps again by group
# models     the names of their first columns
# benchmark  its column, which is one more for a series; or NULL
new_contest <- function(scores, measure, models, benchmark) {
  list(scores = scores, measure = measure, models = models, benchmark = benchmark)
}

even_scores <- function(values, unit) {
  new_scores(values / nrow(values), rep(1 / nrow(values), nrow(values)), unit = unit)
}

check_contest_size <- function(n, unit, n_models, call) {
  if (n < fewest_bars) {
    stop_input(
      "{.arg x} has {count_of(n, unit)}, and a comparison needs at least {fewest_bars}.",
      i = "Rows of one time are not separate evidence.",
      call = call
    )
  }
  if (n_models > most_models) {
    stop_input(
      "{.arg x} has {count_of(n_models, 'model')}, over the limit of {big_number(most_models)}.",
      i = "Give a row for each bar and a column for each model, and fewer models.",
      call = call
    )
  }
}

# The column of the benchmark: a model's, or for a series the one after theirs.
benchmark_column <- function(benchmark, models, call) {
  if (!rlang::is_string(benchmark)) {
    return(if (!is.null(benchmark)) length(models) + 1L)
  }
  if (!benchmark %in% models) {
    stop_input(
      "{.arg benchmark} must be a series or the name of a model, not {describe(benchmark)}.",
      i = "The models are {first_few(encodeString(models, quote = '\"'))}.",
      call = call
    )
  }
  match(benchmark, models)
}

is_series <- function(benchmark) !is.null(benchmark) && !rlang::is_string(benchmark)

even_sizes <- function(n, count) diff(floor(as.double(n) * (0:count) / count))

label_block <- function(overlap) max(overlaps_per_block * (overlap - 1), 1)

# Blocks of length L miss 2 * rho / L of the variance under a slight autocorrelation rho, which is
# about `memory - 1`. Rows of many units have absorbed that already.
memory_block <- function(memory, units_per_row) {
  if (units_per_row > 1) {
    return(memories_per_block * (memory - 1) * units_per_row)
  }
  min(1 + 30 * (memory - 1), memories_per_block * (memory + 2))
}

# How many blocks `n` units make, given the `block` asked for or else the length `wanted`.
count_blocks <- function(n, block, wanted) {
  if (!is.null(block)) {
    return(min(n %/% block, most_given_blocks))
  }
  min(max(n %/% wanted, fewest_blocks), most_blocks)
}

# The `sums` and `weights` of blocks that outlast the `memory` of the scores, which is in their
# rows, and the `reach` of that memory or of the labels, in units.
cut_blocks <- function(scores, memory, block) {
  rows <- nrow(scores$parts)
  units_per_row <- scores$n / rows
  wanted <- max(label_block(scores$overlap), memory_block(memory, units_per_row))
  sizes <- even_sizes(rows, min(count_blocks(scores$n, block, wanted), rows))
  list(
    sums = run_sums(scores$parts, sizes),
    weights = drop(run_sums(matrix(scores$weights), sizes)),
    reach = max(scores$overlap, (memory - 1) * units_per_row)
  )
}
