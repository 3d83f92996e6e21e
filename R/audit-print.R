#' @export
print.purgefold_audit <- function(x, ..., n = 20) {
  check_count(n, "n", current_env())
  if (!has_verdict(x)) {
    print(as.data.frame(x), ...)
    return(invisible(x))
  }
  settings <- audit_grounds(x)
  table <- audit_table(x, n)
  spare <- 78 - max(nchar(format_table(table[-1], left = 6)))
  table$id <- shorten(table$id, max(spare, 6))
  outcomes <- outcome_table(x, n)
  writeLines(c(
    strwrap(audit_verdict(x), 80),
    format_fields(settings, 80),
    "",
    format_table(table, left = c(1, 7)),
    if (!is.null(outcomes)) c("", format_table(c(table["id"], outcomes[-1]))),
    table_note(x, n),
    sprintf("See all %d columns with as.data.frame().", ncol(x))
  ))
  invisible(x)
}

#' @exportS3Method knitr::knit_print
knit_print.purgefold_audit <- function(x, ..., n = 50) {
  if (!has_verdict(x)) {
    return(knitr::knit_print(as.data.frame(x), ...))
  }
  table <- table_text(audit_table(x, n))
  table$id <- escape_markdown(table$id)
  verdict <- escape_markdown(audit_verdict(x))
  settings <- audit_grounds(x)
  outcomes <- outcome_table(x, n)
  pipe_table <- function(table, align) {
    paste(knitr::kable(table, "pipe", align = align), collapse = "\n")
  }
  blocks <- c(
    paste(c(paste0("**", verdict[[1]], "**"), verdict[-1]), collapse = " "),
    paste0(
      "- ",
      names(settings),
      ": ",
      escape_markdown(settings),
      collapse = "\n",
      recycle0 = TRUE
    ),
    pipe_table(table, "lrrrrrl"),
    if (!is.null(outcomes)) pipe_table(cbind(table["id"], table_text(outcomes[-1])), "lrrr"),
    table_note(x, n)
  )
  knitr::asis_output(paste0("\n\n", paste(blocks, collapse = "\n\n"), "\n\n"))
}
