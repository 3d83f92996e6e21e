# What every report shares: one self-contained HTML page, written whole or not at all. htmltools
# escapes every string, so users' names stay text.

# Comes before the work, so that a mistyped folder costs no time.
check_report_arguments <- function(file, title, call) {
  check_string(title, "title", call)
  check_string(file, "file", call)
  if (!validEnc(file) || !nzchar(file) || !dir.exists(dirname(file)) || dir.exists(file)) {
    stop_input(
      "{.arg file} must be a file in a folder that exists, not {describe(file)}.",
      call = call
    )
  }
  if (!validEnc(title)) {
    stop_input("{.arg title} is not valid text in its encoding.", call = call)
  }
  rlang::check_installed(c("ggplot2", "htmltools", "knitr"), "to write a report.")
}

# `...` are the tags below the heading.
html_page <- function(title, ...) {
  tags <- htmltools::tags
  style <- readLines(system.file("report.css", package = "purgefold"))
  tags$html(
    lang = "en",
    tags$head(
      tags$meta(charset = "utf-8"),
      tags$meta(name = "viewport", content = "width=device-width, initial-scale=1"),
      tags$title(title),
      tags$style(htmltools::HTML(style))
    ),
    tags$body(
      tags$h1(title),
      ...,
      tags$footer(paste("Written by purgefold", utils::packageVersion("purgefold")))
    )
  )
}

# Text among `...` becomes paragraphs. A section with nothing in it is left out.
html_section <- function(heading, ...) {
  items <- Filter(length, list(...))
  if (length(items) == 0) {
    return(NULL)
  }
  as_tags <- function(item) if (is.character(item)) html_each(item, "p") else item
  htmltools::tags$section(htmltools::tags$h2(heading), lapply(items, as_tags))
}

html_each <- function(text, tag) lapply(unname(text), htmltools::tags[[tag]])

# The first sentence is the verdict. `tone` is "good", "bad" or "open".
html_verdict <- function(sentences, tone) {
  tags <- htmltools::tags
  tags$div(
    class = paste("verdict", tone),
    tags$p(tags$strong(sentences[[1]])),
    html_each(sentences[-1], "p")
  )
}

html_list <- function(sentences) {
  if (length(sentences) > 0) htmltools::tags$ul(html_each(sentences, "li"))
}

# Named text: settings, or terms and what they mean.
html_fields <- function(fields) {
  htmltools::tags$dl(Map(list, html_each(names(fields), "dt"), html_each(fields, "dd")))
}

# Numeric columns are counts. Give other numbers as text, and name their columns in `right`.
html_table <- function(table, right = character(), marked = logical(nrow(table))) {
  tags <- htmltools::tags
  is_number <- vapply(table, is.numeric, NA) | names(table) %in% right
  classes <- ifelse(is_number, "number", "text")
  cells <- function(values, cell) unname(Map(cell, values, class = classes))
  text <- table_text(table)
  line <- function(i) tags$tr(class = if (marked[[i]]) "marked", cells(unlist(text[i, ]), tags$td))
  tags$div(
    class = "table",
    tags$table(
      tags$thead(tags$tr(cells(names(table), tags$th))),
      tags$tbody(lapply(seq_len(nrow(text)), line))
    )
  )
}

# `height` is in inches, on a page that is eight wide.
html_picture <- function(plot, alt, height = 4) {
  png <- tempfile(fileext = ".png")
  on.exit(unlink(png))
  ggplot2::ggsave(png, plot, width = 8, height = height, dpi = 150, bg = "white")
  htmltools::tags$img(src = knitr::image_uri(png), alt = alt)
}

write_page <- function(page, file, call) {
  text <- paste0("<!DOCTYPE html>\n", htmltools::doRenderTags(page), "\n")
  bytes <- charToRaw(enc2utf8(text))
  stop_unwritten <- function(problem) {
    stop_input(
      "Cannot write {.arg file}, {describe(file)}.",
      i = "Any file that was there is unchanged.",
      call = call,
      parent = problem
    )
  }
  tryCatch(replace_file(file, bytes), error = stop_unwritten)
  invisible(file)
}

# Writes beside the file and then renames, since a full disk shows only once writing has begun.
replace_file <- function(file, bytes) {
  # A link keeps pointing at the report.
  file <- normalizePath(file, mustWork = FALSE)
  # An empty file has nothing to lose, and may be a device, which must not be renamed over.
  if (file.size(file) %in% 0) {
    return(write_bytes(bytes, file))
  }
  if (file.exists(file) && file.access(file, 2) != 0) {
    rlang::abort("The file is read-only.", call = NULL)
  }
  draft <- tempfile(".purgefold-", dirname(file))
  on.exit(unlink(draft))
  write_bytes(bytes, draft)
  if (file.exists(file)) {
    Sys.chmod(draft, file.mode(file), use_umask = FALSE)
  }
  failing_on_warning(file.rename(draft, file))
}

write_bytes <- function(bytes, file) {
  failing_on_warning({
    connection <- file(file, "wb", raw = TRUE)
    tryCatch(writeBin(bytes, connection), finally = close(connection))
  })
}

# R's file functions only warn of a failure. The error waits until they have cleaned up.
failing_on_warning <- function(expr) {
  problems <- character()
  note <- function(problem) {
    problems <<- c(problems, conditionMessage(problem))
    tryInvokeRestart("muffleWarning")
  }
  tryCatch(withCallingHandlers(expr, warning = note), error = note)
  if (length(problems) > 0) {
    rlang::abort(problems[[1]], call = NULL)
  }
}

decimals <- function(x, digits = 2) {
  ifelse(is.na(x), NA, formatC(round(x, digits) + 0, digits, format = "f", big.mark = ","))
}

percent <- function(x, digits = 1) ifelse(is.na(x), NA, paste0(decimals(100 * x, digits), "%"))

# The first rows of a table of text, with all but its first `n_left` columns set to the right.
html_top_rows <- function(table, n_left, noun, most = 50) {
  list(
    html_table(utils::head(table, most), right = names(table)[seq_along(table) > n_left]),
    if (nrow(table) > most) {
      html_each(paste("The first", most, "of", count_of(nrow(table), noun)), "p")
    }
  )
}
