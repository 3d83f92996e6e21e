# What the database tells of a table. A cell is the rows whose prediction times share a stretch of
# `width` keys, and cells are in time order. One whose `first` is its `last` is a single bar.
#
# first, last       the keys of its earliest and latest prediction times
# rows, bars        how many it holds; `bars` is NA until counted
# earliest, latest  the keys of its labels' ends, or without that column `first` and `last`
new_cells <- function(first, last, rows, bars, earliest, latest, width) {
  cells <- vctrs::data_frame(
    first = first,
    last = last,
    rows = rows,
    bars = bars,
    earliest = earliest,
    latest = latest,
    width = width
  )
  vctrs::vec_slice(cells, order(first))
}

# How many cells one query aims at; how many bars it may fetch one by one; how many cells R holds.
cell_limits <- function() list(coarse = 2^15, exact = 2^19, held = 2^21)

# The first cells: a date, about 19 hours, or all numbers of one sign.
first_widths <- c(date = 1, datetime = 2^36, number = 2^53)

is_coarse <- function(cells) cells$first < cells$last

# The table as `t0` and `t1`, its prediction and evaluation times.
label_table <- function(source) {
  select_columns(source$data, c(t0 = source$start$name, t1 = source$end$name))
}

# `by` has more expressions to group by, and `more` has more to work out for each group.
query_cells <- function(source, table, width, call, by = NULL, more = NULL) {
  start <- source$dialect$key(quote(t0), source$start)
  key <- source$dialect$open_key %||% source$dialect$key
  is_daily <- source$start$kind == "date"
  totals <- list(rows = quote(n()))
  keys <- list(first = key(quote(cell), source$start))
  if (!is_daily) {
    totals$first <- quote(min(t0, na.rm = TRUE))
    totals$last <- quote(max(t0, na.rm = TRUE))
    keys <- list(first = key(quote(first), source$start), last = key(quote(last), source$start))
  }
  if (!is.null(source$end)) {
    totals$earliest <- quote(min(t1, na.rm = TRUE))
    totals$latest <- quote(max(t1, na.rm = TRUE))
    keys$earliest <- key(quote(earliest), source$end)
    keys$latest <- key(quote(latest), source$end)
  }
  cell <- if (is_daily) quote(t0) else bquote(floor(.(start) / .(width)))
  found <- table |>
    dplyr::mutate(cell = !!cell, !!!by) |>
    dplyr::group_by(!!!rlang::syms(c("cell", names(by)))) |>
    dplyr::summarise(!!!totals, !!!more, .groups = "drop") |>
    dplyr::transmute(!!!keys, !!!rlang::syms(c("rows", names(more)))) |>
    fetch(call)
  found <- lapply(found, as.double)
  if (is_daily) {
    # DuckDB's infinite dates arrive as the largest integer.
    as_open <- function(days) ifelse(abs(days) >= .Machine$integer.max, days * Inf, days)
    found[names(keys)] <- lapply(found[names(keys)], as_open)
  }
  found
}

as_cells <- function(found, width) {
  first <- found$first
  last <- found$last %||% first
  bars <- found$bars %||% ifelse(first == last, 1, NA)
  new_cells(first, last, found$rows, bars, found$earliest %||% first, found$latest %||% last, width)
}

# The whole table in cells whose bars are counted. Dates take one scan, and other times two.
survey_table <- function(source, call) {
  width <- first_widths[[source$start$kind]]
  faults <- time_faults(source)
  # A cell of dates is one bar, so its earliest end shows a backward label. Testing each row
  # would take as long as the rest of the scan.
  is_daily <- source$start$kind == "date"
  suspect <- any_of_conditions(faults[!names(faults) %in% c("missing_start", "infinite_start")])
  more <- if (is_daily && !is.null(source$end)) {
    list(faults = source$dialect$count_missing(quote(t1)))
  } else if (!is.null(suspect)) {
    list(faults = count_where(suspect))
  }
  found <- query_cells(source, label_table(source), width, call, more = more)
  if (length(found$rows) == 0) {
    stop_input("{.arg data} has no rows.", call = call)
  }
  is_sound <- all(abs(c(found$first, found$last)) < most_key) &&
    !any(found$faults > 0, found$earliest < found$first)
  if (!isTRUE(is_sound)) {
    stop_lazy_times(source, faults, call)
  }
  cells <- as_cells(found, width)
  cells <- refine_cells(source, cells, is_coarse(cells), call)
  if (sum(cells$bars) > max_rows) {
    stop_input(
      "{.arg data} has {count_of(sum(cells$bars), 'bar')}, and the limit is
       {big_number(max_rows)}.",
      i = "Round {.arg prediction_times} down to a coarser unit, or split a shorter period.",
      call = call
    )
  }
  cells
}

