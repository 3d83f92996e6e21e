# The audit of lazy folds reads the table again, and judges the rows that their filters hold now.

#' @export
audit_folds.purgefold_lazy_folds <- function(folds, request, call) {
  folds <- open_lazy_folds(folds, call)
  record <- folds$record
  source <- audited_source(record$source, request, call)
  horizon <- request$horizon %||% if (!is_given(request$evaluation_times)) record$horizon
  given <- compact(request[names(record$margins)])
  margins <- replace(record$margins, names(given), given)
  sketch <- sketch_cells(source, survey_table(source, call), horizon, margins, call)
  check_shares(sketch$timeline, request, call)

  check_lazy_counts(sketch, horizon, margins, call)

  is_held <- record$runs$fold %in% folds$numbers & record$runs$set %in% c("train", "test")
  filters <- vctrs::vec_slice(record$runs, is_held)
  propose <- function(timeline) filter_scheme(filters, folds$numbers, timeline)
  sketch <- settle_sketch(sketch, horizon, margins, propose, function(sketch) FALSE, call)
  judged <- keyed_runs(sketch, call)
  pieces <- count_pieces(sketch, vctrs::vec_rbind(filters, judged), call)
  held <- measure_pieces(filters, judged, pieces, folds$numbers, source$start$type)
  settings <- describe_source(source, sketch$timeline, sum(pieces$rows))
  new_audit(lazy_audit_columns(folds, sketch$timeline, held), settings)
}

# The rows have no numbers to list.
#' @export
offending_rows.purgefold_lazy_folds <- function(folds, request, position, kind, call) NULL

#' @export
offending_rows.purgefold_lazy_fold <- offending_rows.purgefold_lazy_folds

lazy_audit_columns <- function(folds, timeline, held) {
  # The stages are as they were made. What the table has gained or lost since is finalization.
  stages <- vctrs::vec_slice(folds$record$counts, folds$numbers)
  stages$added <- pmax(held$train$size - stages$train, 0)
  stages$dropped <- stages$dropped + pmax(stages$train - held$train$size, 0)
  set <- list(id = folds$ids, timeline = timeline, plan = folds$record$plan)
  audit <- audit_columns(set, held, lapply(stages, as_counts))
  # A side's first row need not be a place in the sketch.
  type <- timeline$labels$type
  for (side in c("train", "test")) {
    start <- blank_times(restore_times(held[[side]]$start, type), held[[side]]$size == 0, type)
    audit[[paste0(side, "_time_envelope_start")]] <- start
  }
  audit
}

#' @export
audit_folds.purgefold_lazy_fold <- audit_folds.purgefold_lazy_folds

audited_source <- function(source, request, call) {
  if (!is.null(request$data)) {
    stop_input("Lazy folds carry their own table, so leave {.arg data} out.", call = call)
  }
  if (is_given(request$groups)) {
    stop_lazy_groups(call)
  }
  for (column in compact(source[c("start", "end")])) {
    name <- column_name(request[[column$arg]], source$data, column$arg, call)
    if (!is.null(name) && name != column$name) {
      stop_input(
        "These lazy folds filter on {.field {column$name}}, so they cannot be judged by another
         {.arg {column$arg}}.",
        i = "Split the table again by {.field {name}}, or {.fn dplyr::collect} it.",
        call = call
      )
    }
  }
  series <- column_name(request$series, source$data, "series", call) %||% source$series
  end <- end_name(request, source$data, call)
  named_source(
    source$data,
    source$dialect,
    source$start$name,
    end %||% source$end$name,
    series,
    call
  )
}

# Each fold's test rows, with all other rows as candidates. Asking for an edge makes it exact, so
# this also asks for those of the training rows, and for the bar at which each run's labels end.
filter_scheme <- function(filters, numbers, timeline) {
  labels <- timeline$labels
  filters$begin <- rows_before(timeline, key_times(filters$from, labels$type))
  filters$end <- rows_before(timeline, key_times(filters$to, labels$type), or_at = TRUE)
  rows_in_bars(timeline, bar_of(timeline, pmax(filters$end, 1L)) - 1 + labels$horizon$bars)
  by_fold <- runs_by_fold(filters, "test", numbers)
  run_scheme(vctrs::vec_rbind(!!!by_fold), vctrs::list_sizes(by_fold))
}

# As `measure_folds()`. `filters` has the runs of the folds' filters, and `judged` those that the
# engine makes of their test rows.
measure_pieces <- function(filters, judged, pieces, numbers, type) {
  measure <- function(train, test, clear, hull) {
    train <- held_pieces(train, pieces)
    c(
      train = summarise_pieces(train, pieces),
      test = summarise_pieces(held_pieces(test, pieces), pieces),
      overlapping = sum(pieces$rows[train & !held_pieces(clear, pieces)]),
      embargoed = sum(pieces$rows[train & held_pieces(hull, pieces)])
    )
  }
  found <- as.data.frame(t(mapply(
    measure,
    runs_by_fold(filters, "train", numbers),
    runs_by_fold(filters, "test", numbers),
    runs_by_fold(judged, "after_purge", seq_along(numbers)),
    runs_by_fold(judged, "embargo_hull", seq_along(numbers))
  )))
  side <- function(name) {
    column <- function(field) found[[paste0(name, ".", field)]]
    list(
      size = as_counts(column("size")),
      blocks = as.integer(column("blocks")),
      first = rep(1L, length(numbers)),
      start = key_times(column("start"), type),
      end = key_times(column("end"), type)
    )
  }
  list(
    train = side("train"),
    test = side("test"),
    overlapping = as_counts(found$overlapping),
    embargoed = as_counts(found$embargoed),
    disjoint = rep(NA, length(numbers))
  )
}

# The rows of a stretch have no order, so blocks cannot be counted where a fold holds only some.
summarise_pieces <- function(is_held, pieces) {
  if (!any(is_held)) {
    return(c(size = 0, blocks = 0, start = 0, end = 0))
  }
  is_divided <- any(pieces$stretch[!is_held] %in% pieces$stretch[is_held])
  c(
    size = sum(pieces$rows[is_held]),
    blocks = if (is_divided) NA else sum(diff(c(FALSE, is_held)) == 1),
    start = min(pieces$first[is_held]),
    end = max(pieces$end[is_held])
  )
}
