# The tests and intervals of one comparison. Its units are summed in blocks that are long enough to
# be nearly independent, and the blocks are the evidence.

# Blocks span this many label lengths, or this many memories measured in the data. With fewer than
# `fewest_blocks` a test has no power, and beyond `most_blocks` it gains under a point.
overlaps_per_block <- 5
memories_per_block <- 4
fewest_blocks <- 8
most_blocks <- 200
most_given_blocks <- 1000

even_sizes <- function(n, count) diff(floor(as.double(n) * (0:count) / count))

# The number of blocks for `units`, if the scores call for blocks of `wanted` units.
count_blocks <- function(units, wanted = 1) {
  if (!is.null(units$block)) {
    return(min(units$count %/% units$block, most_given_blocks))
  }
  wanted <- max(wanted, overlaps_per_block * (units$overlap - 1), 1)
  min(max(units$count %/% wanted, fewest_blocks), most_blocks, units$count)
}

# The block length that a `memory` calls for. Under a slight autocorrelation rho, which is about
# `memory - 1`, blocks of length L miss 2 * rho / L of the variance. Where the memory was measured
# on rows of many units, those rows have absorbed that already.
memory_block <- function(memory, units_per_row) {
  if (units_per_row > 1) {
    return(memories_per_block * (memory - 1) * units_per_row)
  }
  min(1 + 30 * (memory - 1), memories_per_block * (memory + 2))
}

# Why `units` cannot support a test, whatever the scores; or NULL if they can.
too_few_units <- function(units) {
  if (!is.null(units$block)) {
    if (count_blocks(units) < 2) "`block` leaves fewer than 2 blocks"
  } else if (units$count < fewest_blocks) {
    paste("there are fewer than", count_units(fewest_blocks, units$name))
  } else if (units$count < fewest_blocks * units$overlap) {
    paste("the history is shorter than", fewest_blocks, "label lengths")
  }
}

count_units <- function(n, unit) {
  if (unit == "series") paste(big_number(n), unit) else count_of(n, unit)
}

# Cuts `scores` into blocks that outlast the dependence of their columns or, if those are `ranked`
# from the best down, of the differences between them. It gives the blocks' `sums` and `weights`,
# and for each column its `shortfall` (how many times too small the variance between the blocks
# still is) and whether it `drifts` so slowly that its memory is longer than any block can be.
cut_blocks <- function(scores, units, ranked = integer()) {
  rows <- nrow(scores$parts)
  units_per_row <- units$count / rows
  shortfall <- rep(1, ncol(scores$parts))
  memory <- 0 * shortfall
  count <- min(count_blocks(units), rows)
  if (units$is_ordered && is.null(units$block)) {
    measure <- function(less) {
      measure_dependence(scores$parts, scores$weights, units$overlap / units_per_row, less)
    }
    # Differences from the best say which model is the odd one. They all share the best one's noise,
    # though, so what is common to all shows better in the differences from the next better model.
    each <- measure(rep(ranked[1], length(ranked)))
    common <- if (length(ranked) > 2) measure(ranked[pmax.int(order(ranked) - 1L, 1L)]) else each
    count <- min(count_blocks(units, memory_block(common$memory, units_per_row)), rows)
    memory <- (each$own - 1) * units_per_row
    shortfall <- shortfalls(each$dependence, rows, count)
    shared <- shared_shortfall(shortfall[!seq_along(shortfall) %in% ranked[1]])
    shortfall <- pmax.int(shortfall, shared, overlap_shortfall(units, count))
  }
  sizes <- even_sizes(rows, count)
  list(
    sums = run_sums(scores$parts, sizes),
    weights = drop(run_sums(matrix(scores$weights), sizes)),
    shortfall = shortfall,
    drifts = memory > max(units$count / fewest_blocks, 2.5)
  )
}

# One series often hides its long memory. So what a third of the columns show, and at least two, is
# taken to be true of all.
shared_shortfall <- function(shortfall) {
  showing <- max(ceiling(length(shortfall) / 3), 2)
  if (sum(shortfall > 1) < showing) 1 else sort(shortfall, decreasing = TRUE)[[showing]]
}

# Labels that straddle the edge between two blocks tie them together. This is the shortfall that
# results if every score is a sum over its label's bars.
overlap_shortfall <- function(units, blocks) {
  at_edge <- (units$overlap - 1 / units$overlap) / 3
  (units$count - at_edge) / (units$count - at_edge * (blocks + 1))
}

# The intervals and p-values of the first `n_models` columns of `scores`, with the number of
# `blocks`; or else the `reason` that there are none. `benchmark` is a column or NULL.
#
# What all models share, such as a volatile year, widens their intervals but cancels in the tests,
# so each gets its own blocks.
judge_scores <- function(scores, units, n_models, benchmark, measure, settings) {
  reason <- too_few_units(units)
  if (!is.null(reason)) {
    return(list(reason = reason))
  }
  sign <- if (measure$is_lower) -1 else 1
  estimate <- colSums(scores$parts)
  blocks <- cut_blocks(scores, units, order(-sign * estimate))
  if (sum(blocks$drifts) > (length(estimate) - 1) / 2) {
    return(list(reason = "the differences between the models drift too slowly for this history"))
  }
  gains <- sign * blocks$sums
  tests <- test_models(
    gains,
    blocks$shortfall,
    n_models,
    benchmark,
    settings$times,
    settings$report
  )
  p_values <- function(test, n_tests) {
    if (settings$has_groups) pmin(test$p, t_bound(test$lead, nrow(gains), n_tests)) else test$p
  }
  intervals <- block_intervals(cut_blocks(scores, units), estimate, settings$confidence)
  list(
    lower = intervals$lower[seq_len(n_models)],
    upper = intervals$upper[seq_len(n_models)],
    p_best = p_values(tests$best, max(n_models * (n_models - 1), 2)),
    p_benchmark = if (!is.null(benchmark)) p_values(tests$benchmark, n_models),
    blocks = nrow(gains)
  )
}

# The groups of `by` share the error rate, so they need smaller p-values than a thousand draws or
# the sign flips of a few blocks can give. Bonferroni's bound on `n_tests` t tests has no floor.
t_bound <- function(lead, blocks, n_tests) {
  t <- lead * sqrt((blocks - 1) / pmax(blocks - lead^2, 0))
  ifelse(lead > 0, n_tests * stats::pt(t, blocks - 1, lower.tail = FALSE), 1)
}

# t intervals from the blocks. Losses are skewed, and a sample that missed the large ones has both a
# low mean and a low spread, so that side gains the first term of the Cornish-Fisher expansion.
block_intervals <- function(blocks, estimate, confidence) {
  residuals <- blocks$sums - tcrossprod(blocks$weights, estimate)
  count <- max(1 / sum(blocks$weights^2), 2)
  size <- sqrt(colSums(residuals^2))
  error <- replace(size * sqrt(blocks$shortfall * count / (count - 1)), blocks$drifts, NA)
  scaled <- residuals / rep(pmax.int(size, .Machine$double.xmin), each = nrow(residuals))
  level <- (1 + confidence) / 2
  shift <- colSums(scaled * scaled * scaled) * (2 * stats::qnorm(level)^2 + 1) / 6
  quantile <- stats::qt(level, count - 1)
  list(
    lower = estimate - error * (quantile - pmin.int(shift, 0)),
    upper = estimate + error * (quantile + pmax.int(shift, 0))
  )
}
