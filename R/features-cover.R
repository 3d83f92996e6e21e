# Whether folds keep the horizon and embargo that a feature audit measured. The folds' rows are
# judged again by those, since their own spans may be in other units.

# `sentence` is for the verdict, and `detail` says more. `tone` is "good", "open" or "bad".
new_span_check <- function(name, tone, sentence, detail = sentence) {
  vctrs::data_frame(name = name, tone = tone, sentence = sentence, detail = detail)
}

# The feature audit with a row for each column of the folds' data that it has not seen, so that it
# vouches neither for columns that were added later nor for other data.
with_unaudited <- function(features, set) {
  labels <- unlist(lapply(set$binding$sources, `[[`, "reads"))
  seen <- c(features$column, attr(features, "probing")$given, labels)
  # Names with a leading dot are other packages' bookkeeping.
  for (name in grep("^[^.]", setdiff(names(set$data), seen), value = TRUE)) {
    reason <- "is in the folds' data, but the audited code did not make it"
    features[nrow(features) + 1, feature_columns] <- list(name, FALSE, NA, NA, NA, reason)
  }
  features
}

feature_cover <- function(sets, features, call) {
  series <- lapply(sets, measured_series, attr(features, "probing"))
  if (any(vapply(series, is.null, NA))) {
    return(new_span_check(
      "Horizon and embargo",
      "open",
      "The measured horizon and embargo were not compared with the folds.",
      "Not compared: the folds were not given the times and series that the distances count."
    ))
  }
  needs <- needed_spans(features)
  is_measured <- !is.na(needs$horizon)
  judge <- function(embargo) {
    held <- Map(
      function(set, series) {
        most <- set$timeline$bars
        horizon <- if (is_measured) min(needs$horizon, most)
        rejudge(set, series, horizon, min(embargo, most), call)
      },
      sets,
      series
    )
    vctrs::vec_rbind(!!!held)
  }
  held <- judge(needs$embargo)
  vctrs::vec_rbind(
    horizon_cover(needs$horizon, held$overlapping, sets, call),
    embargo_cover(needs$embargo, held$embargoed),
    if (length(needs$unbounded) > 0) unbounded_cover(needs$unbounded, judge(Inf)$embargoed)
  )
}

# Each row's series as the feature audit counted bars: FALSE for all rows', NULL if not known.
measured_series <- function(set, probing) {
  timeline <- set$timeline
  if (is.null(timeline$labels$start) && !isTRUE(probing$rows == probing$bars)) {
    return(NULL)
  }
  columns <- probing$series_columns
  if (!is.null(probing) && (probing$series %||% 1) == 1) {
    FALSE
  } else if (length(columns) > 0 && all(columns %in% names(set$data))) {
    vctrs::vec_group_id(plain_frame(set$data, columns))
  } else if (length(set$series) > 1) {
    set$series
  }
}

# For each fold, the training rows that are `overlapping` and `embargoed` by these counts of bars.
rejudge <- function(set, series, horizon, embargo, call) {
  request <- new_request(
    horizon = horizon,
    purge = if (!is.null(horizon)) 0,
    embargo = embargo,
    embargo_from = "purge",
    call = call
  )
  columns <- new_columns(series = series)
  timeline <- judging_timeline(set$timeline, set$n, columns, series, request, call)
  held <- measure_folds(timeline, set$train, set$test, NULL, call)
  vctrs::data_frame(overlapping = held$overlapping, embargoed = held$embargoed)
}

rows_in_folds <- function(counts) {
  paste(
    count_of(sum(as.double(counts)), "training row"),
    "in",
    big_number(sum(counts > 0)),
    "of",
    count_of(length(counts), "fold")
  )
}

unmeasured_horizon <- "The labels' horizon was not measured."

horizon_cover <- function(horizon, overlapping, sets, call) {
  cover <- function(...) new_span_check("Horizon", ...)
  if (is.na(horizon)) {
    return(cover(
      "open",
      unmeasured_horizon,
      "Not measured: the audited code does not build a label from later bars."
    ))
  }
  reach <- if (is.finite(horizon)) {
    paste("looks", count_of(horizon, "bar"), "ahead")
  } else {
    "depends on the whole sample"
  }
  if (all(overlapping == 0)) {
    return(cover(
      "good",
      "The folds cover the measured horizon.",
      paste0(
        "Covered: the outcome ",
        reach,
        ", and no training label that long meets a test label."
      )
    ))
  }
  found <- paste0(
    "the outcome ",
    reach,
    ", and by that ",
    rows_in_folds(overlapping),
    " overlap a test label."
  )
  # The measurement is of the longest label, where the folds may know that others end sooner.
  has_such_labels <- function(set) {
    if (is_count(set$timeline$labels$horizon$span) || !has_label_end(set$timeline$labels)) {
      return(FALSE)
    }
    bars <- label_bars(set$timeline, call)
    max(bars$reach - bars$own) >= horizon
  }
  if (all(vapply(sets, has_such_labels, NA))) {
    return(cover(
      "open",
      "The folds cover the measured horizon only if their shorter labels truly end sooner.",
      paste("The folds' longest label is long enough, but not all are:", found)
    ))
  }
  cover(
    "bad",
    "Leakage: the folds do not cover the measured horizon.",
    paste("Not covered:", found)
  )
}

embargo_cover <- function(embargo, embargoed) {
  reach <- paste("the columns look up to", count_of(embargo, "bar"), "back")
  if (all(embargoed == 0)) {
    return(new_span_check(
      "Embargo",
      "good",
      "The folds cover the measured embargo.",
      paste0("Covered: ", reach, ", and no training row comes that soon after a test label.")
    ))
  }
  new_span_check(
    "Embargo",
    "bad",
    "The folds do not cover the measured embargo.",
    paste0(
      "Not covered: ",
      reach,
      ", and ",
      rows_in_folds(embargoed),
      " come that soon after a test label."
    )
  )
}

unbounded_cover <- function(columns, embargoed) {
  if (any(embargoed > 0)) {
    new_span_check(
      "Whole past",
      "open",
      paste0("No embargo can cover ", quoted_names(columns), "."),
      paste0(
        "The whole past moves ",
        quoted_names(columns),
        ", and ",
        rows_in_folds(embargoed),
        " come after a test label. Only folds that train on the past alone avoid that."
      )
    )
  }
}
