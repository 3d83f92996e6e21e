#' Write a backtest report
#'
#' Writes one self-contained HTML page: a verdict over all paths, the fan of paths, the
#' [backtest_summary()], each model's [path_metrics()], the [comparison][compare_models()] of the
#' models, and the costs assumed. It needs ggplot2, htmltools and knitr.
#'
#' The comparison draws random numbers, so `set.seed()` makes the page repeatable.
#'
#' @inheritParams backtest_summary
#' @param file The path of the HTML file, one string. An existing file is replaced, and is left
#'   whole if writing fails.
#' @param benchmark `NULL`, or what the models should beat, as in [compare_models()]: a model's
#'   name, or returns for the same periods.
#' @returns `file`, invisibly.
#' @family backtests
#' @export
#' @examplesIf rlang::is_installed(c("ggplot2", "htmltools", "knitr"))
#' set.seed(1)
#' market <- rnorm(300, 0.001, 0.01)
#' folds <- combinatorial_purged_cv(300, 4, purge = 1)
#' positions <- lapply(folds, function(fold) {
#'   rows <- expand.grid(.row = fold$test, .config = c("hold", "guess"))
#'   cbind(rows, .pred = ifelse(rows$.config == "hold", 1, runif(nrow(rows))))
#' })
#' paths <- backtest_paths(folds, positions)
#' returns <- path_returns(paths, market[.row], weights = .pred, cost = 0.0005)
#' backtest_report(returns, tempfile(fileext = ".html"), periods_per_year = 252, benchmark = "hold")
backtest_report <- function(returns, file, ..., periods_per_year = NULL, benchmark = NULL) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("returns", "file"), call)
  check_periods_per_year(periods_per_year, call)
  title <- "Backtest report"
  check_report_arguments(file, title, call)
  tables <- return_tables(returns, call)
  summary <- noting_warnings(summarise_paths(tables, periods_per_year, call))
  comparison <- if (ncol(tables[[1]]$returns) > 1 || !is.null(benchmark)) {
    # The comparison would warn of the same returns again.
    listen <- if (length(summary$warnings) > 0) warning_once else identity
    noting_warnings(listen(compare_returns(returns, benchmark, call)))
  }
  terms <- known_terms(returns)
  scored <- new_scored(returns, "returns", call)
  doubts <- c(
    if (isTRUE(terms$is_doubted)) "The rows' returns looked like prices or overlapping labels.",
    summary$warnings,
    comparison$warnings,
    noting_warnings(warn_of_ruin(scored))$warnings
  )
  n_panels <- min(ncol(tables[[1]]$returns), most_panels)
  page <- html_page(
    title,
    backtest_verdict(summary$value, if (!is.null(benchmark)) comparison$value, terms, doubts),
    html_section(
      "Paths",
      html_picture(
        fan_plot(scored, compound = TRUE, call),
        "The cumulative return of each model on each path.",
        height = 2 + 1.5 * ggplot2::wrap_dims(n_panels)[[1]]
      )
    ),
    summary_section(summary$value),
    metrics_section(measure_paths(scored, periods_per_year, compound = TRUE), scored$keys),
    if (!is.null(comparison)) comparison_section(comparison$value),
    html_section(
      "Costs and assumptions",
      html_fields(assumptions(terms, tables[[1]]$time, periods_per_year))
    )
  )
  write_page(page, file, call)
}

# The `value`, and the text of our `warnings`, which the page's reader should see too.
noting_warnings <- function(expr) {
  warnings <- character()
  value <- withCallingHandlers(expr, purgefold_warning = function(warning) {
    warnings <<- c(warnings, cli::ansi_strip(warning$message))
  })
  list(value = value, warnings = warnings)
}

compare_returns <- function(returns, benchmark, call) {
  rlang::try_fetch(
    compare_models(returns, benchmark = benchmark),
    purgefold_error_input = function(error) {
      stop_input("Cannot compare the models.", call = call, parent = error)
    }
  )
}

# The most rows in a table of the page.
most_listed <- 50

fixed <- function(x, digits = 2) {
  ifelse(is.na(x), NA, formatC(x, digits, format = "f", big.mark = ","))
}

percent <- function(x, digits = 1) ifelse(is.na(x), NA, paste0(fixed(100 * x, digits), "%"))

# The first rows of `table`, all text but the first `n_left` columns to the right.
listing <- function(table, n_left, noun) {
  list(
    html_table(utils::head(table, most_listed), right = names(table)[-seq_len(n_left)]),
    if (nrow(table) > most_listed) {
      html_each(paste("The first", most_listed, "of", count_of(nrow(table), noun)), "p")
    }
  )
}

