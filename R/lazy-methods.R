#' Folds of lazy tables
#'
#' [train_test_split()], [walk_forward()], [purged_kfold()] and [combinatorial_purged_cv()] take a
#' dbplyr table in DuckDB, PostgreSQL or Spark, or an Arrow dataset, table or query. Each fold's
#' `$train` and `$test` is that table with a filter on its time columns, and holds the rows that the
#' same call gives on the collected table. The table is only read, in a few queries whatever the
#' number of folds.
#'
#' `print()`, `plot()` and [fold_ranges()] show the table as it was when the folds were made.
#' [audit_splitter()] and [assert_no_leakage()] read it again, and judge the rows that the filters
#' hold now. Rows later than the last one that was split are in no fold. Every other function needs
#' folds of a table in memory. Lazy folds last as long as their connection: once saved, they still
#' print and plot, but give no rows.
#'
#' @section Times:
#' `prediction_times`, `evaluation_times` and `series` name columns; compute them first with
#' [dplyr::mutate()]. Times are dates, timestamps or whole numbers. Nanoseconds are rounded to
#' microseconds, as they are once collected. Calendar spans run in the zone that the column has once
#' collected. Filters compare a column with constants of its own type, so indexes, statistics and
#' partitions apply.
#'
#' An open label ends at `'infinity'` in DuckDB and PostgreSQL. Spark and Arrow have no such time,
#' so end it after all the data, as on 9999-12-31. Whole numbers end it likewise, or at `Inf`.
#'
#' @section What is refused:
#' | case | way out |
#' | --- | --- |
#' | `groups` | collect the times and groups |
#' | `censor`, or labels that [seem to need it][purgefold-censoring] | collect the table |
#' | a random sample, a `head()` in a database, or a stream | [dplyr::compute()] |
#' | Redshift, and other databases | export to Parquet |
#' | Spark's `TIMESTAMP_NTZ` | `to_timestamp()` |
#' | 32-bit floats past 16,777,216 | cast to integers or doubles |
#' | a connection that reads times into another zone | the driver's default, UTC |
#' | counted spans with `series`, where a series lacks a bar | `evaluation_times`, or durations |
#' | a calendar span at an edge where times change places | elapsed time, such as `"24 hours"` |
#' | `window = "refill"` on over 2,097,152 bars | another window |
#' | over 10,000 folds | fewer |
#' | a lazy fold as `data` | its `$train` |
#' | the audit of a fold whose tables were edited | filter first, then split |
#'
#' Date-times change places when a month is added to the last days of a longer one, or a day to the
#' hour that a clock change repeats. That is refused only with `evaluation_times`, or on over
#' 2,097,152 bars.
#'
#' @section Differences from folds in memory:
#' A table's rows have no order within a bar, and R sees only summaries away from the edges. So
#' where long labels purge some rows of a stretch of time and not others, the audit's
#' `train_block_count` is `NA`, and [fold_ranges()] may give one range for each role in it. A
#' training row that leaks also counts as breaking the embargo, if it is before the embargo's end.
#'
#' @name purgefold-lazy
#' @examplesIf rlang::is_installed(c("arrow", "dplyr"))
#' \dontshow{arrow::set_cpu_count(2)}
#' stocks <- arrow::arrow_table(stock_panel())
#' folds <- purged_kfold(stocks, 3, prediction_times = date, evaluation_times = label_end)
#' folds
#' dplyr::collect(dplyr::count(folds[[1]]$train))
#' audit_splitter(folds)
NULL

#' @export
`[.purgefold_lazy_folds` <- function(x, i) {
  folds <- unclass(x)[i]
  if (any(vapply(folds, is.null, NA))) {
    stop_input("{.arg i} must pick from the {count_of(length(x), 'fold')}.", call = current_env())
  }
  new_lazy_folds(folds)
}

#' @export
c.purgefold_lazy_folds <- function(...) {
  as_list <- function(folds) if (is_lazy_fold(folds)) list(folds) else unclass(folds)
  new_lazy_folds(do.call(c, lapply(list(...), as_list)))
}

#' @export
c.purgefold_lazy_fold <- c.purgefold_lazy_folds

# Nothing is known of the rows of an edited fold, so it is a plain list.
#' @export
`[[<-.purgefold_lazy_fold` <- function(x, i, value) {
  tables <- as.list(x)
  tables[[i]] <- value
  tables
}

#' @export
`$<-.purgefold_lazy_fold` <- function(x, name, value) `[[<-.purgefold_lazy_fold`(x, name, value)

#' @export
`[.purgefold_lazy_fold` <- function(x, i) as.list(x)[i]

