#' Trade backtest paths, and give their returns
#'
#' Runs each model's paths through a ledger of holdings, cash, trades and costs, bar by bar, and
#' gives the return of each period. [path_metrics()], [backtest_summary()], [backtest_report()] and
#' [compare_models()] take the result.
#'
#' `weights` are targets, as shares of the capital just before the trade. Holdings then drift with
#' their prices, so going back to a target is a trade too. Costs are paid from cash, and cash earns
#' nothing. Wealth that reaches zero stays there.
#'
#' @section Prices:
#' A row trades at its series' price at the row's own time. Give prices that are adjusted for
#' splits and dividends, for every bar on which a series could be held, and not only those that
#' passed your screen. Daily prices with many holes warn. To trade at the next open, give that open
#' as each time's price.
#'
#' * A series with no price on a bar cannot trade, and is valued at its last. A row with a weight
#'   and no price is an error. One with a weight of 0 waits for the next price.
#' * A series whose prices end is closed at its last one, and pays the cost. So if a delisting lost
#'   money, that must show in the last price.
#'
#' @section How long a position lasts:
#' | `hold` | a row's position |
#' | --- | --- |
#' | `NULL` | lasts until the path's next bar, which must be its series' next price |
#' | `"next"` | drifts until the path's next bar, such as the next month's end |
#' | a span, such as `10` or `"2 weeks"` | is left alone for that long, and then closed |
#' | `"label"` | is left alone until its `.label_end`, or if that is open its last price |
#'
#' With the first two, **each bar of a path states the whole portfolio**: a series that has a price
#' there and no row is closed. The path ends one bar after its last row, unsold. Where markets close
#' at different times, a series has no price on the others' bars, so with `"next"` close it by a
#' weight of 0.
#'
#' With the other two, **each row is a position of its own**. Positions add up, and a bar's trades
#' in one series are netted. Daily rows that are held for ten days need a tenth of the weight each.
#' A number counts the series' own prices, and a time ends at its first price from then on. All
#' models cover the same bars, from the first row to the last sale, whose cost the last period pays.
#'
#' @section Returns in place of prices:
#' A row's return is what its series earns **from that row to its next**, as a simple return. A
#' series whose rows end is closed. A missing weight, or a missing return of something held, makes
#' its period's return missing. Returns say nothing of the bars that have no row, so these are
#' refused, and need `prices`:
#'
#' * paths that bars were filtered out of;
#' * `cost`, where a held series skips bars, since a holiday cannot be told from a sale;
#' * returns that look like prices;
#' * returns that are the labels, while those overlap: compounding 10-day returns daily counts each
#'   move ten times. Where the paths do not know their labels, such returns only warn.
#'
#' If four markets close at four times, a day has four bars. With `returns` you are then asked for a
#' `period` in which each has a row. You are asked for `series` unless the times show that all rows
#' share their bars: they are evenly spaced, or daily or coarser with no bunching.
#'
#' @section Models:
#' A model is a `.config` within the dplyr groups. To score several sets of paths together, stack
#' them and group by what tells them apart: a row that occurs twice in one path is an error. Groups
#' of `path`, `time` or its date make no models, so you can group by them to set weights across a
#' bar. To lag within each series without making it a model, use `mutate()` and then `ungroup()`.
#'
#' @param paths The result of [backtest_paths()], which dplyr verbs may have changed.
#' @param returns In place of `prices`, an expression that gives each row's return.
#' @param ... Must be empty.
#' @param prices A data frame of `time`, `price` and, for a panel, `series`, in any order. Or an
#'   xts with a column for each series, in which `NA` is no price. Prices must be above zero.
#' @param weights An expression of the paths' columns that gives each row's position, negative if
#'   short. `TRUE` is 1, and one number serves all rows. With `NULL`, a bar's rows share the capital
#'   equally. On grouped paths, expressions are worked out within each group of each model and
#'   path. Reach other data through `.row`.
#' @param hold `NULL`, `"next"`, `"label"` or a [span][purgefold-rules]. It needs `prices`.
#' @param series An expression that names each row's series, by default that of the folds. `FALSE`
#'   says that there is one, or with `returns` that all rows share their bars.
#' @param period `NULL` for one bar, or a [span][purgefold-rules] such as `"1 month"` or `5`. A
#'   period compounds its bars, and changes no trade. Months, quarters and years are the calendar's,
#'   weeks start on Monday, and days and shorter periods start at midnight in the times' own zone.
#'   `I(n)` cuts numeric times at multiples of `n`.
#' @param cost The share of each purchase or sale that is lost: `0.001` is 10 basis points. It may
#'   be an expression, and then a trade pays the cost of its series' latest row.
#' @returns A tibble of class `purgefold_returns`, with a row for each model, path and period. The
#'   columns before `path` name the model.
#'
#'   * `time`: the period's first bar. Its return runs from then until the next period.
#'   * `return`, `gross_return`: after and before costs.
#'   * `turnover`: all that was bought and sold, as a share of the capital.
#'   * `long`, `short`: the positions after trading, as positive shares of the capital, averaged
#'     over the period's bars.
#'
#'   With `returns`, the last three are `NA` where the trades are not known: without `weights`, on a
#'   panel without `series`, or where a held series skips bars.
#' @family backtests
#' @export
#' @examples
#' stocks <- stock_panel()
#' folds <- combinatorial_purged_cv(
#'   stocks,
#'   n_groups = 4, prediction_times = date, evaluation_times = label_end, series = asset
#' )
#' predictions <- lapply(folds$splits, function(split) {
#'   model <- lm(forward_return ~ momentum_60, rsample::analysis(split))
#'   predict(model, rsample::assessment(split))
#' })
#' paths <- backtest_paths(folds, predictions)
#' prices <- data.frame(
#'   time = stocks$date,
#'   series = stocks$asset,
#'   price = c(EuStockMarkets[60 + seq_len(nrow(stocks) / 4), ])
#' )
#'
#' # Each day, buy the four indices whose ten-day forecast is above 0.5%, and keep them that long.
#' tranches <- path_returns(
#'   paths,
#'   prices = prices, weights = (.pred > 0.005) / 4 / 10, hold = "label", cost = 0.0005
#' )
#' tranches
#' path_metrics(tranches)
#'
#' # Or trade on Fridays only.
#' fridays <- paths[format(paths$time, "%u") == "5", ]
#' path_returns(fridays, prices = prices, weights = (.pred > 0.005) / 4, hold = "next")
path_returns <- function(
  paths,
  returns = NULL,
  ...,
  prices = NULL,
  weights = NULL,
  hold = NULL,
  series = NULL,
  period = NULL,
  cost = 0
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("paths", call)
  portfolio_returns(paths, strategy_from_arguments(call), compound = TRUE, "paths", call)
}

