# Rows of several series, bar by bar: the form in which the ledger takes prices and paths.

# order     the rows' positions in time order, or NULL if they came in that order
# edges     the number of rows before each bar, and then the number of all rows
# series    a number for each row's series, in time order, from 1 to `n_series`
# names     the series that those numbers stand for, or NULL if they are not told apart
# starts    the stored time of each bar, and `type` the type of those times
new_panel <- function(order, edges, series, names, starts, type) {
  list(
    order = order,
    edges = edges,
    series = series,
    n_series = if (is.null(names)) max(series) else length(names),
    names = names,
    starts = starts,
    type = type
  )
}

# `series` comes from `number_series()`. Without it, a row's place within its bar stands in.
make_panel <- function(stored, type, series, call) {
  timeline <- build_timeline(length(stored), new_times(stored, type), call = call)
  order <- timeline$labels$order
  edges <- as.integer(rows_in_bars(timeline, 0:timeline$bars))
  new_panel(
    order,
    edges,
    if (is.null(series)) sequence(diff(edges)) else in_order(series$codes, order),
    series$names,
    stored_starts(timeline$labels, edges[-length(edges)] + 1L),
    type
  )
}

# The distinct `names`, and the `codes` of the rows among them. Paths have their series in turns and
# not in runs, so the engine first narrows them down to the few that must be checked and compared.
number_series <- function(series, call) {
  is_vector <- typeof(series) %in% c("logical", "integer", "double", "character")
  found <- if (is_vector && is.null(dim(series))) number_by_bits(series)
  distinct <- if (!is.null(found)) vctrs::vec_slice(series, found$firsts)
  if (is.null(found) || anyNA(distinct)) {
    check_series(series, length(series), call)
  }
  merged <- value_codes(distinct)
  list(
    codes = if (attr(merged, "n") < length(merged)) merged[found$codes] else found$codes,
    names = vctrs::vec_unique(distinct)
  )
}

# One value serves all rows, and stays one.
in_order <- function(values, order) {
  if (is.null(order) || length(values) == 1) {
    values
  } else if (is_plain_number(values)) {
    gather_numbers(values, order)
  } else {
    values[order]
  }
}

bars_of_rows <- function(panel) rep.int(seq_along(panel$starts), diff(panel$edges))

has_ties <- function(panel) length(panel$series) > length(panel$starts)

bar_time <- function(panel, bar) format_time(restore_times(panel$starts[bar], panel$type))

series_name <- function(panel, series) as.character(panel$names[series])

# The number of a panel's bars before each of the stored `times`, or with `or_at` up to it.
panel_bars_before <- function(panel, times, call, or_at = FALSE) {
  bars <- build_timeline(length(panel$starts), new_times(panel$starts, panel$type), call = call)
  rows_before(bars, times, or_at)
}

# Each model's paths, laid out for the ledger. Nearly always they all have the same times and
# series, and then they share one panel, so that what depends only on those is worked out once.
#
# panels   the distinct panels
# panel    for each path, which of them is its own
# lines    for each path, its rows of `paths` in time order, or NULL if that is all rows as they are
# keys     for each path, the columns that name it and its model
lay_out_paths <- function(paths, series, arg, call) {
  times <- path_times(paths$time, arg, call)
  groups <- path_groups(paths, path_keys(paths), arg, call)
  series <- if (!is.null(series)) number_series(series, call)
  rows <- if (is.null(series)) paths[[".row"]]
  panels <- list()
  previous <- NULL
  laid <- map_with_progress(groups$loc, stage = "Reading paths", function(lines) {
    if (nrow(groups) == 1) {
      lines <- NULL
    }
    own <- list(
      times = if (is.null(lines)) times$values else gather_times(times$values, lines),
      series = in_order(series$codes, lines),
      rows = in_order(rows, lines)
    )
    if (!identical(own, previous, num.eq = FALSE, single.NA = FALSE)) {
      named <- if (!is.null(series)) list(codes = own$series, names = series$names)
      panel <- make_panel(own$times, times$type, named, call)
      check_rows_once(panel, in_order(paths[[".row"]], lines), arg, call)
      panels[[length(panels) + 1]] <<- panel
      previous <<- own
    }
    order <- panels[[length(panels)]]$order
    list(panel = length(panels), lines = if (is.null(lines)) order else in_order(lines, order))
  })
  list(
    panels = panels,
    panel = vapply(laid, `[[`, 1L, "panel"),
    lines = lapply(laid, `[[`, "lines"),
    keys = groups$key
  )
}

# The row numbers in the user's table of some of a path's rows in time order.
given_rows <- function(lines, rows) if (is.null(lines)) rows else lines[rows]

# `rows` are the path's values of `.row`.
check_rows_once <- function(panel, rows, arg, call) {
  is_named <- !is.null(panel$names)
  repeated <- if (is_named) repeated_rows(panel)
  if (if (is_named) length(repeated) == 0 else !has_ties(panel)) {
    return(invisible())
  }
  if (is.null(rows) && !is_named) {
    stop_input(
      "{.arg {arg}} has lost {.field .row}, so rows at one time cannot be told from copies.",
      i = "Keep that column, or give {.arg series}.",
      call = call
    )
  }
  if (is.null(rows) || anyDuplicated(rows) > 0) {
    stop_stacked(arg, "A row", call)
  }
  if (is_named) {
    stop_input(
      "The series {.val {series_name(panel, panel$series[[repeated[[1]]]])}} has several rows at
       {bar_time(panel, bars_of_rows(panel)[[repeated[[1]]]])}.",
      i = "Give a {.arg series} that names each position, or `FALSE` for the mean of each bar.",
      call = call
    )
  }
}
