# Refuses columns whose placebos would differ from the real data even if nothing could be predicted.
# A study of such columns would beat its placebos, or lose to them, for no good reason.

# A column is made in one way throughout, so its first rows show what it is.
most_checked_rows <- 20000

# A label of two bars has an autocorrelation of 0.5, and a return has next to none.
slow_memory <- 0.4

# Returns the names of the columns in `values` that are allowed, but change slowly.
check_named_columns <- function(data, named, layout, call) {
  if (layout$by_row) {
    return(character())
  }
  places <- utils::head(layout$by_series, most_checked_rows)
  # The rows to check are in order of series and then time.
  checked <- list(
    series = layout$series[places],
    n_bars = vctrs::vec_unique_count(layout$bar[places])
  )
  checked[names(named)] <- lapply(named, function(names) {
    compact(lapply(.subset(data, names), as_numbers, layout$rows[places]))
  })
  memories <- vapply(checked$values, memory_of, 1, checked$series)
  if (length(named$prices) > 0) {
    check_against_prices(checked, memories, call)
  } else {
    check_without_prices(checked, memories, length(unlist(named)), call)
  }
  check_no_levels(checked, memories, call)
  names(memories)[memories > slow_memory]
}

# The `rows` of a column as plain numbers, or NULL for a column that has no order.
as_numbers <- function(column, rows) {
  if (
    !is.null(dim(column)) || !typeof(column) %in% c("logical", "integer", "double", "character")
  ) {
    return(NULL)
  }
  column <- column[rows]
  if (is.character(column)) {
    return(vctrs::vec_rank(column, ties = "dense", incomplete = "na"))
  }
  numbers <- as.double(if (inherits(column, "integer64")) column else unclass(column))
  replace(numbers, !is.finite(numbers), NA)
}

# The value so many `bars` later in the same series.
value_after <- function(x, series, bars = 1L) {
  later <- seq_along(x) + bars
  replace(x[later], which(series[later] != series), NA)
}

change_after <- function(x, series, bars = 1L) value_after(x, series, bars) - x

less_series_mean <- function(x, series) {
  sizes <- vctrs::vec_run_sizes(series)
  totals <- rowsum(cbind(x, !is.na(x)), series, na.rm = TRUE)
  x - rep.int(totals[, 1] / totals[, 2], sizes)
}

# The correlation of the ranks, or 0 if chance could explain it in `n` independent observations.
clear_correlation <- function(x, y, n) {
  is_known <- !is.na(x) & !is.na(y)
  n <- min(n, sum(is_known))
  if (n < 8) {
    return(0)
  }
  centred_ranks <- function(values) {
    ranks <- vctrs::vec_rank(values, ties = "min") +
      as.double(vctrs::vec_rank(values, ties = "max"))
    ranks - mean(ranks)
  }
  x <- centred_ranks(x[is_known])
  y <- centred_ranks(y[is_known])
  correlation <- sum(x * y) / sqrt(sum(x^2) * sum(y^2))
  if (isTRUE(abs(correlation) > tanh(5 / sqrt(n - 3)))) correlation else 0
}

# How much a column resembles its previous bar: near 0 for returns, and near 1 for a price. A column
# that never falls, such as a row number or a constant, counts as 0.
memory_of <- function(x, series) {
  if (!any(change_after(x, series) < 0, na.rm = TRUE)) {
    return(0)
  }
  x <- less_series_mean(x, series)
  clear_correlation(x, value_after(x, series), length(x))
}

# Labels are the returns over some horizon, or their classes. This gives a function that says
# whether a column has a correlation of at least `least` with the later changes of `level`, over one
# of a few horizons. One of those is near enough to any other.
label_finder <- function(level, checked) {
  function(x, least = 0.5) {
    knows <- function(bars) {
      returns <- change_after(level, checked$series, bars)
      abs(clear_correlation(x, returns, checked$n_bars / bars)) > least
    }
    !is.null(Find(knows, as.integer(2^(0:8))))
  }
}

check_against_prices <- function(checked, memories, call) {
  price <- checked$prices[[1]]
  is_label <- label_finder(log(price), checked)
  # A later price shows only as a ratio to this one. The limit is higher, since a price that
  # returns to its mean can predict its own changes with a correlation of up to 0.71.
  is_later_price <- function(x) all(x > 0, na.rm = TRUE) && is_label(x / price, 0.8)
  later_prices <- Filter(is_later_price, checked$prices[-1])
  others <- Filter(function(x) is_label(x) || is_later_price(x), c(checked$values, checked$fixed))
  labels <- names(c(later_prices, others))
  if (length(labels) > 0) {
    stop_input(
      "{quoted_names(labels)} {cli::qty(length(labels))}know{?s/} the next change of
       {quoted_names(names(checked$prices)[[1]])}.",
      i = if (length(later_prices) > 0) "In {.arg prices}, name the close first.",
      i = "A label that was made beforehand would not match the prices of a placebo. Leave it out,
           and make it inside {.arg study}.",
      call = call
    )
  }
  check_one_thing_priced(checked, call)
  # A bar's own return has no memory, and moves rightly with its prices.
  suspects <- c(checked$values[memories > slow_memory], checked$fixed)
  returns <- list(change_after(log(price), checked$series))
  check_not_derived(suspects, returns, names(checked$prices)[[1]], checked, call)
}

