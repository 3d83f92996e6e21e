#' Run a whole study on data with nothing to predict
#'
#' What does your code score when there is nothing to find? `placebo_test()` runs your study on the
#' real data, and then on placebos: the same history with its bars (its days, say) in a random
#' order, so that the past says nothing about the future. A study with real skill beats its
#' placebos. One that leaks, picks the luckiest of many models or uses a biased metric scores as
#' well on them, whatever the cause.
#'
#' `study` must hold the whole analysis, from raw data to the score: making labels and predictors,
#' splitting, tuning, and choosing the winner. What you did beforehand is not tested. So `study`
#' sees only the times, the series and the columns that you name, on the real data too. Its rows are
#' in the order of `data`.
#'
#' The test stops once 20 placebos have beaten every score, since the answer is then clear. A study
#' with no skill therefore takes about 66 runs, not 199. The p-value is still valid.
#'
#' @section What a placebo keeps, and what it loses:
#' One random order of the bars serves every series and column, so what happened together stays
#' together. Each series keeps its times, its first row and its set of changes, and therefore its
#' last price, its drift and its spread. It loses their order: trends, reversals, seasons, and calm
#' and stormy spells.
#'
#' So the test asks **whether the study gains from the order of events**.
#'
#' * Buying and holding scores the same on every placebo. So does much of a bet on the assets that
#'   rose most over the whole history. The test cannot see that `data` holds only survivors.
#' * A forecast of volatility or of a season beats its placebos, however simple it is. To learn
#'   whether it beats another forecast, use [compare_models()].
#' * Stormy spells add to the luck in a correlation, and placebos have none. In simulated markets
#'   with them, up to about 10% of useless studies passed at the 5% level. A Sharpe ratio is much
#'   less affected. `vignette("performance")` has the rates.
#' * Read `placebo` as well as `p_value`. For one model it should be what guessing scores, such as a
#'   correlation of 0 or an AUC of 0.5. If it is better, mend the leak before you trust the p-value,
#'   since a leak can gain more from real data than from placebos.
#'
#' Where series start, end or pause at different times, bars are shuffled within groups that hold
#' nearly the same series, so that the series still move together. The print then says so. A series
#' that still lacks the bar that it is sent to follows the order on, to the next one that it has.
#' If that is common, the p-values are made larger, to allow for the common movement that is lost.
#'
#' @section Which column goes where:
#' * `prices`: the close, and any open, high and low of the same thing. Each bar's ratios to the
#'   previous close move as one, and the prices are rebuilt from them. A high stays above its low.
#' * `values`: returns, volumes, or an outcome that lasts one bar. They move with their bar.
#' * `fixed`: what does not come from the prices, such as a sector, earnings or the weather. It
#'   stays in place.
#'
#' A predictor that changes slowly, as volumes do, has less luck when it is shuffled. If there is
#' one in `values` and a p-value is 0.1 or less, the test is run again with it left in place, and
#' the larger p-values stand.
#'
#' Make everything else inside `study`. These are refused where the data shows them, since they
#' would make luck look like skill: a label that was made beforehand; a predictor that was computed
#' from the prices; a slowly changing level, or an outcome that overlaps the next, in `values`; and
#' several assets side by side in `prices`.
#'
#' @section Random numbers and parallel runs:
#' Call `set.seed()` first for a repeatable result. Every run of `study` starts from the same seed,
#' and only the real run shows its messages and warnings.
#'
#' After `mirai::daemons(4)`, placebos run on those four processes, with the same result. Each gets
#' your attached packages and the objects that `study` refers to, but not your `options()`.
#'
#' If a run fails or gives no finite score, the error has the class `purgefold_error_study`. Its
#' field `run` is the placebo's number, or 0 for the real data, and `data` is that run's data.
#'
#' @param data A data frame of raw data, with a row for each time and series.
#' @param study A function that takes such a data frame and returns a score, or a named numeric
#'   vector with a score for each model.
#' @inheritParams purged_kfold
#' @param series Each row's series, such as its asset, given like `prediction_times`. Without it,
#'   rows that share a time are taken to be independent, and all rows are shuffled one by one. If
#'   they look like a panel you are asked; `FALSE` says that they are not one.
#' @param prices,values,fixed Columns of `data`, selected as in `dplyr::select()`. Give `prices`,
#'   `values` or both. Prices are positive numbers; name the close first.
#' @param better `"higher"` or `"lower"`: which way a score is better.
#' @param times The most placebos in a test, a whole number up to 100,000. The smallest possible
#'   p-value is `1 / (times + 1)`.
#' @param x,object A result of `placebo_test()`.
#' @returns A tibble with a row for each score. It prints its verdict first, and has a `plot()`.
#'   `tidy()` gives every placebo's scores.
#'
#'   | column | meaning |
#'   | --- | --- |
#'   | `model` | the score's name, or `"study"` |
#'   | `estimate` | the score on the real data |
#'   | `placebo` | the median score on placebos |
#'   | `lower`, `upper` | the middle 95% of the placebos' scores |
#'   | `p_value` | the chance that some model does this well with nothing to predict |
#'
#'   `p_value` allows for the number of scores. Each is measured from the mean of its own runs, in
#'   their standard deviations, and compared with the best such figure of each placebo.
#' @references
#' The idea is Timothy Masters' Monte Carlo permutation test. The rule for stopping early is from
#' Besag and Clifford (1991), "Sequential Monte Carlo p-values", *Biometrika* 78.
#' @family backtests
#' @export
#' @examples
#' dax <- data.frame(time = 1:1000, price = EuStockMarkets[1:1000, "DAX"])
#' change <- function(price, from, to) {
#'   at <- function(bars) c(rep(NA, 20), price)[seq_along(price) + 20 + bars]
#'   at(to) / at(from) - 1
#' }
#' with_columns <- function(data) {
#'   na.omit(transform(data, momentum = change(price, -20, 0), gain = change(price, 0, 5)))
#' }
#'
#' # A backtest: fit in a walk, and hold the index while its forecast is positive.
#' backtest <- function(data) {
#'   rows <- with_columns(data)
#'   folds <- walk_forward(rows, 500, 250, prediction_times = time, horizon = 5)
#'   predictions <- lapply(folds$splits, function(split) {
#'     predict(lm(gain ~ momentum, rsample::analysis(split)), rsample::assessment(split))
#'   })
#'   paths <- backtest_paths(folds, predictions)
#'   returns <- path_returns(paths, prices = data, weights = .pred > 0, cost = 0.0005)
#'   # A rule that never buys has no Sharpe ratio, so score the total return.
#'   path_metrics(returns)$total_return
#' }
#' # 19 placebos keep this example quick. Use the default in real work.
#' set.seed(1)
#' placebo_test(
#'   dax, backtest,
#'   prediction_times = time, prices = price, better = "higher", times = 19
#' )
#' @examplesIf interactive() && rlang::is_installed(c("ggplot2", "parsnip", "rpart", "tune"))
#'
#' # A tidymodels study, which takes a minute. With random folds it finds skill in the placebos too.
#' tree <- parsnip::decision_tree("regression")
#' study <- function(data) {
#'   folds <- rsample::vfold_cv(with_columns(data), v = 5)
#'   fits <- tune::fit_resamples(tree, gain ~ momentum + price, folds)
#'   tune::show_best(fits, metric = "rsq")$mean
#' }
#' result <- placebo_test(dax, study, prediction_times = time, prices = price, better = "higher")
#' result
#' plot(result)
placebo_test <- function(
  data,
  study,
  ...,
  prediction_times = NULL,
  series = NULL,
  prices = NULL,
  values = NULL,
  fixed = NULL,
  better,
  times = 199
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("data", "study"), call)
  if (!is.function(study)) {
    stop_input("{.arg study} must be a function of the data, not {describe(study)}.", call = call)
  }
  if (missing(better) || !rlang::is_string(better, c("higher", "lower"))) {
    stop_input(
      "{.arg better} must say which way a score is better.",
      i = 'Write {.code better = "higher"} for a Sharpe ratio or an AUC, or {.code "lower"} for an
           error.',
      call = call
    )
  }
  check_count(times, "times", call, most = 1e5)
  request <- list(
    prediction_times = enquo(prediction_times),
    series = enquo(series),
    prices = enquo(prices),
    values = enquo(values),
    fixed = enquo(fixed)
  )
  plan <- plan_placebos(data, request, call)
  job <- list(plan = plan, study = study, seed = sample.int(.Machine$integer.max, 1))
  seeds <- sample.int(.Machine$integer.max, times, replace = TRUE)
  result <- run_placebos(job, seeds, better, call) %||% stop_unmoved(times, call)
  if (length(plan$slow) > 0 && min(result$p_value) <= 0.1) {
    result <- allow_for_slow_values(result, job, seeds, better, call)
  }
  result
}