# What a row may have wrong, in the order in which it is reported.
time_faults <- function(source) {
  has_end <- !is.null(source$end)
  is_number <- source$start$kind == "number"
  key <- source$dialect$key(quote(t0), source$start)
  end <- if (has_end) source$dialect$key(quote(t1), source$end)
  compact(list(
    missing_start = quote(is.na(t0)),
    infinite_start = bquote(is.na(.(key)) | abs(.(key)) >= .(most_key)),
    missing_end = if (has_end) bquote(is.na(t1)),
    # SQL takes NaN for the largest number.
    undefined_end = if (has_end && is_number) bquote(.(end) > .(Inf)),
    backward = if (has_end) quote(t1 < t0),
    fractional_start = if (is_number) is_fractional(key),
    fractional_end = if (has_end && is_number) is_fractional(end)
  ))
}

# Spark's floor() is an integer, which an open label's end would overflow.
is_fractional <- function(key) bquote(abs(.(key)) < .(most_key) & floor(.(key)) != .(key))

count_where <- function(condition) bquote(sum(if_else(.(condition), 1L, 0L), na.rm = TRUE))

stop_lazy_times <- function(source, faults, call) {
  counts <- fetch(dplyr::summarise(label_table(source), !!!lapply(faults, count_where)), call)
  counts <- vapply(counts, as.double, 1)
  fault <- names(which(counts > 0))[1]
  if (is.na(fault)) {
    stop_changed(call)
  }
  arg <- if (endsWith(fault, "start")) "prediction_times" else "evaluation_times"
  stop_fault(fault, arg, count_of(counts[[fault]], "row"), call)
}

stop_fault <- function(fault, arg, rows, call) {
  message <- switch(
    fault,
    missing_start = c(
      "{.arg {arg}} is missing in {rows}.",
      i = "Drop those rows, or fill in their times."
    ),
    missing_end = ,
    undefined_end = c(
      "{.arg {arg}} is missing in {rows}.",
      i = "End a label that is still open at infinity, or at a time past all the data."
    ),
    infinite_start = c(
      "{.arg {arg}} is infinite or out of range in {rows}.",
      i = "A lazy table's timestamps must be from 1685 to 2254, and its numbers below 2^53."
    ),
    backward = c(
      "{.arg evaluation_times} is before {.arg prediction_times} in {rows}.",
      i = "A label cannot end before it starts. Are the two swapped?"
    ),
    c(
      "{.arg {arg}} is not a whole number in {rows}, which a lazy table cannot compare exactly.",
      i = "Convert the times to timestamps, or to whole numbers of a smaller unit."
    )
  )
  stop_input(message, call = call)
}

stop_changed <- function(call) {
  stop_input(
    "The lazy table changed while it was being read.",
    i = "Filter it to a period that is complete, or store its rows with {.fn dplyr::compute}.",
    call = call
  )
}

