#' Measure and draw backtest paths
#'
#' `path_metrics()` summarises each path's returns, `tidy()` gives its equity curve, and
#' `autoplot()` or `plot()` draws the fan of curves.
#'
#' Returns must be **per bar**: what the position earns from one prediction time to the next, as a
#' simple return net of any risk-free rate. Compounding 10-day returns daily counts each move ten
#' times. On a panel, a bar's return is the mean over its rows, so that time runs once.
#'
#' @param paths,x,object The result of [backtest_paths()].
#' @param returns An expression of the paths' columns that gives a number for each row. Reach other
#'   data through `.row`.
#' @param ... Must be empty.
#' @param periods_per_year The number of bars in a year, or `NULL` to annualise nothing.
#' @param compound `TRUE` compounds the returns. `FALSE` adds them, as for profits or log returns.
#' @returns `path_metrics()` returns a tibble with a row for each path (and `.config`):
#'
#'   * `n_bars`, and `mean_return` per bar.
#'   * `sharpe`: the mean over the standard deviation, per bar. `NA` for constant returns.
#'   * `total_return`, and `max_drawdown` as a positive number. The starting wealth counts as a
#'     peak, and compounded wealth that reaches zero stays there.
#'   * `annual_sharpe`, `annual_return` and `calmar` (annual return over drawdown): `NA` without
#'     `periods_per_year`. `calmar` is also `NA` without a drawdown.
#'
#'   A missing or infinite return makes its path's figures `NA`.
#'
#'   `tidy()` returns a tibble of `path`, `time`, `return` and `cumulative_return`, with a row for
#'   each bar of each path.
#' @family backtests
#' @export
#' @examples
#' set.seed(1)
#' market <- rnorm(600, 0.0005, 0.01)
#' folds <- combinatorial_purged_cv(600, purge = 1)
#' positions <- lapply(folds, function(fold) runif(length(fold$test)))
#' paths <- backtest_paths(folds, positions)
#' path_metrics(paths, .pred * market[.row], periods_per_year = 252)
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(paths, .pred * market[.row])
path_metrics <- function(paths, returns, ..., periods_per_year = NULL, compound = TRUE) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("paths", "returns"), call)
  check_flag(compound, "compound", call)
  if (!is.null(periods_per_year)) {
    check_number(periods_per_year, "periods_per_year", call, periods_per_year > 0, "above zero")
  }
  series <- bar_returns(paths, enquo(returns), call)
  measure <- function(bars) series_figures(bars$return, compound)
  figures <- do.call(cbind, map_with_progress(series$bars, measure, "Measuring paths"))
  n_bars <- vapply(series$bars, function(bars) length(bars$return), 1L)
  years <- n_bars / (periods_per_year %||% NA_real_)
  total <- figures[3, ]
  drawdown <- figures[4, ]
  annual <- if (compound) expm1(log1p(total) / years) else total / years
  tibble::tibble(
    series$keys,
    n_bars = n_bars,
    mean_return = figures[1, ],
    sharpe = figures[2, ],
    total_return = total,
    max_drawdown = drawdown,
    annual_sharpe = figures[2, ] * sqrt(n_bars / years),
    annual_return = annual,
    calmar = annual / ifelse(drawdown > 0, drawdown, NA_real_)
  )
}

series_figures <- function(returns, compound) {
  if (!all(is.finite(returns))) {
    return(rep(NA_real_, 4))
  }
  moments <- return_moments(matrix(returns))
  unlist(c(moments[c("mean", "sharpe")], series_growth(returns, compound)), use.names = FALSE)
}

# `keys` names each path. `bars` has, for each, its bars' returns and a line of `paths` for each.
bar_returns <- function(paths, returns, call) {
  if (!is.data.frame(paths) || !all(c("path", "time") %in% names(paths)) || nrow(paths) == 0) {
    stop_input(
      "{.arg paths} must be a result of {.fn backtest_paths}, not {describe(paths)}.",
      call = call
    )
  }
  returns <- eval_column(returns, paths, "returns", call)
  if (!is.numeric(returns)) {
    stop_input("{.arg returns} must be numbers, not {describe(returns)}.", call = call)
  }
  if (length(returns) != nrow(paths)) {
    stop_input(
      "{.arg returns} must have a value for each of the paths' {count_of(nrow(paths), 'row')},
       not {length(returns)}.",
      i = "Index a column of your data by {.code .row}, as in {.code sign(.pred) * y[.row]}.",
      call = call
    )
  }
  returns <- as.double(returns)
  times <- if (inherits(paths$time, c("nanotime", "integer64"))) {
    vctrs::vec_rank(as_ticks(paths$time))
  } else {
    bare(paths$time)
  }
  groups <- sorted_groups(bare_tibble(paths)[intersect(c(".config", "path"), names(paths))])
  bars <- map_with_progress(groups$loc, stage = "Reading paths", function(lines) {
    own_times <- times[lines]
    if (is.unsorted(own_times) %in% c(TRUE, NA)) {
      lines <- lines[order(own_times, method = "radix")]
      own_times <- times[lines]
    }
    sizes <- vctrs::vec_run_sizes(own_times)
    list(line = lines[cumsum(sizes)], return = run_means(returns[lines], sizes))
  })
  list(keys = groups$key, bars = bars)
}

equity_curves <- function(paths, returns, compound, call) {
  check_flag(compound, "compound", call)
  series <- bar_returns(paths, returns, call)
  returns <- lapply(series$bars, `[[`, "return")
  cumulative <- lapply(returns, function(x) {
    is_known <- cumsum(!is.finite(x)) == 0
    c(cumulative_returns(x[is_known], compound), rep(NA, sum(!is_known)))
  })
  tibble::tibble(
    vctrs::vec_rep_each(series$keys, lengths(returns)),
    time = paths$time[unlist(lapply(series$bars, `[[`, "line"))],
    return = unlist(returns),
    cumulative_return = unlist(cumulative)
  )
}

#' @rdname path_metrics
#' @exportS3Method generics::tidy
tidy.purgefold_paths <- function(x, returns = ".pred", ..., compound = TRUE) {
  call <- current_env()
  check_no_dots(..., call = call)
  equity_curves(x, enquo(returns), compound, call)
}

#' @rdname path_metrics
#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_paths <- function(object, returns = ".pred", ..., compound = TRUE) {
  call <- current_env()
  check_no_dots(..., call = call)
  returns <- enquo(returns)
  curves <- equity_curves(object, returns, compound, call)
  times <- read_times(curves$time, "time", call)
  curves$time <- axis_times(list(start = times$values, type = times$type), seq_len(nrow(curves)))
  ggplot2::ggplot(curves, ggplot2::aes(.data$time, .data$cumulative_return, group = .data$path)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey60") +
    ggplot2::geom_line(
      colour = "#0072B2",
      alpha = max(0.1, 1 / sqrt(max(curves$path))),
      na.rm = TRUE
    ) +
    ggplot2::labs(
      x = NULL,
      y = "Cumulative return",
      title = count_of(max(curves$path), "backtest path"),
      subtitle = paste("Returns:", rlang::as_label(returns))
    ) +
    plot_theme() +
    if (length(unique(curves[[".config"]])) > 1) ggplot2::facet_wrap(".config")
}

#' @export
print.purgefold_paths <- function(x, ...) {
  if (!is.null(x[["path"]])) {
    configs <- length(unique(x[[".config"]]))
    writeLines(paste0(
      "# ",
      count_of(length(unique(x$path)), "backtest path"),
      if (configs > 1) paste(" for each of", configs, "configurations")
    ))
  }
  NextMethod()
}
