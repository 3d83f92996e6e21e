# Folds that cut their training rows' follow-up, and the question whether folds should.

# The training `rows` of `data`, with their follow-up cut before these `test` rows.
cut_training_rows <- function(data, rows, test, timeline, censor, call) {
  frame <- vctrs::vec_slice(data, rows)
  columns <- .subset(frame, cut_columns(censor))
  # Integer columns stay so only if every cut falls on a whole number.
  is_whole <- is.integer(timeline$labels$start) &&
    timeline$margins$purge$length %% 1 == 0 &&
    (timeline$margins$purge$span[["seconds"]] %||% 0) == 0
  widen <- function(column, keeps) if (keeps) column else `storage.mode<-`(column, "double")
  columns[[1]] <- widen(
    columns[[1]],
    is.double(columns[[1]]) || (is_whole && censor$unit %% 1 == 0)
  )
  end <- setdiff(censor$end, censor$columns)
  ends <- if (length(end) > 0) columns[[end]]
  is_stored <- is.numeric(unclass(ends)) &&
    !is.factor(ends) &&
    !inherits(ends, "difftime") &&
    timeline$labels$type$scale == 1 &&
    (is.double(ends) || is_whole)
  status <- if (length(censor$columns) == 2) columns[[2]]
  cut_in_place(timeline, rows, test, columns[[1]], status, if (is_stored) ends, censor, call)
  if (!is.null(ends) && !is_stored) {
    cuts <- find_cuts(timeline, rows, test, call)
    columns[[end]] <- with_cut_ends(ends, cuts$positions, cuts$cutoffs)
  }
  with_columns_replaced(frame, columns)
}

# The frame's own methods might sort, regroup or validate it, so they are bypassed.
with_columns_replaced <- function(frame, columns) {
  classes <- oldClass(frame)
  oldClass(frame) <- NULL
  frame[names(columns)] <- columns
  oldClass(frame) <- classes
  ready_frame(frame)
}

# A column of label ends in its own class, with the stored times `cutoffs` in the rows `at`.
with_cut_ends <- function(column, at, cutoffs) {
  is_text <- is.character(column) || is.factor(column)
  type <- read_times(column[if (is_text) seq_along(column) else 1], "evaluation_times", NULL)$type
  ends <- restore_times(cutoffs, type)
  if (is_text) {
    text <- replace(as.character(column), at, sub(" UTC$", "", format_time(ends)))
    is_zoned <- !read_times(column[1], "evaluation_times", NULL)$is_wall_clock
    text[at] <- paste0(text[at], if (is_zoned) " UTC")
    return(if (is.factor(column)) factor(text) else text)
  }
  if (inherits(column, "POSIXlt")) {
    column[at] <- ends
    return(column)
  }
  values <- unclass(column)
  values[at] <- unclass(ends)
  attributes(values) <- attributes(ends)
  values
}

# The training set of a censored split, whose training `rows` are given.
censored_training <- function(split, rows, opened, call) {
  censor <- opened$provenance$censor
  frame <- cut_training_rows(split$data, rows, split$out_id, opened$plan$timeline, censor, call)
  if (identical(censor$no_event, 1L) && all(frame[[censor$columns[[2]]]] == 1)) {
    stop_input(
      "This training set has no events, but {.fn Surv} reads a status of all 1 as all events.",
      i = "Start testing later, or code the status as 0 and 1.",
      call = call
    )
  }
  frame
}

