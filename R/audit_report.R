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
  check_string(title, "title", call)
  check_string(file, "file", call)
  if (!dir.exists(dirname(file)) || dir.exists(file)) {
    stop_input(
      "{.arg file} must be a file in a folder that exists, not {describe(file)}.",
      call = call
    )
  }
  rlang::check_installed(c("ggplot2", "htmltools", "knitr"), "to write a report.")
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
  page <- report_page(parts, audit_parts(parts, call), title, call)
  rlang::try_fetch(
    writeLines(
      enc2utf8(c("<!DOCTYPE html>", htmltools::doRenderTags(page))),
      file,
      useBytes = TRUE
    ),
    warning = function(problem) {
      stop_input("Cannot write {.arg file}.", call = call, parent = problem)
    }
  )
  invisible(file)
}

# htmltools escapes every string, so users' names stay text.
report_page <- function(parts, audit, title, call) {
  tags <- htmltools::tags
  verdict <- audit_verdict(audit)
  settings <- c(Folds = parts[[1]]$provenance$title %||% "Made elsewhere", attr(audit, "settings"))
  style <- readLines(system.file("report.css", package = "purgefold"))
  leaks <- worst_leaks(parts, audit, call)
  most <- 300
  tags$html(
    lang = "en",
    tags$head(tags$meta(charset = "utf-8"), tags$title(title), tags$style(htmltools::HTML(style))),
    tags$body(
      tags$h1(title),
      tags$div(
        class = if (all(fold_verdicts(audit) == "clean")) "verdict clean" else "verdict",
        tags$p(tags$strong(verdict[[1]])),
        lapply(verdict[-1], tags$p)
      ),
      tags$h2("Settings"),
      tags$dl(unname(Map(
        function(name, value) list(tags$dt(name), tags$dd(value)),
        names(settings),
        settings
      ))),
      tags$h2("Folds"),
      inline_picture(draw_folds(parts, call) + ggplot2::labs(title = NULL), nrow(audit)),
      if (!is.null(leaks)) {
        list(
          tags$h2("Worst leaks"),
          tags$p("The longest overlaps in the worst folds."),
          html_table(leaks)
        )
      },
      tags$h2("Rows in each fold"),
      html_table(audit_table(audit, most)),
      tags$p(table_note(audit, most)),
      tags$footer(paste("purgefold", utils::packageVersion("purgefold")))
    )
  )
}

inline_picture <- function(plot, n_folds) {
  png <- tempfile(fileext = ".png")
  on.exit(unlink(png))
  ggplot2::ggsave(
    png,
    plot,
    width = 8,
    height = min(1.4 + 0.25 * n_folds, 7),
    dpi = 150,
    bg = "white"
  )
  htmltools::tags$img(
    src = knitr::image_uri(png),
    alt = "The role of each stretch of time in each fold"
  )
}

html_table <- function(table) {
  tags <- htmltools::tags
  classes <- ifelse(vapply(table, is.numeric, NA), "number", "text")
  line <- function(values, cell) tags$tr(unname(Map(cell, values, class = classes)))
  text <- table_text(table)
  tags$table(
    tags$thead(line(names(table), tags$th)),
    tags$tbody(lapply(seq_len(nrow(text)), function(i) line(unlist(text[i, ]), tags$td)))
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
