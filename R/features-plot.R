#' @rdname audit_features
#' @param object A feature audit.
#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_features <- function(object, ...) {
  call <- current_env()
  check_no_dots(..., call = call)
  if (!has_feature_verdict(object) || nrow(object) == 0) {
    stop_input("{.arg object} has lost rows or columns that the picture needs.", call = call)
  }
  most <- 60
  shown <- shown_features(object, most)
  is_timed <- all(is.na(shown$looks_back))
  unit <- if (is_timed) "time" else "bars"
  reach <- cbind(reach_in(shown, "back")[, unit], reach_in(shown, "ahead")[, unit])
  edge <- 1.25 * max(reach[is.finite(reach)], 4)
  bars <- data.frame(
    place = seq_len(nrow(shown)),
    from = -pmin(reach[, 1], edge),
    to = pmin(reach[, 2], edge),
    verdict = feature_verdicts(shown)
  )
  bars[is.na(bars)] <- 0
  table <- features_table(object, most)
  ends <- data.frame(
    place = bars$place,
    at = c(bars$from, bars$to),
    side = rep(c(1.3, -0.3), each = nrow(bars)),
    text = c(table$`looks back`, table$`looks ahead`)
  )
  colours <- role_colours[c("train", "test", "leaking", "purged")]
  names(colours) <- c("clean", "outcome", "leaks", "not judged")
  ggplot2::ggplot(bars, ggplot2::aes(y = .data$place)) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey40") +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$from, xmax = .data$to, colour = .data$verdict),
      linewidth = 3
    ) +
    ggplot2::geom_point(ggplot2::aes(0, colour = .data$verdict), size = 3) +
    ggplot2::geom_text(
      ggplot2::aes(.data$at, label = .data$text, hjust = .data$side),
      ends[ends$at != 0, ],
      size = 3
    ) +
    ggplot2::scale_y_reverse(NULL, breaks = bars$place, labels = shorten(shown$column)) +
    ggplot2::scale_x_continuous(
      paste(if (is_timed) "Time" else "Bars", "used, before and after the prediction time"),
      breaks = if (is_timed) 0 else ggplot2::waiver(),
      expand = ggplot2::expansion(if (is_timed) 0.15 else 0.08)
    ) +
    ggplot2::scale_colour_manual(NULL, values = colours) +
    ggplot2::labs(
      title = features_verdict(object)[[1]],
      caption = if (nrow(object) > most) paste(most, "of", count_of(nrow(object), "column"))
    ) +
    plot_theme() +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
}

#' @export
plot.purgefold_features <- function(x, ...) plot.purgefold_folds(x, ...)
