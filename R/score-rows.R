# Losses, returns and predictions all become scored rows. This file cuts those into the groups of
# `by`, and each group into the units whose independence the tests rely on.

most_models <- 10000

# What a comparison is made on.
#
# models     their names
# benchmark  its number among the models, the next number for a series of values, or NULL
# measure    see `new_measure()`
# rows       a data frame in time order, with each row's `bar`, the last bar of its label (`reach`),
#            and where known its `series` and `group`
# weigh      a function of some row numbers that gives their weights
# score      a function of those row numbers, their weights and `new_units()`. It gives `parts`, a
#            matrix whose columns sum to the scores of the models and the benchmark, and `weights`,
#            the share of the evidence in each of its rows. A row is a unit, or several neighbours
# data       what `by` is an expression of, and `row_of`, the scored row of each of its rows, or NA
# unit       what a bar is called here
# notes      lines for the print, such as what was left out
new_scored <- function(
  models,
  benchmark,
  measure,
  rows,
  weigh,
  score,
  data,
  row_of,
  unit,
  notes = NULL,
  call
) {
  check_model_count(length(models), call)
  mget(setdiff(names(formals()), "call"))
}

check_model_count <- function(n, call) {
  if (n > most_models) {
    stop_input(
      "There are {count_of(n, 'model')}, over the limit of {big_number(most_models)}.",
      i = "A table of losses has a row for each bar and a column for each model.",
      call = call
    )
  }
}

# name      in words, such as "rmse"
# is_lower  whether lower is better
# range     the least and the greatest possible score
# report    turns a score into the metric and keeps the order, as `sqrt` does for rmse
# chance    the score of guessing, for a metric that pooling can push below it; or NULL
new_measure <- function(name, is_lower, range = c(-Inf, Inf), report = identity, chance = NULL) {
  list(name = name, is_lower = is_lower, range = range, report = report, chance = chance)
}

benchmark_column <- function(benchmark, models, call) {
  if (!rlang::is_string(benchmark)) {
    return(if (!is.null(benchmark)) length(models) + 1L)
  }
  if (!benchmark %in% models) {
    stop_input(
      "{.arg benchmark} must be a series or the name of a model, not {describe(benchmark)}.",
      i = "The models are {first_few(encodeString(models, quote = '\"'))}.",
      call = call
    )
  }
  match(benchmark, models)
}

is_series <- function(benchmark) !is.null(benchmark) && !rlang::is_string(benchmark)

# The `bar` and `reach` of each of the user's rows. A `horizon` can only lengthen the labels.
row_bars <- function(timeline, horizon, call) {
  bars <- label_bars(timeline, call)
  if (!is.null(horizon)) {
    bars$reach <- pmax(bars$reach, label_bars(with_horizon(timeline, horizon, call), call)$reach)
  }
  vctrs::new_data_frame(list(bar = bars$own, reach = bars$reach))
}

# Weights under which every bar counts the same, however many rows it has. `bars` are sorted.
equal_bar_weights <- function(bars) {
  sizes <- vctrs::vec_run_sizes(bars)
  rep.int(1 / sizes, sizes)
}

# A named list of the columns that `quosure` gives: one, or several written as `c(a, b)` or `a:b`.
eval_columns <- function(quosure, data, arg, call) {
  code <- rlang::quo_get_expr(quosure)
  if (rlang::is_call(code, ":")) {
    ends <- match(vapply(rlang::call_args(code), rlang::as_label, ""), names(data))
    if (!anyNA(ends)) {
      return(.subset(data, seq(ends[[1]], ends[[2]])))
    }
  }
  is_several <- rlang::is_call(code, "c") && any(names_in(code) %in% names(data))
  parts <- if (is_several) rlang::call_args(code) else list(code)
  columns <- lapply(parts, function(part) {
    eval_column(rlang::new_quosure(part, rlang::quo_get_env(quosure)), data, arg, call)
  })
  label <- function(part) {
    if (rlang::is_string(part)) {
      part
    } else if (is.language(part)) {
      rlang::as_label(part)
    } else {
      arg
    }
  }
  given <- rlang::names2(parts)
  compact(stats::setNames(columns, ifelse(nzchar(given), given, vapply(parts, label, ""))))
}

