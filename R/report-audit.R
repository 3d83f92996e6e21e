#' Write an audit for a reviewer
#'
#' Writes one self-contained HTML page for a reader who has neither your code nor this package. It
#' gives the verdict, what was and was not checked, the columns judged by, each fold's dates, groups
#' and outcome, the worst leaks, and the meaning of its terms. It needs ggplot2, htmltools and
#' knitr, but not pandoc.
#'
#' For a report of your own, an audit knits to a table with its verdict in HTML, PDF and Word.
#' Start from `rmarkdown::draft("audit.Rmd", "leakage-audit", package = "purgefold")`.
#'
#' @inheritParams audit_splitter
#' @param file The path to write, in a folder that exists. A file there is replaced, or left whole
#'   if the page cannot be written.
#' @param title The page's heading, a string.
#' @param features The result of [audit_features()] for the same data. The page then judges the
#'   predictors too, and says whether the folds keep the horizon and embargo that it measured. Other
#'   columns of the folds' data, such as those added later, are listed as not judged.
#' @param placebo `NULL`, or the result of [placebo_test()] for the same study, to show on the page.
#' @returns `file`, invisibly.
#' @family audits
#' @export
#' @examplesIf rlang::is_installed(c("ggplot2", "htmltools", "knitr"))
#' set.seed(1)
#' folds <- rsample::vfold_cv(stock_panel(), v = 5)
#' file <- tempfile(fileext = ".html")
#' audit_report(
#'   folds, file,
#'   prediction_times = date, evaluation_times = label_end, outcome = forward_return > 0
#' )
#' unlink(file)
audit_report <- function(
  folds,
  file,
  data = NULL,
  ...,
  title = "Leakage audit",
  features = NULL,
  placebo = NULL,
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  series = NULL,
  purge = NULL,
  embargo = NULL,
  embargo_from = NULL,
  groups = NULL,
  outcome = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given(c("folds", "file"), call)
  check_report_arguments(file, title, call)
  check_feature_audit(features, call)
  check_placebo_argument(placebo, call)
  request <- request_from_arguments(call, data)
  sets <- read_labelled_folds(folds, request, call, outcome = enquo(outcome))
  audit <- audit_sets(sets, call)
  settings <- attr(audit, "settings")
  cover <- NULL
  if (!is.null(features)) {
    features <- with_unaudited(features, sets[[1]])
    cover <- feature_cover(
      read_labelled_folds(folds, request, call, with_inner = FALSE),
      features,
      call
    )
  }
  page <- html_page(
    title,
    report_verdict(audit, features, cover),
    checks_section(audit, features, cover),
    html_section(
      "What the folds were judged by",
      html_fields(c(Folds = sets[[1]]$provenance$title %||% "Made elsewhere", settings))
    ),
    if (!is.null(features)) features_section(features, cover),
    placebo_section(placebo),
    leaks_section(worst_leaks(sets, audit, call)),
    folds_sections(sets, audit, call),
    html_section("Terms", html_fields(report_terms))
  )
  write_page(page, file, call)
}

# What is wrong comes first, so that clean folds never head a page about leaking predictors.
report_verdict <- function(audit, features, cover) {
  verdicts <- fold_verdicts(audit)
  sentences <- audit_verdict(audit)
  tones <- ifelse(verdicts %in% c("not judged", "unusable", "one class"), "open", "bad")
  tone <- worst_tone(c("good", tones[verdicts != "clean"]))
  if (is.null(features)) {
    return(html_verdict(c(sentences, "The predictors were not audited."), tone))
  }
  findings <- vctrs::vec_rbind(
    vctrs::data_frame(sentence = sentences, tone = tone),
    vctrs::data_frame(sentence = features_verdict(features), tone = features_tone(features)),
    cover[c("sentence", "tone")]
  )
  if (
    startsWith(sentences[[1]], "No leakage") && any(findings$tone[-seq_along(sentences)] != "good")
  ) {
    findings$sentence[[1]] <- "By the labels and embargo that they were given, the folds are clean."
    findings$tone[[1]] <- "good"
  }
  # Labels often come with the data, so this is no headline.
  is_aside <- findings$sentence %in% cover$sentence[cover$name == "Horizon" & cover$is_aside]
  ranks <- match(replace(findings$tone, is_aside, "good"), report_tones)
  html_verdict(findings$sentence[order(ranks)], worst_tone(findings$tone))
}

