# The arguments that say how a path's rows are traded, and their values for each row.

# Reads them from the frame, `call`, of an exported function. Expressions become quosures.
strategy_from_arguments <- function(call) {
  expressions <- c("returns", "weights", "series", "cost")
  capture <- function(name) eval(rlang::call2(enquo, as.name(name)), call)
  c(
    lapply(rlang::set_names(expressions), capture),
    list(
      prices = get("prices", call),
      hold = parse_hold(get("hold", call), call),
      period = parse_period(get("period", call), call)
    )
  )
}

# The names of the arguments that were not left at their defaults.
given_arguments <- function(strategy) {
  values <- lapply(strategy, function(x) if (rlang::is_quosure(x)) rlang::quo_get_expr(x) else x)
  setdiff(names(compact(values)), if (identical(values$cost, 0)) "cost")
}

# NULL, "next", "label" or a span.
parse_hold <- function(hold, call) {
  if (is.null(hold) || rlang::is_string(hold, c("next", "label"))) {
    return(hold)
  }
  advise <- function(error = NULL) {
    stop_input(
      '{.arg hold} must be {.val next}, {.val label} or a span above zero, such as {.code 10} or
       {.code "2 weeks"}, not {describe(hold)}.',
      call = call,
      parent = error
    )
  }
  span <- rlang::try_fetch(parse_span(hold, "hold", call), purgefold_error = advise)
  if (span$amount == 0) advise() else span
}

# Each row's `returns`, `weights`, `cost` and `series`. One cost may serve all rows. `is_shared`
# says that all rows are known to share their bars.
read_orders <- function(paths, strategy, call) {
  paths <- within_paths(paths)
  returns <- path_numbers(strategy$returns, paths, "returns", call)
  check_one_market(returns, strategy, call)
  weights <- path_numbers(strategy$weights, paths, "weights", call)
  cost <- read_cost(strategy$cost, paths, call)
  if (!is.null(returns) && is.null(weights) && any(cost > 0)) {
    stop_input(
      "{.arg cost} is paid on trades, and there are no {.arg weights}.",
      i = "Give the positions as {.arg weights}, and the assets' own returns as {.arg returns}.",
      call = call
    )
  }
  series <- eval_in_paths(strategy$series, paths, "series", call) %||% paths[[".series"]]
  is_shared <- is.logical(series) && length(series) %in% c(1, nrow(paths)) && isFALSE(any(series))
  if (!is.null(series) && !is_shared) {
    check_path_length(series, paths, "series", call)
  }
  list(
    returns = returns,
    weights = if (length(weights) == 1) rep.int(weights, nrow(paths)) else weights,
    cost = cost,
    series = if (!is_shared) series,
    # Without times, a row's time is its number.
    is_shared = is_shared || (is.null(series) && identical(paths$time, paths[[".row"]]))
  )
}

check_one_market <- function(returns, strategy, call) {
  if (is.null(returns) == is.null(strategy$prices)) {
    stop_input(
      if (is.null(returns)) {
        "Give {.arg prices} or {.arg returns}, to say what the positions earn."
      } else {
        "Give {.arg prices} or {.arg returns}, not both."
      },
      i = prices_hint,
      i = "{.arg returns} is what each row earns until its series' next row, as in
           {.code data$next_return[.row]}.",
      call = call
    )
  }
  if (!is.null(returns) && !is.null(strategy$hold)) {
    stop_input(
      "{.arg hold} needs {.arg prices}, since a row's return lasts only until its next row.",
      i = prices_hint,
      call = call
    )
  }
}

prices_hint <- "{.arg prices} is a data frame of {.field time}, {.field price} and, for a panel,
  {.field series}, or an xts with a column for each series."

