placebo_columns <- c("model", "estimate", "placebo", "lower", "upper", "p_value")

# The runs behind a result, or NULL once verbs have taken them, its columns or its models' names.
placebo_runs <- function(x) {
  if (!inherits(x, "purgefold_placebo") || !all(placebo_columns %in% names(x)) || nrow(x) == 0) {
    return(NULL)
  }
  runs <- attr(x, "runs", exact = TRUE)
  if (all(x$model %in% colnames(runs$placebos)) && !anyDuplicated(x$model)) runs
}

check_placebo_result <- function(x, arg, call) {
  if (is.null(placebo_runs(x))) {
    stop_input(
      "{.arg {arg}} must be a result of {.fn placebo_test} with its columns, not {describe(x)}.",
      call = call
    )
  }
}

beats_placebos <- function(x) x$p_value <= 0.05

# Enough decimals to show two digits of the range of each model's placebos.
format_scores <- function(x, column) {
  range <- x$upper - x$lower
  size <- ifelse(range > 0, range, pmax(abs(x$estimate), abs(x$placebo), 1e-8))
  decimals <- pmin(pmax(1 - floor(log10(size)), 0), 15)
  sprintf("%.*f", as.integer(decimals), round(x[[column]], decimals) + 0)
}

format_p_value <- function(p) trimws(formatC(p, digits = 2, format = "fg"))

# The verdict as sentences, the most important first. With several models it tells of the one that
# stands out most.
placebo_verdict <- function(x) {
  runs <- placebo_runs(x)
  n_models <- ncol(runs$placebos)
  sign <- if (runs$better == "higher") -1 else 1
  best <- vctrs::vec_slice(bare_tibble(x), order(x$p_value, sign * x$estimate)[[1]])
  is_far_from_zero <- best$lower * best$upper > 0
  score <- function(column) format_scores(best, column)
  c(
    if (nrow(runs$placebos) < 19) {
      "Too few placebos were run for a verdict, which takes 19."
    } else if (n_models == 1) {
      paste("The study", if (beats_placebos(best)) "beats" else "does not beat", "its placebos.")
    } else {
      paste0(
        "Models that beat their placebos: ",
        if (beats_placebos(best)) big_number(sum(beats_placebos(x))) else "none",
        " of ",
        if (nrow(x) < n_models) paste("these", big_number(nrow(x))) else big_number(n_models),
        "."
      )
    },
    paste0(
      "With nothing to predict, ",
      if (n_models == 1) "the study" else quoted_names(best$model),
      if (!beats_placebos(best) && is_far_from_zero) " still",
      sprintf(
        " scores %s (95%% of placebos: %s to %s).",
        score("placebo"),
        score("lower"),
        score("upper")
      )
    ),
    paste0(
      "On the real data it scores ",
      score("estimate"),
      " (p = ",
      format_p_value(best$p_value),
      if (n_models > 1) paste(", allowing for", count_of(n_models, "model")),
      ")."
    ),
    # Only the user knows what no skill scores in their metric.
    if (beats_placebos(best) && is_far_from_zero) {
      "If the placebos do better than guessing should, part of that is a leak or a lucky choice."
    }
  )
}

# How the verdict was reached, and what it assumes.
placebo_grounds <- function(x) {
  runs <- placebo_runs(x)
  n <- nrow(runs$placebos)
  c(
    paste0(
      if (n < runs$times) {
        paste("Stopped after", big_number(n), "of", count_of(runs$times, "placebo"))
      } else {
        paste("Ran", count_of(n, "placebo"))
      },
      "; a ",
      runs$better,
      " score is better."
    ),
    runs$notes
  )
}

#' @export
print.purgefold_placebo <- function(x, ...) {
  if (!is.null(placebo_runs(x))) {
    sentences <- c(placebo_verdict(x), placebo_grounds(x))
    writeLines(strwrap(sentences, getOption("width"), prefix = "# ", exdent = 2))
  }
  print(bare_tibble(x), ...)
  invisible(x)
}

#' @rdname placebo_test
#' @exportS3Method generics::tidy
tidy.purgefold_placebo <- function(x, ...) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_placebo_result(x, "x", call)
  placebo_scores(x, x$model)
}

placebo_scores <- function(x, models) {
  placebos <- placebo_runs(x)$placebos
  scores <- placebos[, match(models, colnames(placebos)), drop = FALSE]
  tibble::tibble(model = models[col(scores)], run = c(row(scores)), score = c(scores))
}

#' @rdname placebo_test
#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_placebo <- function(object, ...) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_placebo_result(object, "object", call)
  runs <- placebo_runs(object)
  real <- vctrs::vec_slice(
    bare_tibble(object),
    sort(utils::head(order(object$p_value), most_placebo_panels))
  )
  placebos <- placebo_scores(object, real$model)
  real$panel <- factor(seq_len(nrow(real)))
  placebos$panel <- real$panel[match(placebos$model, real$model)]
  headings <- paste0(shorten(real$model, 40), ": p = ", format_p_value(real$p_value))
  # About a dozen bins cover the widest model's placebos, however far apart the models are.
  spread <- diff(range(placebos$score, real$estimate)) / max(real$upper - real$lower)
  bins <- round(min(12 * spread, 80, na.rm = TRUE))
  ggplot2::ggplot(placebos) +
    ggplot2::geom_histogram(ggplot2::aes(.data$score, fill = "placebos"), bins = bins) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$estimate, colour = "real data"),
      real,
      linewidth = 0.9
    ) +
    ggplot2::facet_wrap(
      "panel",
      ncol = 1,
      scales = "free_y",
      labeller = ggplot2::as_labeller(stats::setNames(headings, real$panel))
    ) +
    ggplot2::scale_fill_manual(NULL, values = role_colours[["train"]]) +
    ggplot2::scale_colour_manual(NULL, values = role_colours[["leaking"]]) +
    ggplot2::guides(fill = ggplot2::guide_legend(order = 1)) +
    ggplot2::scale_y_continuous(NULL, breaks = NULL) +
    ggplot2::labs(
      x = paste0("Score (", runs$better, " is better)"),
      title = "What the study scores with nothing to predict",
      caption = if (nrow(real) < nrow(object)) {
        paste("The", nrow(real), "smallest p-values of", count_of(nrow(object), "model"))
      }
    ) +
    plot_theme() +
    ggplot2::theme(strip.text = ggplot2::element_text(hjust = 0))
}

most_placebo_panels <- 8

#' @export
plot.purgefold_placebo <- function(x, ...) plot.purgefold_folds(x, ...)