# A slow predictor of labels that overlap has long runs of luck, which it loses when it is shuffled.
# So a result that looks good is tested again with those columns left in place, and the larger
# p-value stands. If nothing then moves the study, they were its outcome.
allow_for_slow_values <- function(result, job, seeds, better, call) {
  job$plan$values <- setdiff(job$plan$values, job$plan$slow)
  job$plan$notes <- c(
    job$plan$notes,
    paste0(
      "These placebos leave ",
      quoted_names(job$plan$slow),
      " in place, since shuffling what changes so slowly gave smaller p-values."
    )
  )
  again <- run_placebos(job, seeds, better, call)
  if (!any(again$p_value > result$p_value)) {
    return(result)
  }
  again$p_value <- pmax(again$p_value, result$p_value)
  again
}

# Besag and Clifford's rule stops once this many placebos have done as well as the real data.
enough_beaten <- 20

# The result of the test, or NULL if the first placebos all score the same as the real data.
run_placebos <- function(job, seeds, better, call) {
  report <- progress_reporter("Running placebos", length(seeds))
  report(0)
  result_of <- placebo_runner(job, seeds, current_env())
  real <- read_scores(run_study(job), 0, NULL, job, seeds, call)
  score_run <- function(run) {
    scores <- read_scores(result_of(run), run, real, job, seeds, call)
    report(run)
    # Adding the same numbers in another order changes only their last digits.
    ifelse(abs(scores - real) <= 1e-9 * abs(real) + 1e-15, real, scores)
  }
  # A column for each score. The first row is the real data's, and the others are the placebos'.
  scores <- rbind(real, deparse.level = 0)
  lacking <- enough_beaten
  while (lacking > 0 && nrow(scores) <= length(seeds)) {
    runs <- seq(nrow(scores), min(nrow(scores) + lacking - 1, length(seeds)))
    scores <- rbind(scores, do.call(rbind, lapply(runs, score_run)))
    if (!any(have_moved(scores))) {
      return(NULL)
    }
    beaten <- times_beaten(scores, better, job$plan$widening)
    lacking <- enough_beaten - min(beaten)
  }
  new_placebo_result(scores, beaten, better, length(seeds), job$plan$notes)
}

