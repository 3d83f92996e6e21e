# Where an argument's values came from, so that folds can tell later whether a frame still has them.

# Where an argument's values came from: its `code`, the `column` of the data that it is, if it is
# one, and all the columns that it `reads`.
new_source <- function(code = NULL, column = NULL, reads = column) {
  list(code = code, column = column, reads = reads)
}

source_of <- function(quosure, value, data) {
  code <- rlang::quo_get_expr(quosure)
  code <- if (is.language(code)) {
    code
  } else if (identical(code, ".row")) {
    quote(.row)
  }
  if (!is.data.frame(data)) {
    return(new_source(code, reads = names(borrowed_columns(quosure, NROW(value)))))
  }
  reads <- intersect(names_in(code), names(data))
  column <- Find(
    function(name) rlang::is_reference(.subset2(data, name), value),
    c(reads, names(data))
  )
  new_source(code, column, column %||% reads)
}

# The names in an expression that may be columns. Strings count too, for `.data[["end"]]`.
names_in <- function(code) {
  if (is.call(code)) {
    unlist(lapply(as.list(code)[-1], names_in))
  } else if (is.symbol(code) || rlang::is_string(code)) {
    as.character(code)
  }
}

index_source <- function(data, columns = NULL) {
  if (inherits(data, "tbl_ts")) {
    new_source(toString(columns), if (length(columns) == 1) columns, columns)
  } else {
    new_source("the index")
  }
}

source_columns <- function(sources) {
  unique(unlist(lapply(sources, `[[`, "reads"), use.names = FALSE))
}

# "day" for `frame$day` or `frame[["day"]]`.
column_named_by <- function(code) {
  if (rlang::is_call(code, "$") || (rlang::is_call(code, "[[") && rlang::is_string(code[[3]]))) {
    as.character(code[[3]])
  }
}

# The columns of `n` rows that an expression such as `frame$end + 1` takes from a data frame, by
# name. A lone `frame$end` is left out, since the folds hold its very values.
borrowed_columns <- function(quosure, n) {
  search <- function(code) {
    name <- column_named_by(code)
    frame <- if (!is.null(name) && is.symbol(code[[2]])) {
      get0(as.character(code[[2]]), rlang::quo_get_env(quosure))
    }
    if (is.data.frame(frame) && nrow(frame) == n && name %in% names(frame)) {
      .subset(frame, name)
    } else if (is.call(code)) {
      do.call(c, lapply(unname(Filter(is.call, as.list(code)[-1])), search))
    }
  }
  code <- if (!is.null(quosure)) rlang::quo_get_expr(quosure)
  if (is.call(code) && is.null(column_named_by(code))) search(code)
}

source_names <- function(sources, series = NULL) {
  names <- lapply(sources, function(source) {
    code <- source$column %||% source$code %||% "values given as a vector"
    if (rlang::is_string(code)) code else deparse(code, width.cutoff = 500L)[[1]]
  })
  if (isFALSE(series)) {
    names$series <- "FALSE"
  }
  names
}
