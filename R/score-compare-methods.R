# How a comparison prints and knits.

comparison_columns <- c("model", "estimate", "lower", "upper", "in_best_set", "p_benchmark")

# What a comparison was judged by, or NULL if that or any of its columns has been dropped since.
comparison_grounds <- function(x) {
  grounds <- attr(x, "grounds", exact = TRUE)
  if (all(c(comparison_columns, names(grounds[["keys"]])) %in% names(x))) grounds
}

benchmark_name <- function(grounds) {
  if (is.na(grounds$benchmark)) "the given series" else shorten(grounds$benchmark, 40)
}

better_note <- function(grounds) {
  paste0(" (", if (grounds$is_lower) "lower" else "higher", " is better)")
}

confidence_note <- function(grounds) paste0(format(100 * grounds$confidence), "% confidence")

beats_benchmark <- function(x, grounds) which(x$p_benchmark <= 1 - grounds$confidence + 1e-12)

# The verdict and its grounds, as lines of plain text. There are none once rows have been dropped.
comparison_notes <- function(x) {
  grounds <- comparison_grounds(x)
  if (is.null(grounds) || nrow(x) != grounds$n_models) {
    return(character())
  }
  keys <- grounds[["keys"]]
  is_tested <- !all(is.na(x$in_best_set))
  c(
    paste0(
      count_of(length(unique(x$model)), "model"),
      " by ",
      encodeString(grounds$metric),
      better_note(grounds),
      if (!is.null(keys)) paste0(", in ", count_of(nrow(keys), "group"), " of ", by_name(keys))
    ),
    if (is_tested) best_set_note(x, grounds),
    if (!is.null(grounds$benchmark)) benchmark_note(x, grounds, is_tested),
    if (is_tested) evidence_note(grounds),
    grounds[["notes"]]
  )
}

best_set_note <- function(x, grounds) {
  best <- x$model[which(x$in_best_set)]
  if (is.null(grounds[["keys"]])) {
    return(paste0("Best set: ", count_of(length(best), "model"), ", at ", confidence_note(grounds)))
  }
  paste0("Best sets, at ", confidence_note(grounds), " for all together: ", in_groups(best))
}

# For example, "ets in 3 groups, naive in 1 group".
in_groups <- function(models) {
  counts <- vctrs::vec_count(models, "location")
  counts <- counts[order(-counts$count), ]
  first_few(paste(shorten(counts$key, 40), "in", vapply(counts$count, count_of, "", "group")), 4)
}

benchmark_note <- function(x, grounds, is_tested) {
  winners <- x$model[beats_benchmark(x, grounds)]
  has_groups <- !is.null(grounds[["keys"]])
  paste0(
    "Benchmark: ",
    benchmark_name(grounds),
    if (!has_groups) paste(", at", format(grounds$benchmark_estimate, digits = 3)),
    if (is_tested) "; beaten by ",
    if (has_groups && length(winners) > 0) {
      in_groups(winners)
    } else if (is_tested) {
      count_of(length(winners), "model")
    }
  )
}

evidence_note <- function(grounds) {
  blocks <- vapply(grounds$blocks, count_of, "", "block")
  over <- grounds[["over"]] %||% "time"
  paste0(
    "Tested on: ",
    if (!is.null(grounds[["keys"]])) "up to ",
    paste(mapply(count_units, grounds$n, grounds$unit), "in", blocks, collapse = "; "),
    if (over != "time") {
      paste0("; ", over, " taken to be independent, so it holds for these periods only")
    } else if (grounds$unit[[1]] == "row") {
      "; rows taken to be in time order"
    }
  )
}

# The answer in a sentence or two. With `by`, the notes have it.
comparison_verdict <- function(x, grounds) {
  if (all(is.na(x$in_best_set))) {
    return("There is too little evidence to compare the models.")
  }
  if (!is.null(grounds[["keys"]])) {
    return(paste0(best_set_note(x, grounds), "."))
  }
  named <- function(models) first_few(shorten(models, 40))
  best <- x$model[x$in_best_set]
  winners <- x$model[beats_benchmark(x, grounds)]
  c(
    if (length(best) > 1) {
      paste0(
        "At ",
        confidence_note(grounds),
        ", any of these could be the best: ",
        named(best),
        "."
      )
    } else if (nrow(x) > 1) {
      paste0("At ", confidence_note(grounds), ", the best model is ", named(best), ".")
    },
    if (length(winners) > 0) {
      paste0("The benchmark is beaten by ", named(winners), ".")
    } else if (!is.null(grounds$benchmark)) {
      "No model is shown to beat the benchmark."
    }
  )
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

#' @exportS3Method knitr::knit_print
knit_print.purgefold_comparison <- function(x, ..., n = 50) {
  notes <- comparison_notes(x)
  if (length(notes) == 0) {
    return(knitr::knit_print(bare_tibble(x), ...))
  }
  grounds <- comparison_grounds(x)
  verdict <- paste(comparison_verdict(x, grounds), collapse = " ")
  table <- comparison_table(utils::head(bare_tibble(x), n), grounds)
  align <- rep(c("l", "r"), c(length(grounds[["keys"]]) + 1, ncol(table)))[seq_along(table)]
  blocks <- c(
    if (nzchar(verdict)) paste0("**", escape_markdown(verdict), "**"),
    paste("-", escape_markdown(notes[paste0(notes, ".") != verdict]), collapse = "\n"),
    paste(knitr::kable(table, "pipe", align = align), collapse = "\n"),
    if (nrow(x) > n) paste0("The first ", n, " of ", count_of(nrow(x), "row"), ".")
  )
  knitr::asis_output(paste0("\n\n", paste(blocks, collapse = "\n\n"), "\n\n"))
}

# The comparison's columns as Markdown text.
comparison_table <- function(x, grounds) {
  scores <- as.matrix(x[c("estimate", "lower", "upper")])
  scores <- replace(format(scores, digits = 3, trim = TRUE), is.na(scores), NA)
  columns <- c(
    lapply(x[c(names(grounds[["keys"]]), "model")], as.character),
    as.data.frame(scores),
    list(
      p_best = if (!is.null(x[["p_best"]])) p_value_text(x$p_best),
      in_best_set = ifelse(x$in_best_set, "yes", "no"),
      p_benchmark = if (!is.null(grounds$benchmark)) p_value_text(x$p_benchmark)
    )
  )
  columns <- lapply(compact(columns), function(text) {
    escape_markdown(replace(as.character(text), is.na(text), "-"))
  })
  is_key <- seq_along(columns) <= length(grounds[["keys"]])
  names(columns)[is_key] <- escape_markdown(names(columns)[is_key])
  vctrs::new_data_frame(columns)
}

p_value_text <- function(p) ifelse(p < 0.001, "< 0.001", sprintf("%.3f", p))