have_moved <- function(scores) apply(scores, 2, function(runs) any(runs != runs[[1]]))

stop_unmoved <- function(times, call) {
  stop_input(
    "{.arg study} scores the same on the real data and on
     {count_of(min(times, enough_beaten), 'placebo')}.",
    i = "Does it use its argument, and not a data frame, folds or predictions made beforehand?",
    i = "Does it use a column in {.arg prices} or {.arg values}?",
    i = "A score that ignores the order of the bars, like buying and holding, cannot be tested.",
    call = call
  )
}

# For each score, the number of placebos in which some model did as well as this one really did.
# The scores are standardised, so that a model that leaks, or varies widely, does not hide the
# others. The real run counts in the means and spreads like any other, which keeps the test exact.
times_beaten <- function(scores, better, widening) {
  moved <- have_moved(scores)
  standardised <- scale(scores[, moved, drop = FALSE]) * if (better == "higher") 1 else -1
  best <- standardised[cbind(seq_len(nrow(scores)), max.col(standardised, "first"))][-1]
  counts <- rep(length(best), ncol(scores))
  real <- pmin(standardised[1, ], standardised[1, ] / widening)
  counts[moved] <- vapply(real, function(score) sum(best >= score - 1e-9), 1L)
  counts
}

new_placebo_result <- function(scores, beaten, better, times, notes) {
  colnames(scores) <- sub("^$", "study", colnames(scores) %||% "")
  placebos <- scores[-1, , drop = FALSE]
  # Unless the test stopped by its rule, the real data counts as one more run that did as well.
  real <- as.integer(min(beaten) < enough_beaten)
  quantiles <- unname(apply(placebos, 2, stats::quantile, c(0.5, 0.025, 0.975)))
  tibble::new_tibble(
    list(
      model = colnames(scores),
      estimate = unname(scores[1, ]),
      placebo = quantiles[1, ],
      lower = quantiles[2, ],
      upper = quantiles[3, ],
      p_value = (beaten + real) / (nrow(placebos) + real)
    ),
    runs = list(placebos = placebos, better = better, times = times, notes = notes),
    nrow = ncol(scores),
    class = "purgefold_placebo"
  )
}
