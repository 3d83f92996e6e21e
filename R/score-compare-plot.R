# The picture of a comparison.

most_compared <- 40

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
line_colours <- c(
  "#0072B2",
  "#E69F00",
  "#009E73",
  "#CC79A7",
  "#56B4E9",
  "#D55E00",
  "#999999",
  "#000000"
)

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
  draw <- if (is.null(grounds[["keys"]])) draw_intervals else draw_groups
  draw(bare_tibble(object), grounds) +
    ggplot2::labs(
      title = paste("Scores and the best set, at", confidence_note(grounds)),
      subtitle = if (!is.null(grounds$benchmark)) {
        paste("Dashed benchmark:", benchmark_name(grounds))
      }
    )
}

#' @export
plot.purgefold_comparison <- function(x, ...) plot.purgefold_folds(x, ...)

best_set_names <- c("cannot be told from the best", "worse than the best", "not tested")

best_set_factor <- function(in_best_set) {
  factor(best_set_names[match(in_best_set, c(TRUE, FALSE, NA))], best_set_names)
}

best_set_shapes <- function() {
  ggplot2::scale_shape_manual(NULL, values = stats::setNames(c(19, 21, 4), best_set_names))
}

models_caption <- function(drawn, all) {
  if (all > drawn) paste("The best", drawn, "of", count_of(all, "model"))
}

draw_intervals <- function(x, grounds) {
  ranked <- order(x$estimate, decreasing = !grounds$is_lower)
  drawn <- vctrs::vec_slice(x, utils::head(ranked, most_compared))
  drawn$place <- seq_len(nrow(drawn))
  drawn$set <- best_set_factor(drawn$in_best_set)
  colours <- stats::setNames(c("#0072B2", "grey55", "grey30"), best_set_names)
  ggplot2::ggplot(drawn, ggplot2::aes(.data$estimate, .data$place, colour = .data$set)) +
    benchmark_line(grounds) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      linewidth = 0.7,
      na.rm = TRUE
    ) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$set), size = 2.4, fill = "white") +
    ggplot2::scale_colour_manual(NULL, values = colours) +
    best_set_shapes() +
    model_axis(drawn, grounds) +
    ggplot2::labs(
      x = paste0(grounds$metric, better_note(grounds)),
      caption = models_caption(nrow(drawn), nrow(x))
    ) +
    plot_theme() +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
}

benchmark_line <- function(grounds) {
  if (!is.null(grounds$benchmark)) {
    colour <- role_colours[["leaking"]]
    ggplot2::geom_vline(xintercept = grounds$benchmark_estimate, colour = colour, linetype = 2)
  }
}

model_axis <- function(drawn, grounds) {
  p_values <- ggplot2::waiver()
  if (!is.null(grounds$benchmark)) {
    labels <- p_value_text(drawn$p_benchmark)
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

# A line for each model along the first column of `by`, and a panel for each value of the others.
# The models that are drawn have the best mean rank.
draw_groups <- function(x, grounds) {
  keys <- grounds$keys
  positions <- function(keys) {
    panel <- if (ncol(keys) > 1) paste(by_name(keys[-1]), group_names(keys[-1])) else ""
    vctrs::data_frame(along = keys[[1]], panel = factor(panel, unique(panel)))
  }
  lines <- vctrs::vec_cbind(positions(x[names(keys)]), x[c("model", "estimate")])
  lines$set <- best_set_factor(x$in_best_set)
  losses <- if (grounds$is_lower) x$estimate else -x$estimate
  ranks <- stats::ave(losses, vctrs::vec_group_id(x[names(keys)]), FUN = rank)
  models <- names(sort(tapply(ranks, x$model, mean)))
  drawn <- utils::head(models, length(line_colours))
  lines <- lines[lines$model %in% drawn, ]
  lines$model <- factor(lines$model, drawn)
  ggplot2::ggplot(lines, ggplot2::aes(.data$along, .data$estimate)) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$model, group = .data$model), na.rm = TRUE) +
    benchmark_path(positions(keys), grounds, lines) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$model, shape = .data$set),
      size = 2.4,
      fill = "white",
      na.rm = TRUE
    ) +
    ggplot2::scale_colour_manual(NULL, values = line_colours, labels = shorten) +
    best_set_shapes() +
    group_axis(lines$along) +
    (if (ncol(keys) > 1) ggplot2::facet_wrap("panel", scales = "free_y")) +
    ggplot2::labs(
      x = names(keys)[[1]],
      y = paste0(grounds$metric, better_note(grounds)),
      caption = models_caption(length(drawn), length(models))
    ) +
    plot_theme() +
    ggplot2::theme(legend.position = "right")
}

benchmark_path <- function(points, grounds, lines) {
  if (!is.null(grounds$benchmark)) {
    points$estimate <- grounds$benchmark_estimate
    points <- points[vctrs::vec_in(points[c("along", "panel")], lines[c("along", "panel")]), ]
    ggplot2::geom_line(ggplot2::aes(group = 1), points, linetype = 2, na.rm = TRUE)
  }
}

group_axis <- function(values) {
  if (is.character(values) || is.factor(values)) {
    ggplot2::scale_x_discrete(labels = shorten, guide = ggplot2::guide_axis(angle = 45))
  } else if (is_plain_number(values) && length(unique(values)) <= 6) {
    ggplot2::scale_x_continuous(breaks = unique(values))
  }
}
