# Folds hold row numbers, which mean something else once a frame is sorted or edited. A binding is
# what lets them notice: the columns that their labels came from, and checksums of those.

# sources    a `new_source()` for each argument that gave a value for each row
# checksums  of each column that a source reads
# sample     checksums of a few values from the other columns, by which a frame can be recognised
#            when the labels came from no column. It is NULL until the folds have met a frame.
#
# Saved folds have their own name for the sample, which only these two functions know.
new_binding <- function(sources = list(), checksums = list(), sample = NULL) {
  list(sources = sources, checksums = checksums, witness = sample)
}

sample_of <- function(binding) binding[["witness"]]

# Columns are checked in chunks, so that reading a few test rows does not cost a whole column.
chunk_rows <- 4096L

# Where `data` is no frame, `borrowed` has the columns that the sources' code took from one, as in
# `frame$end + 1`.
bind_frame <- function(sources, data, censor = NULL, borrowed = list()) {
  if (!is.data.frame(data)) {
    return(new_binding(sources, lapply(borrowed, column_checksums)))
  }
  reads <- union(source_columns(sources), cut_columns(censor))
  columns <- .subset(data, intersect(reads, names(data)))
  new_binding(sources, lapply(columns, column_checksums), sample_frame(data))
}

# A column's checksums. With `rows`, a first and a last row, only the chunks between them are done.
column_checksums <- function(column, rows = NULL) {
  fields <- if (inherits(column, c("POSIXlt", "vctrs_rcrd"))) unclass(column) else list(column)
  levels <- if (is.factor(column)) sum(checksums(levels(column), max_rows)) else 0
  lapply(unname(Filter(can_checksum, fields)), function(values) {
    chunks <- chunks_of(rows %||% c(1, length(values)))
    checksums(values, chunk_rows, chunks[[1]], chunks[[2]]) + levels
  })
}

chunks_of <- function(rows) (rows - 1) %/% chunk_rows + 1

is_unchanged <- function(column, sums, rows) {
  if (!is.null(rows)) {
    chunks <- chunks_of(rows)
    sums <- lapply(sums, `[`, chunks[[1]]:chunks[[2]])
  }
  identical(column_checksums(column, rows), sums)
}

sample_frame <- function(data, columns = utils::head(names(data), 16)) {
  rows <- evenly_spaced(nrow(data), 32)
  columns <- Filter(can_checksum, .subset(data, intersect(columns, names(data))))
  lapply(columns, function(column) checksums(.subset(column, rows), 1L))
}

# Checks that `data` agrees with the folds, and gives a binding to it.
rebind <- function(provenance, data, call) {
  bind_frame(check_frame(provenance, data, call), data, provenance$censor)
}

# Stops unless `data` agrees with what the folds remember, and gives the labels' sources in it. The
# arguments in `replaced` were given again, so they need not agree. `rows` may give the first and
# the last row that will be read.
check_frame <- function(provenance, data, call, replaced = NULL, rows = NULL) {
  binding <- provenance$binding
  is_frame <- is.data.frame(data)
  if (
    is.null(provenance$labels) || !(is_frame || is.matrix(data) || inherits(data, c("zoo", "ts")))
  ) {
    return(binding$sources %||% list())
  }
  if (!is_frame) {
    data <- series_frame(data, provenance, replaced, call)
  }
  args <- c(
    "prediction_times",
    if (has_end_column(provenance$labels)) "evaluation_times",
    if (length(provenance$series) > 1) "series",
    if (!is.null(provenance$groups)) "groups"
  )
  args <- setdiff(args, replaced)
  for (name in if (is_censoring(provenance$censor)) provenance$censor$columns) {
    if (!is_unchanged(data[[name]], binding$checksums[[name]], rows)) stop_other_frame(name, call)
  }
  sources <- binding$sources %||% list()
  found <- lapply(args, locate_source, provenance, data, rows, call)
  is_in_frame <- lengths(lapply(found, `[[`, "reads")) > 0
  if (!all(is_in_frame)) {
    check_sample(sample_of(binding), data, call)
  }
  if (is_frame && "prediction_times" %in% args[!is_in_frame]) {
    if (is.null(sample_of(binding))) {
      found[[1]] <- agreeing_times(found[[1]], provenance$labels, data, call)
    } else {
      check_recognised(sample_of(binding), data, call)
    }
  }
  is_named <- args %in% names(sources) | lengths(lapply(found, `[[`, "reads")) > 0
  sources[args[is_named]] <- found[is_named]
  sources
}