# `comparison` is NULL without a benchmark.
backtest_verdict <- function(summary, comparison, terms, doubts) {
  n_ahead <- if (!is.null(comparison)) sum(comparison$p_benchmark <= 0.05, na.rm = TRUE)
  passes <- sum(summary$deflated >= 0.95, na.rm = TRUE)
  n_models <- summary$n_models[[1]]
  winners <- sort(table(summary$model), decreasing = TRUE)
  on_paths <- function(count) paste("on", big_number(count), "of", count_of(nrow(summary), "path"))
  subject <- if (n_models > 1) paste("The best of", count_of(n_models, "model")) else "The model"
  sentences <- c(
    paste0(subject, " beats luck ", on_paths(passes), "."),
    "That takes a deflated Sharpe ratio of 0.95, with only these models counted as trials.",
    if (n_models > 1 && length(winners) > 0) {
      paste0("The best model is ", names(winners)[[1]], " ", on_paths(winners[[1]]), ".")
    },
    if (!is.null(n_ahead)) paste0("The benchmark is beaten by ", count_of(n_ahead, "model"), "."),
    if (isTRUE(terms$cost == 0)) "No trading costs were taken off.",
    sprintf("Warning: %s", doubts)
  )
  is_good <- passes == nrow(summary) && length(doubts) == 0 && !identical(n_ahead, 0L)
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

summary_section <- function(summary) {
  digits <- if (summary$per[[1]] == "year") 2 else 3
  ratio <- function(x) fixed(x, digits)
  table <- tibble::tibble(
    Path = as.character(summary$path),
    `Best model` = summary$model,
    Sharpe = ratio(summary$sharpe),
    `95% interval` = ifelse(
      is.na(summary$lower),
      NA,
      paste(ratio(summary$lower), "to", ratio(summary$upper))
    ),
    Hurdle = ratio(summary$hurdle),
    Deflated = fixed(summary$deflated, 3),
    Overfitting = fixed(summary$pbo)
  )
  html_section(
    "The best model on each path",
    listing(table, 2, "path"),
    html_fields(c(
      Sharpe = paste0("Per ", summary$per[[1]], ". The interval allows for serial correlation."),
      Hurdle = "The best Sharpe ratio to expect of this many models without skill.",
      Deflated = "The probability that the true Sharpe ratio is above the hurdle.",
      Overfitting = "How often the best in half the periods is at most the median in the rest."
    ))
  )
}

metrics_section <- function(metrics, keys) {
  models <- vctrs::vec_group_loc(model_names(keys))
  over_paths <- function(x, f = stats::median) vapply(models$loc, function(i) f(x[i]), 1)
  is_annual <- !all(is.na(metrics$annual_return))
  sharpe <- if (is_annual) metrics$annual_sharpe else metrics$sharpe
  ratio <- function(f) fixed(over_paths(sharpe, f), if (is_annual) 2 else 3)
  table <- tibble::tibble(
    Model = models$key,
    Sharpe = ratio(stats::median),
    Lowest = ratio(min),
    Highest = ratio(max),
    `Total return` = percent(over_paths(metrics$total_return)),
    `Annual return` = percent(over_paths(metrics$annual_return)),
    Drawdown = percent(over_paths(metrics$max_drawdown)),
    `Turnover per period` = percent(over_paths(metrics$mean_turnover))
  )
  is_known <- vapply(table, function(column) !all(is.na(column)), NA)
  html_section(
    "Each model over its paths",
    "Medians over the paths, with the lowest and highest Sharpe ratio.",
    listing(table[order(-over_paths(sharpe)), is_known], 1, "model")
  )
}

comparison_section <- function(comparison) {
  table <- tibble::tibble(
    Model = comparison$model,
    `Mean return` = percent(comparison$estimate, 4),
    Lower = percent(comparison$lower, 4),
    Upper = percent(comparison$upper, 4),
    `p, best` = fixed(comparison$p_best, 3),
    `Could be the best` = ifelse(comparison$in_best_set, "yes", "no"),
    `p, benchmark` = fixed(comparison$p_benchmark, 3)
  )
  html_section(
    "Comparison",
    html_list(comparison_notes(comparison)),
    html_picture(
      ggplot2::autoplot(comparison) + ggplot2::scale_x_continuous(labels = percent_labels),
      "Each model's mean return and its interval.",
      height = 2.4 + 0.2 * min(nrow(comparison), most_compared)
    ),
    listing(table[!vapply(table, function(column) all(is.na(column)), NA)], 1, "model"),
    "Returns are per period. A small p means worse than the best, or better than the benchmark."
  )
}

# What `path_returns()` was told, unless some of these returns did not come from that call.
known_terms <- function(returns) {
  terms <- attr(returns, "purgefold_terms", exact = TRUE)
  own <- returns[["return"]]
  if (is.list(terms) && (identical(own, terms$return) || all(own %in% terms$return))) terms
}

assumptions <- function(terms, times, periods_per_year) {
  c(
    Cost = if (is.null(terms)) {
      "Not known: the returns were changed or combined after path_returns()."
    } else if (terms$cost == 0) {
      "None."
    } else {
      paste(big_number(signif(1e4 * terms$cost, 6)), "basis points for each unit of turnover.")
    },
    Period = if (!is.null(terms)) period_text(terms$period %||% new_span("bars", 1)),
    Periods = paste0(
      big_number(length(times)),
      ", from ",
      paste(format_time(times[c(1, length(times))]), collapse = " to "),
      if (!is.null(periods_per_year)) paste0(", at ", big_number(periods_per_year), " a year")
    ),
    Returns = "Simple and compounded, and taken to be net of the risk-free rate."
  )
}

period_text <- function(span) {
  switch(
    span$kind,
    time = span$text,
    bars = count_of(span$amount, "bar"),
    share = paste(percent(span$amount), "of the bars"),
    own = paste(big_number(span$amount), "in the times' own unit")
  )
}
