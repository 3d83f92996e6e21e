most_compared <- 40

comparison_columns <- c("model", "estimate", "lower", "upper", "in_best_set", "p_benchmark")

# What a comparison was judged by, or NULL once verbs have taken that or its columns.
comparison_grounds <- function(x) {
  if (all(comparison_columns %in% names(x))) attr(x, "grounds", exact = TRUE)
}

benchmark_name <- function(grounds) {
  if (is.na(grounds$benchmark)) "the given series" else shorten(grounds$benchmark, 40)
}

# The verdict and its grounds, as lines of plain text.
comparison_notes <- function(x) {
  grounds <- comparison_grounds(x)
  if (is.null(grounds) || nrow(x) != grounds$n_models) {
    return(character())
  }
  level <- paste0(format(100 * grounds$confidence), "% confidence")
  evidence <- paste(
    mapply(count_of, grounds$n, grounds$unit),
    "in",
    vapply(grounds$blocks, count_of, "", "block"),
    collapse = "; "
  )
  c(
    paste0(count_of(nrow(x), "model"), " by ", encodeString(grounds$metric), better_note(grounds)),
    paste0("Best set: ", count_of(sum(x$in_best_set), "model"), ", at ", level),
    if (!is.null(grounds$benchmark)) {
      winners <- sum(x$p_benchmark <= 1 - grounds$confidence + 1e-12, na.rm = TRUE)
      paste0(
        "Benchmark: ",
        benchmark_name(grounds),
        ", at ",
        format(grounds$benchmark_estimate, digits = 3),
        "; beaten by ",
        count_of(winners, "model")
      )
    },
    paste0(
      "Tested on: ",
      evidence,
      if (grounds$unit[[1]] == "row") "; rows taken to be in time order"
    )
  )
}

better_note <- function(grounds) {
  paste0(" (", if (grounds$is_lower) "lower" else "higher", " is better)")
}

#' @export
print.purgefold_comparison <- function(x, ...) {
  writeLines(sprintf("# %s", comparison_notes(x)))
  # Beside a p-value of 1, one of 1 / 1001 would turn the column to powers of ten.
  shown <- bare_tibble(x)
  for (column in intersect(c("p_best", "p_benchmark"), names(x))) {
    if (is.double(x[[column]])) shown[[column]] <- pmax(round(x[[column]], 3), 0.001)
  }
  print(shown, ...)
  invisible(x)
}

#' @rdname compare_models
#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_comparison <- function(object, ...) {
  call <- current_env()
  check_no_dots(..., call = call)
  grounds <- comparison_grounds(object)
  if (is.null(grounds) || nrow(object) == 0) {
    stop_input(
      "{.arg object} must be a result of {.fn compare_models} with its rows and columns.",
      call = call
    )
  }
  ranked <- order(object$estimate, decreasing = !grounds$is_lower)
  drawn <- vctrs::vec_slice(bare_tibble(object), utils::head(ranked, most_compared))
  drawn$place <- seq_len(nrow(drawn))
  sets <- c("cannot be told from the best", "worse than the best")
  drawn$set <- factor(ifelse(drawn$in_best_set, sets[[1]], sets[[2]]), sets)
  ggplot2::ggplot(drawn, ggplot2::aes(.data$estimate, .data$place, colour = .data$set)) +
    benchmark_line(grounds) +
    ggplot2::geom_linerange(ggplot2::aes(xmin = .data$lower, xmax = .data$upper), linewidth = 0.7) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$set), size = 2.4, fill = "white") +
    ggplot2::scale_colour_manual(NULL, values = stats::setNames(c("#0072B2", "grey55"), sets)) +
    ggplot2::scale_shape_manual(NULL, values = stats::setNames(c(19, 21), sets)) +
    model_axis(drawn, grounds) +
    ggplot2::labs(
      x = paste0(grounds$metric, better_note(grounds)),
      title = sprintf(
        "Scores and the best set, at %s%% confidence",
        format(100 * grounds$confidence)
      ),
      subtitle = if (!is.null(grounds$benchmark)) {
        paste("Dashed benchmark:", benchmark_name(grounds))
      },
      caption = if (nrow(object) > nrow(drawn)) {
        paste("The best", nrow(drawn), "of", count_of(nrow(object), "model"))
      }
    ) +
    plot_theme() +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
}

#' @export
plot.purgefold_comparison <- function(x, ...) plot.purgefold_folds(x, ...)

benchmark_line <- function(grounds) {
  if (!is.null(grounds$benchmark)) {
    colour <- role_colours[["leaking"]]
    ggplot2::geom_vline(xintercept = grounds$benchmark_estimate, colour = colour, linetype = 2)
  }
}

model_axis <- function(drawn, grounds) {
  p_values <- ggplot2::waiver()
  if (!is.null(grounds$benchmark)) {
    labels <- ifelse(drawn$p_benchmark < 0.001, "< 0.001", sprintf("%.3f", drawn$p_benchmark))
    labels[is.na(labels)] <- ""
    p_values <- ggplot2::dup_axis(name = "p-value against the benchmark", labels = labels)
  }
  ggplot2::scale_y_reverse(
    NULL,
    breaks = drawn$place,
    labels = shorten(drawn$model, 40),
    expand = ggplot2::expansion(add = 0.6),
    sec.axis = p_values
  )
}
