# A feature audit is a data frame that users may cut up, so these methods read only the rows and
# columns that it still has.

feature_columns <- c("column", "is_outcome", "looks_ahead", "looks_back", "leakage_free", "finding")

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
  clean <- if (length(predictors) > 0) sprintf("No leakage found in %s.", all)
  fixed <- attr(features, "probing")$fixed
  c(
    findings %||% clean %||% "There are no predictors to judge.",
    if (length(fixed) > 0) sprintf("Taken as fixed, and always known: %s.", quoted_names(fixed))
  )
}

feature_findings <- function(features, n = Inf) {
  found <- features[!is.na(features$finding), ]
  found <- utils::head(found[order(is.na(found$leakage_free)), ], n)
  names <- ifelse(
    found$column == selection_name,
    "Rows:",
    paste0("`", shorten(found$column, 40), "`")
  )
  paste0(names, " ", sub("[.]$", "", found$finding), ".", recycle0 = TRUE)
}

# How far each column looks "ahead" or "back", as a matrix of `bars` and `time`. Either may be NA.
# Time is in the unit of `time_since()`.
reach_in <- function(features, direction) {
  time <- features[[paste0("time_", direction)]] %||% rep(NA, nrow(features))
  if (inherits(time, "difftime")) {
    is_daily <- identical(attr(features, "probing")$type$kind, "date")
    time <- as.double(time, units = if (is_daily) "days" else "secs")
  }
  cbind(bars = features[[paste0("looks_", direction)]], time = time)
}

# The greater of a column's two measures, which are 0 or Inf together.
any_reach <- function(reach) pmax(reach[, "bars"], reach[, "time"], na.rm = TRUE)

# The `horizon` and the `embargo`, each as `bars` and as `time`, and the columns that look back
# through the whole past. `horizon` is NA without a measured outcome. A label that needs no later
# bar came with its future in `data`, as a date of death does.
needed_spans <- function(features) {
  is_sound <- features$leakage_free %in% TRUE
  ahead <- reach_in(features, "ahead")[features$is_outcome, , drop = FALSE]
  back <- reach_in(features, "back")
  is_unbounded <- is_sound & is.infinite(any_reach(back))
  longest <- function(reach) apply(rbind(reach, 0), 2, max)
  is_measured <- all(is_sound[features$is_outcome]) && isTRUE(max(any_reach(ahead), 0) > 0)
  list(
    horizon = longest(ahead) * if (is_measured) 1 else NA,
    embargo = longest(back[is_sound & !is_unbounded, , drop = FALSE]),
    unbounded = features$column[is_unbounded]
  )
}

# A length of time as the value of a span, such as "90 days" or I(90).
as_span <- function(time, type) {
  if (!type$kind %in% c("date", "month", "datetime", "nanotime", "difftime")) {
    return(I(time))
  }
  sizes <- switch(
    type$kind,
    month = c(month = 1),
    c(day = 86400, hour = 3600, minute = 60, second = 1) / if (type$kind == "date") 86400 else 1
  )
  unit <- c(which(time %% sizes == 0), length(sizes))[[1]]
  count <- time / sizes[[unit]]
  paste0(format(count, scientific = FALSE), " ", names(sizes)[[unit]], if (count != 1) "s")
}

describe_reach <- function(reach, type) {
  if (is.infinite(max(reach, na.rm = TRUE))) {
    "through the whole sample"
  } else if (is.na(reach[["bars"]])) {
    format(as_span(reach[["time"]], type))
  } else {
    count_of(reach[["bars"]], "bar")
  }
}

