# A feature audit is a data frame that users may cut up, so these methods read only the rows and
# columns that it still has.

has_feature_verdict <- function(features) all(feature_columns %in% names(features))

is_predictor <- function(features) !features$is_outcome & features$column != selection_name

feature_verdicts <- function(features) {
  verdicts <- ifelse(features$is_outcome, "outcome", "clean")
  verdicts[features$leakage_free %in% FALSE] <- "leaks"
  verdicts[is.na(features$leakage_free)] <- "not judged"
  verdicts
}

# Sentences, the first of which is the verdict.
features_verdict <- function(features) {
  verdicts <- feature_verdicts(features)
  predictors <- verdicts[is_predictor(features)]
  all <- count_of(length(predictors), "predictor")
  findings <- c(
    if (any(predictors == "leaks")) {
      sprintf("Leakage in %s of %s.", big_number(sum(predictors == "leaks")), all)
    },
    if (selection_name %in% features$column) {
      "Leakage in the rows: the future decides which are kept."
    },
    if (any(predictors == "not judged")) {
      sprintf("No verdict on %s of %s.", big_number(sum(predictors == "not judged")), all)
    }
  )
  findings %||%
    if (length(predictors) > 0) {
      sprintf("No leakage found in %s.", all)
    } else {
      "There are no predictors to judge."
    }
}

feature_findings <- function(features, n = Inf) {
  found <- features[!is.na(features$finding), ]
  found <- utils::head(found[order(is.na(found$leakage_free)), ], n)
  subjects <- ifelse(
    found$column == selection_name,
    "Rows:",
    paste0("`", shorten(found$column, 40), "`")
  )
  paste0(subjects, " ", sub("[.]$", "", found$finding), ".", recycle0 = TRUE)
}

# In bars. `horizon` is NA without a measured outcome, and `embargo` covers the finite look-backs.
# A label that needs no later bar came with its future in `data`, as a date of death does.
needed_spans <- function(features) {
  is_sound <- features$leakage_free %in% TRUE
  ahead <- features$looks_ahead[features$is_outcome]
  back <- features$looks_back[is_sound]
  list(
    horizon = if (isTRUE(max(ahead, 0) > 0)) max(ahead) else NA,
    embargo = max(0, back[is.finite(back)]),
    unbounded = features$column[is_sound][is.infinite(back)]
  )
}

describe_needs <- function(features) {
  needs <- needed_spans(features)
  setter <- function(is_setter) {
    shorten(features$column[which(is_setter & features$leakage_free)[[1]]], 40)
  }
  horizon <- if (!any(features$is_outcome)) {
    "not measured; build the labels in `make` and name them in `outcome`"
  } else if (anyNA(features$looks_ahead[features$is_outcome])) {
    "not measured, as an outcome could not be judged"
  } else if (is.na(needs$horizon)) {
    "not measured, as the outcome's future came with `data`; give the folds `evaluation_times`"
  } else {
    name <- setter(features$is_outcome & features$looks_ahead == needs$horizon)
    if (is.finite(needs$horizon)) {
      sprintf("horizon = %d, as far as `%s` looks ahead", needs$horizon, name)
    } else {
      sprintf("none is long enough, as `%s` depends on the whole sample", name)
    }
  }
  embargo <- c(
    if (needs$embargo > 0) {
      name <- setter(features$looks_back == needs$embargo)
      sprintf("embargo = %d, as far as `%s` looks back", needs$embargo, name)
    },
    if (length(needs$unbounded) > 0) {
      sprintf(
        "none covers %s, which the whole past moves; walk_forward() needs none",
        quoted_names(needs$unbounded)
      )
    }
  )
  c(Horizon = horizon, Embargo = paste(embargo %||% "none is needed", collapse = "; "))
}