# A matrix, xts, zoo or ts as a frame. If it has times, they must be those that gave the labels.
series_frame <- function(data, provenance, replaced, call) {
  times <- index_times(data)
  is_source <- identical(provenance$binding$sources$prediction_times$code, index_source(NULL)$code)
  if (!is.null(times) && is_source && !"prediction_times" %in% replaced) {
    if (relation(times, "prediction_times", provenance) != "same") {
      stop_other_frame("the index", call)
    }
  }
  as.data.frame(matrix(unclass(data), NROW(data), dimnames = list(NULL, colnames(data))))
}

# The source of `arg` in `data`. It reads no column if the frame has none that shows its values.
locate_source <- function(arg, provenance, data, rows, call) {
  binding <- provenance$binding
  source <- binding$sources[[arg]] %||% new_source()
  is_first_frame <- is.null(sample_of(binding))
  column <- source$column %||% if (is_first_frame) column_named_by(source$code)
  reads <- column %||% source$reads
  for (name in intersect(reads, names(data))) {
    if (is_unchanged(data[[name]], binding$checksums[[name]], rows)) {
      next
    }
    now <- if (!is.null(column) || is_first_frame) relation(data[[name]], arg, provenance)
    if (identical(now, "converted")) {
      column <- NULL
    } else if (!identical(now, "same")) {
      stop_other_frame(name, call)
    }
  }
  if (length(reads) > 0 && all(reads %in% names(data))) {
    return(new_source(source$code, column, reads))
  }
  new_source(
    source$code,
    if (is_first_frame || length(reads) > 0) search_columns(arg, provenance, data, call)
  )
}

# Stops if the frame's rows were put in another order. A column has moved if all its sampled values
# are still in it, but in other rows; with few distinct values that could be chance, so such columns
# are passed over. Users also shuffle one predictor on purpose, to measure its importance. The frame
# therefore passes if no more columns have moved than have stayed with a different value in each
# sampled row.
check_sample <- function(sample, data, call) {
  now <- sample_frame(data, names(sample))
  if (identical(now, sample)) {
    return(invisible())
  }
  sample <- sample[names(now)]
  is_same <- as.logical(Map(identical, sample, now))
  has_moved <- function(name) {
    values <- sample[[name]]
    length(unique(values)) > length(values) / 4 && all(values %in% checksums(data[[name]], 1L))
  }
  moved <- Filter(has_moved, names(now)[!is_same])
  if (length(moved) > sum(vapply(sample[is_same], anyDuplicated, 1L) == 0)) {
    stop_other_frame(moved[[1]], call)
  }
}

# A frame without the labels' times must still have one of the sampled columns, under any name.
# Otherwise it could be any frame with the same number of rows.
check_recognised <- function(sample, data, call) {
  varying <- Filter(function(values) any(values != values[[1]]), sample)
  has_any <- function(columns) {
    any(vctrs::vec_in(unname(sample_frame(data, columns)), unname(varying)))
  }
  if (length(varying) > 0 && !has_any(names(sample)) && !has_any(names(data))) {
    stop_input(
      "Nothing in the data shows that it has the rows that the folds were made for.",
      i = "Keep the column of times in it, or make the folds again from the data as it is now.",
      call = call
    )
  }
}
