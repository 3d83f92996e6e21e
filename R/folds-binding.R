# Folds are bound to their data: when a frame no longer agrees with their labels, they say so.
#
# sources    a `new_source()` for each argument that gave a value for each row
# checksums  of each column that a source reads
# witness    checksums of a few values in other columns, for sources that read none
#
# Folds that have never met a frame have no witness.
new_binding <- function(sources = list(), checksums = list(), witness = NULL) {
  list(sources = sources, checksums = checksums, witness = witness)
}

chunk_rows <- 4096L

bind_frame <- function(sources, data) {
  if (!is.data.frame(data)) {
    return(new_binding(sources))
  }
  reads <- unique(unlist(lapply(sources, `[[`, "reads"), use.names = FALSE))
  columns <- .subset(data, intersect(reads, names(data)))
  new_binding(sources, lapply(columns, column_checksums), frame_witness(data))
}

is_summable <- function(x) typeof(x) %in% c("logical", "integer", "double", "character")

# With `rows`, a first and a last, only of the chunks between them.
column_checksums <- function(column, rows = NULL) {
  fields <- if (inherits(column, c("POSIXlt", "vctrs_rcrd"))) unclass(column) else list(column)
  levels <- if (is.factor(column)) sum(checksums(levels(column), max_rows)) else 0
  lapply(unname(Filter(is_summable, fields)), function(values) {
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

frame_witness <- function(data, columns = utils::head(names(data), 16)) {
  rows <- evenly_spaced(nrow(data), 32)
  columns <- Filter(is_summable, .subset(data, intersect(columns, names(data))))
  lapply(columns, function(column) checksums(.subset(column, rows), 1L))
}

# The binding of folds to a frame that agrees with them.
rebind <- function(provenance, data, call) bind_frame(check_frame(provenance, data, call), data)

# Stops unless `data` agrees with what the folds remember, but for the arguments in `replaced`.
# `rows` are the first and last that will be read.
# Gives the sources as they are in this frame.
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
  sources <- binding$sources %||% list()
  found <- lapply(args, locate_source, provenance, data, rows, call)
  is_vouched <- lengths(lapply(found, `[[`, "reads")) > 0
  if (!all(is_vouched)) {
    check_witness(binding$witness, data, call)
  }
  if (is_frame && "prediction_times" %in% args[!is_vouched]) {
    check_recognised(binding$witness, data, call)
  }
  is_named <- args %in% names(sources) | lengths(lapply(found, `[[`, "column")) > 0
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

# The source of `arg` in `data`. It reads no column if the frame cannot vouch for it.
locate_source <- function(arg, provenance, data, rows, call) {
  binding <- provenance$binding
  source <- binding$sources[[arg]] %||% new_source()
  is_new <- is.null(binding$witness)
  column <- source$column %||% if (is_new) column_named_by(source$code)
  reads <- column %||% source$reads
  for (name in intersect(reads, names(data))) {
    is_same <- is_unchanged(data[[name]], binding$checksums[[name]], rows) ||
      (!is.null(column) && relation(data[[name]], arg, provenance) == "same")
    if (!is_same) stop_other_frame(name, call)
  }
  if (length(reads) > 0 && all(reads %in% names(data))) {
    return(new_source(source$code, column, reads))
  }
  new_source(
    source$code,
    if (is_new || length(reads) > 0) search_columns(arg, provenance, data, call)
  )
}

# "day" for `frame$day` or `frame[["day"]]`.
column_named_by <- function(code) {
  if (rlang::is_call(code, "$") || (rlang::is_call(code, "[[") && rlang::is_string(code[[3]]))) {
    as.character(code[[3]])
  }
}

# Values that were given as a vector may be in any column.
search_columns <- function(arg, provenance, data, call) {
  code <- provenance$binding$sources[[arg]]$code
  counts_rows <- identical(code, quote(.row)) || rlang::is_call(code, c("seq_len", "seq_along"))
  if (counts_rows || (arg == "prediction_times" && is.null(provenance$labels$start))) {
    return(NULL)
  }
  remembered <- remembered_values(arg, provenance)
  relations <- vapply(data, relation, "", arg, provenance, remembered)
  if (!"same" %in% relations && "moved" %in% relations) {
    stop_other_frame(names(data)[match("moved", relations)], call)
  }
  if ("same" %in% relations) names(data)[match("same", relations)]
}

remembered_values <- function(arg, provenance) {
  if (arg %in% c("series", "groups")) {
    return(provenance[[arg]])
  }
  times <- given_times(provenance$labels)[[if (arg == "prediction_times") "starts" else "ends"]]
  comparable_times(times)
}

comparable_times <- function(times) {
  if (clock_of(times$type) == "ticks") as_ticks(times$values) else as.double(bare(times$values))
}

# Whether `column` holds the "same" values as `arg` did, those values "moved", or "other" ones.
relation <- function(column, arg, provenance, remembered = remembered_values(arg, provenance)) {
  if (arg %in% c("series", "groups")) {
    if (!is_summable(column) || !is.null(dim(column))) {
      return("other")
    }
    # Names that were turned into codes still make the same groups.
    is_same <- identical(vctrs::vec_group_id(column), vctrs::vec_group_id(remembered))
  } else {
    column <- column_as_times(column, provenance$labels$type)
    is_same <- identical(column, remembered, num.eq = !is.object(column), single.NA = FALSE)
  }
  if (is_same) {
    "same"
  } else if (is_rearranged(column, remembered)) {
    "moved"
  } else {
    "other"
  }
}

# NULL unless `column` holds times of this type.
column_as_times <- function(column, type) {
  is_readable <- is_iso_text(column) ||
    inherits(column, c(time_classes, "integer64", "ts", "AsIs")) ||
    (is.numeric(column) && !is.object(column))
  times <- if (is_readable) {
    tryCatch(read_times(column, "", NULL), purgefold_error = function(e) NULL)
  }
  if (identical(times$type$kind, type$kind)) comparable_times(times)
}

is_rearranged <- function(column, remembered) {
  if (!identical(class(column), class(remembered)) || !vctrs::vec_in(column[1], remembered)) {
    return(FALSE)
  }
  values <- vctrs::vec_unique(remembered)
  counts <- function(x) tabulate(vctrs::vec_match(x, values), length(values))
  identical(counts(column), counts(remembered))
}

# A column whose witnessed values are all still there, in other rows, has moved. One that was only
# changed has not, unless it has just a few values. Since a predictor may be shuffled on purpose,
# columns that tell the rows apart and have stayed outvote it.
check_witness <- function(witness, data, call) {
  now <- frame_witness(data, names(witness))
  if (identical(now, witness)) {
    return(invisible())
  }
  witness <- witness[names(now)]
  has_stayed <- as.logical(Map(identical, witness, now))
  has_moved <- function(name) {
    values <- witness[[name]]
    length(unique(values)) > length(values) / 4 && all(values %in% checksums(data[[name]], 1L))
  }
  moved <- Filter(has_moved, names(now)[!has_stayed])
  if (length(moved) > sum(vapply(witness[has_stayed], anyDuplicated, 1L) == 0)) {
    stop_other_frame(moved[[1]], call)
  }
}

# Without the times to go by, some column must be as it was, under any name.
check_recognised <- function(witness, data, call) {
  varying <- Filter(function(values) any(values != values[[1]]), witness)
  has_any <- function(columns) {
    any(vctrs::vec_in(unname(frame_witness(data, columns)), unname(varying)))
  }
  if (length(varying) > 0 && !has_any(names(witness)) && !has_any(names(data))) {
    stop_input(
      "Nothing in the data shows that it has the rows that the folds were made for.",
      i = "Keep the column of times in it, or make the folds again from the data as it is now.",
      call = call
    )
  }
}

stop_other_frame <- function(column, call) {
  stop_input(
    "The data no longer agrees with the folds: {.field {column}} is not as it was when they were
     made.",
    i = "Folds hold row numbers, so sorting, merging or editing these columns changes what they
         mean.",
    i = "Make the folds again from the data as it is now.",
    call = call
  )
}