describe_probing <- function(features) {
  probing <- attr(features, "probing")
  if (is.null(probing)) {
    return(NULL)
  }
  of <- function(columns) if (length(columns) > 0) paste(" of", quoted_names(columns))
  failures <- probing$failures
  c(
    Probed = paste0(
      count_of(probing$rows, "row"),
      " in ",
      count_of(probing$bars, "bar"),
      of(probing$time_columns),
      ", in ",
      count_of(probing$runs, "run"),
      if (is.null(probing$series)) {
        "; distances count the bars of all rows"
      } else {
        paste0(
          "; distances count the own bars of ",
          big_number(probing$series),
          " series",
          of(probing$series_columns)
        )
      }
    ),
    Failed = if (failures$count > 0) {
      paste0(count_of(failures$count, "run"), " on altered data: ", failures$cause[[1]])
    },
    `Not checked` = paste0(
      "revised data, a bar's own close",
      if (length(probing$untouched) > 0) {
        paste(", and columns that came with the data:", quoted_names(probing$untouched))
      }
    )
  )
}

# At most `n` rows, in order, those with faults being the last to go.
shown_features <- function(features, n) {
  rank <- match(feature_verdicts(features), c("leaks", "not judged", "outcome", "clean"))
  features[sort(utils::head(order(rank), n)), ]
}

features_table <- function(features, n) {
  shown <- shown_features(features, n)
  bars <- function(x) {
    ifelse(is.infinite(x), "all", ifelse(is.na(x), "-", big_number(replace(x, is.infinite(x), 0))))
  }
  vctrs::data_frame(
    column = shown$column,
    `looks ahead` = bars(shown$looks_ahead),
    `looks back` = bars(shown$looks_back),
    verdict = feature_verdicts(shown)
  )
}

features_note <- function(features, n, hints = TRUE) {
  lacks_outcome <- is.null(attr(features, "probing")$outcome)
  c(
    if (nrow(features) > n) {
      sprintf("Showing %s of %s, faulty ones first.", n, count_of(nrow(features), "column"))
    },
    if (hints && lacks_outcome && any(features$looks_ahead > 0, na.rm = TRUE)) {
      "If one of these is a label, name it in `outcome`."
    }
  )
}

#' @export
print.purgefold_features <- function(x, ..., n = 30) {
  check_count(n, "n", current_env())
  if (!has_feature_verdict(x)) {
    print(as.data.frame(x), ...)
    return(invisible(x))
  }
  table <- features_table(x, n)
  table$column <- shorten(table$column, 40)
  findings <- feature_findings(x, n)
  writeLines(c(
    strwrap(features_verdict(x), 80),
    if (length(findings) > 0) strwrap(paste("*", findings), 80, exdent = 2),
    "",
    if (nrow(x) > 0) c(format_table(table, left = c(1, 4)), features_note(x, n), ""),
    format_fields(c(describe_needs(x), describe_probing(x)), 80)
  ))
  invisible(x)
}

#' @exportS3Method knitr::knit_print
knit_print.purgefold_features <- function(x, ..., n = 50) {
  if (!has_feature_verdict(x)) {
    return(knitr::knit_print(as.data.frame(x), ...))
  }
  table <- features_table(x, n)
  table$column <- escape_markdown(table$column)
  verdict <- escape_markdown(features_verdict(x))
  fields <- c(describe_needs(x), describe_probing(x))
  bullets <- function(text) paste0("- ", escape_markdown(text), collapse = "\n", recycle0 = TRUE)
  blocks <- c(
    paste(c(paste0("**", verdict[[1]], "**"), verdict[-1]), collapse = " "),
    bullets(feature_findings(x, n)),
    paste(knitr::kable(table, "pipe", align = "lrrl"), collapse = "\n"),
    escape_markdown(as.character(features_note(x, n))),
    bullets(paste0(names(fields), ": ", fields))
  )
  knitr::asis_output(paste0("\n\n", paste(blocks, collapse = "\n\n"), "\n\n"))
}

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
  reach <- c(shown$looks_back, shown$looks_ahead)
  edge <- 1.25 * max(reach[is.finite(reach)], 4)
  bars <- data.frame(
    place = seq_len(nrow(shown)),
    from = -pmin(shown$looks_back, edge, na.rm = FALSE),
    to = pmin(shown$looks_ahead, edge),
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
      "Bars used, before and after the prediction time",
      expand = ggplot2::expansion(0.08)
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
