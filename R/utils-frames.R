# A copy of `data` with some columns `replaced`. It shares no memory with `data`, since the user's
# code may edit it in place.
copy_frame <- function(data, replaced = list()) {
  columns <- lapply(seq_along(data), function(j) {
    replaced[[names(data)[[j]]]] %||% rlang::duplicate(.subset2(data, j))
  })
  attributes(columns) <- rlang::duplicate(attributes(data))
  attr(columns, "row.names") <- .row_names_info(data, 0L) # nolint: object_name_linter.
  ready_frame(columns)
}

# A data.table that was built or sliced outside data.table needs room for new columns, and its old
# index no longer holds.
ready_frame <- function(frame) {
  if (!inherits(frame, "data.table")) {
    return(frame)
  }
  attr(frame, "index") <- NULL
  data.table::setalloccol(frame)
}

# Some columns as a bare data frame, which avoids the methods of the frame's own class.
plain_frame <- function(frame, names) vctrs::new_data_frame(.subset(frame, names), n = nrow(frame))
