# A split as it was before `add_uniqueness_weights()`.
without_weights <- function(split) {
  if (!inherits(split, "purgefold_weighted")) {
    return(split)
  }
  structure(split, class = setdiff(class(split), "purgefold_weighted"), weighing = NULL)
}

# Folds made from a split must not inherit the weights of all rows, which test labels have shaped.
plain_data <- function(split) without_weights(split)$data
