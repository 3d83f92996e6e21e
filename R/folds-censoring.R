# Folds that cut their training rows' follow-up, and the question whether folds should.

# Cuts the follow-up in a `frame`, whose rows `at` are the `cuts` that `find_cuts()` gave.
cut_follow_up <- function(frame, at, cuts, censor, type) {
  columns <- .subset(frame, cut_columns(censor))
  seen <- censor$unit * if (clock_of(type) == "ticks") as.double(as_ticks(cuts$left)) else cuts$left
  time <- columns[[1]]
  values <- unclass(time)
  # In a `Surv` matrix these positions are in the first column, which has the times.
  seen <- pmin.int(values[at], seen)
  if (length(censor$columns) == 1) {
    values[at + nrow(frame)] <- 0
  } else {
    columns[[2]][at] <- censor$no_event
  }
  is_whole <- is.integer(values) && all(seen == trunc(seen))
  values[at] <- if (is_whole) as.integer(seen) else seen
  oldClass(values) <- oldClass(time)
  columns[[1]] <- values
  if (!is.null(censor$end) && !censor$end %in% censor$columns) {
    columns[[censor$end]] <- with_cut_ends(columns[[censor$end]], at, cuts$cutoffs)
  }
  # The frame's own methods might sort, regroup or validate it.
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
  timeline <- opened$plan$timeline
  censor <- opened$provenance$censor
  cuts <- find_cuts(timeline, rows, split$out_id, call)
  frame <- vctrs::vec_slice(split$data, rows)
  frame <- cut_follow_up(frame, cuts$positions, cuts, censor, timeline$labels$type)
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
  set$data <- cut_follow_up(set$data, rows, cuts, censor, labels$type)
  if (is_same_labels(set$timeline$labels, labels)) {
    ends <- gather_times(labels$horizon$ends, seq_len(labels$n))
    labels$horizon$ends <- replace(ends, places_of(labels, rows), cuts$cutoffs)
    margins <- with_remembered_margins(new_request(), set$timeline$margins)
    timeline <- revive_timeline(labels, no_margins, call)
    set$timeline <- with_margins(timeline, margins, call, id_codes(set$series, labels))
  }
  set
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
  least <- if (length(followed) > 0) rep(1, length(sizes)) else pmax(50, sizes %/% 3 + 1)
  # No more rows are skipped than removed, which clears most folds without counting.
  suspects <- which((1 - folds$kept) * labels$n + 1 >= least)
  skipped <- count_skipped(folds$plan, folds$numbers[suspects], call)
  worst <- match(TRUE, skipped >= least[suspects])
  if (is.na(worst)) {
    return(invisible())
  }
  fold <- suspects[[worst]]
  id <- fold_ids(folds$provenance, folds$numbers[[fold]])
  stop_skipped_rows(id, sizes[[fold]], skipped[[worst]], c(followed, "c(time, status)")[[1]], call)
}

stop_skipped_rows <- function(id, n_kept, n_skipped, columns, call) {
  stop_input(
    "The purge would choose training rows by how soon their labels end.",
    x = "{id} keeps {count_of(n_kept, 'row')}, and skips {big_number(n_skipped)} that start no later
         but end after its test starts. If labels end at an event, such as a death, the model sees
         only the early ones.",
    i = "Give {.code censor = {columns}} to keep those rows, with their follow-up cut where the test
         starts.",
    i = "Or predict an outcome at a fixed {.arg horizon}, in place of {.arg evaluation_times}.",
    i = "Write {.code censor = FALSE} if each label's length was known in advance.",
    call = call
  )
}
