# rsample's own versions of these methods compare splits by value, which expands every index.

# Gives `x` the attributes of the rset `to` if it still has exactly those folds, in any order.
# Otherwise it becomes a tibble.
reconstruct_rset <- function(x, to) {
  if (!is.data.frame(x)) {
    return(x)
  }
  x <- bare_tibble(x)
  pattern <- if (inherits(to, "nested_cv")) {
    "^(splits|id[1-9]?|inner_resamples)$"
  } else {
    "^(splits|id[1-9]?)$"
  }
  fixed <- function(frame) grep(pattern, names(frame), value = TRUE)
  columns <- fixed(to)
  if (nrow(x) != nrow(to) || !setequal(fixed(x), columns) || anyDuplicated(x[["id"]]) > 0) {
    return(x)
  }
  rows <- match(x[["id"]], to[["id"]])
  is_same <- function(column) identical(x[[column]], .subset2(to, column)[rows])
  if (all(vapply(columns, is_same, NA))) {
    kept <- attributes(to)
    kept$names <- names(x)
    attributes(x) <- kept
  }
  x
}

#' @export
`[.purgefold_rset` <- function(x, ...) reconstruct_rset(bare_tibble(x)[...], x)

#' @export
`names<-.purgefold_rset` <- function(x, value) reconstruct_rset(`names<-`(bare_tibble(x), value), x)

#' @export
rbind.purgefold_rset <- function(...) {
  do.call(rbind, lapply(list(...), function(x) if (inherits(x, "rset")) bare_tibble(x) else x))
}

#' @exportS3Method vctrs::vec_restore
vec_restore.purgefold_rset <- function(x, to, ...) reconstruct_rset(vctrs::new_data_frame(x), to)

#' @exportS3Method dplyr::dplyr_reconstruct
dplyr_reconstruct.purgefold_rset <- function(data, template) reconstruct_rset(data, template)

#' @export
pretty.purgefold_rset <- function(x, ...) attr(x, "title")
