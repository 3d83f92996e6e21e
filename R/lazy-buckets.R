# The queries that summarise a lazy table. A bucket is the rows whose prediction times fall in one
# stretch of `width` keys. Buckets are kept as a data frame, in time order:
#
# first, last       the keys of the earliest and latest prediction times, equal for a single bar
# rows, bars        how many of each the bucket holds; `bars` is NA until counted
# earliest, latest  the keys of its labels' ends, or without that column `first` and `last`

# How many buckets one query aims at, how many bars it may fetch singly, and how many R may hold.
bucket_limits <- function() list(coarse = 2^15, exact = 2^19, held = 2^21)

# The first buckets hold a date, about 19 hours, or all numbers of one sign.
first_widths <- c(date = 1, datetime = 2^36, number = 2^53)

has_several_bars <- function(buckets) buckets$first < buckets$last

bucket_number <- function(table, width) bquote(floor(.(start_key(table)) / .(width)))

# Summarises `times`, which is `select_times()` or some of its rows. `by` has more expressions to
# group by, and `more` has more to work out for each group. `keeps_times` also returns each key's
# time as the driver reads it, in a column such as `first_time`.
query_buckets <- function(table, times, width, call, by = NULL, more = NULL, keeps_times = FALSE) {
  is_daily <- table$start$kind == "date"
  totals <- list(first = quote(min(t0, na.rm = TRUE)), last = quote(max(t0, na.rm = TRUE)))
  columns <- list(first = table$start, last = table$start)
  if (is_daily) {
    totals <- list()
    columns$last <- NULL
  }
  if (!is.null(table$end)) {
    totals$earliest <- quote(min(t1, na.rm = TRUE))
    totals$latest <- quote(max(t1, na.rm = TRUE))
    columns[c("earliest", "latest")] <- list(table$end)
  }
  values <- rlang::syms(rlang::set_names(names(columns)))
  if (is_daily) {
    values$first <- quote(bucket)
  }
  found <- times |>
    dplyr::mutate(
      bucket = !!(if (is_daily) quote(t0) else bucket_number(table, width)),
      !!!by
    ) |>
    dplyr::group_by(!!!rlang::syms(c("bucket", names(by)))) |>
    dplyr::summarise(rows = !!quote(n()), !!!totals, !!!more, .groups = "drop") |>
    dplyr::transmute(
      !!!(if (keeps_times) rlang::set_names(values, paste0(names(values), "_time"))),
      !!!Map(table$dialect$open_key, values, columns),
      !!!rlang::syms(c("rows", names(more)))
    ) |>
    fetch(call)
  lapply(found, as.double)
}

as_buckets <- function(found, width) {
  first <- found[["first"]]
  last <- found[["last"]] %||% first
  sort_buckets(vctrs::data_frame(
    first = first,
    last = last,
    rows = found$rows,
    bars = found[["bars"]] %||% ifelse(first == last, 1, NA),
    earliest = found[["earliest"]] %||% first,
    latest = found[["latest"]] %||% last,
    width = width
  ))
}

sort_buckets <- function(buckets) vctrs::vec_slice(buckets, order(buckets$first))

# The whole table in buckets whose bars are counted. The first scan checks the times and finds where
# they lie. That is enough for dates; other times take a second scan, in narrower buckets.
survey_table <- function(table, call) {
  kind <- table$start$kind
  width <- first_widths[[kind]]
  estimate <- if (kind != "date") table$dialect$estimate_distinct
  more <- compact(list(
    faults = count_suspect_rows(table),
    estimate = if (!is.null(estimate)) estimate(quote(t0))
  ))
  found <- query_buckets(table, select_times(table), width, call, NULL, more, kind == "datetime")
  check_lazy_times(table, found, call)
  buckets <- as_buckets(found, width)
  # Hashing is quicker while its table stays in the processor's cache, or if most rows are ties.
  sorts <- sum(found[["estimate"]]) > max(bucket_limits()$exact, sum(found$rows) / 16)
  buckets <- refine_buckets(table, buckets, has_several_bars(buckets), call, sorts)
  if (sum(buckets$bars) > max_rows) {
    stop_input(
      "{.arg data} has {count_of(sum(buckets$bars), 'bar')}, and the limit is
       {big_number(max_rows)}.",
      i = "Round {.arg prediction_times} down to a coarser unit, or split a shorter period.",
      call = call
    )
  }
  check_unchanged(table, buckets, call)
  buckets
}

# A random sample has other rows each time that it is read, so its folds would mean nothing. Reading
# the last of the narrowest buckets again shows that, at little cost.
check_unchanged <- function(table, buckets, call) {
  width <- min(buckets$width)
  narrowest <- which(buckets$width == width)
  rows_after <- sum(buckets$rows[narrowest]) - cumsum(buckets$rows[narrowest])
  old <- vctrs::vec_slice(buckets, narrowest[rows_after < bucket_limits()$coarse])
  new <- split_buckets(table, buckets, old, width, call)
  fields <- setdiff(names(old), "bars")
  if (!identical(new[fields], old[fields])) {
    stop_changed(call)
  }
}

