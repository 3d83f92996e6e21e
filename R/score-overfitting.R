#' The probability of backtest overfitting
#'
#' Cuts the periods into `n_groups` blocks. For every way to take half of them as in-sample, it
#' picks the trial that does best there (the first on ties) and ranks it on the other half. The
#' probability of backtest overfitting (PBO) is the share of splits in which that trial is at or
#' below the median. Noise gives 0.5 on average, and a real edge gives less.
#'
#' The halves are complements, so the degradation's slope is usually negative even for a real edge.
#' It does not prove overfitting.
#'
#' @section Units:
#' Returns and Sharpe ratios are per period, not annual. A trial that is constant over a half
#' scores 0 there. Constants, ties and zeros are judged within rounding error.
#'
#' @param trials All trials' returns: a matrix, data frame or xts with a row for each period, in
#'   time order, and a column for each trial. It needs two columns, and no missing values.
#' @param n_groups The number of blocks, an even number from 2 to 24. The first ones are a period
#'   longer where they cannot be equal.
#' @param ... Must be empty.
#' @param purge,embargo [Spans][purgefold-rules] to remove from the in-sample half around each
#'   out-of-sample block. Spans of time need an xts.
#' @param metric `NULL` for the Sharpe ratio. Otherwise a function, such as [colMeans()], that takes
#'   a half's returns as a matrix in time order and gives a number for each column, higher being
#'   better.
#' @param x,object The result.
#' @param type `"logits"` draws the distribution of logits, and `"degradation"` out-of-sample
#'   against in-sample performance, for at most 20,000 evenly spaced splits.
#' @returns A list:
#'
#'   * `pbo`, and `share_at_median`, the part of it that is exactly at the median.
#'   * `probability_of_loss`: the share of splits whose chosen trial scores below 0 out of sample.
#'   * `degradation`: `slope`, `intercept` and `r_squared` of out-of-sample on in-sample scores.
#'   * `splits`: a tibble, which `tidy()` returns, with a row for each split in the order of
#'     [utils::combn()]: the `best` column, its `in_sample` and `out_of_sample` scores, its `rank`
#'     (1 is the worst; ties share the mean) and the `logit` of `rank / (n_trials + 1)`.
#'   * `n_trials` and `n_groups`.
#' @references Bailey, Borwein, Lopez de Prado and Zhu (2017). The probability of backtest
#'   overfitting. *Journal of Computational Finance*, 20(4).
#' @family backtests
#' @export
#' @examples
#' set.seed(1)
#' trials <- matrix(rnorm(1000 * 50, sd = 0.01), 1000)
#' probability_of_backtest_overfitting(trials)
#'
#' # Give one trial a real edge.
#' trials[, 7] <- trials[, 7] + 0.002
#' result <- probability_of_backtest_overfitting(trials, purge = 5)
#' result
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(result)
probability_of_backtest_overfitting <- function(
  trials,
  n_groups = 16,
  ...,
  purge = 0,
  embargo = 0,
  metric = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("trials", call)
  check_count(n_groups, "n_groups", call, least = 2, most = 24)
  check_number(n_groups, "n_groups", call, n_groups %% 2 == 0, "even")
  check_optional_function(metric, "metric", call)
  margins <- new_request(purge = purge, embargo = embargo, call = call)
  returns <- read_returns(trials, "trials", call, least_series = 2)
  times <- if (inherits(trials, "zoo")) read_times(index_times(trials), "trials", call)
  timeline <- build_timeline(nrow(returns), times, call = call)
  scheme <- block_scheme(timeline, n_groups, 1, "n_groups", call)
  check_shares(timeline, margins, call)
  segments <- block_segments(
    new_plan(with_margins(timeline, margins, call), scheme),
    n_groups,
    call
  )
  warn_if_not_returns(returns, "trials")
  score <- if (!is.null(metric)) segment_metric(metric, returns, segments$edges, call)
  splits <- rank_trials(returns, segments, choose(n_groups, n_groups / 2), score, call)
  new_overfitting(splits, ncol(returns), n_groups)
}

# Cuts the rows into segments, wherever a block begins or ends, or its purge and embargo do. Every
# half is then a set of whole segments. `edges` counts the rows before each cut. The matrices `own`
# and `excluded` have a row for each segment and a column for each block. They say whether it is in
# the block, and whether it is kept out of the in-sample half while that block is out of sample.
block_segments <- function(plan, n_groups, call) {
  blocks <- block_edges(plan$timeline, n_groups)
  folds <- run_pipeline(plan, call)
  ranges <- role_ranges(plan$timeline, folds$train, folds$test, call)
  ranges <- lapply(ranges, `[`, ranges$role == "train")
  edges <- sort(unique(c(blocks, ranges$first - 1L, ranges$last)))
  firsts <- edges[-length(edges)]
  is_kept <- outer(firsts + 1L, ranges$first, `>=`) & outer(firsts + 1L, ranges$last, `<=`)
  list(
    edges = edges,
    own = outer(findInterval(firsts, blocks), seq_len(n_groups), `==`),
    excluded = is_kept %*% outer(ranges$fold, seq_len(n_groups), `==`) == 0
  )
}

segment_metric <- function(metric, returns, edges, call) {
  function(segments) {
    rows <- sequence(diff(edges)[segments], edges[which(segments)] + 1L)
    if (length(rows) < 2) {
      stop_short_half(call)
    }
    scores <- metric(returns[rows, , drop = FALSE])
    if (!is.numeric(scores) || length(scores) != ncol(returns) || anyNA(scores)) {
      stop_input(
        "{.arg metric} must give a number for each of the {ncol(returns)} trials, none missing.",
        i = "For a function {.code f} of one series, write {.code function(x) apply(x, 2, f)}.",
        call = call
      )
    }
    as.double(scores)
  }
}

new_overfitting <- function(splits, n_trials, n_groups) {
  splits$logit <- log(splits$rank / (n_trials + 1 - splits$rank))
  result <- list(
    pbo = mean(2 * splits$rank <= n_trials + 1),
    share_at_median = mean(2 * splits$rank == n_trials + 1),
    probability_of_loss = mean(splits$out_of_sample < 0),
    degradation = least_squares(splits$in_sample, splits$out_of_sample),
    splits = tibble::new_tibble(c(list(split = seq_along(splits$rank)), splits)),
    n_trials = n_trials,
    n_groups = as.integer(n_groups)
  )
  structure(result, class = "purgefold_pbo")
}

least_squares <- function(x, y) {
  # Scores that differ by rounding alone have no slope.
  settle <- function(scores) {
    is_constant <- isTRUE(stats::sd(scores) <= 1e-10 * abs(scores[[1]]))
    if (is_constant) rep_len(scores[[1]], length(scores)) else scores
  }
  x <- settle(x)
  y <- settle(y)
  covariance <- stats::cov(x, y)
  slope <- covariance / stats::var(x)
  fit <- c(
    slope = slope,
    intercept = mean(y) - slope * mean(x),
    r_squared = slope * covariance / stats::var(y)
  )
  replace(fit, !is.finite(fit), NA)
}
