#' Turn paths into portfolio returns
#'
#' Gives one return for each model, path and period, from the returns of the paths' rows.
#' [path_metrics()], [backtest_summary()], [backtest_report()] and [compare_models()] take the
#' result.
#'
#' A row's return is what its series earns **from that row to its next**, as a simple return net
#' of any risk-free rate. It is not the label: compounding 10-day returns daily counts each move
#' ten times. Returns that look like such labels, or like prices, warn.
#'
#' | | a period earns | `turnover` |
#' | --- | --- | --- |
#' | with `weights` | the sum of weight times return, less costs | the sum of absolute changes |
#' | without | the mean over its series of each one's compounded return | `NA` |
#'
#' A weight is 0 before its series' first row, and is held from one row to the next, over holidays
#' too. So close a position with a weight of 0: where rows were filtered out in the midst of a
#' series, its trades are not known, and `cost` is refused. Keeping only the bars on which you
#' rebalance is fine. Without weights, the series that have a row in a period share all the
#' capital. A missing weight, or a missing return of something held, makes its period's return
#' missing.
#'
#' @section Models:
#' A model is a `.config` within the dplyr groups. To score several sets of paths together, stack
#' them and group by what tells them apart: a row that occurs twice in one path is an error. Groups
#' of `path`, `time` or its date make no models, so you can group by them to set weights across a
#' bar. To lag within each series without making it a model, use `mutate()` and then `ungroup()`.
#'
#' @section Series and periods:
#' If four markets close at four times, a day has four bars, and compounding them would make four
#' days of it. So where series keep different hours, you are asked for `period`. Where `series` is
#' not known and the times cannot show that all share their bars, you are asked for that too. Times
#' show it if they are evenly spaced, or daily or coarser with no bunching.
#'
#' Months, quarters and years are the calendar's, weeks start on Monday, and days and shorter
#' periods start at midnight in the times' own zone. `I(n)` cuts numeric times at multiples of `n`.
#'
#' @param paths The result of [backtest_paths()], which dplyr verbs may have changed.
#' @param returns An expression of the paths' columns that gives a number for each row. On grouped
#'   paths it is worked out within each group of each model and path. Reach other data through
#'   `.row`.
#' @param ... Must be empty.
#' @param weights `NULL`, or an expression that gives each row's position as a share of capital,
#'   negative if short. `TRUE` is 1, and one number serves all rows.
#' @param series An expression that names each row's series, by default that of the folds. `FALSE`
#'   takes each bar as one step of the whole portfolio, which earns the mean of its rows.
#' @param period `NULL` for one bar, or a [span][purgefold-rules] such as `"1 day"` or `5`.
#' @param cost The cost of a unit of turnover, as a return: `0.001` is 10 basis points. It needs
#'   `weights`, and on a panel `series`.
#' @returns A tibble of class `purgefold_returns`. The columns before `path` name the model. `time`
#'   is that of the period's first bar, and `return` is net of costs. `turnover` is `NA` without
#'   `weights`, on a panel without `series`, or where rows were filtered out of a series.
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
#'
#' # A quarter of the capital in each index, long or short, at 5 basis points a trade.
#' returns <- path_returns(
#'   paths, stocks$next_return[.row],
#'   weights = sign(.pred - 0.005) / 4, cost = 0.0005
#' )
#' returns
#' path_metrics(returns, periods_per_year = 260)
path_returns <- function(
  paths,
  returns,
  ...,
  weights = NULL,
  series = NULL,
  period = NULL,
  cost = 0
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("paths", "returns"), call)
  strategy <- new_strategy(enquo(returns), enquo(weights), enquo(series), period, cost, call)
  portfolio_returns(paths, strategy, compound = TRUE, "paths", call)
}

# How rows become returns. The first three are quosures.
new_strategy <- function(returns, weights, series, period, cost, call) {
  check_number(cost, "cost", call, cost >= 0, "a number that is zero or more")
  list(
    returns = returns,
    weights = weights,
    series = series,
    period = parse_period(period, call),
    cost = cost
  )
}