# For each scored row, one of the rows of the data that belong to it.
source_rows <- function(row_of) {
  used <- seq_along(row_of)
  if (anyNA(row_of)) {
    used <- which(!is.na(row_of))
    row_of <- row_of[used]
  }
  source <- integer(max(row_of))
  source[row_of] <- used
  source
}

# The groups of `by`, in order: a data frame of their `key`, and each one's scored rows as `loc`.
by_groups <- function(by, scored, call) {
  columns <- if (!rlang::quo_is_null(by)) eval_columns(by, scored$data, "by", call)
  if (length(columns) == 0) {
    return(list(key = NULL, loc = list(seq_len(nrow(scored$rows)))))
  }
  source <- source_rows(scored$row_of)
  keys <- lapply(columns, function(column) {
    if (is.atomic(column) && anyNA(column) && length(column) == length(scored$row_of)) {
      # Rows that are not scored need no group.
      column[is.na(scored$row_of)] <- column[!is.na(column)][1]
    }
    check_groups(column, length(scored$row_of), call, "by")
    key <- vctrs::vec_slice(unname(column), source)
    if (!all(bare(key)[scored$row_of] == bare(column), na.rm = TRUE)) {
      stop_input(
        "{.arg by} differs between the models, for one and the same forecast or period.",
        i = "Give something that all models share, such as the step, the series or the year.",
        call = call
      )
    }
    key
  })
  groups <- vctrs::vec_group_loc(vctrs::new_data_frame(keys))
  vctrs::vec_slice(groups, vctrs::vec_order(groups$key))
}

# index       each row's unit, numbered from 1 to `count`
# name        what a unit is: a bar, period, row, series or group
# is_ordered  whether neighbouring units may depend on each other
# overlap     the number of units that a label spans
# block       the least number of units in a block, if the user gave it
new_units <- function(index, name, is_ordered, overlap = 1, block = NULL) {
  list(
    index = index,
    count = max(index),
    name = name,
    is_ordered = is_ordered,
    overlap = overlap,
    block = block
  )
}

# The units that `over` asks for. Rows of one group, such as a patient, are not independent either,
# so with enough groups there is a second set of units, and the more cautious result is kept.
evidence_units <- function(rows, over, unit, block, call) {
  first <- switch(
    over,
    time = time_units(rows, unit, block),
    series = series_units(rows, block, call),
    rows = row_units(rows, block, call)
  )
  groups <- if (!is.null(rows[["group"]]) && first$name != "group") value_codes(rows$group)
  if (max(groups, 0) < fewest_blocks) {
    list(first)
  } else {
    list(first, new_units(groups, "group", FALSE))
  }
}

# Labels are measured in the bars that these rows have. The longer ones tie the scores together and
# tend to have the larger errors, so the upper quartile stands for all.
time_units <- function(rows, unit, block) {
  sizes <- vctrs::vec_run_sizes(rows$bar)
  index <- rep.int(seq_along(sizes), sizes)
  overlap <- 1
  if (any(rows$reach > rows$bar)) {
    spans <- findInterval(rows$reach, rows$bar[cumsum(sizes)]) - index + 1L
    overlap <- which.max(cumsum(tabulate(spans)) >= 0.75 * length(spans))
  }
  new_units(index, unit, TRUE, overlap, block)
}

series_units <- function(rows, block, call) {
  name <- intersect(c("series", "group"), names(rows))
  if (length(name) == 0) {
    stop_input(
      "{.code over = \"series\"} needs each row's series, and {.arg x} has none.",
      i = "Give {.arg series} to the folds or to {.fn as_predictions}, or add a column
           {.field series} to a table of losses.",
      call = call
    )
  }
  new_units(value_codes(rows[[name[[1]]]]), name[[1]], FALSE, block = block)
}

# Rows that are spread over many bars could be a time series after all, so their order is still
# searched for dependence.
row_units <- function(rows, block, call) {
  if (!is.null(rows[["series"]]) && vctrs::vec_duplicate_any(rows$series)) {
    stop_input(
      "{.code over = \"rows\"} takes the rows to be independent, but a series has several.",
      i = "Write {.code over = \"series\"} if the series are independent, as patients can be.",
      call = call
    )
  }
  is_ordered <- length(vctrs::vec_run_sizes(rows$bar)) > min(nrow(rows) / 2, 50)
  new_units(seq_len(nrow(rows)), "row", is_ordered, block = block)
}
