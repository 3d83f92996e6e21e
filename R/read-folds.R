# Reads any resampling object into a list of fold sets. Nothing else looks inside one.

read_folds <- function(folds, call, data = NULL) UseMethod("read_folds")

#' @export
read_folds.default <- function(folds, call, data = NULL) {
  sets <- if (inherits(folds, "train")) {
    read_caret_model(folds, data, call)
  } else if (inherits(folds, "rsplit")) {
    read_splits(list(folds), NULL, call)
  } else if (inherits(folds, "workflow_set")) {
    read_workflow_set(folds, call)
  } else if (inherits(folds, "tune_results") && "splits" %in% names(folds)) {
    read_tune_results(folds, call)
  } else if (inherits(folds, c("ResampleResult", "BenchmarkResult"))) {
    read_mlr3_result(folds, call)
  } else if (is.data.frame(folds) && "splits" %in% names(folds)) {
    read_rset(folds, call)
  } else if (inherits(folds, "Resampling")) {
    read_mlr3_resampling(folds, data, call)
  } else if (is_plain_list(folds)) {
    read_list(folds, call)
  } else {
    stop_not_folds(folds, call)
  }
  if (length(sets) == 0) {
    stop_input("{.arg folds} holds no folds.", call = call)
  }
  sets
}

is_plain_list <- function(x) {
  is.list(x) && (!is.object(x) || inherits(x, c("purgefold_folds", "purgefold_fold", "list")))
}

is_pair <- function(x) {
  is_plain_list(x) &&
    any(c("train", "test") %in% names(x)) &&
    !is.list(.subset2(x, "test")) &&
    !is.list(.subset2(x, "train"))
}

# A pair that also holds other folds, or rows under another name, is refused. The audit would leave
# those out, and its verdict would seem to cover them.
check_pair <- function(pair, call) {
  sides <- names(pair) %in% c("train", "test")
  others <- .subset(pair, !sides)
  holds_folds <- vapply(others, function(x) is_pair(x) || inherits(x, "rsplit"), NA)
  if (anyDuplicated(names(pair)[sides]) > 0 || any(holds_folds)) {
    stop_input(
      "{.arg folds} has a fold's {.field train} and {.field test} among other folds.",
      i = "Wrap a single fold in {.fn list} before you combine it with others.",
      call = call
    )
  }
  unknown <- names(Filter(is.numeric, others))
  if (sum(sides) == 1 && length(unknown) > 0) {
    stop_input(
      "A fold has {.field {names(pair)[sides]}} and {.field {unknown}}.",
      i = "Name its sides {.field train} and {.field test}.",
      call = call
    )
  }
}

stop_not_folds <- function(folds, call) {
  stop_input(
    "{.arg folds} must be a resampling object, not {describe(folds)}.",
    i = if (inherits(folds, "initial_validation_split")) "Use {.fn rsample::validation_set} on it.",
    i = "Give an rset, an rsplit, tune results, a caret control list, an mlr3 resampling or a list
         of {.code list(train =, test =)}.",
    call = call
  )
}

read_list <- function(folds, call) {
  if (is_pair(folds)) {
    return(read_pairs(list(folds), call))
  }
  if ("index" %in% names(folds) && !is_pair(folds[["index"]])) {
    return(read_caret_control(folds, call))
  }
  if (is_plain_list(folds[["folds"]]) && !is_pair(folds[["folds"]])) {
    return(read_xgboost(folds, call))
  }
  items <- unclass(folds)
  if (inherits(folds, "purgefold_folds") || all(vapply(items, is_pair, NA))) {
    return(read_pairs(items, call))
  }
  if (all(vapply(items, inherits, NA, "rsplit"))) {
    return(read_splits(items, names(items), call))
  }
  if (!all(vapply(items, is.numeric, NA))) {
    stop_not_folds(folds, call)
  }
  stop_input(
    "{.arg folds} is a bare list of vectors, which could be training rows, as in caret, or test
     rows, as in xgboost.",
    i = "Say which: {.code list(index = folds)} for caret's, or {.code list(folds = folds)} for
         xgboost's.",
    call = call
  )
}

# The fold set of the `items` at positions `i`, which share a provenance. `fields` is what
# `read_fold_fields()` gave for all items, and `...` is more for `new_fold_set()`.
read_shared_set <- function(items, fields, i, ids, call, ...) {
  opened <- open_seal(seal_of(items[[i[[1]]]]), call)
  provenance <- opened$provenance
  numbers <- if (!is.null(provenance)) fields$numbers[i]
  if (!isTRUE(all(numbers >= 1 & numbers <= provenance$size))) {
    stop_damaged("a fold has lost its number", call)
  }
  id <- given_ids(ids[i]) %||%
    if (is.null(provenance)) default_ids(length(items), i) else fold_ids(provenance, numbers)
  plan <- with_drafts(opened$plan, numbers, fields$drafts[i])
  new_fold_set(fields$train[i], fields$test[i], id, NULL, provenance, numbers, plan, ...)
}

# Numbers the stretches of neighbouring `items` that were made by one call. Folds that come back
# from workers have copies of one seal, which count as the same.
provenance_stretches <- function(items, fields) {
  firsts <- cumsum(fields$sizes) - fields$sizes + 1L
  seals <- lapply(items[firsts], seal_of)
  is_copy <- as.logical(Map(is_same_seal, seals[-1], seals[-length(seals)]))
  rep.int(cumsum(c(TRUE, !is_copy))[seq_along(firsts)], fields$sizes)
}