# A labelled set as an analyst would have had it at its fold `i`: that fold's training rows are cut,
# in the data and in the timeline. Inner folds are made from this, so that not even their test rows
# show what happened after the outer cutoff.
as_of_fold <- function(set, i, call) {
  censor <- set$provenance$censor
  if (!is_censoring(censor)) {
    return(set)
  }
  made <- set$plan$timeline
  labels <- made$labels
  rows <- fresh_rows(set$train[[i]])
  cuts <- find_cuts(made, rows, set$test[[i]], call)
  rows <- rows[cuts$positions]
  whole <- plain_frame(set$data, cut_columns(censor))
  cut <- cut_training_rows(whole, rows, set$test[[i]], made, censor, call)
  set$data <- with_columns_replaced(set$data, Map(assign_rows, whole, cut, list(rows)))
  if (is_same_labels(set$timeline$labels, labels)) {
    ends <- gather_times(labels$horizon$ends, seq_len(labels$n))
    labels$horizon$ends <- replace(ends, places_of(labels, rows), cuts$cutoffs)
    margins <- with_remembered_margins(new_request(), set$timeline$margins)
    timeline <- revive_timeline(labels, no_margins, call)
    set$timeline <- with_margins(timeline, margins, call, counting_codes(set$series, timeline))
  }
  set
}

# `column` with `values` in its `rows`, in a type that holds both.
assign_rows <- function(column, values, rows) {
  vctrs::vec_slice(
    vctrs::vec_c(column, values),
    replace(seq_len(NROW(column)), rows, NROW(column) + seq_along(rows))
  )
}

# A labelled set from which new folds of `data` are to be made, with the `censor` that the request
# gives, or else the one that the set remembers.
with_censor <- function(set, request, data, call) {
  remembered <- set$provenance$censor
  columns <- censor_columns(request$censor, data, call) %||%
    if (is_censoring(remembered)) remembered$columns else remembered
  end_source <- set$binding$sources$evaluation_times
  set["censor"] <- list(read_censor(columns, data, set$timeline$labels, end_source, call))
  set$timeline <- with_cutoffs(set$timeline, is_censoring(set$censor), call)
  set
}

# For whatever would hand a set's rows on without their cuts.
check_uncensored <- function(set, call) {
  if (is_censoring(set$provenance$censor)) {
    stop_input(
      "These folds cut their training rows' follow-up, which row numbers cannot carry.",
      i = "Take each training set with {.fn rsample::analysis}, as tune does.",
      call = call
    )
  }
}

# When the outcome decides where a label ends, the purge keeps those who had the event early and
# removes the rest. So new folds of `data` that skip many rows, or any of survival data, are
# refused until `censor` says what to do.
check_skipped_rows <- function(folds, data, call) {
  labels <- folds$provenance$labels
  if (!is.data.frame(data) || !is.null(folds$provenance$censor) || !has_end_column(labels)) {
    return(invisible())
  }
  followed <- survival_columns(data)
  sizes <- lengths(folds$train)
  least <- if (length(followed) > 0) rep(1, length(sizes)) else least_skipped(sizes)
  # No more rows are skipped than removed, which clears most folds without counting.
  suspects <- which((1 - folds$kept) * labels$n + 1 >= least)
  skipped <- count_skipped(folds$plan, folds$numbers[suspects], call)
  first <- match(TRUE, skipped >= least[suspects])
  if (is.na(first)) {
    return(invisible())
  }
  fold <- suspects[[first]]
  id <- fold_ids(folds$provenance, folds$numbers[[fold]])
  stop_skipped_rows(id, sizes[[fold]], skipped[[first]], c(followed, "c(time, status)")[[1]], call)
}

# The fewest skipped rows that raise the question, for folds with these training `sizes`: at least
# 50, and over a quarter of the skipped and training rows together.
least_skipped <- function(sizes) pmax(50, sizes %/% 3 + 1)

stop_skipped_rows <- function(id, n_kept, n_skipped, columns, call, note = NULL) {
  stop_input(
    "The purge would choose training rows by how soon their labels end.",
    x = "{id} keeps {count_of(n_kept, 'row')}, and skips {big_number(n_skipped)} that start no later
         but end after its test starts. If labels end at an event, such as a death, the model sees
         only the early ones.",
    i = "Give {.code censor = {columns}} to keep those rows, with their follow-up cut where the test
         starts.",
    i = note,
    i = "Or predict an outcome at a fixed {.arg horizon}, in place of {.arg evaluation_times}.",
    i = "Write {.code censor = FALSE} if each label's length was known in advance.",
    call = call
  )
}
