# An audit is a data frame that users may cut up, so these methods read only the rows and columns
# that it still has.

has_verdict <- function(audit) {
  needed <- c(
    "id",
    "final_train_size",
    "test_size",
    "rows_removed_by_purge",
    "rows_removed_by_embargo",
    "leaking_rows",
    "embargo_respected",
    "groups_disjoint"
  )
  nrow(audit) > 0 && all(needed %in% names(audit))
}

# A logical for each fold and each thing that can be wrong with it, the worst first.
audit_faults <- function(audit) {
  list(
    leaks = (audit$leaking_rows > 0) %in% TRUE,
    `in embargo` = audit$embargo_respected %in% FALSE,
    `shares groups` = audit$groups_disjoint %in% FALSE,
    unusable = (audit$final_train_size == 0 | audit$test_size == 0) %in% TRUE,
    `not judged` = is.na(audit$leaking_rows)
  )
}

fold_verdicts <- function(audit) {
  faults <- rev(audit_faults(audit))
  verdicts <- rep("clean", nrow(audit))
  for (fault in names(faults)) {
    verdicts[faults[[fault]]] <- fault
  }
  verdicts
}

# Sentences, the first of which is the verdict.
audit_verdict <- function(audit) {
  counts <- vapply(audit_faults(audit), sum, 1L)
  folds <- count_of(nrow(audit), "fold")
  findings <- sprintf(
    c(
      paste0(
        "Leakage in %s of %s: test labels overlap ",
        count_of(sum(as.double(audit$leaking_rows), na.rm = TRUE), "training row"),
        "."
      ),
      "The embargo is broken in %s of %s.",
      "Training and test rows share a group in %s of %s.",
      "Unusable: %s of %s, for lack of training or test rows.",
      paste(
        "No verdict on time in %s of %s: the labels have no end to judge by.",
        "Give evaluation_times, horizon or a positive purge."
      )
    ),
    big_number(counts),
    folds
  )
  c(if (all(counts[-4] == 0)) paste0("No leakage in ", folds, "."), findings[counts > 0])
}

audit_ids <- function(audit) {
  if (is.null(audit[["id2"]])) {
    audit$id
  } else {
    ifelse(is.na(audit$id2), audit$id, paste(audit$id, audit$id2, sep = "/"))
  }
}

# At most `n` folds, in order, those with faults being the last to go.
audit_table <- function(audit, n) {
  verdicts <- fold_verdicts(audit)
  shown <- sort(utils::head(order(verdicts == "clean", method = "radix"), n))
  vctrs::data_frame(
    id = audit_ids(audit)[shown],
    train = audit$final_train_size[shown],
    test = audit$test_size[shown],
    purged = audit$rows_removed_by_purge[shown],
    embargoed = audit$rows_removed_by_embargo[shown],
    leaking = audit$leaking_rows[shown],
    verdict = verdicts[shown]
  )
}

table_note <- function(audit, n) {
  if (nrow(audit) > n) {
    sprintf("Showing %s of %s, faulty ones first.", n, count_of(nrow(audit), "fold"))
  }
}

#' @export
print.purgefold_audit <- function(x, ..., n = 20) {
  check_count(n, "n", current_env())
  if (!has_verdict(x)) {
    print(as.data.frame(x), ...)
    return(invisible(x))
  }
  settings <- attr(x, "settings")
  table <- audit_table(x, n)
  spare <- 78 - max(nchar(format_table(table[-1], left = 6)))
  table$id <- shorten(table$id, max(spare, 6))
  writeLines(c(
    strwrap(audit_verdict(x), 80),
    if (!is.null(settings)) format_fields(settings, 80),
    "",
    format_table(table, left = c(1, 7)),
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
  settings <- attr(x, "settings")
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
    paste(knitr::kable(table, "pipe", align = "lrrrrrl"), collapse = "\n"),
    table_note(x, n)
  )
  knitr::asis_output(paste0("\n\n", paste(blocks, collapse = "\n\n"), "\n\n"))
}

table_text <- function(table) {
  table[] <- lapply(table, function(values) {
    ifelse(is.na(values), "-", if (is.numeric(values)) big_number(values) else values)
  })
  table
}

# Character references are text in every output format, and no table or maths can claim them.
escape_markdown <- function(text) {
  text <- gsub("[[:cntrl:]]", " ", text)
  marks <- gregexpr("[][\\\\`*_{}<>#|$&~^@\"']", text)
  regmatches(text, marks) <- lapply(regmatches(text, marks), function(found) {
    sprintf("&#%d;", vapply(found, utf8ToInt, 1L))
  })
  text
}
