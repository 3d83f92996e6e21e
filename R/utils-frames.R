# A frame that shares no memory with `data`, since `make` may edit it in place.
copy_frame <- function(data, replaced = list()) {
  columns <- lapply(seq_along(data), function(j) {
    replaced[[names(data)[[j]]]] %||% rlang::duplicate(.subset2(data, j))
  })
  attributes(columns) <- rlang::duplicate(attributes(data))
  attr(columns, "row.names") <- .row_names_info(data, 0L) # nolint: object_name_linter.
  ready_frame(columns)
}

ready_frame <- function(frame) {
  if (!inherits(frame, "data.table")) {
    return(frame)
  }
  attr(frame, "index") <- NULL
  data.table::setalloccol(frame)
}

plain_frame <- function(frame, names) vctrs::new_data_frame(.subset(frame, names), n = nrow(frame))
