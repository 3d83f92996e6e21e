# Finding the labels that folds remember among the columns of a frame, which may have been renamed
# or converted since, or may be the first frame that folds of a row count have met.

# Looks through all columns for the values of `arg`, which were given as a vector or renamed since.
# Gives the name of one that has them, and stops if one has them in another order.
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

# Folds of a row count are meeting their first frame, and no column of it holds their very times.
# If it has times at all, one column of them must put the rows in the same order.
agreeing_times <- function(source, labels, data, call) {
  columns <- time_columns(data)
  if (length(columns) == 0 || identical(source$code, quote(.row))) {
    return(source)
  }
  starts <- given_times(labels)$starts
  agrees <- function(times) {
    is_converted(times, starts) ||
      (!is_calendar_kind(labels$type) && is_in_order(comparable_times(times), labels))
  }
  name <- names(Filter(agrees, columns))
  if (length(name) == 0) {
    stop_input(
      "The data no longer agrees with the folds: their times are not those in
       {.field {names(columns)}}, or the rows are in another order.",
      i = "Folds hold row numbers. Make them from the data frame itself, and name its times.",
      i = "If its rows are in time order whatever those columns say, write
           {.code prediction_times = .row}.",
      call = call
    )
  }
  new_source(source$code, reads = name[[1]])
}

is_in_order <- function(times, labels) {
  ranks <- vctrs::vec_rank(times)
  !is.unsorted(if (is.null(labels$order)) ranks else ranks[labels$order])
}

is_calendar_kind <- function(type) type$kind %in% c("date", "datetime", "nanotime", "month")

# Whether two columns of times are the same ones in different classes. A date may have become a
# date-time in any zone, and a month any day of it.
is_converted <- function(a, b) {
  if (is.null(b) || a$type$kind == b$type$kind) {
    return(FALSE)
  }
  if (!is_calendar_kind(a$type) || !is_calendar_kind(b$type)) {
    return(FALSE)
  }
  seconds <- lapply(list(a, b), function(x) bare(as_instants(bare(x$values), x$type)))
  kinds <- c(a$type$kind, b$type$kind)
  days <- if ("month" %in% kinds) {
    32
  } else if ("date" %in% kinds) {
    1.6
  } else {
    1 / 86400
  }
  is_near <- seconds[[1]] == seconds[[2]] | abs(seconds[[1]] - seconds[[2]]) <= days * 86400
  # Neighbouring days are near too, so the two must also put the rows in one order.
  isTRUE(all(is_near)) && !is.unsorted(seconds[[2]][order(seconds[[1]], seconds[[2]])])
}

remembered_values <- function(arg, provenance) {
  if (arg %in% c("series", "groups")) {
    return(provenance[[arg]])
  }
  comparable_times(remembered_times(arg, provenance))
}

remembered_times <- function(arg, provenance) {
  given_times(provenance$labels)[[if (arg == "prediction_times") "starts" else "ends"]]
}

comparable_times <- function(times) {
  if (clock_of(times$type) == "ticks") as_ticks(times$values) else as.double(bare(times$values))
}

# How a `column` compares with the remembered values of `arg`: "same", "converted" to another class
# of time, "moved" to other rows, or "other".
relation <- function(column, arg, provenance, remembered = remembered_values(arg, provenance)) {
  if (arg %in% c("series", "groups")) {
    if (!can_checksum(column) || !is.null(dim(column))) {
      return("other")
    }
    # Names that were turned into codes still make the same groups.
    is_same <- identical(vctrs::vec_group_id(column), vctrs::vec_group_id(remembered))
  } else {
    given <- column
    column <- column_as_times(column, provenance$labels$type)
    if (is.null(column) && holds_times(given)) {
      times <- time_columns(list(column = given))$column
      is_same <- !is.null(times) && is_converted(times, remembered_times(arg, provenance))
      return(if (is_same) "converted" else "other")
    }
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