portfolio_returns <- function(paths, strategy, compound, arg, call) {
  check_paths(paths, arg, call)
  times <- path_times(paths, arg, call)
  groups <- path_groups(paths, path_keys(paths), arg, call)
  rows <- read_strategy(within_paths(paths), strategy, call)
  shelf <- open_books(paths, groups$loc, times, rows$series, arg, call)
  periods <- book_periods(shelf$books, strategy$period, call)
  is_followed <- unlist(Map(
    check_book,
    shelf$books,
    periods,
    list(rows),
    list(strategy),
    list(call)
  ))
  in_book <- function(i) groups$loc[[i]][shelf$books[[shelf$index[[i]]]]$order]
  if (!is.null(rows$weights)) {
    kept <- lapply(match(seq_along(shelf$books), shelf$index), function(i) {
      paths[[".row"]][in_book(i)]
    })
    is_followed <- is_followed &
      unlist(Map(check_unbroken, shelf$books, kept, list(paths), strategy$cost, list(call)))
  } else if (!is.null(strategy$period)) {
    warn_of_turns(shelf$books[[1]], periods[[1]])
  }
  # A model's other paths are much like its first.
  is_doubted <- !is.null(Find(
    function(i) warn_of_rows(shelf$books[[shelf$index[[i]]]], rows$returns[in_book(i)]),
    which(!duplicated(model_names(groups$key)))
  ))
  earned <- map_with_progress(seq_len(nrow(groups)), stage = "Adding up returns", function(i) {
    own <- shelf$index[[i]]
    lines <- in_book(i)
    book_returns(
      shelf$books[[own]],
      periods[[own]]$period,
      rows$returns[lines],
      rows$weights[lines],
      compound
    )
  })
  starts <- lapply(periods, `[[`, "starts")[shelf$index]
  gross <- unlist(lapply(earned, `[[`, "return"))
  turnover <- unlist(lapply(earned, `[[`, "turnover"))
  if (!all(is_followed)) {
    turnover[rep.int(!is_followed[shelf$index], lengths(starts))] <- NA
  }
  new_returns(
    vctrs::vec_rep_each(groups$key, lengths(starts)),
    restore_times(unlist(starts), times$type),
    if (strategy$cost > 0) gross - strategy$cost * turnover else gross,
    turnover,
    strategy,
    is_doubted
  )
}

# Each period's `return` before costs, and `turnover`.
book_returns <- function(book, periods, returns, weights, compound) {
  if (!is.null(weights)) {
    # To hold nothing earns nothing, even where the return is not known.
    if (anyNA(returns)) {
      returns[which(weights == 0)] <- 0
    }
    return(weighted_returns(book, periods, returns, weights))
  }
  gains <- equal_weight_returns(book, periods, returns, compound)
  list(return = gains, turnover = rep.int(NA_real_, length(gains)))
}

# Rows are judged before periods and weights can blur them. Rows of one bar move together, which is
# no overlap, so where their series are not known they count as their mean.
warn_of_rows <- function(book, returns) {
  if (has_ties(book) && book$series[[length(book$series)]] == 1) {
    returns <- equal_weight_returns(book, seq_along(book$starts), returns, compound = FALSE)
  }
  warn_if_not_returns(matrix(returns[is.finite(returns)]), "returns")
}

# The terms keep the returns that they describe, so that a report can tell if those were changed.
# An attribute named `terms` would make base R take the table for a model frame.
new_returns <- function(keys, time, return, turnover, strategy, is_doubted) {
  tibble::new_tibble(
    c(keys, list(time = time, return = return, turnover = turnover)),
    nrow = length(return),
    purgefold_terms = list(
      cost = strategy$cost,
      period = strategy$period,
      is_doubted = is_doubted,
      return = return
    ),
    class = "purgefold_returns"
  )
}

