# Conditions on a lazy table's times, and the filters that make a fold's `$train` and `$test`.

# `runs` comes from `keyed_runs()`. This picks those of one set in the folds `numbers`, with
# `fold` changed to a position in `numbers`.
runs_of <- function(runs, set, numbers) {
  lines <- which(runs$set == set)
  before <- findInterval(numbers - 1L, runs$fold[lines])
  sizes <- findInterval(numbers, runs$fold[lines]) - before
  runs <- vctrs::vec_slice(runs, lines[sequence(sizes, before + 1L)])
  runs$fold <- rep.int(seq_along(numbers), sizes)
  runs
}

# The user's table, filtered to one fold's runs of one set. Folds that version 0.2.0 saved call this
# function by name, so it checks the connection before it reads `runs`.
filter_runs <- function(table, runs) {
  check_connected(table, NULL)
  start <- bquote(.data[[.(table$start$name)]])
  end <- bquote(.data[[.(table$end$name)]])
  ends_before <- function(key) call("<", end, table$dialect$literals(key, table$end)[[1]])
  ends_in_time <- function(from, to, onto, late) {
    condition <- ends_before(late)
    if (onto < late) {
      lasts <- compare_times(table, ">", end, start)
      condition <- bquote(.(condition) & (.(ends_before(onto)) | .(lasts)))
    }
    if (nrow(runs) == 1) {
      return(condition)
    }
    bounds <- table$dialect$literals(c(from, to + 1), table$start)
    bquote(.(start) < .(bounds[[1]]) | .(start) >= .(bounds[[2]]) | .(condition))
  }
  # Conditions on the prediction time stand alone, since an engine skips no data for an OR that
  # involves two columns.
  limited <- vctrs::vec_slice(runs, is.finite(runs$late))
  dplyr::filter(
    table$data,
    !!!in_ranges(start, runs$from, runs$to, table),
    !!!Map(ends_in_time, limited$from, limited$to, limited$onto, limited$late)
  )
}

# Conditions that all hold where `time` is in one of some ascending ranges of keys. A range stops
# before the key after `to`, so that times finer than a key fall on one side of it. `by_gaps` rules
# out the gaps one by one, in place of listing the ranges.
in_ranges <- function(time, from, to, table, by_gaps = table$dialect$skips_gaps) {
  n <- length(from)
  if (n == 0) {
    return(list(FALSE))
  }
  compare <- function(operator, keys) {
    lapply(table$dialect$literals(keys, table$start), function(key) call(operator, time, key))
  }
  join <- function(operator, x, y) Map(function(x, y) call(operator, x, y), x, y)
  opened <- compare(">=", from)
  unclosed <- compare("<", to + 1)
  if (by_gaps) {
    c(opened[1], join("|", unclosed[-n], opened[-1]), unclosed[n])
  } else {
    list(any_of_conditions(join("&", opened, unclosed)))
  }
}

# Compares a label's end with its start as memory would. Keys take longer to work out, so they are
# used only for nanoseconds, and for columns of two types, which an engine may not compare exactly.
compare_times <- function(table, operator, end = quote(t1), start = quote(t0)) {
  if (table$start$storage != table$end$storage || has_nanoseconds(table$start)) {
    end <- table$dialect$open_key(end, table$end)
    start <- table$dialect$key(start, table$start)
  }
  call(operator, end, start)
}
