# What the purge, the embargo and the other stages of the pipeline removed from each fold.

stage_counts <- function(set, call) {
  if (is.null(set$plan)) {
    stages <- c("candidates", "purged", "embargoed", "dropped", "added")
    return(rlang::rep_named(stages, list(rep(NA_integer_, length(set$id)))))
  }
  count_stages(set$plan, set$numbers, set$train, call)
}

# `...` is more for `role_ranges()`.
set_ranges <- function(set, call, ...) {
  # The stages are runs in the order that made them, which new times may have changed.
  plan <- if (identical(set$plan$timeline$labels$order, set$timeline$labels$order)) set$plan
  role_ranges(set$timeline, set$train, set$test, call, plan, set$numbers, ...)
}
