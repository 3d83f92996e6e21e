#' @rdname path_metrics
#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_paths <- function(
  object,
  returns = NULL,
  ...,
  prices = NULL,
  weights = NULL,
  hold = NULL,
  series = NULL,
  period = NULL,
  cost = 0,
  compound = TRUE
) {
  call <- current_env()
  check_no_dots(..., call = call)
  strategy <- strategy_from_arguments(call)
  fan_plot(read_path_returns(object, strategy, compound, "object", call), compound, call)
}

#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_returns <- autoplot.purgefold_paths

#' @export
plot.purgefold_returns <- function(x, ...) plot.purgefold_paths(x, ...)

most_panels <- 12

fan_plot <- function(scored, compound, call) {
  curves <- equity_curves(scored, compound)
  models <- model_names(scored$keys)
  models <- factor(models, unique(models))
  sharpe <- measure_paths(scored, NULL, compound, call)$sharpe
  ranked <- utils::head(order(-tapply(sharpe, models, mean)), most_panels)
  drawn <- which(as.integer(models) %in% ranked)
  kept <- lapply(curves[drawn], telling_points)
  lines <- unlist(Map(`[`, scored$lines[drawn], kept))
  points <- tibble::tibble(
    model = rep(factor(models[drawn], levels(models)[ranked]), lengths(kept)),
    path = rep(scored$keys$path[drawn], lengths(kept)),
    time = as_plain_times(vctrs::vec_slice(scored$table$time, lines), call),
    cumulative_return = unlist(Map(`[`, curves[drawn], kept))
  )
  n_paths <- vctrs::vec_unique_count(scored$keys$path)
  ggplot2::ggplot(points, ggplot2::aes(.data$time, .data$cumulative_return, group = .data$path)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey60") +
    ggplot2::geom_line(colour = "#0072B2", alpha = max(0.1, 1 / sqrt(n_paths)), na.rm = TRUE) +
    # Added returns may be profits, in any unit.
    ggplot2::scale_y_continuous(labels = if (compound) percent_labels else ggplot2::waiver()) +
    ggplot2::labs(
      x = NULL,
      y = "Cumulative return",
      title = count_of(n_paths, "backtest path"),
      caption = if (nlevels(models) > most_panels) {
        paste(
          "The",
          most_panels,
          "of",
          big_number(nlevels(models)),
          "models with the best Sharpe ratios"
        )
      }
    ) +
    plot_theme() +
    ggplot2::theme(panel.spacing.x = ggplot2::unit(1, "lines")) +
    if (nlevels(models) > 1) {
      ggplot2::facet_wrap("model", labeller = ggplot2::as_labeller(function(x) shorten(x, 32)))
    }
}

percent_labels <- function(x) paste0(big_number(signif(100 * x, 6)), "%")

# A long curve looks the same drawn through the ends and the extremes of each short stretch.
telling_points <- function(curve, stretches = 1000) {
  size <- length(curve) %/% stretches
  if (size < 4) {
    return(seq_along(curve))
  }
  known <- sum(!is.na(curve))
  whole <- known %/% size
  values <- matrix(curve[seq_len(whole * size)], whole, size, byrow = TRUE)
  extremes <- c(max.col(values, "first"), max.col(-values, "first")) + (seq_len(whole) - 1) * size
  sort(unique(c(1, extremes, seq(max(whole * size, 1), max(known, 1)))))
}
