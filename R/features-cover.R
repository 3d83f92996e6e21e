# Judges labelled fold sets by a feature audit: whether their predictors are clean, and whether they
# keep the horizon and the embargo that it measured.

# One line of the result. `tone` is "good", "open" or "bad". `sentence` is for the verdict, and
# `detail` says more. What `is_aside` is worth knowing, but no reason to doubt the folds.
feature_check <- function(name, tone, sentence, detail = sentence, is_aside = FALSE) {
  vctrs::data_frame(
    name = name,
    tone = tone,
    sentence = sentence,
    detail = detail,
    is_aside = is_aside
  )
}

check_feature_audit <- function(features, call) {
  if (!is.null(features) && !(is.data.frame(features) && has_feature_verdict(features))) {
    stop_input(
      "{.arg features} must be the result of {.fn audit_features}, not {describe(features)}.",
      call = call
    )
  }
}

# The feature audit with a row for each column of the folds' data that it has not seen, so that it
# vouches neither for columns that were added later nor for other data.
with_unaudited <- function(features, set) {
  labels <- unlist(lapply(set$binding$sources, `[[`, "reads"))
  weights <- names(Filter(function(x) inherits(x, "hardhat_case_weights"), as.list(set$data)))
  seen <- c(features$column, attr(features, "probing")$given, labels, weights)
  # Names with a leading dot are other packages' bookkeeping.
  for (name in grep("^[^.]", setdiff(names(set$data), seen), value = TRUE)) {
    reason <- "is in the folds' data, but the audited code did not make it"
    features[nrow(features) + 1, feature_columns] <- list(name, FALSE, NA, NA, NA, reason)
  }
  features
}

# Those of the columns `names` that a model on these folds can use: what a saved workflow predicts
# from, or else what the folds' data has. Outcomes count only if a workflow shows that it uses them.
used_columns <- function(sets, names, are_outcomes = FALSE) {
  used_in <- function(set) {
    if (is.null(set$workflow$workflow) || !is.data.frame(set$data)) {
      return(if (!are_outcomes) intersect(names, names(set$data) %||% names))
    }
    names <- intersect(names, names(set$data))
    Filter(function(name) predicts_from(set$workflow, set$data, name), names)
  }
  unique(unlist(lapply(sets, used_in)))
}

# All checks, for an audit of folds. Predictors that the model cannot use are left out.
feature_checks <- function(sets, features, call) {
  features <- with_unaudited(features, sets[[1]])
  is_faulty <- is_predictor(features) & !features$leakage_free %in% TRUE
  used <- c(
    used_columns(sets, features$column[is_faulty]),
    intersect(features$column[!is_faulty], names(sets[[1]]$data) %||% features$column)
  )
  features <- features[features$column %in% used | !is_predictor(features), ]
  tone <- c("bad", "open", "good")[c(FALSE, NA, TRUE) %in% c(features$leakage_free, TRUE)][[1]]
  verdict <- paste(c(features_verdict(features), feature_findings(features, 3)), collapse = " ")
  vctrs::vec_rbind(
    feature_check("Predictors", tone, verdict, paste(features_verdict(features), collapse = " ")),
    feature_cover(sets, features, call)
  )
}

# The checks of the outcomes, the horizon and the embargo.
feature_cover <- function(sets, features, call) {
  needs <- needed_spans(features)
  probing <- attr(features, "probing")
  outcomes <- union(features$column[features$is_outcome], probing$outcome)
  used <- used_columns(sets, outcomes, are_outcomes = TRUE)
  misuse <- if (length(used) > 0) {
    text <- sprintf("Leakage: the workflow predicts from an outcome, %s.", quoted_names(used))
    feature_check("Outcomes", "bad", text)
  }
  count <- function(field, embargo = needs$embargo) {
    unlist(lapply(sets, rejudge, probing, needs$horizon, embargo, field, call))
  }
  overlapping <- count("overlapping")
  if (anyNA(overlapping)) {
    return(vctrs::vec_rbind(
      misuse,
      feature_check(
        "Horizon and embargo",
        "open",
        "The measured horizon and embargo were not compared with the folds.",
        "Not compared: the folds were not given the times and series that the distances are in."
      )
    ))
  }
  vctrs::vec_rbind(
    misuse,
    horizon_cover(needs$horizon, overlapping, sets, features),
    embargo_cover(needs$embargo, count("embargoed"), probing$type),
    if (length(needs$unbounded) > 0) {
      unbounded_cover(needs$unbounded, count("embargoed", c(bars = Inf, time = Inf)))
    }
  )
}