#' @export
as.list.purgefold_lazy_fold <- function(x, ...) list(train = x$train, test = x$test)

#' @export
labels.purgefold_lazy_folds <- function(object, ...) {
  if (length(object) == 0) character() else open_lazy_folds(object, current_env())$ids
}

#' @export
print.purgefold_lazy_folds <- function(x, ..., n = 10) {
  call <- current_env()
  check_count(n, "n", call)
  if (length(x) == 0 || !are_of_one_call(x)) {
    writeLines(
      if (length(x) == 0) "No folds" else paste("Mixed folds:", count_of(length(x), "lazy fold"))
    )
    return(invisible(x))
  }
  shown <- open_lazy_folds(x[seq_len(min(n, length(x)))], call)
  record <- shown$record
  counts <- vctrs::vec_slice(
    record$counts[c("train", "test", "purged", "embargoed")],
    shown$numbers
  )
  writeLines(c(
    paste0(record$design$title, ": ", count_of(length(x), "lazy fold")),
    format_fields(c(
      describe_table(record$table, record$plan$timeline, sum(record$bins$rows)),
      describe_windows(record$design$spans, record$plan$timeline),
      Untested = describe_lazy_untested(record)
    )),
    "",
    format_table(vctrs::data_frame(id = shown$ids, counts)),
    if (length(x) > n) paste("and", big_number(length(x) - n), "more")
  ))
  invisible(x)
}

describe_lazy_untested <- function(record) {
  last_tested <- max(record$runs$to[record$runs$set == "test"])
  rows <- sum(record$bins$rows[record$bins$first > last_tested])
  if (rows > 0) paste(count_of(rows, "row"), "after the last window")
}

#' @export
print.purgefold_lazy_fold <- function(x, ...) {
  print(new_lazy_folds(list(x)))
  invisible(x)
}

#' @export
fold_stretches.purgefold_lazy_folds <- function(folds, call) {
  folds <- open_lazy_folds(folds, call)
  record <- folds$record
  type <- record$table$start$type
  ranges <- lazy_ranges(record$runs, record$bins, folds$numbers)
  vctrs::data_frame(
    id = folds$ids[ranges$fold],
    role = ranges$role,
    start = restore_times(key_times(ranges$first, type), type),
    end = restore_times(key_times(ranges$last, type), type),
    rows = as_counts(ranges$rows)
  )
}

#' @export
fold_stretches.purgefold_lazy_fold <- fold_stretches.purgefold_lazy_folds

#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_lazy_folds <- function(object, ...) {
  call <- current_env()
  if (...length() > 0) {
    stop_input(
      "Lazy folds are drawn as they were made, so {.arg ...} must be empty.",
      i = "To judge them by other spans, draw {.fn audit_splitter} of them.",
      call = call
    )
  }
  folds <- open_lazy_folds(object, call)
  record <- folds$record
  bins <- record$bins
  drawn <- evenly_spaced(length(folds$ids), most_drawn)
  starts <- bins$first[!duplicated(bins$stretch)]
  extent <- max(bins$last) - starts[[1]]
  ranges <- lazy_ranges(record$runs, bins, folds$numbers[drawn], least_gap = extent / 500)

  # The last bar has no next one to end at, so it is drawn as wide as the average.
  keys <- c(starts, max(bins$last) + max(extent / max(record$plan$timeline$bars - 1, 1), 1))
  type <- record$table$start$type
  edges <- c(0, cumsum(bins$rows)[!duplicated(bins$stretch, fromLast = TRUE)])
  times_at <- function(at) restore_times(key_times(keys[match(at, edges)], type), type)
  bands <- stack_bands(ranges, edges[ranges$from], edges[ranges$to + 1], max(edges), times_at)
  draw_bands(bands, folds$ids[drawn], length(folds$ids), record$design$title)
}

#' @exportS3Method ggplot2::autoplot
autoplot.purgefold_lazy_fold <- autoplot.purgefold_lazy_folds

#' @export
plot.purgefold_lazy_folds <- function(x, ...) plot.purgefold_folds(x, ...)

#' @export
plot.purgefold_lazy_fold <- plot.purgefold_lazy_folds

#' @export
read_folds.purgefold_lazy_folds <- function(folds, call, data = NULL) {
  stop_input(
    "These are folds of a lazy table, whose rows have no numbers.",
    i = "Use each fold's {.code $train} and {.code $test}, or {.fn audit_splitter}.",
    i = "For anything else, {.fn dplyr::collect} the table and split that.",
    call = call
  )
}

#' @export
read_folds.purgefold_lazy_fold <- read_folds.purgefold_lazy_folds
