#' @export
print.purgefold_folds <- function(x, ..., n = 10) {
  call <- current_env()
  check_count(n, "n", call)
  if (length(x) == 0) {
    writeLines("No folds")
    return(invisible(x))
  }
  sets <- read_labelled_folds(x[seq_len(min(n, length(x)))], new_request(), call)
  writeLines(c(
    folds_heading(sets, length(x)),
    "",
    format_table(removal_table(sets, call), left = c(1, 6)),
    if (length(x) > n) paste("and", big_number(length(x) - n), "more")
  ))
  invisible(x)
}

#' @export
print.purgefold_fold <- function(x, ...) {
  print(new_index_list(list(x)))
  invisible(x)
}

#' @export
print.purgefold_split <- function(x, ...) {
  call <- current_env()
  sets <- read_labelled_folds(x, new_request(), call)
  writeLines(c(
    folds_heading(sets, 1),
    "",
    format_table(removal_table(sets, call), left = c(1, 6))
  ))
  invisible(x)
}

#' @export
print.purgefold_rset <- function(x, ...) {
  call <- current_env()
  most <- 1000
  first <- vctrs::vec_slice(bare_tibble(x), seq_len(min(nrow(x), most)))
  sets <- read_labelled_folds(first, new_request(), call, with_inner = FALSE)
  table <- removal_table(sets, call, names_groups = FALSE)
  removed <- vapply(
    table[c("purged", "embargoed")],
    function(rows) {
      paste(unique(big_number(range(rows))), collapse = " to ")
    },
    ""
  )
  removed <- paste0(
    toString(paste(removed, names(removed))),
    " in each fold",
    if (nrow(x) > most) paste(" of the first", big_number(most))
  )
  writeLines(paste(
    "#",
    folds_heading(
      sets,
      nrow(x),
      c(Removed = if (!anyNA(table$purged)) removed, tested_groups(sets))
    )
  ))
  print(bare_tibble(x), ...)
  invisible(x)
}

folds_heading <- function(sets, n_folds, more = NULL) {
  provenance <- sets[[1]]$provenance
  timeline <- sets[[1]]$timeline
  title <- paste0(
    if (length(sets) == 1) provenance$title %||% "Folds" else "Mixed folds",
    ": ",
    count_of(n_folds, "fold")
  )
  if (is.null(provenance$labels) || length(sets) > 1) {
    return(title)
  }
  windows <- describe_windows(provenance$spans, timeline)
  fields <- c(
    describe_settings(timeline, label_sources(sets[[1]])),
    Censored = if (is_censoring(provenance$censor)) quoted_names(cut_columns(provenance$censor)),
    windows,
    Untested = if (!is.null(provenance$spans[["step"]])) describe_untested(sets[[1]]$plan),
    more
  )
  c(title, format_fields(fields))
}

describe_windows <- function(spans, timeline) {
  describe <- function(arg) describe_span(spans[[arg]], timeline, rounded = arg == "test_size")
  stats::setNames(vapply(names(spans), describe, ""), window_names[names(spans)])
}

removal_table <- function(sets, call, names_groups = TRUE) {
  frames <- lapply(sets, function(set) {
    stages <- stage_counts(set, call)
    has_groups <- names_groups && !is.null(set$groups)
    vctrs::data_frame(
      id = shorten(set$id),
      train = lengths(set$train),
      test = lengths(set$test),
      purged = stages$purged,
      embargoed = stages$embargoed,
      `groups tested` = if (has_groups) describe_tested(set, 30)
    )
  })
  bind_set_tables(frames, call)
}

# The groups that each of the first folds tests, by its id.
tested_groups <- function(sets) {
  set <- slice_sets(sets, 1:10)[[1]]
  if (!is.null(set$groups)) {
    stats::setNames(paste("tests", describe_tested(set, 50)), shorten(set$id, 12))
  }
}

# A walk stops at its last whole window, which may leave the latest rows out of every test.
describe_untested <- function(plan) {
  last <- max(plan$scheme$test_ends)
  # Inner folds may use only some rows, so the rest of the data is derived as one more window.
  plan$scheme[c("test_begins", "test_ends")] <- list(last, plan$timeline$labels$n)
  n_rows <- length(run_pipeline(plan, NULL, 1L)$test[[1]])
  if (n_rows > 0) paste(count_of(n_rows, "row"), "after the last window")
}