# Each row's series as the feature audit counted bars: FALSE for all rows', NULL if not known.
measured_series <- function(set, probing) {
  if (is.null(set$timeline$labels$start) && !isTRUE(probing$rows == probing$bars)) {
    return(NULL)
  }
  columns <- probing$series_columns
  if (!is.null(probing) && (probing[["series"]] %||% 1) == 1) {
    FALSE
  } else if (length(columns) > 0 && all(columns %in% names(set$data))) {
    value_codes(plain_frame(set$data, columns))
  } else if (length(set$series) > 1) {
    set$series
  }
}

has_audited_times <- function(set, probing) {
  length(probing$time_columns) > 0 && identical(set$timeline$labels$type$kind, probing$type$kind)
}

# For each fold, how many training rows are "overlapping" or "embargoed" by the measured spans, or
# NA if these folds cannot read them. A span's bars and its time are each enough, so the units that
# find the fewest are right. Labels that have ends of their own keep those for the embargo.
rejudge <- function(set, probing, horizon, embargo, field, call) {
  series <- measured_series(set, probing)
  readable <- function(reach) {
    bars <- min(reach[["bars"]], set$timeline$bars)
    time <- reach[["time"]]
    compact(list(
      if (!is.null(series) && !is.na(bars)) bars,
      if (has_audited_times(set, probing) && !is.na(time)) {
        if (time %in% c(0, Inf)) min(time, set$timeline$bars) else as_span(time, probing$type)
      }
    ))
  }
  keeps_ends <- all(is.na(horizon)) || (field == "embargoed" && has_end_column(set$timeline$labels))
  fewest <- rep(NA, length(set$id))
  for (horizon in if (keeps_ends) list(NULL) else readable(horizon)) {
    for (span in if (!all(fewest %in% 0)) readable(embargo)) {
      purge <- if (!keeps_ends) 0
      request <- new_request(
        horizon = horizon,
        purge = purge,
        embargo = span,
        embargo_from = "purge"
      )
      columns <- new_columns(series = series %||% set$series %||% FALSE)
      timeline <- judging_timeline(set$timeline, set$n, columns, columns$series, request, call)
      found <- measure_folds(timeline, set$train, set$test, NULL, call)[[field]]
      fewest <- pmin(fewest, found, na.rm = TRUE)
    }
  }
  fewest
}

# The `probed` labels that are among the rows of a fold set, with the `end` that it gives them. A
# purge counts towards that, and a label that outlasts the folds' rows can leak into none.
labels_in_folds <- function(set, probed, probing) {
  timeline <- set$timeline
  labels <- timeline$labels
  if (NROW(probed) == 0 || !has_audited_times(set, probing) || !can_judge(timeline)) {
    return(NULL)
  }
  since <- function(times) time_since(stored_starts(labels, 1L), bare(times), labels$type)
  starts <- since(stored_starts(labels, seq_len(labels$n)))
  ends <- since(label_ends(timeline, seq_len(labels$n)))
  if (is_positive(timeline$margins$purge)) {
    reach <- label_bars(timeline, NULL)$reach[row_numbers(labels, seq_len(labels$n))]
    ends <- c(starts, Inf)[rows_in_bars(timeline, as.double(reach)) + 1]
  }
  # Where the folds' data lacks some keys, a label gets the latest end of the rows that it may be.
  places <- which(starts %in% since(probed$start))
  places <- places[order(-ends[places])]
  keys <- intersect(names(probed$keys), names(set$data))
  rows <- lapply(.subset(set$data, keys), vctrs::vec_slice, row_numbers(labels, places))
  rows <- vctrs::data_frame(!!!rows, .start = starts[places])
  wanted <- vctrs::data_frame(probed$keys[keys], .start = since(probed$start))
  end <- ends[places[match_by(wanted, rows, names(rows))]]
  probed$is_short <- pmin(since(probed$needs), max(starts)) > end + max(labels$tolerance, 1e-6)
  vctrs::vec_slice(probed, !is.na(end))
}