# The arguments to give to folds of `make`'s result.
describe_needs <- function(features) {
  needs <- needed_spans(features)
  probing <- attr(features, "probing")
  advise <- function(arg, direction, is_counted) {
    reach <- reach_in(features, direction)
    needed <- needs[[arg]]
    unit <- if (is.na(needed[["time"]])) "bars" else "time"
    name <- features$column[which(is_counted & reach[, unit] == needed[[unit]])[[1]]]
    if (is.infinite(needed[[unit]])) {
      return(sprintf("none is long enough, as %s depends on the whole sample", quoted_names(name)))
    }
    time <- if (unit == "time" && !is.null(probing$type)) as_span(needed[[unit]], probing$type)
    values <- c(
      if (!is.na(needed[["bars"]]) && !name %in% probing$timed) sprintf("%d", needed[["bars"]]),
      if (is.character(time)) dQuote(time, FALSE) else sprintf("I(%s)", as.character(time))
    )
    values <- paste(values, collapse = " or ")
    sprintf("%s = %s, as far as %s looks %s", arg, values, quoted_names(name), direction)
  }
  horizon <- if (!any(features$is_outcome)) {
    "not measured; build the labels in `make` and name them in `outcome`"
  } else if (anyNA(features$leakage_free[features$is_outcome])) {
    "not measured, as an outcome could not be judged"
  } else if (all(is.na(needs$horizon))) {
    "not measured, as the outcome's future came with `data`; give the folds `evaluation_times`"
  } else {
    advise("horizon", "ahead", features$is_outcome)
  }
  embargo <- c(
    if (max(needs$embargo, na.rm = TRUE) > 0) advise("embargo", "back", features$leakage_free),
    if (length(needs$unbounded) > 0) {
      sprintf(
        "none covers %s, which the whole past moves; walk_forward() needs none",
        quoted_names(needs$unbounded)
      )
    }
  )
  embargo <- paste(embargo %||% "none is needed", collapse = "; ")
  if (anyNA(features$leakage_free)) {
    embargo <- paste0(embargo, "; the columns with no verdict may need more")
  }
  c(Horizon = horizon, Embargo = embargo)
}

describe_probing <- function(features) {
  probing <- attr(features, "probing")
  if (is.null(probing)) {
    return(NULL)
  }
  of <- function(columns) if (length(columns) > 0) paste(" of", quoted_names(columns))
  failures <- probing$failures
  whose <- if (is.null(probing[["series"]])) {
    "the bars of all rows"
  } else {
    paste0("the own bars of ", big_number(probing$series), " series", of(probing$series_columns))
  }
  c(
    Probed = paste0(
      count_of(probing$rows, "row"),
      of(probing$tables),
      " in ",
      count_of(probing$bars, "bar"),
      of(unique(probing$time_columns)),
      ", in ",
      count_of(probing$runs, "run"),
      if (!all(is.na(features$looks_back))) paste("; distances count", whose)
    ),
    Coarse = if (isTRUE(probing$is_coarse)) {
      "`runs` ran out, so a column that leaks or has no verdict may reach further than is shown"
    },
    Failed = if (failures$count > 0) {
      paste0(count_of(failures$count, "run"), " on altered data: ", failures$cause[[1]])
    },
    `Not checked` = paste0(
      "figures revised in place, a bar's own close",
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
  type <- attr(features, "probing")$type
  # Bars where they were counted, and otherwise time.
  show <- function(bars, time) {
    reach <- if (is.na(bars)) time else bars
    if (!is.finite(reach)) {
      return(if (is.na(reach)) "-" else "all")
    }
    if (is.na(bars) && time > 0 && !is.null(type)) {
      format(as_span(time, type))
    } else {
      big_number(reach)
    }
  }
  text <- lapply(c("ahead", "back"), function(direction) {
    reach <- reach_in(shown, direction)
    as.character(Map(show, reach[, "bars"], reach[, "time"]))
  })
  vctrs::data_frame(
    column = shown$column,
    `looks ahead` = text[[1]],
    `looks back` = text[[2]],
    verdict = feature_verdicts(shown)
  )
}

features_note <- function(features, n, hints = TRUE) {
  lacks_outcome <- is.null(attr(features, "probing")$outcome)
  c(
    if (nrow(features) > n) {
      sprintf("Showing %s of %s, faulty ones first.", n, count_of(nrow(features), "column"))
    },
    if (hints && lacks_outcome && any(any_reach(reach_in(features, "ahead")) > 0, na.rm = TRUE)) {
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
