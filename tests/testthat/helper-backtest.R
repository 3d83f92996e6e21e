plain_sharpe <- function(x) {
  apply(x, 2, function(r) if (min(r) == max(r)) 0 else mean(r) / stats::sd(r))
}

# Scores every half from its own rows.
oracle_pbo <- function(trials, n_groups, purge = 0, embargo = 0, metric = plain_sharpe) {
  rows <- seq_len(nrow(trials))
  rules <- oracle(rows, rows, purge, embargo)
  block <- oracle_blocks(rows, n_groups)
  splits <- utils::combn(n_groups, n_groups / 2, function(chosen) {
    test <- which(!block %in% chosen)
    inside <- metric(trials[oracle_train(rules, rows, test), , drop = FALSE])
    outside <- metric(trials[test, , drop = FALSE])
    best <- which.max(inside)
    c(best, inside[[best]], outside[[best]], rank(outside)[[best]])
  })
  stats::setNames(as.data.frame(t(splits)), c("best", "in_sample", "out_of_sample", "rank"))
}

noise <- function(rows, trials) matrix(stats::rnorm(rows * trials, sd = 0.01), rows)

# One path with these returns as `.pred`.
one_path <- function(returns) {
  backtest_paths(list(train = integer(), test = seq_along(returns)), list(returns))
}
