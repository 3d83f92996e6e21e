#' Write a backtest report
#'
#' Writes one self-contained HTML page. Models are ranked throughout by their Sharpe ratio after
#' costs, averaged over the paths. The page has:
#'
#' * a verdict;
#' * the first model's figures, growth, drawdown, exposure and yearly returns, after and before
#'   costs and beside the benchmark;
#' * whether it was luck, from [backtest_summary()];
#' * every model's [path_metrics()], and their [comparison][compare_models()];
#' * the costs and rules that were assumed.
#'
#' It needs ggplot2, htmltools and knitr. The comparison draws random numbers, so `set.seed()` makes
#' the page repeatable.
#'
#' @inheritParams backtest_summary
#' @param file The path of the HTML file, one string. An existing file is replaced, and is left
#'   whole if writing fails.
#' @param benchmark `NULL`, or what the models should beat, as in [compare_models()]: a model's
#'   name, a data frame of `time` and `price`, or returns. To beat it is to have a higher Sharpe
#'   ratio or, if it is constant, a higher mean return.
#' @param placebo `NULL`, or the result of [placebo_test()] for the same study, to show on the page.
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
backtest_report <- function(
  returns,
  file,
  ...,
  periods_per_year = NULL,
  benchmark = NULL,
  placebo = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("returns", "file"), call)
  check_periods_per_year(periods_per_year, call)
  title <- "Backtest report"
  check_report_arguments(file, title, call)
  check_placebo_argument(placebo, call)
  returns <- as_return_table(returns, "returns", call)
  tables <- return_tables(returns, call)
  summary <- noting_warnings(summarise_paths(tables, periods_per_year, call))
  scored <- split_returns(returns, "returns", call)
  metrics <- measure_paths(scored, periods_per_year, compound = TRUE, call)
  models <- rank_models(metrics, scored$keys)
  compared <- benchmark_returns(benchmark, tables, returns, call)
  # The comparison would warn of the same returns again.
  listen <- if (length(summary$warnings) > 0) warning_once else identity
  comparison <- noting_warnings(listen(compare_returns(returns, models, benchmark, compared, call)))
  record <- model_record(scored, models$model[[1]], compared, periods_per_year, call)
  terms <- known_terms(returns)
  doubts <- c(
    if (isTRUE(terms$is_doubted)) {
      if (isTRUE(terms$has_prices)) {
        "Many prices were missing, so positions were held when they might have been sold."
      } else {
        "The rows' returns looked like overlapping labels or percentages."
      }
    },
    if (!is.null(terms) && is.null(terms$has_prices)) outdated_returns,
    if (placebo_tone(placebo) != "good") placebo_verdict(placebo)[[1]],
    summary$warnings,
    comparison$warnings,
    noting_warnings(warn_of_percents(tables[[1]]$returns))$warnings
  )
  page <- html_page(
    title,
    backtest_verdict(summary$value, record, comparison$value$p_benchmark, terms, doubts),
    placebo_section(placebo),
    record_section(record, nrow(models)),
    years_section(record),
    summary_section(summary$value),
    if (nrow(models) > 1) models_section(models, comparison$value, scored, record$per_year, call),
    html_section(
      "Costs and assumptions",
      html_fields(assumptions(terms, tables[[1]]$time, periods_per_year, call))
    )
  )
  write_page(page, file, call)
}

outdated_returns <- paste(
  "These returns were made by purgefold 0.2.0, which charged nothing for drift or exits.",
  "Make them again from the paths."
)

# The `value`, and the text of our `warnings`, which the page's reader should see too.
noting_warnings <- function(expr) {
  warnings <- character()
  value <- withCallingHandlers(expr, purgefold_warning = function(warning) {
    warnings <<- c(warnings, cli::ansi_strip(warning$message))
  })
  list(value = value, warnings = warnings)
}

# A row for each model, best first, with the means of its `metrics` over its paths. Ratios and
# returns are annual if the length of a year is known.
rank_models <- function(metrics, keys) {
  models <- vctrs::vec_group_loc(model_names(keys))
  over_paths <- function(x, f = mean) vapply(models$loc, function(i) f(x[i]), 1)
  is_annual <- !anyNA(metrics$annual_return)
  sharpe <- if (is_annual) metrics$annual_sharpe else metrics$sharpe
  table <- tibble::tibble(
    model = models$key,
    sharpe = over_paths(sharpe),
    lowest = over_paths(sharpe, min),
    highest = over_paths(sharpe, max),
    return = over_paths(if (is_annual) metrics$annual_return else metrics$total_return),
    drawdown = over_paths(metrics$max_drawdown),
    turnover = over_paths(metrics$mean_turnover)
  )
  table[order(-table$sharpe), ]
}

# The benchmark's `time` and `return` on each path, or NULL.
benchmark_returns <- function(benchmark, tables, returns, call) {
  first <- tables[[1]]
  if (rlang::is_string(benchmark)) {
    models <- colnames(first$returns)
    match_choice(benchmark, models, "benchmark", call)
    lapply(tables, function(table) list(time = table$time, return = table$returns[, benchmark]))
  } else if (!is.null(benchmark)) {
    earned <- benchmark_series(benchmark, first$returns, first$time, returns, call)
    list(list(time = first$time, return = earned))
  }
}