check_paths <- function(paths, arg, call) {
  if (!is.data.frame(paths) || !all(c("path", "time") %in% names(paths)) || nrow(paths) == 0) {
    stop_input(
      "{.arg {arg}} must be a result of {.fn backtest_paths}, not {describe(paths)}.",
      i = if (is.data.frame(paths)) {
        "It needs rows, and the columns {.field path} and {.field time}."
      },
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
  taken <- intersect(path_keys(paths), own_columns)
  if (length(taken) > 0) {
    stop_input(
      "{.arg {arg}} is grouped by {.field {taken}}, which the result needs as a name.",
      i = "Rename that column.",
      call = call
    )
  }
}

# Each row's `returns`, `weights` and `series`. `is_shared` says that bars are known to be shared.
read_strategy <- function(paths, strategy, call) {
  returns <- path_numbers(strategy$returns, paths, "returns", call) %||%
    stop_input(
      "{.arg returns} is missing, and has no default.",
      i = "Say what each row earns, as in {.code sign(.pred) * data$next_return[.row]}.",
      call = call
    )
  weights <- path_numbers(strategy$weights, paths, "weights", call, is_position = TRUE)
  if (is.null(weights) && strategy$cost > 0) {
    stop_input(
      "{.arg cost} is paid on changes of weight, and there are no {.arg weights}.",
      i = "Give the positions as {.arg weights}, and the assets' own returns as {.arg returns}.",
      call = call
    )
  }
  series <- eval_in_paths(strategy$series, paths, "series", call) %||% paths[[".series"]]
  is_shared <- is.logical(series) &&
    length(series) %in% c(1, nrow(paths)) &&
    isFALSE(any(series))
  if (!is.null(series) && !is_shared) {
    check_path_length(series, paths, "series", call)
    check_series(series, nrow(paths), call)
  }
  list(
    returns = returns,
    weights = weights,
    series = if (!is_shared) series,
    # Without times, a row's time is its number.
    is_shared = is_shared || (is.null(series) && identical(paths$time, paths[[".row"]]))
  )
}

# A group of one bar or series would otherwise hold its rows in every model and path.
within_paths <- function(paths) {
  if (!inherits(paths, "grouped_df")) {
    return(paths)
  }
  rlang::check_installed("dplyr", "to work on grouped paths.")
  columns <- c(dplyr::group_vars(paths), intersect(".config", names(paths)), "path")
  dplyr::grouped_df(paths, unique(columns))
}

# Within dplyr's groups, unless the expression gives values for the whole table.
eval_in_paths <- function(quosure, paths, arg, call) {
  if (!inherits(paths, c("grouped_df", "rowwise_df")) || !rlang::quo_is_call(quosure)) {
    return(eval_column(quosure, paths, arg, call))
  }
  is_whole <- FALSE
  noting_size <- function(values) {
    is_whole <<- is.null(values) || length(values) == nrow(paths)
    values
  }
  rlang::try_fetch(
    dplyr::mutate(paths, .value = (!!noting_size)(!!quosure))[[".value"]],
    error = function(error) {
      if (!is_whole) {
        cause <- error$parent %||% error
        stop_input("Cannot compute {.arg {arg}} in each group.", parent = cause, call = call)
      }
      eval_column(quosure, paths, arg, call)
    }
  )
}

path_numbers <- function(quosure, paths, arg, call, is_position = FALSE) {
  values <- eval_in_paths(quosure, paths, arg, call)
  if (is.null(values)) {
    return(NULL)
  }
  is_number <- is.numeric(values) && !inherits(values, c("integer64", "Period", "Duration"))
  if (!is_number && !(is_position && is.logical(values))) {
    stop_input(
      "{.arg {arg}} must be numbers, not {describe(values)}.",
      i = if (is.logical(values)) "Use {.fn as.double} on a logical vector.",
      call = call
    )
  }
  if (is_position && length(values) == 1) {
    values <- rep.int(values, nrow(paths))
  }
  check_path_length(values, paths, arg, call)
  as.double(values)
}

check_path_length <- function(values, paths, arg, call) {
  if (length(values) != nrow(paths)) {
    stop_input(
      "{.arg {arg}} must have a value for each of the paths' {count_of(nrow(paths), 'row')},
       not {length(values)}.",
      i = "Index a column of your data by {.code .row}, as in {.code data$column[.row]}.",
      call = call
    )
  }
}
