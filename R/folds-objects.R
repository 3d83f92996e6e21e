# From a timeline and a scheme to what the user gets: an index list, an rset or one fold of either.

# Runs the pipeline. `...` is more for the provenance.
derive_folds <- function(timeline, scheme, title, call, groups = NULL, ...) {
  plan <- new_plan(timeline, scheme, groups)
  check_counted_ends(plan, call)
  rows <- run_pipeline(plan, call)
  provenance <- new_provenance(
    title,
    scheme$size,
    timeline$labels$n,
    timeline$labels,
    timeline$margins,
    shared_scheme(scheme),
    groups = groups,
    ...
  )
  numbers <- seq_len(scheme$size)
  new_fold_set(
    rows$train,
    rows$test,
    id = NULL,
    provenance = provenance,
    numbers = numbers,
    plan = plan,
    is_derived = TRUE,
    digests = rows$digests,
    kept = rows$kept
  )
}

folds_object <- function(folds, data, way_out, call) {
  check_trainable(folds, is_fatal = is.data.frame(data), way_out, call)
  step_reporter("Storing folds", 1, length(folds$train), least = 1e5)(0)
  if (is.data.frame(data)) new_purged_rset(folds, data) else new_index_list(new_pairs(folds))
}

# One fold is of no use without training rows, whatever its form.
single_fold_object <- function(folds, data, way_out, call, class = "initial_split") {
  check_trainable(folds, is_fatal = TRUE, way_out, call)
  if (is.data.frame(data)) new_splits(folds, data, class = class)[[1]] else new_pairs(folds)[[1]]
}

new_pairs <- function(folds) {
  model <- list(train = NULL, test = NULL)
  attributes(model) <- list(
    names = names(model),
    class = "purgefold_fold",
    provenance = seal_provenance(folds$provenance, folds$plan)
  )
  stamp(model, list(folds$train, folds$test), 1L, folds$numbers, drafts_of(folds))
}

drafts_of <- function(folds) folds$plan$scheme$drafts[folds$numbers]

new_index_list <- function(pairs) {
  class(pairs) <- c("purgefold_folds", "list")
  pairs
}

# The lists that rsample would build, made directly: its constructors expand and hash every index.
# The seal stands in for the data and for rows that can be derived, so that neither is saved with
# each split. `$` gives the real ones. Without purgefold, rsample stops at the seal.
new_splits <- function(
  folds,
  data,
  ids = fold_ids(folds$provenance, folds$numbers),
  class = NULL
) {
  loadNamespace("rsample")
  sealed <- seal_provenance(folds$provenance, folds$plan, snapshot_frame(data))
  model <- structure(
    list(data = sealed, in_id = NULL, out_id = NULL, id = NULL),
    class = c("purgefold_split", class, "rsplit"),
    provenance = sealed
  )
  sides <- lapply(folds[c("train", "test")], replace, folds$is_derived, list(sealed))
  id_frames <- stamp(tibble::new_tibble(list(id = "")), list(as.list(ids)))
  stamp(model, c(sides, list(id_frames)), 2L, folds$numbers, drafts_of(folds))
}

# tune asks rsample for an rset's arguments, and rsample then looks up a function named after the
# first class, with a private `get()`. Ours are not visible there unless attached. `new_rset` is a
# name that is, with no methods of its own. test-compat-rset.R says so if rsample changes this.
rset_class <- c("new_rset", "purgefold_rset", "manual_rset", "rset")

# `like` is an rset that these folds replace. They keep what tune and rsample read from it.
new_purged_rset <- function(
  folds,
  data,
  ids = fold_ids(folds$provenance, folds$numbers),
  like = NULL
) {
  rset <- tibble::new_tibble(
    list(splits = new_splits(folds, data, ids, split_class(like)), id = ids),
    title = folds$provenance$title,
    fingerprint = rlang::hash(list(folds$digests, folds$provenance$labels$order)),
    class = append(rset_class, intersect(class(like), "validation_set"), 2)
  )
  for (name in c(".resample_weights", "origin_3way")) {
    attr(rset, name) <- if (inherits(like, "rset")) attr(like, name, exact = TRUE)
  }
  rset
}

# The classes of a split, or of an rset's splits, that say what its sides are for.
split_class <- function(like) {
  split <- if (inherits(like, "rset")) like$splits[[1]] else like
  intersect(class(split), c("initial_split", "val_split"))
}

snapshot_frame <- function(data) if (inherits(data, "data.table")) rlang::duplicate(data) else data

# For folds whose rows may no longer be their plan's.
with_digests <- function(folds, timeline, call) {
  folds$digests <- row_digests(timeline, folds$train, folds$test, call)
  if (!is.null(folds$plan)) {
    folds$is_derived <- folds$digests == run_pipeline(folds$plan, call, folds$numbers)$digests
  }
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
