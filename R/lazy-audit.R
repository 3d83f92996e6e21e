# The audit of lazy folds reads the table again, and judges the rows that their filters hold now.

#' @export
audit_folds.purgefold_lazy_folds <- function(folds, request, call) {
  folds <- open_lazy_folds(folds, call)
  record <- folds$record
  table <- audited_table(record$table, request, call)
  made <- record$plan$timeline
  request <- with_remembered_margins(request, made$margins)
  if (is.null(request$evaluation_times) && !has_end_column(made$labels)) {
    request["horizon"] <- list(request$horizon %||% made$labels$horizon$span)
  }
  sketch <- sketch_table(table, request, call)

  is_audited <- record$runs$fold %in% folds$numbers & record$runs$set %in% c("train", "test")
  filters <- vctrs::vec_slice(record$runs, is_audited)
  propose <- function(timeline) filter_scheme(filters, folds$numbers, timeline)
  sketch <- settle_sketch(sketch, request, propose, function(sketch) FALSE, call)
  judged <- keyed_runs(sketch, call)
  bins <- count_bins(sketch, vctrs::vec_rbind(filters, judged), call)
  held <- measure_bins(filters, judged, bins, folds$numbers, table$start$type)
  settings <- describe_table(table, sketch$timeline, sum(bins$rows))
  new_audit(lazy_audit_columns(folds, sketch$timeline, held), settings)
}

# The rows have no numbers to list.
#' @export
offending_rows.purgefold_lazy_folds <- function(folds, request, position, kind, call) NULL

#' @export
offending_rows.purgefold_lazy_fold <- offending_rows.purgefold_lazy_folds

lazy_audit_columns <- function(folds, timeline, held) {
  # The purge and the embargo are counted as they were when the folds were made. Rows that the table
  # has gained or lost since then are reported as added or removed by finalization.
  stages <- vctrs::vec_slice(folds$record$counts, folds$numbers)
  stages$added <- pmax(held$train$size - stages$train, 0)
  stages$dropped <- stages$dropped + pmax(stages$train - held$train$size, 0)
  set <- list(id = folds$ids, timeline = timeline, plan = folds$record$plan)
  audit <- audit_columns(set, held, lapply(stages, as_counts))
  # The sketch may not hold a side's first row, so its time comes from the bins.
  type <- timeline$labels$type
  for (side in c("train", "test")) {
    start <- blank_times(restore_times(held[[side]]$start, type), held[[side]]$size == 0, type)
    audit[[paste0(side, "_time_envelope_start")]] <- start
  }
  audit
}

#' @export
audit_folds.purgefold_lazy_fold <- audit_folds.purgefold_lazy_folds

audited_table <- function(table, request, call) {
  if (!is.null(request$data)) {
    stop_input("Lazy folds carry their own table, so leave {.arg data} out.", call = call)
  }
  check_connected(table, call)
  check_lazy_request(request, FALSE, call)
  for (column in compact(table[c("start", "end")])) {
    name <- column_name(request, column$arg, table$data, call)
    if (!is.null(name) && name != column$name) {
      stop_input(
        "These lazy folds filter on {.field {column$name}}, so they cannot be judged by another
         {.arg {column$arg}}.",
        i = "Split the table again by {.field {name}}, or {.fn dplyr::collect} it.",
        call = call
      )
    }
  }
  series <- column_name(request, "series", table$data, call) %||% table$series
  end <- end_name(request, table$data, call) %||% table$end$name
  read_lazy_table(table$data, table$start$name, end, series, call)
}

# A scheme with each fold's test rows, and all other rows as candidates. `settle_sketch()` makes
# exact every edge that a scheme asks for. So this also asks for the edges of the training rows, and
# for the bar at which a counted horizon ends the last label of each run.
filter_scheme <- function(filters, numbers, timeline) {
  labels <- timeline$labels
  filters$begin <- rows_before(timeline, key_times(filters$from, labels$type))
  filters$end <- rows_before(timeline, key_times(filters$to, labels$type), or_at = TRUE)
  rows_in_bars(timeline, bar_of(timeline, pmax(filters$end, 1L)) - 1 + labels$horizon$bars)
  tests <- runs_of(filters, "test", numbers)
  run_scheme(tests, tabulate(tests$fold, length(numbers)))
}

# Gives what `measure_folds()` does in memory. `filters` has the runs of the folds' filters, and
# `judged` those that the engine makes from their test rows by the audit's spans.
measure_bins <- function(filters, judged, bins, numbers, type) {
  n_folds <- length(numbers)
  side <- function(filters) {
    kept <- summarise_kept(bins, filters, n_folds)
    is_empty <- kept$rows == 0
    list(
      size = as_counts(kept$rows),
      blocks = kept$blocks,
      first = rep(1L, n_folds),
      start = key_times(replace(bins$first[kept$first], is_empty, 0), type),
      end = key_times(replace(kept$greatest, is_empty, 0), type)
    )
  }
  trained <- filters_on_bins(filters, "train", numbers, bins)
  trained_in <- function(set) {
    both <- intersect_filters(trained, filters_on_bins(judged, set, seq_len(n_folds), bins), bins)
    summarise_kept(bins, both, n_folds)$rows
  }
  train <- side(trained)
  list(
    train = train,
    test = side(filters_on_bins(filters, "test", numbers, bins)),
    overlapping = as_counts(train$size - trained_in("after_purge")),
    embargoed = as_counts(trained_in("embargo_hull")),
    disjoint = rep(NA, n_folds)
  )
}
