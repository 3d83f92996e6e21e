#' Write an audit for a reviewer
#'
#' Writes one self-contained HTML page with the verdict, the settings, a picture of the folds, the
#' audit's table and the worst leaks. It needs ggplot2, htmltools and knitr, but not pandoc.
#'
#' For a report of your own, an audit knits to a table with its verdict in HTML, PDF and Word.
#' Start from `rmarkdown::draft("audit.Rmd", "leakage-audit", package = "purgefold")`.
#'
#' @inheritParams audit_splitter
#' @param file The path to write, in a folder that exists. A file there is replaced.
#' @param title The page's heading, a string.
#' @returns `file`, invisibly.
#' @family audits
#' @export
#' @examplesIf rlang::is_installed(c("ggplot2", "htmltools", "knitr"))
#' set.seed(1)
#' folds <- rsample::vfold_cv(stock_panel(), v = 5)
#' file <- tempfile(fileext = ".html")
#' audit_report(folds, file, prediction_times = date, evaluation_times = label_end)
#' unlink(file)
audit_report <- function(
  folds,
  file,
  data = NULL,
  ...,
  title = "Leakage audit",
  prediction_times = NULL,
  evaluation_times = NULL,
  horizon = NULL,
  purge = NULL,
  embargo = NULL,
  embargo_from = NULL,
  groups = NULL
) {
  call <- current_env()
  check_no_dots(..., call = call)
  check_given("file", call)
  check_report_arguments(file, title, call)
  check_given("folds", call)
  spec <- new_label_spec(
    enquo(prediction_times),
    enquo(evaluation_times),
    horizon,
    groups = enquo(groups),
    call = call
  )
  request <- new_request(data, spec, new_margin_spec(purge, embargo, embargo_from, call))
  parts <- judged_parts(folds, request, call)
  write_page(report_page(parts, audit_parts(parts, call), title, call), file, call)
}

report_page <- function(parts, audit, title, call) {
  settings <- c(Folds = parts[[1]]$provenance$title %||% "Made elsewhere", attr(audit, "settings"))
  leaks <- worst_leaks(parts, audit, call)
  html_page(
    title,
    html_verdict(audit_verdict(audit), if (all(fold_verdicts(audit) == "clean")) "good" else "bad"),
    html_section("Settings", html_fields(settings)),
    html_section(
      "Folds",
      html_picture(
        draw_folds(parts, call) + ggplot2::labs(title = NULL),
        "The role of each stretch of time in each fold",
        min(1.4 + 0.25 * nrow(audit), 7)
      )
    ),
    html_section("Worst leaks", if (!is.null(leaks)) html_table(leaks)),
    html_section("Rows in each fold", html_table(audit_table(audit, 300)), table_note(audit, 300))
  )
}

worst_leaks <- function(parts, audit, call) {
  faulty <- which(Reduce(`|`, audit_faults(audit)[leak_kinds()]))
  if (length(faulty) == 0) {
    return(NULL)
  }
  worst <- sort(utils::head(faulty[order(-audit$leaking_rows[faulty])], 3))
  leaks <- bind_parts(lapply(slice_parts(parts, worst), part_leaks, call = call), call)
  times <- lapply(leaks[5:8], function(x) suppressWarnings(as.double(x)))
  overlap <- pmin(times$evaluation_time, times$test_evaluation_time) -
    pmax(times$prediction_time, times$test_prediction_time)
  leaks <- leaks[utils::head(order(leaks$kind != "temporal", -overlap), 10), ]
  table <- vctrs::data_frame(
    id = audit_ids(leaks),
    kind = leaks$kind,
    row = leaks$row,
    label = format_label(leaks$prediction_time, leaks$evaluation_time),
    `test row` = leaks$test_row,
    `test label` = format_label(leaks$test_prediction_time, leaks$test_evaluation_time)
  )
  if (!is.null(leaks[["group"]])) {
    table$group <- as.character(leaks$group)
  }
  table
}
