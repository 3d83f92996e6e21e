# Any resampling object becomes a list of parts, here only.

read_folds <- function(folds, call, data = NULL) {
  if (inherits(folds, "train")) {
    folds <- folds$control
  }
  parts <- if (inherits(folds, "rsplit")) {
    split_parts(list(folds), NULL, call)
  } else if (is.data.frame(folds) && "splits" %in% names(folds)) {
    rset_parts(folds, call)
  } else if (inherits(folds, "Resampling")) {
    mlr3_parts(folds, data, call)
  } else if (is_plain_list(folds)) {
    list_parts(folds, call)
  } else {
    stop_not_folds(folds, call)
  }
  if (length(parts) == 0) {
    stop_input("{.arg folds} holds no folds.", call = call)
  }
  parts
}

is_plain_list <- function(x) {
  is.list(x) && (!is.object(x) || inherits(x, c("purgefold_folds", "purgefold_fold", "list")))
}

is_pair <- function(x) is_plain_list(x) && "test" %in% names(x) && !is.list(.subset2(x, "test"))

stop_not_folds <- function(folds, call) {
  stop_input(
    "{.arg folds} must be a resampling object, not {describe(folds)}.",
    i = if (inherits(folds, "initial_validation_split")) "Use {.fn rsample::validation_set} on it.",
    i = "Give an rset, an rsplit, tune results, a caret control list, an mlr3 resampling or a list
         of {.code list(train =, test =)}.",
    call = call
  )
}

list_parts <- function(folds, call) {
  if (is_pair(folds)) {
    return(pair_parts(list(folds), call))
  }
  if ("index" %in% names(folds) && !is_pair(folds[["index"]])) {
    return(caret_parts(folds, call))
  }
  items <- unclass(folds)
  if (inherits(folds, "purgefold_folds") || all(vapply(items, is_pair, NA))) {
    return(pair_parts(items, call))
  }
  if (all(vapply(items, inherits, NA, "rsplit"))) {
    return(split_parts(items, names(items), call))
  }
  if (!all(vapply(items, is.numeric, NA))) {
    stop_not_folds(folds, call)
  }
  stop_input(
    "{.arg folds} is a bare list of vectors, which could be training rows, as in caret, or test
     rows, as in xgboost.",
    i = "Say which: {.code lapply(folds, function(rows) list(test = rows))}, or
         {.code list(index = folds)} for training rows.",
    call = call
  )
}

# Of `items`, whose `fields` `unstamp()` gave, those at `i`. They share a provenance. `...` is more
# for the part.
stamped_part <- function(items, fields, i, ids, call, ...) {
  provenance <- open_provenance(items[[i[[1]]]], call)
  numbers <- if (!is.null(provenance)) fields$numbers[i]
  if (!isTRUE(all(numbers >= 1 & numbers <= provenance$size))) {
    stop_damaged("a fold has lost its number", call)
  }
  id <- given_ids(ids[i]) %||%
    if (is.null(provenance)) default_ids(length(items), i) else fold_ids(provenance, numbers)
  new_part(fields$train[i], fields$test[i], id, provenance = provenance, numbers = numbers, ...)
}

given_ids <- function(ids) if (!is.null(ids) && all(nzchar(ids) & !is.na(ids))) ids

pair_parts <- function(pairs, call) {
  fields <- unstamp(pairs, c("train", "test")) %||%
    stop_damaged("a fold is not a list", call)
  lapply(stretches(fields$sizes), function(i) stamped_part(pairs, fields, i, names(pairs), call))
}

rset_keys <- function(rset) lapply(.subset(rset, grep("^id[0-9]*$", names(rset))), as.character)

rset_ids <- function(rset) Reduce(function(a, b) paste(a, b, sep = "/"), rset_keys(rset))

rset_parts <- function(rset, call) {
  keys <- rset_keys(rset)
  ids <- rset_ids(rset)
  # Iterative tuning lists each fold once for every iteration.
  kept <- if (inherits(rset, "tune_results")) which(!duplicated(ids)) else seq_len(nrow(rset))
  split_parts(
    .subset2(rset, "splits")[kept],
    ids[kept],
    call,
    keys = if (length(keys) > 1) vctrs::vec_slice(vctrs::new_data_frame(keys), kept),
    inner = .subset2(rset, "inner_resamples")[kept]
  )
}

split_parts <- function(splits, ids, call, keys = NULL, inner = NULL) {
  loadNamespace("rsample")
  fields <- if (is.list(splits)) unstamp(splits, c("in_id", "out_id"), "rsplit")
  if (is.null(fields)) {
    stop_not_folds(splits, call)
  }
  sources <- rep.int(seq_along(fields$sizes), fields$sizes)
  # Each split made elsewhere may have data of its own.
  is_new_data <- logical(length(splits))
  for (i in setdiff(which(is.na(fields$numbers)), 1)) {
    is_new_data[[i]] <- !identical(splits[[i]]$data, splits[[i - 1]]$data)
  }
  lapply(stretches(vctrs::vec_run_sizes(sources + cumsum(is_new_data))), function(i) {
    data <- splits[[i[[1]]]]$data
    own_keys <- if (!is.null(keys)) vctrs::vec_slice(keys, i)
    part <- stamped_part(
      splits,
      fields,
      i,
      ids,
      call,
      keys = own_keys,
      data = data,
      n = nrow(data),
      inner = inner[i]
    )
    if (is.null(part$provenance)) {
      part$test <- unname(lapply(splits[i], assessment_rows))
    }
    if (length(dim(data)) != 2 || part$n != (part$provenance$n %||% part$n)) {
      stop_damaged("their data no longer has the rows they were made for", call)
    }
    part
  })
}

assessment_rows <- function(split) {
  is_permutation <- !is.null(split$col_id)
  if (is_permutation) integer() else rsample::complement(split)
}

caret_parts <- function(control, call) {
  train <- control[["index"]]
  test <- control[["indexOut"]] %||% vector("list", length(train))
  if (!is.list(train) || !is.list(test) || length(train) != length(test) || length(train) == 0) {
    stop_input(
      "{.arg folds} must have a list {.field index}, and if it has {.field indexOut}, one as long.",
      i = "Without {.field index}, caret draws its folds in {.fn train}. Give the trained model.",
      call = call
    )
  }
  id <- given_ids(names(train)) %||% default_ids(length(train))
  list(new_part(unname(train), unname(test), id))
}

# A resampling holds row ids. They are positions unless the task says otherwise.
mlr3_parts <- function(resampling, task, call) {
  if (!resampling$is_instantiated) {
    stop_input(
      "{.arg folds} is an mlr3 resampling that has no rows yet.",
      i = "Call {.code $instantiate(task)} on it first.",
      call = call
    )
  }
  iterations <- seq_len(resampling$iters)
  rows <- function(get) {
    lapply(iterations, function(i) {
      if (inherits(task, "Task")) match(get(i), task$row_ids) else get(i)
    })
  }
  n <- if (inherits(task, "Task")) task$nrow
  list(new_part(rows(resampling$train_set), rows(resampling$test_set), n = n))
}
