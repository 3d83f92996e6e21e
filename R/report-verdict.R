# The verdict at the top of a backtest report.

# `p_benchmark` has the models' p-values, best model first, or is NULL without a benchmark.
backtest_verdict <- function(summary, record, p_benchmark, terms, doubts) {
  passes <- sum(summary$deflated >= 0.95, na.rm = TRUE)
  n_paths <- nrow(summary)
  n_models <- summary$n_models[[1]]
  n_ruined <- sum(record$lines[[1]]$metrics$total_return == -1)
  is_ahead <- is.null(p_benchmark) || isTRUE(p_benchmark[[1]] <= 0.05)
  on_paths <- function(count) if (n_paths > 1) paste(" on", count, "of", count_of(n_paths, "path"))
  name <- if (n_models > 1) paste0("Ranked first, ", record$model) else "It"
  sentences <- c(
    paste0(
      if (n_models > 1) paste("The best of", count_of(n_models, "model")) else "The model",
      if (passes > 0) paste0(" beats luck", on_paths(passes)) else " does not beat luck",
      if (passes > 0 && !is_ahead) ", but is not shown to beat the benchmark",
      "."
    ),
    figures_sentence(name, record$lines[[1]]),
    if (n_ruined > 0) paste0("It loses all its capital", on_paths(n_ruined), "."),
    if (is.null(p_benchmark)) {
      market_sentence(record)
    } else {
      paste(figures_sentence("The benchmark", record$lines$Benchmark), beaten_sentence(p_benchmark))
    },
    paste(
      "To beat luck is to earn more than cash, with a deflated Sharpe ratio of at least 0.95.",
      "Only the models in this report count as trials."
    ),
    if (identical(terms$cost, 0)) "No trading costs were taken off.",
    sprintf("Warning: %s", doubts)
  )
  is_good <- passes == n_paths && length(doubts) == 0 && n_ruined == 0 && is_ahead
  html_verdict(
    sentences,
    if (is_good) {
      "good"
    } else if (passes == 0) {
      "bad"
    } else {
      "open"
    }
  )
}

# `line` is one of the lines of `model_record()`.
figures_sentence <- function(name, line) {
  means <- lapply(line$metrics, mean)
  is_annual <- !is.na(means$annual_return)
  sharpe <- if (is_annual) means$annual_sharpe else means$sharpe
  paste0(
    name,
    " returns ",
    if (is_annual) paste(percent(means$annual_return), "a year") else percent(means$total_return),
    ", with ",
    if (!is.na(sharpe)) {
      paste0(
        "a Sharpe ratio of ",
        sharpe_text(sharpe, is_annual),
        if (!is_annual) " per period",
        " and "
      )
    },
    "a worst drawdown of ",
    percent(means$max_drawdown),
    if (length(line$paths) > 1) ", on average over its paths",
    "."
  )
}

# In a rising market, anything that is long beats luck.
market_sentence <- function(record) {
  net <- record_mean(record, "long") - record_mean(record, "short")
  if (isTRUE(abs(net) >= 0.2)) {
    paste0(
      "It is ",
      percent(abs(net), 0),
      if (net > 0) " net long" else " net short",
      " on average. With no benchmark, its result cannot be told from the market's own move."
    )
  }
}

beaten_sentence <- function(p_values) {
  if (all(is.na(p_values))) {
    return("The record is too short to test against it, or has no other model.")
  }
  n_ahead <- sum(p_values <= 0.05, na.rm = TRUE)
  has_models <- length(p_values) > 1
  verdict <- if (n_ahead > 0) {
    paste("It is beaten by", if (has_models) count_of(n_ahead, "model") else "the model")
  } else {
    if (has_models) "No model is shown to beat it" else "The model is not shown to beat it"
  }
  lowest <- decimals(max(min(p_values, na.rm = TRUE), 0.001), 3)
  paste0(verdict, " (", if (has_models) "lowest ", "p = ", lowest, ").")
}