# A high or an open keeps close to the close. Another asset's price drifts away from it, and its
# shuffled ratios would jump back and forth.
check_one_thing_priced <- function(checked, call) {
  drifts_away <- function(price) {
    gap <- less_series_mean(log(price / checked$prices[[1]]), checked$series)
    changes <- change_after(log(price), checked$series)
    isTRUE(mean(gap^2, na.rm = TRUE) > 3 * mean(changes^2, na.rm = TRUE) + 1e-20)
  }
  apart <- names(Filter(drifts_away, checked$prices[-1]))
  if (length(apart) > 0) {
    stop_input(
      "{.arg prices} must be prices of one thing, but {quoted_names(apart)}
       {cli::qty(length(apart))}drift{?s/} away from {quoted_names(names(checked$prices)[[1]])}.",
      i = "For several assets, give each its own rows, and name the assets in {.arg series}.",
      i = "Adjust all the prices for dividends and splits, or none.",
      call = call
    )
  }
}

# A ratio to the price, such as a dividend yield, seems to predict even a random walk, because the
# two are tied together. Placebos share that bias only if the ratio is computed from their prices.
# `returns` is a list of the ways in which the changes of the column `source` may be dated.
check_not_derived <- function(suspects, returns, source, checked, call) {
  is_derived <- function(x) {
    changes <- change_after(x, checked$series)
    any(abs(vapply(returns, clear_correlation, 1, changes, checked$n_bars)) > 0.5)
  }
  derived <- names(Filter(is_derived, suspects))
  if (length(derived) > 0) {
    stop_input(
      "{quoted_names(derived)} {cli::qty(length(derived))}move{?s/} with {quoted_names(source)}, and
       would not in a placebo.",
      i = "If it was computed from that column, leave it out and compute it inside {.arg study}.",
      i = "If not, give its changes in {.arg values}, and add them up inside {.arg study}.",
      call = call
    )
  }
}

# Without prices, the outcome must be among the values.
check_without_prices <- function(checked, memories, n_named, call) {
  if (length(memories) == 0) {
    return(invisible())
  }
  if (all(memories > slow_memory) && n_named > 1) {
    stop_input(
      "Each bar of {quoted_names(names(memories))} resembles the one before, as labels that overlap
       do.",
      x = "Placebos would lose that, so any slow predictor could seem to have skill.",
      i = "Give {.arg prices}, or each bar's own change in {.arg values}, and make the labels and
           predictors inside {.arg study}.",
      call = call
    )
  }
  outcome <- checked$values[[which.min(memories)]]
  is_label <- label_finder(cumsum(replace(outcome, is.na(outcome), 0)), checked)
  # A fixed predictor that was made from the outcome is biased enough to matter only if it crosses
  # its mean just a few times in the whole history.
  is_suspect <- function(x) {
    memory <- memory_of(x, checked$series)
    memory > max(0.9, 1 - 20 / checked$n_bars) || (memory > slow_memory && is_label(x))
  }
  is_slow <- memories > slow_memory & seq_along(memories) != which.min(memories)
  suspects <- c(checked$values[is_slow], Filter(is_suspect, checked$fixed))
  # A row's return may be the one after its time, or the one before.
  returns <- list(outcome, value_after(outcome, checked$series))
  check_not_derived(suspects, returns, names(which.min(memories)), checked, call)
}

check_no_levels <- function(checked, memories, call) {
  levels <- names(memories)[memories > 0.95]
  if (length(levels) > 0) {
    stop_input(
      "{.arg values} has {quoted_names(levels)}, which {cli::qty(length(levels))}change{?s/} too
       slowly to be shuffled as {?it is/they are}.",
      i = "Name a price in {.arg prices}, and a predictor from outside in {.arg fixed}.",
      i = "Or give the changes, and add them up inside {.arg study}.",
      call = call
    )
  }
}

# Tied rows with no series are shuffled one by one. That would hide a panel's common moves, so if
# the rows of a bar are alike and a column looks like their series, ask for it. `is_insisted` says
# that the user wrote `series = FALSE`.
check_rows_unrelated <- function(data, named, rows, bar, is_insisted, call) {
  if (length(named$prices) > 0) {
    stop_input(
      "Several rows have the same time, so {.arg prices} needs {.arg series}.",
      i = "Name the column that says whose price each row has.",
      call = call
    )
  }
  if (is_insisted) {
    return(invisible())
  }
  rows <- utils::head(rows, most_checked_rows)
  bar <- bar[seq_along(rows)]
  are_alike <- function(x) clear_correlation(x, value_after(x, bar), length(x)) > 0
  could_be_series <- function(x) {
    vctrs::vec_unique_count(x) <= length(x) / 2 &&
      !vctrs::vec_duplicate_any(vctrs::data_frame(bar = bar, x = x))
  }
  columns <- function(names) compact(lapply(.subset(data, names), as_numbers, rows))
  if (!any(vapply(columns(named$values), are_alike, NA))) {
    return(invisible())
  }
  found <- names(Filter(could_be_series, columns(setdiff(names(data), named$values))))
  if (length(found) > 0) {
    stop_input(
      "Rows with the same time move together, so {.arg series} is needed to keep them together.",
      i = "Is it {quoted_names(found[[1]])}?",
      i = "If the rows have nothing to do with each other, write {.code series = FALSE}.",
      call = call
    )
  }
}