read_cost <- function(quosure, paths, call) {
  # tune keeps the parameter `cost` of a support vector machine among its predictions.
  name <- if (rlang::quo_is_symbol(quosure)) rlang::as_name(quosure)
  if (isTRUE(name %in% names(paths)) && is_number(get0(name, rlang::quo_get_env(quosure)))) {
    stop_input(
      "{.arg cost} could be the column {.field {name}} of the paths, or your own variable.",
      i = "Write {.code .data${name}} or {.code .env${name}}.",
      call = call
    )
  }
  cost <- path_numbers(quosure, paths, "cost", call) %||% 0
  if (anyNA(cost) || min(cost) < 0 || max(cost) >= 1) {
    stop_input(
      if (length(cost) == 1) {
        "{.arg cost} must be at least 0 and below 1, not {cost}."
      } else {
        "{.arg cost} is missing, negative or at least 1 in
         {in_rows(which(is.na(cost) | cost < 0 | cost >= 1))}."
      },
      i = "It is a share of what is traded: 10 basis points are {.code 0.001}.",
      call = call
    )
  }
  cost
}

# Adds the model and the path to dplyr's groups. A group of one bar or series would otherwise hold
# its rows in every model and path.
within_paths <- function(paths) {
  if (!inherits(paths, "grouped_df")) {
    return(paths)
  }
  rlang::check_installed("dplyr", "to work on grouped paths.")
  columns <- c(dplyr::group_vars(paths), intersect(".config", names(paths)), "path")
  dplyr::grouped_df(paths, unique(columns))
}

# Works an expression out within dplyr's groups, unless it gives values for the whole table.
eval_in_paths <- function(quosure, paths, arg, call) {
  if (!inherits(paths, c("grouped_df", "rowwise_df")) || !rlang::quo_is_call(quosure)) {
    return(eval_column(quosure, paths, arg, call))
  }
  is_whole <- FALSE
  noting_size <- function(values) {
    is_whole <<- is.null(values) || length(values) == nrow(paths)
    values
  }
  rlang::try_fetch(
    dplyr::mutate(paths, .value = (!!noting_size)(!!quosure))[[".value"]],
    error = function(error) {
      if (!is_whole) {
        cause <- error$parent %||% error
        stop_input("Cannot compute {.arg {arg}} in each group.", parent = cause, call = call)
      }
      eval_column(quosure, paths, arg, call)
    }
  )
}

# A weight may be logical, and one weight or cost may serve all rows.
path_numbers <- function(quosure, paths, arg, call) {
  values <- eval_in_paths(quosure, paths, arg, call)
  if (is.null(values)) {
    return(NULL)
  }
  is_number <- is.numeric(values) && !inherits(values, c("integer64", "Period", "Duration"))
  if (!is_number && !(arg == "weights" && is.logical(values))) {
    stop_input(
      "{.arg {arg}} must be numbers, not {describe(values)}.",
      i = if (is.logical(values)) "Use {.fn as.double} on a logical vector.",
      i = if (arg == "returns" && is.data.frame(values)) {
        "Name a table of prices: {.code prices =}."
      },
      call = call
    )
  }
  if (arg == "returns" || length(values) != 1) {
    check_path_length(values, paths, arg, call)
  }
  as.double(values)
}

check_path_length <- function(values, paths, arg, call) {
  if (length(values) != nrow(paths)) {
    stop_input(
      "{.arg {arg}} must have a value for each of the paths' {count_of(nrow(paths), 'row')},
       not {length(values)}.",
      i = "Index a column of your data by {.code .row}, as in {.code data$column[.row]}.",
      call = call
    )
  }
}

# What the ledger needs of one path, whose rows in time order are `lines`. Without weights, each row
# gets one over its entry in `sharers`.
path_orders <- function(orders, lines, sharers, compound) {
  list(
    weights = in_order(orders$weights, lines) %||% (1 / sharers),
    returns = in_order(orders$returns, lines),
    cost = in_order(orders$cost, lines),
    compound = compound
  )
}

# For each row, the number of rows in its bar.
bar_sizes <- function(panel) rep.int(diff(panel$edges), diff(panel$edges))