# Replaces the `wanted` cells by narrower ones: their bars, if those are few enough.
refine_cells <- function(source, cells, wanted, call) {
  limits <- cell_limits()
  narrower <- function(old) {
    is_counted <- !anyNA(old$bars)
    is_few <- if (is_counted) sum(old$bars) <= limits$exact else sum(old$rows) <= limits$coarse
    even <- 2^ceiling(log2(sum(old$last - old$first) / limits$coarse))
    width <- if (is_few) 1 else max(1, min(even, old$width[[1]] / 16))
    key <- source$dialect$key(quote(t0), source$start)
    more <- if (width > 1) list(bars = bquote(n_distinct(.(key), na.rm = TRUE)))
    split_cells(source, cells, old, width, call, more = more)
  }
  cells <- replace_cells(cells, wanted, narrower)
  if (any(wanted) && nrow(cells) > limits$held) {
    stop_input(
      "These folds depend on more than {count_of(limits$held, 'bar')} one by one.",
      i = "Make fewer folds, or bring the table into R with {.fn dplyr::collect}.",
      call = call
    )
  }
  cells
}

# One query for each width among the wanted cells, however many they are.
replace_cells <- function(cells, wanted, replacement) {
  if (!any(wanted)) {
    return(cells)
  }
  old <- vctrs::vec_slice(cells, wanted)
  new <- lapply(vctrs::vec_split(old, old$width)$val, replacement)
  cells <- vctrs::vec_rbind(vctrs::vec_slice(cells, !wanted), !!!new)
  vctrs::vec_slice(cells, order(cells$first))
}

# The rows of `old`, which are some of `cells` and of one width, in cells of `width`.
split_cells <- function(source, cells, old, width, call, by = NULL, more = NULL) {
  table <- label_table(source)
  if (nrow(old) < nrow(cells)) {
    table <- dplyr::filter(table, !!!cell_conditions(source, cells, old))
  }
  new <- as_cells(query_cells(source, table, width, call, by, more), width)
  if (sum(new$rows) != sum(old$rows)) {
    stop_changed(call)
  }
  new
}

# Ranges of time let the engine skip whole files. Where they would be too many, the nearest are
# joined, and a list of the cells picks the rows.
cell_conditions <- function(source, cells, old, most_ranges = 48) {
  is_apart <- diff(match(old$first, cells$first)) > 1
  gaps <- (old$first[-1] - old$last[-nrow(old)]) * is_apart
  breaks <- sort(utils::head(order(-gaps), min(sum(is_apart), most_ranges - 1)))
  from <- old$first[c(1, breaks + 1)]
  to <- old$last[c(breaks, nrow(old))]
  within <- function(from, to) between_keys(quote(t0), from, to, source)
  ranges <- any_of_conditions(Map(within, from, to))
  if (sum(is_apart) < most_ranges) {
    return(list(ranges))
  }
  width <- old$width[[1]]
  key <- source$dialect$key(quote(t0), source$start)
  list(ranges, bquote(floor(.(key) / .(width)) %in% .(floor(old$first / width))))
}

# The bound is the next key, so that times finer than a key fall on one side of it.
between_keys <- function(time, from, to, source) {
  literal <- function(key) source$dialect$literal(key, source$start)
  bquote(.(time) >= .(literal(from)) & .(time) < .(literal(to + 1)))
}

# Balanced, since parsers limit the depth of an expression.
any_of_conditions <- function(conditions) {
  if (length(conditions) <= 1) {
    return(if (length(conditions) == 1) call("(", conditions[[1]]))
  }
  half <- seq_len(length(conditions) %/% 2)
  call("|", any_of_conditions(conditions[half]), any_of_conditions(conditions[-half]))
}

# Divides the `wanted` cells' rows by where their labels end among the ascending `cuts`, and by
# whether they are instants.
divide_by_ends <- function(source, cells, wanted, cuts, call) {
  by <- list(class = end_class(cuts, 0L, source), lasts = quote(t1 > t0))
  replace_cells(cells, wanted, function(old) {
    split_cells(source, cells, old, old$width[[1]], call, by)
  })
}

# A binary search for the number of `cuts` at or before a label's end.
end_class <- function(cuts, before, source) {
  if (length(cuts) == 0) {
    return(before)
  }
  middle <- (length(cuts) + 1L) %/% 2L
  bquote(if_else(
    t1 < .(source$dialect$literal(cuts[[middle]], source$end)),
    .(end_class(cuts[seq_len(middle - 1L)], before, source)),
    .(end_class(cuts[-seq_len(middle)], before + middle, source))
  ))
}
