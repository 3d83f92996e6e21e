# The folds of mlr3's results, which carry their task.

resampled_parts <- function(result, call) {
  if (inherits(result, "BenchmarkResult")) {
    parts <- lapply(seq_len(result$n_resample_results), function(i) {
      one <- result$resample_result(i)
      prefix_ids(resampled_parts(one, call), paste0(i, ":", one$learner$id))
    })
    return(unlist(parts, recursive = FALSE))
  }
  task <- result$task
  if (is.null(task$backend)) {
    stop_input(
      "{.arg folds} is an mlr3 result that did not keep its data.",
      i = "Give its {.code $resampling}, with the task as {.arg data}.",
      call = call
    )
  }
  lapply(mlr3_parts(result$resampling, task, call), `[[<-`, "data", task_rows(task))
}

# Every column of a task's backend, whether or not it is a feature.
task_rows <- function(task, ids = task$row_ids) {
  as.data.frame(task$backend$data(ids, task$backend$colnames))
}