features_tone <- function(features) {
  judged <- features$leakage_free
  is_open <- anyNA(judged) || !any(is_predictor(features))
  worst_tone(c("good", if (is_open) "open", if (FALSE %in% judged) "bad"))
}

report_tones <- c("bad", "open", "good")

worst_tone <- function(tones) report_tones[[min(match(tones, report_tones))]]

# For each kind of fault: the question that its check answers, and why it might not be made.
report_checks <- list(
  temporal = c(
    "With the labels as given, is every training label clear of every test label?",
    "the labels were given no end"
  ),
  embargo = c("Are training rows kept out of the embargo?", "no embargo was set"),
  group = c("Is no group in both the training and the test rows?", "no groups were named"),
  workflow = c(
    "Is the model free of the label's end as a predictor, and of an unpurged validation split?",
    "no saved workflow was given"
  ),
  censoring = c("Is all follow-up that the model can see cut at the test period?", "")
)

checks_section <- function(audit, features, cover) {
  answer <- function(kind, check) {
    failed <- sum(kind$holds(audit))
    unchecked <- if (is.null(kind$is_checked)) 0 else sum(!kind$is_checked(audit))
    if (failed > 0) {
      paste("No, in", big_number(failed), "of", count_of(nrow(audit), "fold"))
    } else if (unchecked == 0) {
      "Yes"
    } else {
      some <- if (unchecked < nrow(audit)) paste(" in", count_of(unchecked, "fold"))
      paste0("Not checked", some, ": ", check[[2]])
    }
  }
  of_features <- function(tones) {
    if (is.null(features)) {
      return("Not checked: the predictors were not audited")
    }
    switch(
      worst_tone(tones),
      bad = "No: see Predictors",
      open = "Not in full: see Predictors",
      good = "Yes, as far as could be measured"
    )
  }
  checks <- report_checks[
    names(report_checks) != "censoring" | "follow_up_is_cut" %in% names(audit)
  ]
  answers <- c(
    unlist(Map(answer, fault_kinds[names(checks)], checks), use.names = FALSE),
    of_features(features_tone(features)),
    of_features(cover$tone)
  )
  questions <- c(
    vapply(unname(checks), `[[`, "", 1),
    "Is every predictor computed from the past alone?",
    "Are the horizon and embargo as long as the labels and predictors need?"
  )
  html_section(
    "What was checked",
    html_table(
      vctrs::data_frame(question = questions, answer = answers),
      marked = grepl("^No[,:]", answers)
    ),
    paste(
      "Not checked in any audit: whether the recorded times are true, whether figures were revised",
      "in place, and how often these test rows were used to choose the model."
    )
  )
}

features_section <- function(features, cover, most = 200) {
  table <- features_table(features, most)
  html_section(
    "Predictors",
    paste(
      "The code that builds the predictors and labels was run again with the later, or earlier,",
      "data removed or changed. A value that then moves depends on that data.",
      "Distances with no unit are in bars."
    ),
    html_list(feature_findings(features, most)),
    html_table(table, c("looks ahead", "looks back"), table$verdict == "leaks"),
    features_note(features, most, hints = FALSE),
    html_fields(c(rlang::set_names(cover$detail, cover$name), describe_probing(features)))
  )
}

