# dplyr builds a grouped table anew, without our class. These methods put it back, and take it off
# a table that has lost its columns.

needed_columns <- list(
  purgefold_paths = c("path", "time"),
  purgefold_returns = c("path", "time", "return")
)

reclass <- function(x, template) {
  if (!is.data.frame(x)) {
    return(x)
  }
  own <- intersect(class(template), names(needed_columns))[[1]]
  is_whole <- all(needed_columns[[own]] %in% names(x))
  class(x) <- c(if (is_whole) own, setdiff(class(x), own))
  attr(x, "purgefold_terms") <- if (is_whole) attr(template, "purgefold_terms", exact = TRUE)
  x
}

#' @export
`[.purgefold_paths` <- function(x, ...) reclass(NextMethod(), x)

#' @export
`[<-.purgefold_paths` <- function(x, ..., value) reclass(NextMethod(), x)

#' @export
`[[<-.purgefold_paths` <- `[<-.purgefold_paths`

#' @export
`$<-.purgefold_paths` <- function(x, name, value) reclass(NextMethod(), x)

#' @export
`names<-.purgefold_paths` <- function(x, value) reclass(NextMethod(), x)

#' @exportS3Method dplyr::group_by
group_by.purgefold_paths <- function(.data, ...) reclass(NextMethod(), .data)

#' @exportS3Method dplyr::rowwise
rowwise.purgefold_paths <- function(data, ...) reclass(NextMethod(), data)

#' @exportS3Method dplyr::ungroup
ungroup.purgefold_paths <- `[.purgefold_paths`

#' @exportS3Method dplyr::dplyr_row_slice
dplyr_row_slice.purgefold_paths <- function(data, i, ...) reclass(NextMethod(), data)

#' @exportS3Method dplyr::dplyr_col_modify
dplyr_col_modify.purgefold_paths <- function(data, cols) reclass(NextMethod(), data)

#' @exportS3Method dplyr::dplyr_reconstruct
dplyr_reconstruct.purgefold_paths <- function(data, template) reclass(NextMethod(), template)

#' @export
`[.purgefold_returns` <- `[.purgefold_paths`

#' @export
`[<-.purgefold_returns` <- `[<-.purgefold_paths`

#' @export
`[[<-.purgefold_returns` <- `[[<-.purgefold_paths`

#' @export
`$<-.purgefold_returns` <- `$<-.purgefold_paths`

#' @export
`names<-.purgefold_returns` <- `names<-.purgefold_paths`

#' @exportS3Method dplyr::group_by
group_by.purgefold_returns <- group_by.purgefold_paths

#' @exportS3Method dplyr::ungroup
ungroup.purgefold_returns <- ungroup.purgefold_paths

#' @exportS3Method dplyr::dplyr_row_slice
dplyr_row_slice.purgefold_returns <- dplyr_row_slice.purgefold_paths

#' @exportS3Method dplyr::dplyr_col_modify
dplyr_col_modify.purgefold_returns <- dplyr_col_modify.purgefold_paths

#' @exportS3Method dplyr::dplyr_reconstruct
dplyr_reconstruct.purgefold_returns <- dplyr_reconstruct.purgefold_paths

#' @exportS3Method dplyr::rowwise
rowwise.purgefold_returns <- rowwise.purgefold_paths
