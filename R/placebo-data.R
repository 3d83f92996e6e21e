# Reads the user's data once into a plan, from which each placebo is made in a few passes.

# `request` holds the quosures of `prediction_times`, `series`, `prices`, `values` and `fixed`.
# The plan has:
#
# frame    the real data, with only the columns that the study may see
# values   the names of the columns that move as they are
# slow     those of them that change slowly
# ratios   see `price_ratios()`
# links    see `series_links()`
# moving   see `moving_rows()`
# widening how much the placebos may understate a score's spread; see `lost_comovement()`
# notes    sentences on what these placebos assume or cannot keep, for the print
plan_placebos <- function(data, request, call) {
  check_data_frame(data, call)
  n <- row_count(data, call)
  columns <- read_columns(request, data, call)
  if (is.null(columns$starts)) {
    stop_unnamed_times(data, call)
  }
  check_series(columns$series, n, call)
  keys <- unlist(lapply(columns$sources, `[[`, "reads"), use.names = FALSE)
  if (inherits(data, c("grouped_df", "tbl_ts"))) {
    keys <- c(keys, dplyr::group_vars(data))
  }
  named <- select_named_columns(request, data, keys, call)
  check_prices(.subset(data, named$prices), call)
  layout <- lay_out_rows(data, columns, named, call)
  slow <- check_named_columns(data, named, layout, call)
  moving <- moving_rows(layout, call)
  links <- if (length(named$prices) > 0) series_links(layout)
  ratios <- price_ratios(.subset(data, named$prices), links)
  widening <- 1
  if (moving$kept < 0.95) {
    changes <- c(lapply(utils::head(ratios, 1), log), .subset(data, named$values))
    changes <- compact(lapply(changes, as_numbers, seq_len(n)))
    widening <- max(1, vapply(utils::head(changes, 1), lost_comovement, 1, moving))
  }
  frame <- data[names(data) %in% c(keys, unlist(named))]
  # A data.table would trust its key in a column that has been shuffled.
  if (any(attr(frame, "sorted", exact = TRUE) %in% c(named$prices, named$values))) {
    attr(frame, "sorted") <- NULL
  }
  list(
    frame = frame,
    values = named$values,
    slow = slow,
    ratios = ratios,
    links = links,
    moving = moving,
    widening = widening,
    notes = layout_notes(layout, moving, widening)
  )
}

# The same `seed` always gives the same placebo. Without one, this is a copy of the real data.
make_placebo <- function(plan, seed = NULL) {
  frame <- plan$frame
  if (is.null(seed)) {
    return(copy_frame(frame))
  }
  sources <- draw_sources(plan$moving, nrow(frame), seed)
  moved <- lapply(.subset(frame, plan$values), move_values, sources)
  prices <- if (!is.null(plan$links)) rebuild_prices(plan$links, sources, plan$ratios)
  for (j in seq_along(prices)) {
    name <- names(plan$ratios)[[j]]
    attributes(prices[[j]]) <- attributes(.subset2(frame, name))
    moved[[name]] <- prices[[j]]
  }
  copy_frame(frame, moved)
}

# A column made from a `ts` keeps that class in a data frame, and vctrs cannot slice it.
move_values <- function(column, sources) {
  if (!stats::is.ts(column) || !is.null(dim(column))) {
    return(vctrs::vec_slice(column, sources))
  }
  column[] <- column[sources]
  column
}

# The names in `prices`, `values` and `fixed`. The columns in `keys` say which row is which.
select_named_columns <- function(request, data, keys, call) {
  if (anyDuplicated(names(data)) || anyNA(names(data)) || !all(nzchar(names(data)))) {
    stop_input("The columns of {.arg data} must have distinct names.", call = call)
  }
  select <- function(arg) {
    rlang::try_fetch(
      names(tidyselect::eval_select(
        request[[arg]],
        plain_frame(data, names(data)),
        allow_rename = FALSE,
        error_call = NULL
      )),
      error = function(error) {
        stop_input("{.arg {arg}} must name columns of {.arg data}.", call = call, parent = error)
      }
    )
  }
  named <- lapply(rlang::set_names(c("prices", "values", "fixed")), select)
  named$fixed <- setdiff(named$fixed, keys)
  if (length(named$prices) + length(named$values) == 0) {
    stop_input(
      "Name the columns to shuffle, in {.arg prices} or {.arg values}.",
      i = "{.arg prices} takes the prices of one thing, such as {.code c(close, high, low)}.",
      i = "{.arg values} takes returns, volumes or an outcome.",
      call = call
    )
  }
  all_named <- c(unique(keys), unlist(named, use.names = FALSE))
  if (anyDuplicated(all_named)) {
    stop_input(
      "{quoted_names(unique(all_named[duplicated(all_named)]))} cannot have two roles.",
      i = "A column gives the times, the series or the frame's groups, or else it is in one of
           {.arg prices}, {.arg values} and {.arg fixed}.",
      call = call
    )
  }
  named
}

check_prices <- function(prices, call) {
  for (name in names(prices)) {
    price <- prices[[name]]
    if (!is.numeric(price) || !is.null(dim(price)) || inherits(price, "integer64")) {
      stop_input(
        "{.arg prices} must be numbers, but {quoted_names(name)} is {describe(price)}.",
        call = call
      )
    }
    price <- bare(price)
    if (name == names(prices)[[1]] && anyNA(price)) {
      stop_input(
        "The first of {.arg prices}, {quoted_names(name)}, is missing in
         {in_rows(which(is.na(price)))}.",
        i = "Drop those rows. A series may lack any bars.",
        call = call
      )
    }
    unusable <- which(price <= 0 | price == Inf)
    if (length(unusable) > 0) {
      stop_input(
        "{.arg prices} must be positive and finite, but {quoted_names(name)} is not in
         {in_rows(unusable)}.",
        i = "Give returns, or the changes of a spread, in {.arg values}.",
        call = call
      )
    }
  }
}

# Each price as a ratio to the first-named price of the series' previous bar. A series' first row
# keeps its prices.
price_ratios <- function(prices, links) {
  if (length(prices) == 0) {
    return(list())
  }
  base <- c(1, bare(prices[[1]]))[links$previous + 1L]
  lapply(prices, function(price) bare(price) / base)
}
