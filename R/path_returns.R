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
#' too. To pay for closing a position, give its last row a weight of 0. Without weights, the series
#' that have a row in a period share all the capital. A missing return or weight makes its period's
#' return missing.
#'
#' @section Models:
#' A model is a `.config` within the dplyr groups. To score several sets of paths together, stack
#' them and group by what tells them apart: a row that occurs twice in one path is an error. Groups
#' of `path` or `time` are ignored.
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
#' @param returns An expression of the paths' columns that gives a number for each row. It sees all
#'   rows at once, whatever the groups. Reach other data through `.row`.
#' @param ... Must be empty.
#' @param weights `NULL`, or an expression that gives each row's position as a share of capital,
#'   negative if short. One number serves all rows.
#' @param series An expression that names each row's series, by default that of the folds. `FALSE`
#'   takes each bar as one step of the whole portfolio, which earns the mean of its rows.
#' @param period `NULL` for one bar, or a [span][purgefold-rules] such as `"1 day"` or `5`.
#' @param cost The cost of a unit of turnover, as a return: `0.001` is 10 basis points. It needs
#'   `weights`, and on a panel `series`.
#' @returns A tibble of class `purgefold_returns`. The columns before `path` name the model. `time`
#'   is that of the period's first bar, and `return` is net of costs. `turnover` is `NA` without
#'   `weights`, or on a panel without `series`.
#' @family backtests
#' @export
#' @examples
#' stocks <- stock_panel()
#' folds <- combinatorial_purged_cv(
#'   stocks,
#'   n_groups = 4, prediction_times = date, evaluation_times = label_end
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
#'   weights = sign(.pred - 0.005) / 4, series = stocks$asset[.row], cost = 0.0005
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
  rows <- read_strategy(paths, strategy, call)
  times <- path_times(paths, arg, call)
  groups <- path_groups(paths, path_keys(paths), arg, call)
  shelf <- open_books(paths, groups$loc, times, rows$series, arg, call)
  periods <- book_periods(shelf$books, strategy$period, call)
  has_turnover <- unlist(Map(
    check_book,
    shelf$books,
    periods,
    list(rows),
    list(strategy),
    list(call)
  ))
  earned <- map_with_progress(seq_along(groups$loc), stage = "Adding up returns", function(i) {
    own <- shelf$index[[i]]
    book <- shelf$books[[own]]
    lines <- groups$loc[[i]][book$order]
    if (is.null(rows$weights)) {
      gains <- equal_weight_returns(book, periods[[own]]$period, rows$returns[lines], compound)
      return(list(return = gains, turnover = rep.int(NA_real_, length(gains))))
    }
    sums <- weighted_returns(book, periods[[own]]$period, rows$returns[lines], rows$weights[lines])
    if (!has_turnover[[own]]) {
      sums$turnover[] <- NA
    }
    if (strategy$cost > 0) {
      sums$
      return <- sums$
      return - strategy$cost * sums$turnover
    }
    sums
  })
  starts <- lapply(periods, `[[`, "starts")[shelf$index]
  new_returns(
    vctrs::vec_rep_each(groups$key, lengths(starts)),
    restore_times(unlist(starts), times$type),
    unlist(lapply(earned, `[[`, "return")),
    unlist(lapply(earned, `[[`, "turnover")),
    strategy
  )
}

