# A placebo test on the page of either report. Each function takes NULL, for a report without one.

check_placebo_argument <- function(placebo, call) {
  if (!is.null(placebo)) check_placebo_result(placebo, "placebo", call)
}

placebo_section <- function(placebo, most = 50) {
  if (is.null(placebo)) {
    return(NULL)
  }
  shown <- vctrs::vec_slice(bare_tibble(placebo), utils::head(order(placebo$p_value), most))
  table <- vctrs::data_frame(
    model = shown$model,
    `real data` = format_scores(shown, "estimate"),
    `median placebo` = format_scores(shown, "placebo"),
    `95% of placebos` = paste(format_scores(shown, "lower"), "to", format_scores(shown, "upper")),
    `p-value` = format_p_value(shown$p_value)
  )
  html_section(
    "Placebo test",
    html_verdict(placebo_verdict(placebo), placebo_tone(placebo)),
    paste(
      "The whole study was run again on placebos: the same history in a random order, in which",
      "nothing can be predicted. What it scores there comes from luck, from the choice among",
      "models, or from a leak. The p-value is the chance that those alone would do as well as the",
      "real data did."
    ),
    html_picture(
      autoplot.purgefold_placebo(placebo) + ggplot2::labs(title = NULL),
      "Each model's scores on the placebos, and on the real data",
      1.4 + 0.9 * min(nrow(placebo), most_placebo_panels)
    ),
    html_table(table, right = names(table)[-1]),
    if (nrow(placebo) > most) {
      paste0("The ", most, " smallest p-values of ", count_of(nrow(placebo), "model"), ".")
    },
    placebo_grounds(placebo)
  )
}

# The tone of `html_verdict()`. A page's own verdict should be no better than this.
placebo_tone <- function(placebo) {
  if (is.null(placebo) || any(beats_placebos(placebo))) {
    "good"
  } else if (nrow(placebo_runs(placebo)$placebos) < 19) {
    "open"
  } else {
    "bad"
  }
}
