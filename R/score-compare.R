#' Which model is best?
#'
#' Says which models cannot be told from the best, and which beat a benchmark. The errors allow for
#' overlapping labels, serial correlation, skewed losses, rows that several folds test, and the
#' number of models tried. `vignette("comparing")` has examples, the method and its measured error
#' rates.
#'
#' The errors take the fitted models as given, and cannot allow for models that were left out of
#' `x`, such as earlier attempts. [placebo_test()] can.
#'
#' @section Predictions:
#' A metric is computed once, on all tested rows together. [tune::collect_metrics()] averages it
#' over the folds instead, so the two differ for metrics such as `roc_auc` and `rsq`. Ranking within
#' a short fold finds skill in a random walk, because its high points are always followed by falls.
#' Pooling errs the other way: it compares different fits, so a model with no signal scores somewhat
#' below chance. For that reason `rsq` keeps the sign of the correlation, and a benchmark that
#' scores below chance is replaced by chance. A little of the first bias remains after pooling. It
#' is estimated from the two halves of the history, and the p-values and intervals allow for it.
#'
#' `metric = "rank_ic"` is the mean over bars of the rank correlation between prediction and outcome
#' across the series. A bar whose predictions are all tied counts as 0.
#'
#' `rmse`, `mse`, `mae`, `mape`, `rsq`, `accuracy`, `brier_class`, `mn_log_loss`, `brier_survival`,
#' two-class `roc_auc` and `"rank_ic"` are quick. Any other metric is called up to 49 times for each
#' model. Survival is judged at the first `eval_time`. The event level is tune's, where the metrics
#' that it saved show it, and else the first; [yardstick::metric_tweak()] sets another.
#'
#' Models are scored on the rows that all of them predict, and the print says what was left out. A
#' row's predictions from several folds share the weight of one row. Frequency weights that any
#' model has are used for all. A model that lacks folds, as after racing, is left out with a
#' warning.
#'
#' @section Evidence:
#' Neighbouring bars are not separate evidence, so they are taken in blocks: of about five label
#' lengths, or longer if the scores' own autocorrelation calls for it. There are from 8 to 200
#' blocks. If the history is too short for 8, the p-values and intervals are `NA`, with a warning
#' that says why. Folds with no times are taken to have their rows in time order. If the folds have
#' 8 or more `groups`, such as patients, the comparison is also made over blocks of groups, and the
#' more cautious result is kept.
#'
#' A study of many patients over a few years has too few bars. If the patients are independent, take
#' the evidence from them with `over`. The result then holds for those years, and says nothing of
#' how much a model's lead changes from one period to the next. Assets in one market are not
#' independent.
#'
#' @param x One of:
#'
#'   * tune results or a workflow set, fitted with `save_pred = TRUE`;
#'   * a named list of tune results, whose folds may differ, as with two training windows. Their
#'     rows are matched by time, series and label end;
#'   * forecasts from any tool, by way of [as_predictions()];
#'   * the result of [path_returns()], whose scores are averaged over the paths;
#'   * a numeric matrix, data frame or xts of losses or gains, with a column for each model. Its
#'     means are compared. The rows are bars in time order, unless a column `time` gives their
#'     times: then rows of one time are averaged, and a column `series` may tell them apart.
#'
#'   It can have up to 10,000 models.
#' @param ... Must be empty.
#' @param metric For predictions, a yardstick metric, its name or `"rank_ic"`. The default is the
#'   first that was tuned, or else `rmse`, `brier_class`, `accuracy`, `brier_survival` or
#'   `concordance_survival`, whichever first suits the predictions. For [path_returns()], `"mean"`
#'   (the default) or `"sharpe"`, both per period. A constant series has a Sharpe ratio of 0 here.
#' @param better `"lower"` or `"higher"`. A table of losses needs it, and a metric knows it.
#' @param benchmark The name of a model, or a series, which is not itself ranked:
#'
#'   * for predictions, a prediction for each row of the data; of two classes, the probability of
#'     the first, or the class if the metric takes classes;
#'   * otherwise a value for each row or period. Where `x` has times, it can also be an xts, or a
#'     data frame of `time` and either `return` or `price`. Returns are then compounded onto the
#'     periods of `x`.
#'
#'   One number stands for a constant series.
#' @param by A column of the data or an expression of its columns, such as the step, the series or
#'   the year; or several, as `c(step, city)`. Each group gets its own comparison. The p-values are
#'   multiplied by the number of groups, so `confidence` holds for all of them together. In a table
#'   of losses, the columns that it uses are not models.
#' @param over What is taken to be independent: stretches of `"time"`, the `"series"` (or else the
#'   folds' groups), or the `"rows"`.
#' @param horizon How long each row's outcome takes, as a [span][purgefold-rules], where `x` does
#'   not say: 12 for a table of the errors of 12-step forecasts. Without it, the overlap is
#'   estimated from the losses, which takes a long history.
#' @param confidence The level of the intervals and of the best set, above 0.5 and below 1.
#' @param times The number of random draws, up to a million. They follow [set.seed()].
#' @param block The least number of bars in a block, or `NULL` to choose it. If you give it, the
#'   blocks are taken to be independent, however short the history.
#' @param object The result.
#' @returns A tibble with a row for each model, best first, within each group of `by`:
#'
#'   * the columns of `by`.
#'   * `model`: the `.config`, the workflow's id and `.config`, or the model's or column's name.
#'   * `estimate`, `lower`, `upper`: the score and its own interval. Models share their luck, so two
#'     intervals can overlap although one model is clearly better.
#'   * `p_best`: the p-value of "this model is as good as any", and `in_best_set`, whether that is
#'     above `1 - confidence`. The set holds the best model with that confidence.
#'   * `p_benchmark`: the p-value of "this model is no better than the benchmark", adjusted for the
#'     number of models. `NA` without a benchmark, and for the benchmark itself.
#'
#'   In R Markdown it becomes a table under its verdict. `autoplot()` and `plot()` draw the
#'   intervals of the best 40 models, or with `by` a line for each of the best 8.
#' @references Hall (1992). On the removal of skewness by transformation. *Journal of the Royal
#'   Statistical Society B*, 54(1).
#'
#'   Hansen, Lunde and Nason (2011). The model confidence set. *Econometrica*, 79(2).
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
  by = NULL,
  over = c("time", "series", "rows"),
  horizon = NULL,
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
  over <- match_choice(over, c("time", "series", "rows"), "over", call)
  by <- enquo(by)
  scored <- read_scored(x, by, metric, better, benchmark, parse_horizon(horizon, call), call)
  check_better(better, scored$measure, call)
  groups <- by_groups(by, scored, call)
  has_groups <- length(groups$loc) > 1
  report <- progress_reporter("Comparing models", times * length(groups$loc))
  settings <- list(over = over, block = block, confidence = confidence, times = times)
  compared <- lapply(seq_along(groups$loc), function(i) {
    own <- list(has_groups = has_groups, report = function(done) report((i - 1) * times + done))
    compare_rows(scored, groups$loc[[i]], c(settings, own), call)
  })
  new_comparison(scored, groups$key, compared, settings, call)
}

read_scored <- function(x, by, metric, better, benchmark, horizon, call) {
  if (is_tuned(x)) {
    return(score_forecasts(tuned_forecasts(x, horizon, call), metric, benchmark, call))
  }
  if (inherits(x, "purgefold_predictions")) {
    if (!is.null(horizon)) {
      stop_input("Leave {.arg horizon} out: {.fn as_predictions} has the label ends.", call = call)
    }
    return(score_forecasts(x, metric, benchmark, call))
  }
  if (is_returns(x) || inherits(x, "purgefold_paths")) {
    return(score_returns(x, metric, benchmark, horizon, call))
  }
  if (is.list(x) && (!is.data.frame(x) || any(c("splits", ".row", ".metric") %in% names(x)))) {
    stop_input(
      "{.arg x} must be tune results, a named list of them, a workflow set, a result of
       {.fn path_returns} or a table of losses, not {describe(x)}.",
      i = "For a table of forecasts, use {.fn as_predictions}.",
      call = call
    )
  }
  score_losses(x, by, metric, better, benchmark, horizon, call)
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
