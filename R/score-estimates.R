# Reads the `truth` and `estimate` of `as_predictions()` into the columns that tune would save.

# `truth` and `estimates` are named lists of columns.
read_estimates <- function(truth, estimates, n, call) {
  if (length(truth) != 1 || length(estimates) == 0) {
    stop_input("{.arg truth} must be one column, and {.arg estimate} at least one.", call = call)
  }
  check_plain_column(truth, n, "truth", call)
  for (i in seq_along(estimates)) {
    check_plain_column(estimates[i], n, "estimate", call)
  }
  truth <- truth[[1]]
  columns <- if (inherits(truth, "Surv")) {
    c(list(.truth = truth), survival_estimates(estimates, call))
  } else if (is.factor(truth) || is.character(truth) || is.logical(truth)) {
    class_estimates(truth, estimates, call)
  } else if (is.numeric(truth)) {
    if (length(estimates) > 1 || !is.numeric(estimates[[1]])) {
      stop_estimate("one column of numbers", estimates, call)
    }
    list(.truth = as.double(truth), .pred = as.double(estimates[[1]]))
  } else {
    stop_input(
      "{.arg truth} must be numbers, classes or a {.cls Surv} column, not {describe(truth)}.",
      i = if (inherits(truth, "distribution")) "Join the actual values to fable's forecasts first.",
      call = call
    )
  }
  vctrs::new_data_frame(columns, n)
}

# `column` is a named list of one.
check_plain_column <- function(column, n, arg, call) {
  values <- column[[1]]
  is_survival <- inherits(values, "Surv") && arg == "truth"
  if (length(dim(values)) > 1 && !is_survival) {
    stop_matrix_column(names(column), call)
  }
  check_length(seq_len(NROW(values)), n, arg, call)
}

stop_estimate <- function(wanted, estimates, call) {
  stop_input(
    "For this {.arg truth}, {.arg estimate} must be {wanted}.",
    x = "{.field {names(estimates)}} {?is/are} not.",
    i = if (inherits(estimates[[1]], "distribution")) "For fable's forecasts, give {.field .mean}.",
    call = call
  )
}

survival_estimates <- function(estimates, call) {
  needed <- c(".eval_time", ".pred_survival", ".weight_censored")
  is_curve <- function(x) is.null(x) || (is.data.frame(x) && all(needed %in% names(x)))
  kind <- function(x) {
    if (is.numeric(x)) {
      ".pred_time"
    } else if (is.list(x) && all(vapply(x, is_curve, NA))) {
      ".pred"
    } else {
      ""
    }
  }
  kinds <- vapply(estimates, kind, "")
  if (!all(nzchar(kinds)) || anyDuplicated(kinds) > 0) {
    stop_estimate("predicted times, or the .pred column of augment()", estimates, call)
  }
  stats::setNames(estimates, kinds)
}

class_estimates <- function(truth, estimates, call) {
  is_probability <- vapply(estimates, is.numeric, NA)
  classes <- estimates[!is_probability]
  if (length(classes) > 1 || !all(vapply(classes, is.atomic, NA))) {
    stop_estimate("a class, probabilities or both", estimates, call)
  }
  has_order <- !is.character(truth)
  if (!is.factor(truth)) {
    found <- c(unique(truth), unlist(lapply(classes, function(x) as.character(unique(x)))))
    truth <- factor(truth, if (has_order) c(TRUE, FALSE) else sort(unique(found), method = "radix"))
  }
  columns <- list(.truth = unname(truth))
  if (length(classes) == 1) {
    columns$.pred_class <- factor(unname(classes[[1]]), levels(truth), ordered = is.ordered(truth))
    if (any(is.na(columns$.pred_class) & !is.na(classes[[1]]))) {
      stop_estimate(paste("one of the classes", first_few(levels(truth))), classes, call)
    }
  }
  c(
    columns,
    if (any(is_probability)) read_probabilities(estimates[is_probability], truth, has_order, call)
  )
}

# A column for each class. `has_order` says whether the order of the classes is the user's.
read_probabilities <- function(given, truth, has_order, call) {
  classes <- levels(truth)
  is_in_range <- vapply(given, function(p) all(p >= 0 & p <= 1, na.rm = TRUE), NA)
  if (!all(is_in_range) || !length(given) %in% c(length(classes), if (length(classes) == 2) 1)) {
    stop_estimate("a class, or each class's probability from 0 to 1", given, call)
  }
  named <- vapply(names(given), named_class, 1L, classes)
  if (anyNA(named) || anyDuplicated(named) > 0) {
    if (!has_order) {
      stop_input(
        "{.arg truth} is text, so it is not clear which class a probability is of.",
        i = "Make it a factor whose first level is that class.",
        call = call
      )
    }
    named <- seq_along(given)
    warn_if_reversed(given[[1]], truth)
  }
  columns <- rep(list(1 - as.double(given[[1]])), length(classes))
  columns[named] <- lapply(given, as.double)
  stats::setNames(columns, probability_columns(truth))
}

# The number of the class that a column's name ends with, or NA. Of "fraud" and "no_fraud", the
# longer match wins.
named_class <- function(name, classes) {
  is_named <- endsWith(name, paste0("_", classes)) | endsWith(name, paste0(".", classes))
  c(which(name == classes), which(is_named)[which.max(nchar(classes[is_named]))], NA_integer_)[[1]]
}

# With classes such as 0 and 1, most tools give the probability of the second. Read as that of the
# first, it would put the worst model on top.
warn_if_reversed <- function(probability, truth) {
  if (nlevels(truth) != 2) {
    return(invisible())
  }
  error <- function(class) mean((probability - (as.integer(truth) == class))^2, na.rm = TRUE)
  if (isTRUE(error(2) < 0.9 * error(1))) {
    warn_purgefold(
      "{.arg estimate} is taken as the probability of {.val {levels(truth)[[1]]}}, the first level,
       but fits {.val {levels(truth)[[2]]}} better.",
      i = "If it is that one's, put that level first."
    )
  }
}
