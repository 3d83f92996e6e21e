#' @keywords internal
#' @importFrom Rcpp sourceCpp
#' @importFrom rlang %||% .data caller_env current_env enquo
#' @useDynLib purgefold, .registration = TRUE
"_PACKAGE"

max_rows <- .Machine$integer.max
max_folds <- 1e6