read_pairs <- function(pairs, call) {
  fields <- read_fold_fields(pairs, c("train", "test")) %||%
    stop_damaged("a fold is not a list", call)
  for (pair in pairs[is.na(fields$numbers)]) {
    check_pair(pair, call)
  }
  sizes <- vctrs::vec_run_sizes(provenance_stretches(pairs, fields))
  lapply(stretches(sizes), function(i) read_shared_set(pairs, fields, i, names(pairs), call))
}

rset_keys <- function(rset) lapply(.subset(rset, grep("^id[1-9]?$", names(rset))), as.character)

rset_ids <- function(rset) Reduce(function(a, b) paste(a, b, sep = "/"), rset_keys(rset))

read_rset <- function(rset, call) {
  keys <- rset_keys(rset)
  ids <- rset_ids(rset)
  # Iterative tuning lists each fold once for every iteration.
  kept <- if (inherits(rset, "tune_results")) which(!duplicated(ids)) else seq_len(nrow(rset))
  read_splits(
    .subset2(rset, "splits")[kept],
    ids[kept],
    call,
    keys = if (length(keys) > 1) vctrs::vec_slice(vctrs::new_data_frame(keys), kept),
    inner = .subset2(rset, "inner_resamples")[kept]
  )
}

read_tune_results <- function(results, call, workflow = NULL) {
  saved <- saved_workflow(results, workflow)
  lapply(read_rset(results, call), `[[<-`, "workflow", saved)
}

# Each workflow's folds in turn, since each may leak in a way of its own.
read_workflow_set <- function(set, call) {
  read <- function(name, results, info) {
    if (!inherits(results, "tune_results")) {
      stop_input(
        "The workflow {describe(name)} in {.arg folds} has no results, and so no folds.",
        i = "Run {.fn workflowsets::workflow_map} first, and leave out the workflows that failed.",
        call = call
      )
    }
    prefix_ids(read_tune_results(results, call, info$workflow[[1]]), name)
  }
  unlist(unname(Map(read, set$wflow_id, set$result, set$info)), recursive = FALSE)
}

read_splits <- function(splits, ids, call, keys = NULL, inner = NULL) {
  loadNamespace("rsample")
  fields <- if (is.list(splits)) read_fold_fields(splits, c("in_id", "out_id"), "rsplit")
  if (is.null(fields)) {
    stop_not_folds(splits, call)
  }
  # Any split but ours has data of its own, and so has one of ours that was edited.
  has_data <- !vapply(lapply(splits, .subset2, "data"), is.environment, NA)
  is_new_data <- logical(length(splits))
  for (i in setdiff(which(has_data | c(FALSE, has_data)[seq_along(splits)]), 1)) {
    is_new_data[[i]] <- !identical(plain_data(splits[[i]]), plain_data(splits[[i - 1]]))
  }
  sizes <- vctrs::vec_run_sizes(provenance_stretches(splits, fields) + cumsum(is_new_data))
  lapply(stretches(sizes), function(i) {
    data <- plain_data(splits[[i[[1]]]])
    set <- read_shared_set(
      splits,
      fields,
      i,
      ids,
      call,
      data = data,
      n = nrow(data),
      inner = inner[i]
    )
    check_split_rows(data, set$provenance, call)
    if (!is.null(keys)) {
      set$keys <- vctrs::vec_slice(keys, i)
    }
    if (is.null(set$provenance)) {
      set$test <- unname(lapply(splits[i], assessment_rows))
    }
    with_derived_rows(set, call)
  })
}

check_split_rows <- function(data, provenance, call) {
  if (length(dim(data)) != 2 || nrow(data) != (provenance$n %||% nrow(data))) {
    stop_damaged("their data no longer has the rows they were made for", call)
  }
}

# Derives the rows of the splits that hold their seal in place of them.
with_derived_rows <- function(set, call) {
  is_sealed <- lapply(set[c("train", "test")], vapply, is.environment, NA)
  if (any(unlist(is_sealed))) {
    derived <- run_pipeline(set$plan, call, set$numbers)
    for (side in names(is_sealed)) {
      set[[side]][is_sealed[[side]]] <- derived[[side]][is_sealed[[side]]]
    }
  }
  set
}

assessment_rows <- function(split) {
  is_permutation <- !is.null(split$col_id)
  if (is_permutation) integer() else rsample::complement(split)
}

# A split as it was before `add_uniqueness_weights()`.
without_weights <- function(split) {
  if (!inherits(split, "purgefold_weighted")) {
    return(split)
  }
  structure(split, class = setdiff(class(split), "purgefold_weighted"), weighing = NULL)
}

# Folds made from a split must not inherit the weights of all rows, which test labels have shaped.
plain_data <- function(split) without_weights(split)$data

# The `workflow` of tune results, or NULL if it was not saved, and a `candidate` with a value for
# each tuned parameter.
saved_workflow <- function(results, workflow = NULL) {
  workflow <- workflow %||% attr(results, "workflow") %||% .subset2(results, ".workflow")[[1]]
  tried <- Find(NROW, .subset2(results, ".metrics"))
  list(workflow = if (inherits(workflow, "workflow")) workflow, candidate = utils::head(tried, 1))
}
