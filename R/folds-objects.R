# From a timeline and a scheme to what the user gets: an index list, an rset, or one fold of either.

# Makes the folds of a scheme on a timeline, as a fold set. `...` is more for `new_provenance()`.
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

# An rset if `data` is a data frame, and otherwise an index list. `way_out` is the advice to give if
# a fold has no training rows.
folds_object <- function(folds, data, way_out, call) {
  check_trainable(folds, is_fatal = is.data.frame(data), way_out, call)
  step_reporter("Storing folds", 1, length(folds$train), least = 1e5)(0)
  if (is.data.frame(data)) new_purged_rset(folds, data) else new_index_list(new_pairs(folds))
}

# The same for one fold: an rsplit, or a pair of `train` and `test` rows. One fold is of no use
# without training rows, so that is always an error.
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
  copy_template(model, list(folds$train, folds$test), 1L, folds$numbers, drafts_of(folds))
}

drafts_of <- function(folds) folds$plan$scheme$drafts[folds$numbers]

new_index_list <- function(pairs) {
  class(pairs) <- c("purgefold_folds", "list")
  pairs
}

# Builds the lists that rsample would, but directly, since its constructors expand and hash every
# index. A split holds the seal in place of its data and of any rows that can be derived, so neither
# is saved with each split, and our `$` method gives the real values. If purgefold is not installed,
# rsample meets the seal and stops, rather than using wrong rows.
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
  id_frames <- copy_template(tibble::new_tibble(list(id = "")), list(as.list(ids)))
  copy_template(model, c(sides, list(id_frames)), 2L, folds$numbers, drafts_of(folds))
}

# tune asks rsample for the arguments that made an rset, and rsample then looks up a function named
# after the rset's first class. It cannot see ours unless purgefold is attached. It can see its own
# `new_rset()`, which has no methods, so that name goes first. test-folds-rset.R fails if rsample
# changes this.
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

# A data.table can be sorted in place, so folds keep a copy of it.
snapshot_frame <- function(data) if (inherits(data, "data.table")) rlang::duplicate(data) else data

# Hashes the rows of folds that may have been edited, and notes which still match their plan.
with_digests <- function(folds, timeline, call) {
  folds$digests <- row_digests(timeline, folds$train, folds$test, call)
  if (!is.null(folds$plan)) {
    folds$is_derived <- folds$digests == run_pipeline(folds$plan, call, folds$numbers)$digests
  }
  folds
}

# rsample would read an empty test set as "all other rows", purged ones included.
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