leaks_section <- function(leaks) {
  if (is.null(leaks)) {
    return(NULL)
  }
  kinds <- c(temporal = "labels overlap", embargo = "in the embargo", group = "same group")
  table <- vctrs::data_frame(
    fold = leaks$id,
    fault = unname(kinds[leaks$kind]),
    `training row` = leaks$row,
    `its label` = leaks$label,
    `test row` = leaks$test_row,
    `test label` = leaks$test_label,
    group = leaks[["group"]]
  )
  html_section(
    "Worst leaks",
    paste(
      "Of all folds, the training rows whose labels share the most time with a test label.",
      "A label [a, b) runs from a until b."
    ),
    html_table(table)
  )
}

folds_sections <- function(sets, audit, call, most = 300) {
  shown <- shown_folds(audit, most)
  rows <- audit_table(audit, most)
  names(rows)[1:3] <- c("fold", "training", "test")
  is_faulty <- rows$verdict != "clean"
  periods <- bind_set_tables(lapply(slice_sets(sets, shown), fold_periods, call), call)
  outcomes <- outcome_table(audit, most)[-1]
  is_grouped <- !is.null(sets[[1]]$groups)
  list(
    html_section(
      "Folds in time",
      html_picture(
        draw_folds(sets, call) + ggplot2::labs(title = NULL),
        "The role of each stretch of time in each fold",
        min(1.4 + (if (is_grouped) 0.45 else 0.25) * nrow(audit), 9)
      ),
      html_table(vctrs::data_frame(fold = rows$fold, periods)),
      table_note(audit, most)
    ),
    html_section("Rows in each fold", html_table(rows, marked = is_faulty)),
    if (!is.null(outcomes)) {
      html_section(
        "Outcome in each fold",
        paste(
          "Removed rows could have been trained on, but were not. Where their outcome is unlike",
          "the others', the training rows give a skewed picture."
        ),
        html_table(
          vctrs::data_frame(fold = rows$fold, outcomes),
          names(outcomes),
          fault_kinds$one_class$holds(audit)[shown]
        )
      )
    }
  )
}

# The prediction times of each fold's two sides, and the groups that it tests.
fold_periods <- function(set, call) {
  labels <- set$timeline$labels
  ranges <- role_ranges(set$timeline, set$train, set$test, call, resolution = 1 / 2000)
  describe_side <- function(role) {
    lines <- which(ranges$role == role)
    lines <- split(lines, factor(ranges$fold[lines], seq_along(set$id)))
    vapply(lines, FUN.VALUE = "", USE.NAMES = FALSE, function(lines) {
      describe_stretches(labels, ranges$first[lines], ranges$last[lines])
    })
  }
  vctrs::data_frame(
    `trains on` = describe_side("train"),
    `tests on` = describe_side("test"),
    `groups tested` = if (!is.null(set$groups)) describe_tested(set, 60)
  )
}

describe_stretches <- function(labels, first, last) {
  if (length(first) == 0) {
    return("nothing")
  }
  between <- function(first, last) {
    text <- paste(
      format_time(start_times(labels, first)),
      "to",
      format_time(start_times(labels, last))
    )
    paste0(if (is.null(labels$start)) "rows ", text, collapse = "; ")
  }
  if (length(first) > 3) paste("sets of", between(min(first), max(last))) else between(first, last)
}

report_terms <- c(
  Fold = "One trial of a model: it is fitted on the training rows and scored on the test rows.",
  Predictor = "A value from which the model predicts. It must be known at the prediction time.",
  Label = "The outcome that a row predicts, and the time from the prediction until it is known.",
  Leakage = paste(
    "Knowledge of the test rows' answers that reaches the model, as when a training label covers",
    "the same time as a test label. It makes scores look better than they will be in use."
  ),
  Bar = "One distinct prediction time, such as a trading day.",
  Series = "One line of rows through time, such as an asset's. Each has its own bars.",
  Horizon = "How far a label reaches into the future.",
  Purge = "Removing the training rows whose labels overlap a test label.",
  Embargo = paste(
    "Also removing the training rows that come soon after the test labels, since their predictors",
    "look back into the tested time."
  ),
  Group = "Rows that belong together, such as one patient's, and must stay on one side of a fold."
)
