#' Which model is best?
#'
#' Says which models cannot be told from the best, and which beat a benchmark. The errors allow for
#' overlapping labels, serial correlation, rows that several folds test, and the number of models
#' tried. `vignette("comparing")` has examples, the method and its measured error rates.
#'
#' The errors take the fitted models as given, which in k-fold and combinatorial folds makes them
#' somewhat small for the AUC of a model with no signal. Models left out of `x`, such as earlier
#' attempts, are not allowed for.
#'
#' @section Predictions:
#' `rmse`, `mse`, `mae`, `mape`, `accuracy`, `brier_class`, `mn_log_loss` and `brier_survival` come
#' from each row's loss, over all tested rows. Other metrics, such as `roc_auc` and `rsq`, are
#' worked out within each fold, as by [tune::collect_metrics()], and averaged by the folds' sizes.
#' They are pooled instead if most folds have under 10 rows, or under 5 events or rows of a class.
#' A row's predictions from several folds are each scored, and share the weight of one row.
#'
#' Those eight metrics and two-class `roc_auc` are quick. Any other is called once for each model,
#' fold and block, with at most 48 blocks. Survival is judged at the first `eval_time`. The event
#' level is tune's, where the metrics it saved show it, and else the first;
#' [yardstick::metric_tweak()] sets another.
#'
#' Models that lack folds, as after racing, are left out with a warning, and so are rows that any
#' model could not predict.
#'
#' @section Blocks:
#' Neighbouring bars are not separate evidence, so they are taken in blocks: of about five label
#' lengths, or longer if the scores' own autocorrelation calls for it. There are from 8 to
#' 200 blocks, and a warning if even 8 are too short. Folds with no times are taken to have their
#' rows in time order. If the folds have 8 or more `groups`, such as patients, the comparison is
#' also made over blocks of groups, and the more cautious result is kept.
#'
#' @param x One of:
#'
#'   * tune results or a workflow set, fitted with `save_pred = TRUE`;
#'   * the result of [path_returns()], whose scores are averaged over the paths;
#'   * a numeric matrix, data frame or xts of losses or gains, with a row for each bar, in time
#'     order, and a column for each model. Its means are compared.
#'
#'   It needs 4 bars, and can have up to 10,000 models.
#' @param ... Must be empty.
#' @param metric For predictions, a yardstick metric or its name; by default the first that was
#'   tuned. For [path_returns()], `"mean"` (the default) or `"sharpe"`, both per period. A constant
#'   series has a Sharpe ratio of 0 here.
#' @param better `"lower"` or `"higher"`. A matrix needs it, and a metric knows it.
#' @param benchmark The name of a model, or a series, which is not itself ranked:
#'
#'   * for predictions, a prediction for each row of the data; of two classes, the probability of
#'     the first, or the class if the metric takes classes;
#'   * otherwise a value for each bar. An xts, or a data frame of `time` and `return`, is matched by
#'     time where `x` has times.
#'
#'   One number stands for a constant series.
#' @param confidence The level of the intervals and of the best set, above 0.5 and below 1.
#' @param times The number of random draws, up to a million. They follow [set.seed()].
#' @param block The least number of bars in a block, or `NULL` to choose it.
#' @param object The result.
#' @returns A tibble with a row for each model, best first:
#'
#'   * `model`: the `.config`, the workflow's id and `.config`, or the column's name.
#'   * `estimate`, `lower`, `upper`: the score and its interval. Models share their luck, so two
#'     intervals can overlap although one model is clearly better.
#'   * `p_best`: the p-value of "this model is as good as any", and `in_best_set`, whether that is
#'     above `1 - confidence`. The set holds the best model with that confidence.
#'   * `p_benchmark`: the p-value of "this model is no better than the benchmark", adjusted for the
#'     number of models. `NA` without a benchmark, and for the benchmark itself.
#'
#'   `autoplot()` and `plot()` draw the intervals of the best 40 models.
#' @references Hansen, Lunde and Nason (2011). The model confidence set. *Econometrica*, 79(2).
#'
#'   Romano and Wolf (2005). Stepwise multiple testing as formalized data snooping. *Econometrica*,
#'   73(4).
#' @family backtests
#' @export
#' @examples
#' # Forecast the yearly flow of the Nile by the mean of the last few years.
#' flow <- as.numeric(Nile)
#' years <- 21:100
#' errors <- sapply(c(last = 1, three = 3, ten = 10, twenty = 20), function(k) {
#'   abs(flow[years] - sapply(years, function(year) mean(flow[year - seq_len(k)])))
#' })
#' set.seed(1)
#' result <- compare_models(errors, better = "lower", benchmark = "last")
#' result
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(result)
compare_models <- function(
  x,
  ...,
  metric = NULL,
  better = NULL,
  benchmark = NULL,
  confidence = 0.95,
  times = 1000,
  block = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("x", call)
  check_confidence(confidence, call)
  why <- "Fewer draws cannot reach this `confidence`."
  check_count(times, "times", call, ceiling(confidence / (1 - confidence) - 1e-9), 1e6, why)
  if (!is.null(better)) {
    check_string(better, "better", call)
    match_choice(better, c("lower", "higher"), "better", call)
  }
  if (!is.null(block)) {
    check_count(block, "block", call)
  }
  contest <- read_contest(x, metric, better, benchmark, block, call)
  check_better(better, contest$measure, call)
  check_block(block, contest$scores[[1]], call)
  judge <- function(scores) {
    judge_scores(scores, contest, if (scores$unit != "group") block, confidence, times)
  }
  new_comparison(contest, lapply(contest$scores, judge), confidence)
}

