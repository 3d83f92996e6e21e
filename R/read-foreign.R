# The folds of caret, xgboost and mlr3, with the rows that those packages really use.

read_caret_control <- function(control, call) {
  train <- control[["index"]]
  test <- control[["indexOut"]] %||% caret_tests(control, length(train), call)
  if (!is.list(train) || !is.list(test) || length(train) != length(test) || length(train) == 0) {
    stop_input(
      "{.arg folds} must have a list {.field index}, and if it has {.field indexOut}, one as long.",
      i = "Without {.field index}, caret draws its folds in {.fn train}. Give the trained model.",
      call = call
    )
  }
  id <- given_ids(names(train)) %||% default_ids(length(train))
  list(new_fold_set(unname(train), unname(test), id))
}

# Without `indexOut`, time slices test the `horizon` rows after each window, and other methods all
# other rows.
caret_tests <- function(control, n_folds, call) {
  if (!identical(tolower(control[["method"]]), "timeslice")) {
    return(vector("list", n_folds))
  }
  settings <- list(control[["initialWindow"]], control[["horizon"]], control[["skip"]] %||% 0)
  if (!all(vapply(settings, is_number, NA))) {
    stop_input(
      "{.arg folds} has time slices, but no {.field indexOut} or {.field initialWindow}.",
      i = "Give the trained model.",
      call = call
    )
  }
  ends <- settings[[1]] + (settings[[3]] + 1) * (seq_len(n_folds) - 1)
  lapply(ends, `+`, seq_len(settings[[2]]))
}

# A model's folds number the rows that were left after its `na.action`.
read_caret_model <- function(model, data, call) {
  if (!is.null(model$call[["subset"]])) {
    stop_input(
      "{.arg folds} was trained with {.arg subset}, so its rows are not those of the data.",
      i = "Give its {.field control}, with that subset as {.arg data}.",
      call = call
    )
  }
  set <- read_caret_control(model$control, call)[[1]]
  omitted <- as.integer(model[["na.action"]])
  n <- nrow(model[["trainingData"]]) %||% nrow(data)
  if (
    length(omitted) == 0 || identical(nrow(data), nrow(model[["trainingData"]]) - length(omitted))
  ) {
    return(list(set))
  }
  used <- seq_len(n %||% (max(unlist(set[c("train", "test")])) + length(omitted)))[-omitted]
  renumber <- function(side) lapply(side, function(rows) used[rows[rows <= length(used)]])
  list(new_fold_set(renumber(set$train), renumber(set$test), set$id, n = n))
}

# Without `train_folds`, xgboost trains on the other folds' test rows.
read_xgboost <- function(folds, call) {
  test <- unname(folds[["folds"]])
  train <- folds[["train_folds"]] %||% lapply(seq_along(test), function(i) unlist(test[-i]))
  if (!is.list(train) || length(train) != length(test) || length(test) == 0) {
    stop_input("{.field folds} and {.field train_folds} must be lists of one length.", call = call)
  }
  id <- given_ids(names(folds[["folds"]])) %||% default_ids(length(test))
  list(new_fold_set(unname(train), test, id))
}

# A resampling holds row ids. They are positions unless the task says otherwise.
read_mlr3_resampling <- function(resampling, task, call) {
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
  list(new_fold_set(rows(resampling$train_set), rows(resampling$test_set), n = n))
}

# mlr3's results carry their task.
read_mlr3_result <- function(result, call) {
  if (inherits(result, "BenchmarkResult")) {
    sets <- lapply(seq_len(result$n_resample_results), function(i) {
      one <- result$resample_result(i)
      prefix_ids(read_mlr3_result(one, call), paste0(i, ":", one$learner$id))
    })
    return(unlist(sets, recursive = FALSE))
  }
  task <- result$task
  if (is.null(task$backend)) {
    stop_input(
      "{.arg folds} is an mlr3 result that did not keep its data.",
      i = "Give its {.code $resampling}, with the task as {.arg data}.",
      call = call
    )
  }
  lapply(read_mlr3_resampling(result$resampling, task, call), `[[<-`, "data", task_rows(task))
}

# Every column of a task's backend, whether or not it is a feature.
task_rows <- function(task, ids = task$row_ids) {
  as.data.frame(task$backend$data(ids, task$backend$colnames))
}