portfolio_returns <- function(paths, strategy, compound, arg, call) {
  check_paths(paths, arg, call)
  orders <- read_orders(paths, strategy, call)
  layout <- lay_out_paths(paths, orders$series, arg, call)
  run <- if (is.null(strategy$prices)) follow_paths else trade_paths
  traded <- run(paths, layout, orders, strategy, compound, call)
  new_returns(layout, traded, strategy, range(orders$cost))
}

# The attribute says how the returns were made, for reports and benchmarks. It keeps the returns
# themselves, so that a report can tell if they were changed since. It is not named `terms`, which
# would make base R take the table for a model frame.
new_returns <- function(layout, traded, strategy, cost) {
  type <- layout$panels[[1]]$type
  bounds <- lapply(traded$periods, `[[`, "bounds")
  lines <- stretches(vapply(bounds, nrow, 1L))[traded$periods_of]
  figures <- lapply(rlang::set_names(ledger_columns), function(column) {
    unlist(lapply(traded$statements, `[[`, column))
  })
  bounds <- vctrs::list_unchop(bounds)
  bounds$time <- restore_times(bounds$time, type)
  tibble::new_tibble(
    c(
      vctrs::vec_rep_each(layout$keys, lengths(lines)),
      list(time = vctrs::vec_slice(bounds$time, unlist(lines))),
      figures
    ),
    purgefold_terms = list(
      cost = unique(cost),
      period = strategy$period,
      hold = strategy$hold,
      has_prices = !is.null(strategy$prices),
      is_doubted = traded$is_doubted,
      bounds = bounds,
      return = figures$return
    ),
    class = "purgefold_returns"
  )
}

check_paths <- function(paths, arg, call) {
  if (!is.data.frame(paths) || !all(c("path", "time") %in% names(paths))) {
    stop_input(
      "{.arg {arg}} must be a result of {.fn backtest_paths}, not {describe(paths)}.",
      i = if (is.data.frame(paths)) "It needs the columns {.field path} and {.field time}.",
      call = call
    )
  }
  if (nrow(paths) == 0) {
    stop_input(
      "{.arg {arg}} has no rows, so there is nothing to trade.",
      i = "If a filter removed them all, keep them with a weight of 0.",
      call = call
    )
  }
  if (inherits(paths, "purgefold_returns")) {
    stop_input(
      "{.arg {arg}} holds returns already.",
      i = "For another {.arg period} or {.arg cost}, start from the paths again.",
      call = call
    )
  }
  taken <- intersect(path_keys(paths), result_columns)
  if (length(taken) > 0) {
    stop_input(
      "{.arg {arg}} is grouped by {.field {taken}}, which the result needs as a name.",
      i = "Rename that column.",
      call = call
    )
  }
}