read_contest <- function(x, metric, better, benchmark, block, call) {
  if (is_tuned(x)) {
    return(tuned_contest(x, metric, benchmark, block, call))
  }
  if (is_returns(x) || inherits(x, "purgefold_paths")) {
    return(returns_contest(x, metric, benchmark, call))
  }
  if (is.list(x) && (!is.data.frame(x) || any(c("splits", ".row", ".metric") %in% names(x)))) {
    stop_input(
      "{.arg x} must be tune results, a workflow set, a result of {.fn path_returns} or a matrix,
       not {describe(x)}.",
      i = "Join several tune results with {.fn workflowsets::as_workflow_set}.",
      call = call
    )
  }
  matrix_contest(x, metric, better, benchmark, call)
}

check_better <- function(better, measure, call) {
  if (!is.null(better) && (better == "lower") != measure$is_lower) {
    stop_input(
      "{.arg better} is {.val {better}}, which is worse for {measure$name}.",
      i = "Leave {.arg better} out.",
      call = call
    )
  }
}

check_block <- function(block, scores, call) {
  if (!is.null(block) && scores$n %/% block < 2) {
    stop_input(
      "{.arg block} must leave at least 2 blocks of the {count_of(scores$n, scores$unit)}.",
      i = "Leave it out, or give at most {big_number(scores$n %/% 2)}.",
      call = call
    )
  }
}

# What all models share, such as a volatile year, widens their intervals and cancels in the tests.
# So each has its own blocks.
judge_scores <- function(scores, contest, block, confidence, times) {
  sign <- if (contest$measure$is_lower) -1 else 1
  estimate <- colSums(scores$parts)
  ranked <- order(estimate)
  cut_by <- function(...) {
    memory <- if (is.null(block)) longest_memory(scores$parts, scores$weights, ...) else 1
    cut_blocks(scores, memory, block)
  }
  for_tests <- cut_by(ranked[-1], ranked[-length(ranked)])
  for_intervals <- cut_by(seq_along(contest$models))
  if (is.null(block) && scores$unit != "group") {
    warn_if_short(scores, max(for_tests$reach, for_intervals$reach))
  }
  tests <- test_models(sign * for_tests$sums, length(contest$models), contest$benchmark, times)
  c(
    list(estimate = estimate, blocks = length(for_tests$weights)),
    block_intervals(for_intervals, estimate, confidence),
    tests
  )
}

warn_if_short <- function(scores, reach) {
  if (reach > 2.5 && scores$n / fewest_blocks < reach) {
    warn_purgefold(
      "The errors may be too small: labels or scores hang together over about
       {count_of(round(reach), scores$unit)}, and there are only {big_number(scores$n)}.",
      i = "Use a longer history, or {.code block = 1} if rows are independent, as different patients
           can be."
    )
  }
}

# t intervals from the blocks. Losses are skewed, and a sample that missed the large ones has both a
# low mean and a low spread, so that side gains the first term of the Cornish-Fisher expansion.
block_intervals <- function(blocks, estimate, confidence) {
  residuals <- blocks$sums - outer(blocks$weights, estimate)
  count <- 1 / sum(blocks$weights^2)
  size <- sqrt(colSums(residuals^2))
  error <- size * sqrt(count / (count - 1))
  scaled <- residuals / rep(pmax(size, .Machine$double.xmin), each = nrow(residuals))
  level <- (1 + confidence) / 2
  shift <- colSums(scaled * scaled * scaled) * (2 * stats::qnorm(level)^2 + 1) / 6
  quantile <- stats::qt(level, count - 1)
  list(
    lower = estimate - error * (quantile - pmin(shift, 0)),
    upper = estimate + error * (quantile + pmax(shift, 0))
  )
}

# `judged` has the result by time, and perhaps by group.
new_comparison <- function(contest, judged, confidence) {
  measure <- contest$measure
  models <- seq_along(contest$models)
  cautious <- function(field, pick) unname(Reduce(pick, lapply(judged, `[[`, field)))
  shown <- function(scores) {
    measure$report(pmin(pmax(scores, measure$range[[1]]), measure$range[[2]]))
  }
  estimate <- shown(unname(judged[[1]]$estimate))
  p_best <- cautious("p_best", pmax)
  columns <- list(
    model = contest$models,
    estimate = estimate[models],
    lower = shown(cautious("lower", pmin))[models],
    upper = shown(cautious("upper", pmax))[models],
    p_best = p_best,
    in_best_set = p_best > 1 - confidence + 1e-12,
    p_benchmark = replace(cautious("p_benchmark", pmax), contest$benchmark, NA)[models]
  )
  ranked <- order(columns$estimate, decreasing = !measure$is_lower)
  grounds <- list(
    metric = measure$name,
    is_lower = measure$is_lower,
    confidence = confidence,
    n_models = length(models),
    benchmark = if (!is.null(contest$benchmark)) contest$models[contest$benchmark],
    benchmark_estimate = estimate[contest$benchmark],
    unit = vapply(contest$scores, `[[`, "", "unit"),
    n = vapply(contest$scores, `[[`, 1, "n"),
    blocks = vapply(judged, `[[`, 1, "blocks")
  )
  tibble::new_tibble(
    lapply(columns, `[`, ranked),
    grounds = grounds,
    class = "purgefold_comparison"
  )
}
