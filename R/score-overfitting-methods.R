#' @export
print.purgefold_pbo <- function(x, ...) {
  writeLines(c(
    sprintf("Probability of backtest overfitting: %.3f", x$pbo),
    format_fields(c(
      Splits = sprintf(
        "%s, of %d blocks and %s",
        big_number(nrow(x$splits)),
        x$n_groups,
        count_of(x$n_trials, "trial")
      ),
      `At the median` = if (x$share_at_median > 0) {
        sprintf("%.3f, counted as overfit", x$share_at_median)
      },
      `Probability of loss` = sprintf("%.3f", x$probability_of_loss),
      Degradation = do.call(
        sprintf,
        c("slope %.3g, intercept %.3g, R-squared %.2f", as.list(unname(x$degradation)))
      )
    ))
  ))
  invisible(x)
}

#' @rdname probability_of_backtest_overfitting
#' @exportS3Method generics::tidy
tidy.purgefold_pbo <- function(x, ...) {
  check_no_dots(..., call = current_env())
  x$splits
}

#' @rdname probability_of_backtest_overfitting
#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_pbo <- function(object, type = c("logits", "degradation"), ...) {
  call <- current_env()
  check_no_dots(..., call = call)
  type <- match_choice(type, c("logits", "degradation"), "type", call)
  plot <- if (type == "logits") draw_logits(object) else draw_degradation(object)
  plot + plot_theme()
}

draw_logits <- function(result) {
  # Bins end at 0 and include their upper end, as the overfit splits do.
  width <- log(result$n_trials) / 12
  bins <- vctrs::vec_count(ceiling(result$splits$logit / width))
  bins$side <- ifelse(bins$key <= 0, "at or below the median", "above the median")
  ggplot2::ggplot(bins) +
    ggplot2::geom_col(
      ggplot2::aes((.data$key - 0.5) * width, .data$count / nrow(result$splits), fill = .data$side),
      width = 0.92 * width
    ) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey40") +
    ggplot2::scale_fill_manual(
      NULL,
      values = c(
        `at or below the median` = role_colours[["leaking"]],
        `above the median` = role_colours[["train"]]
      ),
      breaks = c("at or below the median", "above the median")
    ) +
    ggplot2::labs(
      x = "Logit of the chosen trial's rank out of sample",
      y = "Share of splits",
      title = sprintf("Probability of backtest overfitting: %.2f", result$pbo)
    )
}

draw_degradation <- function(result) {
  splits <- result$splits[evenly_spaced(nrow(result$splits), 20000), ]
  fit <- result$degradation
  ggplot2::ggplot(splits, ggplot2::aes(.data$in_sample, .data$out_of_sample)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey60") +
    ggplot2::geom_point(colour = "#0072B2", size = 0.8, alpha = min(1, 15 / sqrt(nrow(splits)))) +
    ggplot2::geom_abline(
      slope = fit[["slope"]],
      intercept = fit[["intercept"]],
      colour = role_colours[["leaking"]],
      na.rm = TRUE
    ) +
    ggplot2::labs(
      x = "The chosen trial in sample",
      y = "Out of sample",
      title = sprintf("Probability of loss out of sample: %.2f", result$probability_of_loss)
    )
}