# `terms` keeps the returns that it describes, so that a report can tell if they were changed.
new_returns <- function(keys, time, return, turnover, strategy) {
  tibble::new_tibble(
    c(keys, list(time = time, return = return, turnover = turnover)),
    nrow = length(return),
    terms = list(cost = strategy$cost, period = strategy$period, return = return),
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
  weights <- path_numbers(strategy$weights, paths, "weights", call, recycles = TRUE)
  if (is.null(weights) && strategy$cost > 0) {
    stop_input(
      "{.arg cost} is paid on changes of weight, and there are no {.arg weights}.",
      i = "Give the positions as {.arg weights}, and the assets' own returns as {.arg returns}.",
      call = call
    )
  }
  series <- eval_column(strategy$series, paths, "series", call) %||% paths[[".series"]]
  is_shared <- is.logical(series) &&
    length(series) %in% c(1, nrow(paths)) &&
    isFALSE(any(series))
  if (!is.null(series) && !is_shared) {
    check_path_series(series, paths, call)
  }
  list(
    returns = returns,
    weights = weights,
    series = if (!is_shared) series,
    # Without times, a row's time is its number.
    is_shared = is_shared || (is.null(series) && identical(paths$time, paths[[".row"]]))
  )
}

path_numbers <- function(quosure, paths, arg, call, recycles = FALSE) {
  values <- eval_column(quosure, paths, arg, call)
  if (is.null(values)) {
    return(NULL)
  }
  if (!is.numeric(values) || inherits(values, c("integer64", "Period", "Duration"))) {
    stop_input(
      "{.arg {arg}} must be numbers, not {describe(values)}.",
      i = if (is.logical(values)) "Use {.fn as.double} on a logical vector.",
      call = call
    )
  }
  if (recycles && length(values) == 1) {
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

check_path_series <- function(series, paths, call) {
  if (!is.atomic(series) || !is.null(dim(series)) || isTRUE(series)) {
    stop_input(
      "{.arg series} must be a vector of names or numbers, or `FALSE`, not {describe(series)}.",
      call = call
    )
  }
  check_path_length(series, paths, "series", call)
  if (anyNA(series)) {
    stop_input(
      "{.arg series} is missing in {in_rows(which(is.na(series)))}.",
      i = "Give each row a series.",
      call = call
    )
  }
}

# The distinct `books`, and the `index` of each group's. Paths nearly always share one.
open_books <- function(paths, groups, times, series, arg, call) {
  books <- list()
  last <- NULL
  rows <- if (is.null(series)) paths[[".row"]]
  index <- map_with_progress(groups, stage = "Reading paths", function(lines) {
    own <- list(
      times = gather_times(times$values, lines),
      series = series[lines],
      rows = rows[lines]
    )
    if (!identical(own, last, num.eq = FALSE, single.NA = FALSE)) {
      book <- open_book(own$times, times$type, own$series, call)
      check_rows_once(book, own$series, paths[[".row"]][lines], arg, call)
      books[[length(books) + 1]] <<- book
      last <<- own
    }
    length(books)
  })
  list(books = books, index = unlist(index))
}

check_rows_once <- function(book, series, rows, arg, call) {
  sizes <- vctrs::vec_run_sizes(vctrs::data_frame(series = book$series, bar = book$bars))
  is_tied <- any(sizes > 1)
  if (!is_tied) {
    return(invisible())
  }
  if (is.null(rows) && is.null(series)) {
    stop_input(
      "{.arg {arg}} has lost {.field .row}, so rows at one time cannot be told from copies.",
      i = "Keep that column, or give {.arg series}.",
      call = call
    )
  }
  if (is.null(rows) || anyDuplicated(rows) > 0) {
    stop_stacked(arg, "A row", call)
  }
  if (!is.null(series)) {
    tie <- cumsum(sizes)[sizes > 1][[1]]
    time <- restore_times(book$starts[book$bars[[tie]]], book$type)
    stop_tied(series[book$order[[tie]]], time, call)
  }
}

stop_tied <- function(series, time, call) {
  stop_input(
    "The series {.val {as.character(series)}} has several rows at {format_time(time)}.",
    i = "Give a {.arg series} that names each position, or `FALSE` for the mean of each bar.",
    call = call
  )
}

# Asks for what is ambiguous. Returns whether each position can be followed from row to row.
check_book <- function(book, periods, rows, strategy, call) {
  if (!is.null(rows$series)) {
    if (is.null(strategy$period) && !keeps_same_hours(book)) {
      stop_input(
        "The series keep different hours, so one bar is not one period of the portfolio.",
        i = 'Give a {.arg period} in which each has its turn, such as {.code "1 day"}.',
        i = "Or write {.code series = FALSE} if all the capital moves from bar to bar.",
        call = call
      )
    }
    return(TRUE)
  }
  is_shared <- rows$is_shared || times_show_shared_bars(book$starts, book$type, has_ties(book))
  merges_bars <- length(periods$starts) < length(book$starts)
  if (!is_shared && (is.null(strategy$period) || (merges_bars && is.null(rows$weights)))) {
    stop_input(
      "These times could be those of several series that keep different hours.",
      i = "Name each row's series, as in {.code series = data$asset[.row]}, and if their hours
           differ give a {.arg period}.",
      i = "Or write {.code series = FALSE} if there is one series, or all share their bars.",
      call = call
    )
  }
  is_followed <- is_shared && !has_ties(book)
  if (!is_followed && strategy$cost > 0) {
    stop_input(
      "{.arg cost} needs {.arg series}, to follow each position from row to row.",
      i = "Name each row's series, as in {.code series = data$asset[.row]}.",
      call = call
    )
  }
  is_followed
}
