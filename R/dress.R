# From a timeline and a scheme to what the user gets: an index list, an rset or one fold of either.

# Folds that are ready to be dressed: their `train` and `test` rows, which `numbers` they have in
# their `provenance`, and where known their `plan` and the `digests` of their rows.
new_fold_set <- function(train, test, numbers, provenance, plan = NULL, digests = NULL) {
  list(
    train = train,
    test = test,
    numbers = numbers,
    provenance = provenance,
    plan = plan,
    digests = digests
  )
}

# Runs the pipeline. `...` is more for the provenance.
derive_folds <- function(timeline, scheme, title, call, ...) {
  plan <- new_plan(timeline, scheme, call)
  rows <- run_pipeline(plan, call)
  labels <- timeline$labels
  provenance <- new_provenance(title, scheme$size, labels$n, labels, timeline$margins, scheme, ...)
  new_fold_set(rows$train, rows$test, seq_len(scheme$size), provenance, plan, rows$digests)
}

dress_folds <- function(folds, data, way_out, call) {
  check_trainable(folds, is_fatal = is.data.frame(data), way_out, call)
  step_reporter("Storing folds", 1, length(folds$train), least = 1e5)(0)
  if (is.data.frame(data)) new_purged_rset(folds, data) else new_index_list(new_pairs(folds))
}

# One fold is of no use without training rows, whatever its form.
dress_fold <- function(folds, data, way_out, call, class = "initial_split") {
  check_trainable(folds, is_fatal = TRUE, way_out, call)
  if (is.data.frame(data)) new_splits(folds, data, class = class)[[1]] else new_pairs(folds)[[1]]
}

check_trainable <- function(folds, is_fatal, way_out, call) {
  empty <- folds$numbers[lengths(folds$train) == 0]
  ids <- fold_ids(folds$provenance, empty)
  if (length(ids) == 0) {
    return(invisible())
  }
  message <- c(
    "No training rows are left in {count_of(length(ids), 'fold')}: {first_few(ids)}.",
    x = if (!is.null(folds$plan)) {
      "In {ids[[1]]}, {why_empty(folds$plan, empty[[1]])}."
    },
    i = way_out
  )
  if (is_fatal) stop_input(message, call = call) else warn_purgefold(message)
}

why_empty <- function(plan, number) {
  counts <- count_stages(plan, number, list(integer()), NULL)
  if (counts$candidates == 0) {
    return("there are no candidate rows")
  }
  removed <- c(purge = counts$purged, embargo = counts$embargoed, finalization = counts$dropped)
  if (plan$scheme$kind == "windows") {
    names(removed)[[3]] <- "window"
  }
  removed <- removed[removed > 0]
  stages <- paste("the", names(removed), "removes", big_number(removed), collapse = " and ")
  paste(stages, "of", count_of(counts$candidates, "candidate"))
}

new_pairs <- function(folds) {
  model <- list(train = NULL, test = NULL)
  attributes(model) <- list(
    names = names(model),
    class = "purgefold_fold",
    recipe = seal_provenance(folds$provenance)
  )
  stamp(model, list(folds$train, folds$test), 1L, folds$numbers)
}

new_index_list <- function(pairs) {
  class(pairs) <- c("purgefold_folds", "list")
  pairs
}

# The lists that rsample would build, made directly: its constructors expand and hash every index.
new_splits <- function(folds, data, ids = fold_ids(folds$provenance, folds$numbers), class = NULL) {
  loadNamespace("rsample")
  model <- structure(
    list(data = snapshot_frame(data), in_id = NULL, out_id = NULL, id = NULL),
    class = c("purgefold_split", class, "rsplit"),
    recipe = seal_provenance(folds$provenance, is_rsample = TRUE)
  )
  id_frames <- stamp(tibble::new_tibble(list(id = "")), list(as.list(ids)))
  stamp(model, list(folds$train, folds$test, id_frames), 2L, folds$numbers)
}

# tune asks rsample for an rset's arguments, and rsample then looks up a function named after the
# first class, with a private `get()`. Ours are not visible there unless attached. `new_rset` is a
# name that is, with no methods of its own. test-compat-rset.R says so if rsample changes this.
rset_class <- c("new_rset", "purgefold_rset", "manual_rset", "rset")

new_purged_rset <- function(folds, data, ids = fold_ids(folds$provenance, folds$numbers)) {
  tibble::new_tibble(
    list(splits = new_splits(folds, data, ids), id = ids),
    title = folds$provenance$title,
    fingerprint = rlang::hash(list(folds$digests, folds$provenance$labels$order)),
    class = rset_class
  )
}

snapshot_frame <- function(data) if (inherits(data, "data.table")) rlang::duplicate(data) else data

with_digests <- function(folds, timeline, call) {
  folds$digests <- row_digests(timeline, folds$train, folds$test, call)
  folds
}

# rsample reads an empty test set as "all other rows", purged ones included.
check_resamples <- function(folds, ids, call) {
  untested <- ids[lengths(folds$test) == 0]
  if (length(untested) > 0) {
    stop_input(
      "An rset needs test rows, and there are none in {first_few(untested)}.",
      i = "Leave those folds out, or work on {.fn fold_indices}.",
      call = call
    )
  }
  if (anyDuplicated(ids) > 0) {
    stop_input(
      "An rset needs distinct ids, and {first_few(unique(ids[duplicated(ids)]))} repeats.",
      i = "Give each fold once, or give the list distinct {.fn names}.",
      call = call
    )
  }
}
