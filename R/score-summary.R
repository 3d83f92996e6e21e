#' Was the best model luck?
#'
#' Treats the models as trials, and on each path judges the one with the highest Sharpe ratio.
#' Paths replay the same history with other training sets, so read all rows together: a result that
#' holds on some paths only, or a best model that changes between them, is not one to rely on.
#'
#' Every model in `returns` counts as a trial, and no other: keep the ones that did badly. A model
#' whose returns are constant counts, but cannot be the best. One that loses more than luck explains
#' counts too, but its ratio does not raise the hurdle. The interval and the deflated ratio allow
#' for serial correlation.
#'
#' @param returns The result of [path_returns()]. Its models must cover the same paths and periods,
#'   with no missing return. Or returns made elsewhere: a matrix, an xts or a data frame with a
#'   column for each strategy. A data frame may have one column of times.
#' @param ... Must be empty.
#' @param periods_per_year The number of periods in a year, which makes the Sharpe ratios annual.
#'   With `NULL` it comes from the dates, as in [path_metrics()], and without dates the ratios are
#'   per period.
#' @returns A tibble with a row for each `path`:
#'
#'   * `model`: the best one's name, its key columns joined by `" / "`.
#'   * `sharpe`, `lower`, `upper`: its Sharpe ratio and a 95% interval, which does not allow for
#'     its having been chosen.
#'   * `hurdle`: the best Sharpe ratio to expect of so many models without skill.
#'   * `per`: the unit of those four, `"year"` or `"period"`.
#'   * `deflated`: the [probability][deflated_sharpe_ratio()] that its true ratio is above the
#'     hurdle.
#'   * `pbo`: the [probability of backtest overfitting][probability_of_backtest_overfitting()],
#'     from 16 blocks, or fewer under 32 periods. `NA` for one model.
#'   * `n_models`, `n_periods`.
#' @family backtests
#' @export
#' @examples
#' # Ten models with no skill.
#' set.seed(1)
#' market <- rnorm(500, sd = 0.01)
#' folds <- combinatorial_purged_cv(500, 4, purge = 1)
#' positions <- lapply(folds, function(fold) {
#'   rows <- expand.grid(.row = fold$test, .config = letters[1:10])
#'   cbind(rows, .pred = sign(rnorm(nrow(rows))))
#' })
#' returns <- path_returns(backtest_paths(folds, positions), market[.row], weights = .pred)
#' backtest_summary(returns, periods_per_year = 252)
backtest_summary <- function(returns, ..., periods_per_year = NULL) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("returns", call)
  check_periods_per_year(periods_per_year, call)
  returns <- as_return_table(returns, "returns", call)
  summarise_paths(return_tables(returns, call), periods_per_year, call)
}

summarise_paths <- function(tables, periods_per_year, call) {
  trials <- lapply(tables, `[[`, "returns")
  if (any(vapply(trials, nrow, 1L) < 2)) {
    stop_input(
      "{.arg returns} needs at least 2 periods on each path.",
      i = "Give {.fn path_returns} a shorter {.arg period}.",
      call = call
    )
  }
  Find(function(returns) warn_if_not_returns(returns, "returns"), trials)
  per_year <- vapply(tables, function(table) periods_in_year(table$time, periods_per_year, call), 1)
  judged <- vctrs::vec_rbind(!!!map_with_progress(trials, judge_best, "Judging paths"))
  scale <- if (anyNA(per_year)) 1 else sqrt(per_year)
  tibble::tibble(
    path = vctrs::list_unchop(lapply(tables, `[[`, "path")),
    model = judged$model,
    judged[c("sharpe", "lower", "upper", "hurdle")] * scale,
    per = if (anyNA(per_year)) "period" else "year",
    judged[c("deflated", "pbo")],
    n_models = vapply(trials, ncol, 1L),
    n_periods = vapply(trials, nrow, 1L)
  )
}

judge_best <- function(trials) {
  ratios <- return_moments(trials)$sharpe
  best <- c(which.max(ratios), 1L)[[1]]
  estimate <- estimate_sharpe(trials[, best, drop = FALSE])
  hurdle <- sharpe_hurdle(estimate, ncol(trials), luck_variance(trials, ratios))
  vctrs::data_frame(
    model = if (is.na(ratios[[best]])) NA_character_ else colnames(trials)[[best]],
    sharpe = estimate$sharpe,
    !!!sharpe_interval(estimate),
    hurdle = hurdle,
    deflated = sharpe_probability(estimate, hurdle),
    pbo = overfitting_of(trials)
  )
}

overfitting_of <- function(trials) {
  n_groups <- min(16, nrow(trials) %/% 4 * 2)
  if (ncol(trials) < 2 || n_groups < 2) {
    return(NA_real_)
  }
  warning_once(probability_of_backtest_overfitting(trials, n_groups))$pbo
}

# For calls that would repeat a warning about the same returns.
warning_once <- function(expr) suppressWarnings(expr, classes = "purgefold_warning")
