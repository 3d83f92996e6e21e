# The track record of the model that a backtest report ranks first.

# Its `lines` are the returns that are shown side by side: after costs, before them, and the
# benchmark's. Each has its `paths`, as tables of `time` and `return`, and their `metrics`. `rows`
# has the model's rows of the returns on each path.
model_record <- function(scored, model, benchmark, periods_per_year, call) {
  own <- scored$lines[model_names(scored$keys) == model]
  rows <- lapply(own, function(lines) vctrs::vec_slice(bare_tibble(scored$table), lines))
  line_of <- function(paths, column = "return") {
    paths <- lapply(paths, function(path) tibble::tibble(time = path$time, return = path[[column]]))
    table <- vctrs::vec_rbind(!!!paths, .names_to = "path")[c("path", "time", "return")]
    attr(table, "purgefold_terms") <- attr(scored$table, "purgefold_terms", exact = TRUE)
    split <- list(table = table, keys = vctrs::vec_unique(table["path"]))
    split$lines <- stretches(vapply(paths, nrow, 1L))
    list(paths = paths, metrics = measure_paths(split, periods_per_year, compound = TRUE, call))
  }
  # Returns that were changed after `path_returns()` no longer go with its other columns.
  has_gross <- isTRUE(any(known_terms(scored$table)$cost > 0)) &&
    !is.null(rows[[1]][["gross_return"]])
  lines <- compact(list(
    line_of(rows),
    if (has_gross) line_of(rows, "gross_return"),
    if (!is.null(benchmark)) line_of(benchmark)
  ))
  names(lines) <- c(
    if (has_gross) c("After costs", "Before costs") else "Strategy",
    if (!is.null(benchmark)) "Benchmark"
  )
  for (i in seq_along(rows)) {
    rows[[i]]$time <- as_plain_times(rows[[i]]$time, call)
  }
  list(
    model = model,
    lines = lines,
    rows = rows,
    per_year = periods_in_year(rows[[1]]$time, periods_per_year, call)
  )
}

# What `path_returns()` was told, unless some of these returns did not come from that call.
known_terms <- function(returns) {
  terms <- attr(returns, "purgefold_terms", exact = TRUE)
  own <- returns[["return"]]
  if (is.list(terms) && (identical(own, terms$return) || all(own %in% terms$return))) terms
}

sharpe_text <- function(x, is_annual) decimals(x, if (is_annual) 2 else 3)

# The mean of one of the model's columns over its periods and paths, or NA if it is not known.
record_mean <- function(record, column) {
  values <- unlist(lapply(record$rows, `[[`, column))
  if (is.numeric(values) && !anyNA(values)) mean(values) else NA
}

record_section <- function(record, n_models) {
  is_annual <- !is.na(record$per_year)
  periods <- if (is_annual) record$per_year else 1
  per <- if (is_annual) "a year" else "per period"
  figure <- function(f) unname(vapply(record$lines, f, 1))
  metric <- function(name) figure(function(line) mean(line$metrics[[name]]))
  volatility <- function(line) mean(vapply(line$paths, function(path) stats::sd(path$return), 1))
  table <- tibble::tibble(
    ` ` = names(record$lines),
    `Total return` = percent(metric("total_return")),
    `Annual return` = if (is_annual) percent(metric("annual_return")),
    Volatility = percent(figure(volatility) * sqrt(periods)),
    Sharpe = sharpe_text(metric("sharpe") * sqrt(periods), is_annual),
    `Worst drawdown` = percent(metric("max_drawdown"))
  )
  turnover <- record_mean(record, "turnover") * periods
  long <- record_mean(record, "long")
  n_paths <- length(record$rows)
  html_section(
    if (n_models > 1) paste("The first model:", record$model) else "Performance",
    html_top_rows(table, 1, "row"),
    html_fields(c(
      Figures = paste0(
        "Volatility and Sharpe ratio are ",
        if (is_annual) "annual" else per,
        if (n_paths > 1) paste(". All are means over", n_paths, "paths, and each path is drawn"),
        "."
      ),
      Turnover = if (!is.na(turnover)) {
        paste0(percent(turnover, 0), " of the capital ", per, ", counting purchases and sales.")
      },
      Exposure = if (!is.na(long)) {
        paste(
          percent(long, 0),
          "long and",
          percent(record_mean(record, "short"), 0),
          "short, on average."
        )
      }
    )),
    html_picture(
      record_plot(record, has_exposure = !is.na(long)),
      "The model's cumulative return, drawdown and exposure over time.",
      height = if (is.na(long)) 5 else 6.5
    )
  )
}