# Replaces the `wanted` buckets by narrower ones: by their bars, if those are few enough. `sorts`
# counts bars by sorting the rows, which in DuckDB is quicker than hashing millions of times.
refine_buckets <- function(table, buckets, wanted, call, sorts = FALSE) {
  limits <- bucket_limits()
  narrower <- function(old) {
    is_counted <- !anyNA(old$bars)
    is_few <- if (is_counted) sum(old$bars) <= limits$exact else sum(old$rows) <= limits$coarse
    even <- 2^ceiling(log2(sum(old$last - old$first) / limits$coarse))
    width <- if (is_few) 1 else max(1, min(even, old$width[[1]] / 16))
    more <- if (width > 1 && !sorts) list(bars = count_bars(table))
    new <- split_buckets(table, buckets, old, width, call, more = more)
    if (width > 1 && sorts) {
      new$bars <- new$rows - count_ties(table, new, call)
    }
    new
  }
  buckets <- replace_buckets(buckets, wanted, narrower)
  if (any(wanted) && nrow(buckets) > limits$held) {
    stop_input(
      "These folds depend on more than {count_of(limits$held, 'bar')} one by one.",
      i = "Make fewer folds, or bring the table into R with {.fn dplyr::collect}.",
      call = call
    )
  }
  buckets
}

count_bars <- function(table) bquote(n_distinct(.(start_key(table)), na.rm = TRUE))

# For each of some `buckets` of one width, how many rows repeat the time of the row before them.
# This is a query of its own so that the sort carries no other column.
count_ties <- function(table, buckets, call) {
  width <- buckets$width[[1]]
  time <- if (has_nanoseconds(table$start)) start_key(table) else quote(t0)
  found <- select_columns(table$data, c(t0 = table$start$name)) |>
    dplyr::filter(!!bquote(.(time) == lag(.(time), order_by = .(time)))) |>
    dplyr::count(bucket = !!bucket_number(table, width), name = "ties") |>
    fetch(call)
  lines <- match(floor(buckets$first / width), found$bucket, nomatch = nrow(found) + 1)
  c(as.double(found$ties), 0)[lines]
}

# This takes one query for each width among the wanted buckets, however many buckets there are.
replace_buckets <- function(buckets, wanted, replacement) {
  if (!any(wanted)) {
    return(buckets)
  }
  old <- vctrs::vec_slice(buckets, wanted)
  new <- lapply(vctrs::vec_split(old, old$width)$val, replacement)
  sort_buckets(vctrs::vec_rbind(vctrs::vec_slice(buckets, !wanted), !!!new))
}

# The rows of `old`, which are some of `buckets` and of one width, in buckets of `width`. `by` and
# `more` are as for `query_buckets()`.
split_buckets <- function(table, buckets, old, width, call, by = NULL, more = NULL) {
  times <- select_times(table)
  if (nrow(old) < nrow(buckets)) {
    times <- dplyr::filter(times, !!!bucket_conditions(table, buckets, old))
  }
  found <- query_buckets(table, times, width, call, by, more)
  if (sum(found$rows) != sum(old$rows)) {
    stop_changed(call)
  }
  as_buckets(found, width)
}

# Conditions that pick the rows of `old`. Ranges of time let the engine skip whole files. Where they
# would be too many, the nearest ranges are joined, and a list of the buckets picks the rows.
bucket_conditions <- function(table, buckets, old, most_ranges = 16) {
  is_apart <- diff(findInterval(old$first, buckets$first)) > 1
  gaps <- (old$first[-1] - old$last[-nrow(old)]) * is_apart
  breaks <- sort(utils::head(order(-gaps), min(sum(is_apart), most_ranges - 1)))
  from <- old$first[c(1, breaks + 1)]
  to <- old$last[c(breaks, nrow(old))]
  ranges <- in_ranges(quote(t0), from, to, table, by_gaps = FALSE)
  # Ruling out the gaps as well lets DuckDB skip data. But where times repeat a lot, it tests the
  # list of ranges once for each distinct time, and the gaps would make it test every row.
  is_tied <- sum(buckets$bars, na.rm = TRUE) < sum(buckets$rows) / 16
  if (table$dialect$skips_gaps && length(from) > 1 && !is_tied) {
    ranges <- c(ranges, in_ranges(quote(t0), from, to, table))
  }
  if (sum(is_apart) < most_ranges) {
    return(ranges)
  }
  width <- old$width[[1]]
  c(ranges, call("%in%", bucket_number(table, width), floor(old$first / width)))
}

# Divides each of the `wanted` buckets by where its labels end among the ascending `cuts`, and by
# whether they are instants. The result may be divided more finely than that.
divide_by_ends <- function(table, buckets, wanted, cuts, call) {
  is_quicker_in_r <- length(cuts) > table$dialect$most_cuts &&
    sum(buckets$rows[wanted]) <= bucket_limits()$held
  replace_buckets(buckets, wanted, function(old) {
    by <- list(
      ending = if (is_quicker_in_r) quote(t1) else table$dialect$rank_ends(cuts, table$end),
      lasts = compare_times(table, ">")
    )
    split_buckets(table, buckets, old, old$width[[1]], call, by)
  })
}