rows_in_folds <- function(counts) {
  rows <- count_of(sum(as.double(counts)), "training row")
  paste(rows, "in", big_number(sum(counts > 0)), "of", count_of(length(counts), "fold"))
}

horizon_cover <- function(horizon, overlapping, sets, features) {
  check <- function(...) feature_check("Horizon", ...)
  if (all(is.na(horizon))) {
    detail <- "Not measured: the audited code does not build a label from later bars."
    return(check("open", "The labels' horizon was not measured.", detail, is_aside = TRUE))
  }
  probing <- attr(features, "probing")
  probed <- probing$labels
  probed <- probed[probed$column %in% features$column[features$is_outcome], ]
  probed <- vctrs::vec_rbind(!!!lapply(sets, labels_in_folds, probed, probing))
  bad <- "Leakage: the folds do not cover the measured horizon."
  if (any(probed[["is_short"]])) {
    short <- probed[probed$is_short, ]
    times <- format_time(restore_times(c(short$start[[1]], short$needs[[1]]), probing$type))
    detail <- sprintf(
      "Not covered: %s of %s end too soon. %s at %s depends on %s.",
      big_number(nrow(short)),
      count_of(nrow(probed), "probed label"),
      quoted_names(short$column[[1]]),
      times[[1]],
      times[[2]]
    )
    return(check("bad", paste(bad, sub("^Not covered: ", "", detail)), detail))
  }
  has_own_ends <- all(vapply(sets, function(set) has_end_column(set$timeline$labels), NA))
  reach <- paste("the outcome looks", describe_reach(horizon, probing$type), "ahead")
  if (all(overlapping == 0) || (has_own_ends && nrow(probed) > 0)) {
    detail <- if (nrow(probed) > 0) {
      paste("none of", count_of(nrow(probed), "probed label"), "depends on a time after its end")
    } else {
      "no training label that long meets a test label"
    }
    detail <- sprintf("Covered: %s, and %s.", reach, detail)
    return(check("good", "The folds cover the measured horizon.", detail))
  }
  found <- sprintf("%s, and by that %s overlap a test label.", reach, rows_in_folds(overlapping))
  if (has_own_ends || nrow(probed) > 0) {
    sentence <- "The folds cover the measured horizon only if their shorter labels do end sooner."
    return(check("open", sentence, paste("Not certain:", found)))
  }
  check("bad", bad, paste("Not covered:", found))
}

embargo_cover <- function(embargo, embargoed, type) {
  is_covered <- all(embargoed == 0)
  feature_check(
    "Embargo",
    if (is_covered) "good" else "bad",
    paste(
      if (is_covered) "The folds" else "Leakage: the folds do not",
      "cover the measured embargo."
    ),
    sprintf(
      "%s: the columns look %s back, and %s that soon after a test label.",
      if (is_covered) "Covered" else "Not covered",
      describe_reach(embargo, type),
      if (is_covered) "no training row comes" else paste(rows_in_folds(embargoed), "come")
    )
  )
}

unbounded_cover <- function(columns, embargoed) {
  if (any(embargoed > 0)) {
    detail <- sprintf(
      "The whole past moves %s, and %s come after a test label. %s",
      quoted_names(columns),
      rows_in_folds(embargoed),
      "Only folds that train on the past alone avoid that."
    )
    sentence <- paste0("No embargo can cover ", quoted_names(columns), ".")
    feature_check("Whole past", "open", sentence, detail, is_aside = TRUE)
  }
}