record_colours <- c(
  Strategy = "#0072B2",
  `After costs` = "#0072B2",
  `Before costs` = "#E69F00",
  Benchmark = "#555555",
  Long = "#009E73",
  Short = "#D55E00"
)

most_drawn_paths <- 30

record_plot <- function(record, has_exposure) {
  curve <- function(facet, line, path, values) {
    kept <- telling_points(values)
    time <- record$rows[[path]]$time[kept]
    vctrs::data_frame(facet = facet, line = line, path = path, time = time, value = values[kept])
  }
  drawn <- function(paths) utils::head(seq_along(paths), most_drawn_paths)
  curves <- list()
  for (name in names(record$lines)) {
    paths <- record$lines[[name]]$paths
    for (i in drawn(paths)) {
      wealth <- 1 + cumulative_returns(as.double(paths[[i]]$return), compound = TRUE)
      drawdown <- wealth / pmax(cummax(wealth), 1) - 1
      curves <- c(
        curves,
        list(curve("Cumulative return", name, i, wealth - 1)),
        list(if (name != "Before costs") curve("Drawdown", name, i, drawdown))
      )
    }
  }
  for (i in drawn(record$rows)[has_exposure]) {
    rows <- record$rows[[i]]
    curves <- c(
      curves,
      list(curve("Exposure", "Long", i, rows$long)),
      list(if (any(rows$short > 0)) curve("Exposure", "Short", i, -rows$short))
    )
  }
  points <- vctrs::vec_rbind(!!!curves)
  # The strategy is drawn last, so that it lies on top.
  points$line <- factor(points$line, rev(names(record_colours)))
  points$group <- interaction(points$path, points$line)
  mapping <- ggplot2::aes(.data$time, .data$value, colour = .data$line, group = .data$group)
  ggplot2::ggplot(points, mapping) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey60") +
    ggplot2::geom_line(linewidth = 0.4, alpha = if (length(record$rows) > 1) 0.75 else 1) +
    ggplot2::facet_wrap("facet", ncol = 1, scales = "free_y") +
    ggplot2::scale_colour_manual(NULL, values = record_colours, breaks = names(record_colours)) +
    ggplot2::scale_y_continuous(labels = percent_labels) +
    ggplot2::guides(
      colour = ggplot2::guide_legend(nrow = 1, override.aes = list(linewidth = 1.2))
    ) +
    ggplot2::labs(x = NULL, y = NULL) +
    plot_theme()
}

years_section <- function(record) {
  times <- record$rows[[1]]$time
  if (!is.object(times)) {
    return(NULL)
  }
  years <- sort(unique(unlist(lapply(record$rows, function(rows) lubridate::year(rows$time)))))
  # A row for each year, and a column for each path.
  by_year <- function(line) {
    of_path <- function(path, rows) {
      total <- function(returns) series_growth(as.double(returns), compound = TRUE)$total
      as.double(tapply(path$return, factor(lubridate::year(rows$time), years), total))
    }
    do.call(cbind, Map(of_path, line$paths, record$rows[seq_along(line$paths)]))
  }
  totals <- lapply(record$lines, by_year)
  has_paths <- length(record$rows) > 1
  table <- tibble::tibble(
    Year = paste0(years, ifelse(is_part_of_year(years, times, record$per_year), " (part)", "")),
    !!!lapply(totals[1], function(total) percent(rowMeans(total))),
    `Worst path` = if (has_paths) percent(apply(totals[[1]], 1, min)),
    `Best path` = if (has_paths) percent(apply(totals[[1]], 1, max)),
    !!!lapply(totals[-1], function(total) percent(rowMeans(total)))
  )
  html_section("Its return by year", html_top_rows(table, 1, "year", most = 200))
}

is_part_of_year <- function(years, times, per_year) {
  counts <- tabulate(match(lubridate::year(times), years), length(years))
  is.na(per_year) | (years %in% range(years) & counts < 0.95 * per_year)
}