# The comparison's columns in the order of `models`, or NULL if there is nothing to compare.
compare_returns <- function(returns, models, benchmark, compared, call) {
  if (nrow(models) == 1 && is.null(benchmark)) {
    return(NULL)
  }
  compare <- function(metric) {
    result <- rlang::try_fetch(
      compare_models(returns, metric = metric, benchmark = benchmark),
      purgefold_error_input = function(error) {
        stop_input("Cannot compare the models.", call = call, parent = error)
      }
    )
    bare_tibble(result)[match(models$model, result$model), ]
  }
  result <- compare("sharpe")
  # A constant benchmark, such as a rate of interest, has no Sharpe ratio.
  is_constant <- !is.null(compared) && is.na(return_moments(matrix(compared[[1]]$return))$sharpe)
  list(
    in_best_set = result$in_best_set,
    p_benchmark = if (!is.null(benchmark)) {
      (if (is_constant) compare("mean") else result)$p_benchmark
    }
  )
}

summary_section <- function(summary) {
  ratio <- function(x) sharpe_text(x, summary$per[[1]] == "year")
  has_models <- summary$n_models[[1]] > 1
  table <- tibble::tibble(
    Path = if (nrow(summary) > 1) as.character(summary$path),
    `Best model` = if (has_models) summary$model,
    Sharpe = ratio(summary$sharpe),
    `95% interval` = ifelse(
      is.na(summary$lower),
      NA,
      paste(ratio(summary$lower), "to", ratio(summary$upper))
    ),
    Hurdle = ratio(summary$hurdle),
    Deflated = decimals(summary$deflated, 3),
    Overfitting = if (has_models) decimals(summary$pbo)
  )
  html_section(
    "Was it luck?",
    html_top_rows(table, (nrow(summary) > 1) + has_models, "path"),
    html_fields(c(
      Path = if (nrow(summary) > 1) {
        "The same history, predicted by models trained on other periods."
      },
      Sharpe = paste0("Per ", summary$per[[1]], ". The interval allows for serial correlation."),
      Hurdle = "The best Sharpe ratio to expect of this many models without skill.",
      Deflated = "The probability that the true Sharpe ratio is above the hurdle.",
      Overfitting = if (has_models) {
        "How often the best in half the periods is at most the median in the rest."
      }
    ))
  )
}

models_section <- function(models, comparison, scored, per_year, call) {
  is_annual <- !is.na(per_year)
  has_paths <- nrow(scored$keys) > nrow(models)
  table <- tibble::tibble(
    Model = models$model,
    Sharpe = sharpe_text(models$sharpe, is_annual),
    `Worst path` = if (has_paths) sharpe_text(models$lowest, is_annual),
    `Best path` = if (has_paths) sharpe_text(models$highest, is_annual),
    `Annual return` = if (is_annual) percent(models$return),
    `Total return` = if (!is_annual) percent(models$return),
    `Worst drawdown` = percent(models$drawdown),
    `Turnover a year` = if (is_annual) percent(models$turnover * per_year, 0),
    `Turnover per period` = if (!is_annual) percent(models$turnover),
    `Could be the best` = ifelse(comparison$in_best_set, "yes", "no"),
    `p, benchmark` = if (!is.null(comparison$p_benchmark)) decimals(comparison$p_benchmark, 3)
  )
  html_section(
    "All models",
    paste0(
      "Ranked by Sharpe ratio, after costs.",
      if (has_paths) " Figures are means over the paths."
    ),
    html_top_rows(table[!vapply(table, function(column) all(is.na(column)), NA)], 1, "model"),
    html_fields(c(
      `Could be the best` = if (anyNA(comparison$in_best_set)) {
        "The record is too short to say."
      } else {
        "Its Sharpe ratio cannot be told from the highest, at 95% confidence."
      },
      `p, benchmark` = if (!all(is.na(comparison$p_benchmark))) {
        "At 0.05 or less it beats the benchmark. This allows for the number of models."
      }
    )),
    html_picture(
      fan_plot(scored, compound = TRUE, call) + ggplot2::labs(title = NULL),
      "The cumulative return of each model on each path.",
      height = 1 + 1.5 * ggplot2::wrap_dims(min(nrow(models), most_panels))[[1]]
    )
  )
}

assumptions <- function(terms, times, periods_per_year, call) {
  per_year <- periods_in_year(times, periods_per_year, call)
  c(
    Cost = if (is.null(terms)) {
      "Not known: the returns were made elsewhere, or changed after path_returns()."
    } else if (identical(terms$cost, 0)) {
      "None."
    } else {
      points <- vapply(signif(1e4 * terms$cost, 3), big_number, "")
      paste(paste(points, collapse = " to "), "basis points of each purchase and sale.")
    },
    Trading = if (!is.null(terms$has_prices)) trading_text(terms),
    Period = if (!is.null(terms[["period"]])) period_text(terms[["period"]]),
    Periods = paste0(
      big_number(length(times)),
      ", from ",
      paste(format_time(times[c(1, length(times))]), collapse = " to "),
      if (!is.na(per_year)) paste0(", at ", big_number(signif(per_year, 3)), " a year")
    ),
    Cash = if (!is.null(terms)) "It earns nothing, and borrowing and shorting cost nothing.",
    `Sharpe ratios` = "No risk-free rate is taken off."
  )
}

trading_text <- function(terms) {
  hold <- terms[["hold"]]
  paste(
    if (terms$has_prices) {
      "At the price of each prediction's own time."
    } else {
      "On each row's return."
    },
    if (is.list(hold)) {
      paste0("Each position is held for ", period_text(hold), ".")
    } else if (identical(hold, "label")) {
      "Each position is held until its label ends."
    } else {
      "The portfolio is rebalanced whenever there are predictions."
    }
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
