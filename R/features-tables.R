# The tables that `make` is given, and when each of their rows became known. A single data frame or
# xts is a list of one table. Each table is a list of:
#
# frame         its rows, as a data frame
# original      what the user gave, so that an xts can be handed back as one
# times         when each row became known, from `read_times()`; NULL for a table that is fixed
# time_columns  the columns that those were read from
#
# `place_rows()` adds each row's `bar` and `series`, and their `order` by series and then time.
# `judge_features()` adds the `replacements` for its values, and whether it `holds_events`.

# The column that numbers a single frame's rows, where nothing else tells them apart.
row_tag <- ".purgefold_row"

is_table <- function(x) is.data.frame(x) || inherits(x, "zoo")

read_tables <- function(data, known_at, call) {
  if (is_table(data)) {
    data <- list(data = data)
    known_at <- if (rlang::is_string(known_at)) c(data = unname(known_at)) else known_at
  } else if (!is.list(data) || !rlang::is_dictionaryish(data) || !all(vapply(data, is_table, NA))) {
    stop_input(
      "{.arg data} must be a data frame, an xts or a list of them with distinct names, not
       {describe(data)}.",
      call = call
    )
  }
  is_named <- is.character(known_at) && length(known_at) > 0 && rlang::is_dictionaryish(known_at)
  if (!is.null(known_at) && !is_named) {
    stop_input(
      "{.arg known_at} must name a column for each table, not {describe(known_at)}.",
      i = known_at_hint,
      call = call
    )
  }
  unknown <- setdiff(names(known_at), names(data))
  if (length(unknown) > 0) {
    stop_input(
      "{.arg known_at} names no table of {.arg data}: {describe(unknown[[1]])}.",
      i = "The tables are {quoted_names(names(data))}.",
      call = call
    )
  }
  Map(read_table, data, names(data), as.list(known_at)[names(data)][seq_along(data)], list(call))
}

known_at_hint <- 'Write {.code known_at = c(prices = "date", filings = "published")}, with the
                  column that says when each row became known.'

read_table <- function(original, name, column, call) {
  frame <- as_frame(original, paste0("V", seq_len(NCOL(original))))
  column <- column %||% if (inherits(original, "zoo")) ".index"
  refuse <- function(...) stop_input(..., call = call, env = caller_env())
  if (!rlang::is_dictionaryish(frame) || nrow(frame) == 0) {
    refuse("{quoted_names(name)} must have rows, and columns with distinct names.")
  }
  if (!is.null(column) && !column %in% names(frame)) {
    refuse("{.arg known_at} names no column of {quoted_names(name)}: {describe(column)}.")
  }
  if (!is.null(column) && vctrs::vec_any_missing(frame[[column]])) {
    refuse(
      "{.arg known_at} of {quoted_names(name)} is missing in
       {in_rows(which(is_missing(frame[[column]])))}.",
      i = "Drop the rows that never became known, and give the others the latest time that is sure."
    )
  }
  times <- if (!is.null(column)) read_times(frame[[column]], "known_at", call)
  list(frame = frame, original = original, times = times, time_columns = column)
}

# An xts or zoo as a data frame, with its times in `.index`.
as_frame <- function(x, default_names = character(NCOL(x))) {
  if (!inherits(x, "zoo")) {
    return(x)
  }
  times <- index_times(x)
  values <- as.matrix(zoo::coredata(x))
  columns <- lapply(seq_len(ncol(values)), function(j) unname(values[, j]))
  names(columns) <- colnames(x) %||% default_names
  vctrs::new_data_frame(c(list(.index = times), columns))
}

like_original <- function(frame, original) {
  if (!inherits(original, "zoo")) {
    return(ready_frame(frame))
  }
  values <- if (is.null(dim(original))) frame[[2]] else as.matrix(frame[-1])
  if (inherits(original, "xts")) xts::xts(values, frame$.index) else zoo::zoo(values, frame$.index)
}

timed_tables <- function(state) Filter(function(table) !is.null(table$times), state$tables)

# Whether the columns `keys`, of which the first is a time, tell a frame's rows apart. Within series
# that come one after another, rising times show that without hashing.
are_distinct <- function(frame, keys) {
  times <- unclass(frame[[keys[[1]]]])
  series <- value_runs(plain_frame(frame, keys[-1]))
  is_sorted <- is.numeric(times) &&
    !anyNA(times) &&
    !anyDuplicated(series$ids) &&
    all(which(times[-1] <= times[-length(times)]) %in% cumsum(series$sizes))
  is_sorted || !vctrs::vec_duplicate_any(plain_frame(frame, keys))
}

# Adds the discrete column with the fewest values that makes the `keys` of a frame's rows distinct.
# NULL if none of the `candidates` does.
distinct_keys <- function(frame, keys, candidates) {
  if (are_distinct(frame, keys)) {
    return(keys)
  }
  is_key <- function(x) is_discrete(x) || inherits(x, time_classes)
  others <- Filter(is_key, .subset(frame, setdiff(candidates, keys)))
  counts <- vapply(others, vctrs::vec_unique_count, 1L)
  ranked <- order(vapply(others, is.numeric, NA), counts)
  ranked <- names(others)[ranked[counts[ranked] <= nrow(frame) * 0.9]]
  Find(function(keys) are_distinct(frame, keys), lapply(ranked, function(name) c(keys, name)))
}
