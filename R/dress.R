# From a timeline and a scheme to what the user gets: an index list, an rset or one fold of either.

# The engine's view of each scheme. Rows are counted in time order, from 0.
table_scheme <- function(table) c(list(kind = "blocks", size = length(table$offsets) - 1L), table)

window_scheme <- function(test_begins, test_ends, train_begins = integer(length(test_begins))) {
  list(
    kind = "windows",
    size = length(test_begins),
    test_begins = test_begins,
    test_ends = test_ends,
    train_begins = train_begins
  )
}

listed_scheme <- function(candidates, tests) {
  list(kind = "listed", size = length(tests), candidates = candidates, tests = tests)
}

# Runs the pipeline. `...` is more for the recipe.
derive_folds <- function(timeline, scheme, title, call, ...) {
  plan <- list(timeline = timeline, scheme = scheme)
  report <- progress_reporter("Making folds", scheme$size, call)
  folds <- with_engine(cpp_derive(plan, report), call)
  folds$plan <- plan
  folds$numbers <- seq_len(scheme$size)
  folds$recipe <- list(
    labels = timeline$labels,
    scheme = scheme,
    n = timeline$labels$n,
    size = scheme$size,
    title = title,
    ...
  )
  folds
}

dress_folds <- function(folds, data, call, way_out = "Use a shorter purge, embargo or label.") {
  check_trainable(folds, is_fatal = is.data.frame(data), way_out, call)
  step_reporter("Storing folds", 1, length(folds$train), call, least = 1e5)(0)
  if (is.data.frame(data)) new_purged_rset(folds, data) else new_index_list(new_pairs(folds))
}

# One fold is of no use without training rows, whatever its form.
dress_fold <- function(folds, data, call, way_out, class = "initial_split") {
  check_trainable(folds, is_fatal = TRUE, way_out, call)
  if (is.data.frame(data)) new_splits(folds, data, class = class)[[1]] else new_pairs(folds)[[1]]
}

check_trainable <- function(folds, is_fatal, way_out, call) {
  empty <- folds$numbers[lengths(folds$train) == 0]
  ids <- fold_ids(folds$recipe, empty)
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
  counts <- cpp_count_stages(plan, number, list(integer()), identity)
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
    recipe = new_recipe(folds$recipe)
  )
  cpp_stamp(model, list(folds$train, folds$test), 0L, folds$numbers)
}

new_index_list <- function(pairs) {
  class(pairs) <- c("purgefold_folds", "list")
  pairs
}

# The lists that rsample would build, made directly: its constructors expand and hash every index.
new_splits <- function(folds, data, ids = fold_ids(folds$recipe, folds$numbers), class = NULL) {
  loadNamespace("rsample")
  model <- structure(
    list(data = snapshot_frame(data), in_id = NULL, out_id = NULL, id = NULL),
    class = c("purgefold_split", class, "rsplit"),
    recipe = new_recipe(folds$recipe, is_rsample = TRUE)
  )
  id_frames <- cpp_stamp(tibble::new_tibble(list(id = "")), list(as.list(ids)), 0L, NULL)
  cpp_stamp(model, list(folds$train, folds$test, id_frames), 1L, folds$numbers)
}

# tune looks up a function named after the first class, from inside rsample. Ours are not visible
# there unless attached, and `new_rset` is a name that is, with no methods of its own.
new_purged_rset <- function(folds, data, ids = fold_ids(folds$recipe, folds$numbers)) {
  tibble::new_tibble(
    list(splits = new_splits(folds, data, ids), id = ids),
    title = folds$recipe$title,
    fingerprint = rlang::hash(list(folds$digests, folds$recipe$labels$order)),
    class = c("new_rset", "purgefold_rset", "manual_rset", "rset")
  )
}
