# Reads returns in any accepted form as a double matrix with a column for each series. `unusable` is
# the advice to give on rows that are not finite.
read_returns <- function(x, arg, call, least_series = 1, unusable = NULL) {
  if (is.data.frame(x)) {
    x <- frame_returns(x, arg, call)
  }
  if (!is.numeric(x) || length(dim(x)) > 2 || inherits(x, c("integer64", "Period", "Duration"))) {
    stop_input(
      "{.arg {arg}} must be a numeric vector, matrix, data frame or xts, not {describe(x)}.",
      call = call
    )
  }
  if (is.object(x) || !is.matrix(x) || !is.double(x)) {
    x <- matrix(
      as.double(x),
      NROW(x),
      NCOL(x),
      dimnames = list(NULL, if (is.matrix(x)) colnames(x))
    )
  }
  if (nrow(x) < 2 || ncol(x) < least_series) {
    stop_input(
      "{.arg {arg}} needs at least 2 rows and {count_of(least_series, 'column')}, not {nrow(x)}
       and {ncol(x)}.",
      i = "Give a row for each period and a column for each series.",
      call = call
    )
  }
  rows <- unusable_rows(x)
  if (length(rows) > 0) {
    stop_input(
      "{.arg {arg}} is missing, infinite or out of range in {in_rows(rows)}.",
      i = unusable %||% "Drop those rows, or write 0 for a period with no position.",
      call = call
    )
  }
  x
}

frame_returns <- function(frame, arg, call) {
  is_numeric <- vapply(frame, function(column) is.numeric(column) && !is.object(column), NA)
  if (!all(is_numeric)) {
    stop_input(
      "{.arg {arg}} must hold only returns, and {.field {names(frame)[!is_numeric]}} {?is/are}
       not numeric.",
      i = "Put the rows in time order and leave such columns out.",
      call = call
    )
  }
  data.matrix(frame)
}

check_varying <- function(moments, trials, call) {
  constant <- which(is.na(moments$sharpe))
  if (length(constant) > 0) {
    stop_input(
      "{.arg trials} is constant in {count_of(length(constant), 'column')}:
       {first_few(colnames(trials)[constant] %||% constant)}.",
      i = "A constant series has no Sharpe ratio or correlation. Leave it out, and count it in
           {.arg n_trials}.",
      call = call
    )
  }
}

# The columns of the finite matrix `returns` that look like `prices`, and like overlapping `labels`,
# with the highest `autocorrelation` among the latter.
looks_of <- function(returns) {
  n <- nrow(returns)
  if (n < 10) {
    return(list())
  }
  traits <- series_traits(returns)
  # Smoothed hedge fund returns reach about 0.5, and labels of three bars 0.67.
  is_slow <- (traits$autocorrelation > max(0.6, 0.45 + 2 / sqrt(n))) %in% TRUE
  is_interest <- traits$lowest >= 0 & traits$highest < 0.05
  is_level <- traits$lowest > 0.5 & traits$highest < 3 * traits$lowest
  labels <- which(is_slow & !is_interest)
  list(
    prices = which(traits$lowest > 0 & !is_interest & (is_slow | is_level)),
    labels = labels,
    autocorrelation = max(traits$autocorrelation[labels], 0)
  )
}

# Warns if a column of the finite matrix `returns` looks like prices or overlapping labels, and
# says whether it did.
warn_if_not_returns <- function(returns, arg) warn_of_looks(looks_of(returns), returns, arg)

warn_of_looks <- function(looks, returns, arg) {
  if (length(looks$prices) > 0) {
    warn_purgefold(
      "{.arg {arg}} looks like prices or their ratios{in_columns(returns, looks$prices)}, not
       returns.",
      i = "The returns of prices {.code p} are {.code p[-1] / p[-length(p)] - 1}."
    )
  } else if (length(looks$labels) > 0) {
    warn_purgefold(
      "{.arg {arg}} looks like overlapping labels or running
       totals{in_columns(returns, looks$labels)}: its autocorrelation is
       {sprintf('%.2f', looks$autocorrelation)}.",
      i = "A return over several bars counts each move several times. Give what is earned from one
           bar to the next."
    )
  }
  length(looks$prices) + length(looks$labels) > 0
}

# One loss of more than everything can be real. Several in one series suggest another unit. This
# says whether it warned.
warn_of_percents <- function(returns) {
  is_odd <- sum(returns < -1, na.rm = TRUE) > 2
  if (is_odd) {
    warn_purgefold(
      "Several returns lose more than all the capital.",
      i = "Returns, weights and costs are shares: 1% is 0.01."
    )
  }
  is_odd
}

in_columns <- function(x, columns) {
  if (ncol(x) == 1) {
    return("")
  }
  paste(" in", first_few(colnames(x)[columns] %||% paste("column", columns)))
}
