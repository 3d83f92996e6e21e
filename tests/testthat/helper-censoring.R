# Patients who enter over `years`, with a constant yearly `hazard` and some lost to follow-up.
cohort <- function(n = 300, seed = 1, hazard = 0.3, years = 8) {
  set.seed(seed)
  risk <- stats::rnorm(n)
  to_event <- ceiling(365 * stats::rexp(n, hazard * exp(0.5 * risk)))
  time <- pmin(to_event, ceiling(stats::runif(n, 1, 365 * 12)))
  entry <- days(sample(365 * years, n, TRUE))
  data.frame(
    id = sample(n),
    risk,
    entry,
    end = entry + time,
    time,
    status = as.integer(time == to_event)
  )
}

censored_folds <- function(
  splitter = walk_forward,
  ...,
  data = cohort(),
  censor = c("time", "status")
) {
  splitter(data, ..., prediction_times = "entry", evaluation_times = "end", censor = censor)
}

# Row by row: the training set that the `candidates` of a frame give against its `test` rows.
# `cutoff_of()` gives the cutoff for a test row's time, and `purged_end()` a label's end with its
# purge.
oracle_censored <- function(data, candidates, test, cutoff_of = identity, purged_end = identity) {
  tested <- data[test, ]
  kept <- lapply(candidates, function(i) {
    row <- data[i, ]
    earlier <- tested[tested$entry <= row$entry, ]
    if (any(row$entry < purged_end(earlier$end) | row$entry == earlier$entry)) {
      return(NULL)
    }
    later <- tested$entry[tested$entry > row$entry]
    if (length(later) == 0) {
      return(row)
    }
    cutoff <- cutoff_of(min(later))
    if (row$end > cutoff) {
      row[c("end", "time", "status")] <- list(cutoff, min(row$time, cutoff - row$entry), 0L)
    }
    if (row$entry < cutoff) row
  })
  vctrs::vec_rbind(data[0, ], !!!kept)
}

expect_same_frame <- function(actual, expected) {
  testthat::expect_equal(as.list(actual), as.list(expected))
}
